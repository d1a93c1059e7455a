//! How priced, partial and anytime plans reach the user, in each format.

use crate::common::{Run, Scratch, replan};
use serde_json::{Value, json};

const DOMAIN: &str = "(define (domain dock) (:requirements :durative-actions :timed-initial-literals)
  (:predicates (open) (free ?m) (can ?m ?c) (landed ?c))
  (:durative-action Unload :parameters (?m ?c) :duration (= ?duration 10)
    :condition (and (at start (free ?m)) (at start (can ?m ?c)) (over all (open)))
    :effect (and (at start (not (free ?m))) (at end (free ?m)) (at end (landed ?c)))))";
const PROBLEM: &str = "(define (problem day) (:domain dock) (:objects M N a b c<d>)
  (:init (free m) (free n) (can m a) (can m b) (can m c<d>) (at 100 (open)) (at 140 (not (open))))
  (:goal (and (landed a) (landed b) (landed c<d>))))";
const PLAN: &str = "101: (unload m a) [10]\n112: (unload m b) [10]\n123: (unload m c<d>) [10]\n";
const EARLY_CLOSE: &str = "--move-timed '(at 140 (not (open)))=125'";
const REROUTED: &str = "repair domains/courier.pddl problems/courier-small.pddl problems/courier-small.plan \
    --changes problems/courier-rerouted.json";

fn run(line: &str) -> Run {
    replan(&shlex::split(line).unwrap().iter().map(String::as_str).collect::<Vec<_>>())
}

struct Dock(Scratch);

impl Dock {
    fn new() -> Self {
        let scratch = Scratch::new();
        for (name, text) in [("domain", DOMAIN), ("day", PROBLEM), ("old", PLAN)] {
            scratch.file(name, text);
        }
        Self(scratch)
    }

    /// `@name` is a file in the scratch folder.
    fn run(&self, line: &str) -> Run {
        let word = |word: String| word.strip_prefix('@').map_or(word.clone(), |name| self.0.path(name));
        let words: Vec<_> = shlex::split(line).unwrap().into_iter().map(word).collect();
        replan(&words.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn repair(&self, flags: &str) -> Run {
        self.run(&format!("repair @domain @day @old {flags}"))
    }

    fn json(&self, flags: &str) -> Value {
        self.repair(&format!("{flags} --format json")).json()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path(name)).unwrap()
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part}\n{text}"));
}

fn starts(answer: &Value) -> Vec<f64> {
    answer["steps"].as_array().unwrap().iter().map(|step| step["time"].as_f64().unwrap()).collect()
}

#[test]
fn a_partial_repair_names_its_dropped_goal_everywhere() {
    let (dock, flags) = (Dock::new(), format!("--at 105 {EARLY_CLOSE} --partial --priority '(landed c<d>)=3'"));
    let text = dock.repair(&format!("{flags} --plan-file @new --problem-file @now"));
    assert_eq!(text.code, 0);
    for output in [text.stdout, dock.read("new"), dock.read("now")] {
        assert_has(&output, &["; dropped goal (landed b), loss "]);
    }
    assert_eq!(dock.run("validate @domain @now @new").code, 0);
    assert_has(&dock.run("repair @domain @now @new").stdout, &["the plan is still valid"]);
    let answer = dock.json(&flags);
    assert_eq!((&answer["status"], &answer["dropped_goals"]), (&json!("partial"), &json!(["(landed b)"])));
    assert!(answer["dropped"][0]["reason"].is_string() && answer["dropped"][0]["proved"].is_boolean());
    assert!(answer["links"].as_array().unwrap().iter().any(|link| link["condition"] == "(landed c<d>)"));
    for format in ["csv", "popf"] {
        let run = dock.repair(&format!("{flags} --format {format}"));
        assert!(run.stderr.contains("dropped goal (landed b)") && !run.stdout.contains("dropped"), "{}", run.stderr);
    }
    assert_has(&dock.repair(&format!("{flags} --compare")).stdout, &["goals dropped", "shifted starts"]);
    assert_eq!(dock.json("--partial")["status"], "solved");
}

#[test]
fn solve_keeps_margins_and_drops_what_they_leave_no_room_for() {
    let dock = Dock::new();
    let answer = dock.run("solve @domain @day --window-margin 3 --margin 1 --format json").json();
    assert!(starts(&answer)[0] >= 103.0 && starts(&answer)[1] >= 114.0, "{answer}");
    let answer = dock.run("solve @domain @day --window-margin 8 --partial --format json").json();
    assert_eq!((&answer["status"], starts(&answer).len()), (&json!("partial"), 2));
}

#[test]
fn shifts_and_promises_are_on_the_original_clock_with_the_old_numbers() {
    let (dock, flags) = (Dock::new(), "--at 105 --promise '(landed c<d>)=122'");
    let text = dock.repair(flags).stdout;
    assert_has(&text, &["distance = 0", "~ old step 3 (unload m c<d>) starts at 11", "reversed pairs = 1"]);
    assert!(!text.contains("still valid"), "{text}");
    let shift = &dock.json(flags)["stability"]["shifts"][0];
    assert!(shift["old_step"] == 2 && shift["by"].as_f64().unwrap() <= -11.0, "{shift}");
    assert_ne!(dock.repair(&format!("{flags} --freeze 10")).code, 0);
}

#[test]
fn a_goal_that_changes_its_resource_shows_in_text_csv_and_html() {
    let (dock, flags) = (Dock::new(), "--at 105 --false '(can m c<d>)' --true '(can n c<d>)'");
    assert_has(&dock.repair(flags).stdout, &["reassigned goals = 1", "> (landed c<d>) goes from m to n"]);
    assert_eq!(dock.json(flags)["stability"]["reassigned"][0]["old_step"], 2);
    assert_has(&dock.repair(&format!("{flags} --format csv")).stdout, &[",Unload,N c<d>,N,added,,\n"]);
    let page = dock.repair(&format!("{flags} --front --format html")).stdout;
    assert_has(
        &page,
        &["<b>3 (unload m c&lt;d&gt;)</b>, 123 to 133", "takes (landed c&lt;d&gt;) from m", "The front is"],
    );
    assert!(!page.contains("c<d>"));
}

#[test]
fn the_front_and_the_plans_of_an_anytime_repair_are_on_the_original_clock() {
    let dock = Dock::new();
    let answer = dock.json("--at 105 --front");
    for point in answer["front"].as_array().unwrap().iter().chain([&answer["front_scratch"]]) {
        assert!(point["cost"].as_f64().unwrap() > 120.0 && starts(point)[0] >= 105.0, "{point}");
    }
    let files = "--plan-file @new --problem-file @now --format json";
    let run = dock.repair(&format!("--at 105 --objective balanced --shift-cost 0 --anytime --time-limit 2 {files}"));
    let answer = run.json();
    assert_eq!(answer["improvements"].as_array().unwrap().last().unwrap()["cost"], answer["cost"]);
    assert_eq!(answer["prices"]["shift_cost"], 0.0);
    assert_has(&run.stderr, &[" s: cost 13"]);
    assert_eq!(dock.run("validate @domain @now @new").code, 0);
}

#[test]
fn a_default_repair_points_to_a_much_better_plan_that_the_flags_then_get() {
    assert_has(
        &run(REROUTED).stdout,
        &["; a much better plan is near: cost 14 at distance 7; add --objective balanced\n"],
    );
    assert_eq!(run(&format!("{REROUTED} --format json")).json()["cheaper"]["cost"], 14.0);
    assert_has(
        &run(&format!("{REROUTED} --objective balanced")).stdout,
        &["; cost = 14\n", "; prices: --change-cost 2.5\n"],
    );
    for flags in ["--compare", "--front", "--min-distance", "--format popf"] {
        let run = run(&format!("{REROUTED} {flags}"));
        assert!(run.code == 0 && !(run.stdout + &run.stderr).contains("much better"), "{flags}");
    }
    assert_has(&run(&format!("{REROUTED} --front")).stdout, &["; front (complete):", " 108\n", "from scratch"]);
}

#[test]
fn the_advice_keeps_the_users_own_steps() {
    let dock = Dock::new();
    dock.0.file(
        "domain",
        "(define (domain d) (:predicates (done) (noted)) (:functions (total-cost) (fee))
        (:action note :effect (noted))
        (:action hire :effect (and (done) (increase (total-cost) (fee))))
        (:action make :effect (and (done) (increase (total-cost) 2))))",
    );
    dock.0.file(
        "day",
        "(define (problem p) (:domain d) (:init (= (total-cost) 0) (= (fee) 1)) (:goal (done))
        (:metric minimize (total-cost)))",
    );
    dock.0.file("old", "(note)\n(hire)\n");
    assert_has(&dock.repair("--value '(fee)=90'").stdout, &["add --objective balanced --keep 1\n"]);
    assert_has(&dock.repair("--value '(fee)=90' --objective balanced --keep 1").stdout, &["(note)\n", "(make)\n"]);
}

#[test]
fn a_price_rise_does_not_make_it_dear_to_escape_it() {
    let dock = Dock::new();
    dock.0.file(
        "domain",
        "(define (domain d) (:predicates (done ?x)) (:functions (total-cost) (fee))
        (:action hire :parameters (?x) :effect (and (done ?x) (increase (total-cost) (fee))))
        (:action make :parameters (?x) :effect (and (done ?x) (increase (total-cost) 2))))",
    );
    dock.0.file(
        "day",
        "(define (problem p) (:domain d) (:objects a b) (:init (= (total-cost) 0) (= (fee) 1))
        (:goal (and (done a) (done b))) (:metric minimize (total-cost)))",
    );
    dock.0.file("old", "(hire a)\n(hire b)\n");
    assert_has(&dock.repair("--value '(fee)=90' --objective balanced").stdout, &["cost = 4\n", "--change-cost 1\n"]);
}

#[test]
fn untouched_steps_without_times_keep_their_order() {
    let dock = Dock::new();
    dock.0.file(
        "domain",
        "(define (domain d) (:predicates (sewn ?x) (bound ?x)) (:functions (glue))
        (:action sew :parameters (?x) :effect (sewn ?x))
        (:action bind :parameters (?x) :precondition (and (sewn ?x) (>= (glue) 1))
          :effect (and (bound ?x) (decrease (glue) 1))))",
    );
    dock.0.file(
        "day",
        "(define (problem p) (:domain d) (:objects a b c e) (:init (= (glue) 4))
        (:goal (and (bound a) (bound b) (bound c) (bound e))))",
    );
    let kept = "(sew c)\n(sew b)\n(sew a)\n(bind c)\n(bind b)\n(bind a)\n";
    dock.0.file("old", format!("(sew e)\n(bind e)\n{kept}"));
    for flags in ["--remove-goal '(bound e)'", "--partial --priority '(bound e)=0.5'"] {
        assert_has(&dock.repair(&format!("--value '(glue)=3' {flags}")).stdout, &[kept]);
    }
}

#[test]
fn a_running_action_that_cannot_finish_is_named() {
    let dock = Dock::new();
    let closing = |time: &str| format!("--at 105 --move-timed '(at 140 (not (open)))={time}'");
    for flags in [closing("108"), closing("108") + " --partial"] {
        let run = dock.repair(&flags);
        assert!(run.code == 1 && run.stderr.contains("(unload m a) is running"), "{flags}: {}", run.stderr);
    }
    assert_eq!(dock.repair(&(closing("111") + " --partial")).code, 0);
    let run = dock.repair("--at 105 --promise '(landed a)=108'");
    assert!(run.code == 1 && run.stderr.contains("(landed a)"), "{}", run.stderr);
    assert_has(&dock.repair("--at 105 --remove-object m").stderr, &["the running action (unload m a) names it"]);
    let run = dock.repair("--at 105 --freeze 10 --false '(can m b)'");
    assert_has(&run.stderr, &["frozen steps as they are: (unload m b) cannot run"]);
}

#[test]
fn bad_flags_are_refused_with_their_cause() {
    let dock = Dock::new();
    for (flags, words) in [
        ("--priority '(landed a)=2'", "--partial"),
        ("--partial --priority '(landed m)=2'", "not among the goals"),
        ("--promise '(landed a)'", "expected a goal and a time"),
        ("--at 105 --promise '(landed b)=50'", "it is now 105"),
        ("--freeze -1", "the time to freeze"),
        ("--shift-cost -1", "the cost of a shift"),
        ("--margin -1", "a margin"),
        ("--anytime --compare", "--time-limit"),
        ("--anytime --front", "cannot be used with"),
    ] {
        let run = dock.repair(flags);
        assert!(run.code == 2 && run.stderr.contains(words), "{flags}: {}", run.stderr);
    }
    assert_eq!(dock.run("solve @domain @day --format html").code, 2);
}
