//! The summary, the page, and the files of figures and tables.

use super::experiments::{STEADY, assert_near, bench, cell, read, report, report_on, table};
use super::roads;
use crate::common::{Scratch, replan};
use serde_json::{Value, json};

/// A row of a case with a broken plan, in an experiment of `repair` and `scratch` in the folder `out`.
pub fn template(scratch: &Scratch) -> Value {
    let options = ["--disruptions=broken-link", "--phases=early", "--methods=repair,scratch"];
    bench(&roads(scratch), &scratch.path("out"), &options).pop().unwrap()
}

/// A case in which `repair` has these fields, and `scratch` takes a second for a cost of 1.
pub fn case(domain: &str, problem: &str, repeat: usize, fields: Value) -> [Value; 2] {
    [("repair", fields), ("scratch", json!({}))].map(|(method, fields)| {
        let mut row =
            json!({"domain": domain, "problem": problem, "repeat": repeat, "method": method, "seconds": 1, "cost": 1});
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        row
    })
}

#[test]
fn ratios_weigh_each_domain_alike_and_totals_leave_nothing_out() {
    let scratch = Scratch::new();
    let quick = (0..20).map(|task| case("large", &format!("p{task}"), 1, json!({"seconds": 0.125})));
    let others = [
        case("small", "p", 1, json!({})),
        case("small", "p", 2, json!({"seconds": 10, "status": "timeout"})),
        case("tiny", "p", 1, json!({})),
        case("tiny", "p", 2, json!({"seconds": 0.001, "broken": false})).map(|mut row| {
            row["broken"] = false.into();
            row
        }),
    ];
    let summary = report_on(&scratch, &template(&scratch), &Vec::from_iter(quick.chain(others).flatten()));
    let headline = |label| cell(&summary, "headline", label, "repair");
    assert_eq!(["cases", "both solve", "no answer", "faster"].map(headline), [23, 22, 1, 20]);
    assert_near(headline("time ratio"), 0.5);
    assert!(headline("time ratio")["interval"][1].as_f64() > Some(1.0), "one domain makes all the gain");
    assert_near(headline("total time ratio"), 14.5 / 23.0);
    assert_near(headline("PAR2 ratio"), 24.5 / 23.0);
    assert_near(cell(&summary, "unbroken", "time ratio", "repair"), 0.001);
    assert_near(cell(&summary, "repair-against-scratch-by-domain", "large", "time ratio"), 0.125);
    assert_eq!(table(&summary, "repair-against-scratch-worst-time")["rows"][0][1], "timeout");
    let page = read(&scratch.path("out"), "report.html");
    assert!(page.contains("repair (1 left)") && page.contains("In 1 of 23"));
    assert!(!page.contains("src=") && !page.contains("href="));
}

#[test]
fn a_figure_shows_first_plans_too_and_has_its_numbers() {
    let scratch = Scratch::new();
    let mut rows = case("a", "p", 1, json!({"seconds": 0.5, "first_plan_seconds": 0.5, "cost": 1.0005}));
    rows[1]["first_plan_seconds"] = 0.125.into();
    let summary = report_on(&scratch, &template(&scratch), &rows);
    assert_eq!(cell(&summary, "headline", "dearer", "repair"), 0);
    let numbers = read(&scratch.path("out"), "figures/by-disruption.csv");
    assert!(
        numbers.contains("time high,first-plan time,") && numbers.contains("broken-link,1,1,0.5,,,4,,,"),
        "{numbers}"
    );
}

#[test]
fn a_line_over_sizes_is_of_the_plans_that_meet_every_size() {
    let scratch = Scratch::new();
    let sized = |problem, size: u32, seconds: f64| {
        case("a", problem, 1, json!({"seconds": seconds})).map(|mut row| {
            row["size"] = size.into();
            row
        })
    };
    report_on(&scratch, &template(&scratch), &[sized("p", 1, 0.5), sized("p", 3, 2.0), sized("q", 1, 8.0)].concat());
    let numbers = read(&scratch.path("out"), "figures/repair-against-scratch-by-size.csv");
    assert!(numbers.contains("broken-link:1,1,1,0.5,") && numbers.contains("broken-link:3,1,1,2,"), "{numbers}");
}

#[test]
fn a_cost_of_zero_stays_in_the_ratio() {
    let scratch = Scratch::new();
    let rows = [("p", 9, 1), ("q", 2, 0), ("r", 0, 0), ("s", -3, -1)].map(|(problem, ours, theirs)| {
        [("repair", ours), ("scratch", theirs)]
            .map(|(method, cost)| json!({"problem": problem, "method": method, "cost": cost}))
    });
    let summary = report_on(&scratch, &template(&scratch), &rows.concat());
    let worst = table(&summary, "repair-against-scratch-worst-cost")["rows"].as_array().unwrap();
    assert_eq!(worst.iter().map(|row| row[4].as_f64().unwrap()).collect::<Vec<_>>(), [2.0, 9.0]);
    assert_eq!(cell(&summary, "headline", "capped cost ratios", "repair"), 1);
    assert_near(cell(&summary, "headline", "cost ratio", "repair"), (9.0 * 9.0 * 1.0 / 3.0_f64).powf(0.25));
}

#[test]
fn costs_are_what_remains() {
    let scratch = Scratch::new();
    let out = scratch.path("out");
    let options = ["--disruptions=lost-fact", "--phases=midway", "--methods=repair,scratch", "--only=airlift-valley"];
    let rows = bench("examples/study.tsv", &out, &[&STEADY[..], &options].concat());
    let (spent, problem) =
        (&rows[2]["spent"], read(&out, "cases/airlift/airlift-valley/lost-fact-1-midway-1/problem.pddl"));
    assert!(spent.as_f64() > Some(0.0) && problem.contains(&format!("(= (energy-used) {})", spent.as_f64().unwrap())));
    let costs = [("repair", 30.0), ("scratch", 20.0)]
        .map(|(method, cost)| json!({"method": method, "cost": cost + spent.as_f64().unwrap()}));
    assert_near(cell(&report_on(&scratch, &rows[2], &costs), "headline", "cost ratio", "repair"), 1.5);

    // Rows of format 1 have only the case's files to tell it.
    let mut old = rows[2].clone();
    (old["version"], old["spent"]) = (1.into(), Value::Null);
    assert_near(cell(&report_on(&scratch, &old, &costs), "headline", "cost ratio", "repair"), 1.5);
}

#[test]
fn the_gain_in_distance_is_set_against_the_harmless_change() {
    let scratch = Scratch::new();
    let rows = [("broken-link", true, [2, 12]), ("harmless", false, [0, 7])].map(|(kind, broken, distances)| {
        [("repair", distances[0]), ("scratch", distances[1])].map(
            |(method, distance)| json!({"disruption": kind, "broken": broken, "method": method, "distance": distance}),
        )
    });
    let summary = report_on(&scratch, &template(&scratch), &rows.concat());
    for (column, change) in [("change, broken", -10.0), ("change, harmless", -7.0), ("beyond the control", -3.0)] {
        assert_near(cell(&summary, "control", "repair", column), change);
    }
}

#[test]
fn every_figure_and_table_has_its_files_for_the_chosen_baseline() {
    let scratch = Scratch::new();
    let out = scratch.path("out");
    let options =
        ["--disruptions=drift:1,drift:3", "--phases=early", "--methods=repair,scratch", "--only=courier-large"];
    bench("examples/study.tsv", &out, &[&STEADY[..], &options].concat());
    scratch.file("out/figures/mine.svg", "mine");
    assert!(read(&out, "figures/repair-against-scratch-scatter.svg").contains("courier"));
    let summary = report(&out, &["--baseline=repair", "--colour=disruption"]);
    assert_eq!(table(&summary, "headline")["columns"], json!(["measure", "scratch", "repair"]));
    assert!(read(&out, "figures/scratch-against-repair-scatter.svg").contains("drift"));
    assert_eq!(
        (read(&out, "figures/repair-against-scratch-scatter.svg"), read(&out, "figures/mine.svg")),
        ("".into(), "mine".into())
    );
    let page = read(&out, "report.html");
    for name in
        ["by-disruption", "by-domain", "front", "cactus", "quality-against-time", "scratch-against-repair-by-size"]
    {
        let svg = read(&out, &format!("figures/{name}.svg"));
        assert!(svg.starts_with("<svg") && page.contains(&svg), "{name}");
    }
    for table in summary["tables"].as_array().unwrap() {
        let (name, lines) = (table["name"].as_str().unwrap(), 1 + table["rows"].as_array().unwrap().len());
        assert_eq!(read(&out, &format!("tables/{name}.csv")).lines().count(), lines, "{name}");
        assert_eq!(read(&out, &format!("tables/{name}.tex")).matches(" \\\\\n").count(), lines, "{name}");
    }
    assert!(read(&out, "tables/headline.csv").starts_with("measure,scratch,scratch low,scratch high,repair\n"));
    let run = replan(&["bench", "--out", &out, "--report-only", "--baseline=fast"]);
    assert!(run.code == 2 && run.stderr.contains("there are repair, scratch"), "{}", run.stderr);
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    roads(&scratch);
    let list = scratch.file("list.tsv", "=1+1,\"<script>/../..\troads/domain.pddl\troads/trip.pddl");
    let out = scratch.path("out");
    bench(&list, &out, &["--mode=solve"]);
    let page = read(&out, "report.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script>"));
    assert!(read(&out, "results.csv").contains("2,\"'=1+1,\"\"<script>/../..\",trip,"));
    assert_eq!(read(&out, "cases/_1_1___script__.._../trip/scratch.plan").lines().count(), 3);
}

#[test]
fn names_stay_text_in_figures_and_tables() {
    let scratch = Scratch::new();
    let name = "=a_b & 5% \\input{x} <i>\n#$^~";
    report_on(&scratch, &template(&scratch), &case(name, "p", 1, json!({})));
    let file = |name| read(&scratch.path("out"), name);
    let latex = r"=a\_b \& 5\% \textbackslash{}input\{x\} \textless{}i\textgreater{} \#\$\textasciicircum{}\textasciitilde{} & 1 &";
    assert!(file("tables/repair-against-scratch-by-domain.tex").contains(latex));
    assert!(file("tables/repair-against-scratch-by-domain.csv").contains("\"'=a_b"));
    assert!(file("figures/by-domain.svg").contains("=a_b &amp; 5% \\input{x} &lt;i&gt; #"));
}

#[test]
fn an_unfinished_experiment_says_so_and_compares_only_whole_cases() {
    let scratch = Scratch::new();
    let out = scratch.path("out");
    let options = ["--disruptions=harmless", "--phases=early,late", "--methods=repair,scratch"];
    let rows = bench(&roads(&scratch), &out, &options);
    assert!(!read(&out, "report.html").contains("Unfinished"));
    let summary = report_on(&scratch, &rows[0], &rows[..rows.len() - 1]);
    assert_eq!(summary["unfinished"], json!({"runs_left": 1, "half_run_cases": 1}));
    assert_eq!(table(&summary, "outcomes")["rows"][1], json!(["repair", 1, 1]));
    let text = replan(&["bench", "--out", &out, "--report-only"]).stdout;
    for report in [text, read(&out, "report.html")] {
        assert!(report.contains("1 task, 6 runs") && report.contains("Unfinished: up to 1 run to go"), "{report}");
    }
}
