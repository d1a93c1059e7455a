//! Breaks solvable tasks with one seeded slip each, and counts how often a diagnosis mends and names it.
//!
//! `cargo bench --bench slips -- [--seed N] [--save FOLDER] SUITE.tsv…`. A line of a suite has a family, a domain and a
//! problem, with tabs between them. `--save` keeps the broken tasks.

use rayon::prelude::*;
use replan::diagnosis::{Change, DiagnosisOptions};
use replan::{Budget, Outcome, Plan, Planner, Problem, Source};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const TASKS: usize = 100;
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// A task must be solved with this work, and with its slip it must not be.
const WORK: u64 = 500_000_000;
/// Slips are drawn so often. So many of those that break the known plan are searched.
const DRAWS: usize = 200;
const SEARCHES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    TightDeadline,
    SmallNumber,
    MissingValue,
    DroppedFact,
}

const KINDS: [Kind; 4] = [Kind::TightDeadline, Kind::SmallNumber, Kind::MissingValue, Kind::DroppedFact];

struct Slip {
    kind: Kind,
    /// The fact, the fluent, or the timed change as it now is.
    subject: String,
    broken: Problem,
}

struct Finding {
    kind: Kind,
    is_solvable: bool,
    is_proved: bool,
    is_fixed: bool,
    /// Among the first three fixes: the very slip, and a change to the same predicate of one of the same objects.
    is_named: bool,
    is_near: bool,
    seconds: f64,
}

fn plan_for(problem: &Problem) -> Option<Plan> {
    let budget = Budget::unlimited().with_work(WORK).with_time(TIME_LIMIT);
    Some(Planner::new(problem.clone()).solve(&budget).ok()?.into_solution()?.plan)
}

fn draw(kind: Kind, problem: &Problem, random: &mut fastrand::Rng) -> Option<Slip> {
    let (mut broken, part) = (problem.clone(), 0.1 + 0.5 * random.f64());
    let subject = match kind {
        Kind::DroppedFact => {
            random.choice(Vec::from_iter(problem.facts())).filter(|fact| broken.set_fact(fact, false).is_ok())?
        }
        Kind::MissingValue => {
            random.choice(Vec::from_iter(problem.values())).filter(|it| broken.clear_value(&it.0).is_ok())?.0
        }
        Kind::SmallNumber => {
            let (fluent, value) = random.choice(Vec::from_iter(problem.values().filter(|it| it.1 > 0.0)))?;
            broken.set_value(&fluent, (value * part).floor()).ok().map(|()| fluent)?
        }
        Kind::TightDeadline => {
            let text = problem.problem_pddl();
            let timed = text.lines().filter_map(|line| {
                let (time, change) = line.trim().strip_prefix("(at ")?.split_once(' ')?;
                Some((time.parse::<f64>().ok()?, &change[..change.find(')')? + 1]))
            });
            let timed = Vec::from_iter(timed);
            let &(time, change) = random.choice(Vec::from_iter(timed.iter().filter(|it| it.1.starts_with("(not "))))?;
            let opens =
                timed.iter().filter(|it| it.0 < time && change.ends_with(it.1)).map(|it| it.0).fold(0.0, f64::max);
            let sooner = (opens + (time - opens) * part).ceil();
            broken.move_timed_changes(&[(format!("(at {time} {change}))"), sooner)]).ok()?;
            format!("(at {sooner} {change}))")
        }
    };
    Some(Slip { kind, subject, broken })
}

/// The first draw that leaves no plan to be found, in a problem that has one.
fn slip(problem: &Problem, kind: Kind, random: &mut fastrand::Rng) -> Option<Slip> {
    draw(kind, problem, random)?;
    let plan = plan_for(problem)?;
    let draws =
        (0..DRAWS).map_while(|_| draw(kind, problem, random)).filter(|it| !it.broken.validate(&plan).is_valid());
    draws.take(SEARCHES).find(|it| plan_for(&it.broken).is_none())
}

/// Each kind gets an equal share of the places that are left, or as many as the unused tasks give.
fn slips(mut tasks: Vec<[PathBuf; 2]>, seed: u64) -> Vec<(Slip, PathBuf)> {
    let mut slips = Vec::<(Slip, PathBuf)>::new();
    for (done, kind) in KINDS.into_iter().enumerate() {
        let wanted = slips.len() + (TASKS - slips.len()) / (KINDS.len() - done);
        let broken = |&(number, [domain, problem]): &(usize, &[PathBuf; 2])| {
            let whole = Problem::parse(&read(domain)?, &read(problem)?).ok()?;
            Some((slip(&whole, kind, &mut fastrand::Rng::with_seed(seed << 32 | number as u64))?, problem.clone()))
        };
        for batch in Vec::from_iter(tasks.iter().enumerate()).chunks(8) {
            if slips.len() < wanted {
                slips.par_extend(batch.par_iter().filter_map(broken));
            }
        }
        slips.truncate(wanted);
        tasks.retain(|task| slips.iter().all(|slip| slip.1 != task[1]));
    }
    slips
}

fn diagnose(Slip { kind, subject, broken }: &Slip, name: &Path) -> Result<Finding, replan::Error> {
    let started = Instant::now();
    let diagnosis = Planner::new(broken.clone())
        .diagnose(&DiagnosisOptions::default(), &Budget::unlimited().with_time(TIME_LIMIT))?;
    let seconds = started.elapsed().as_secs_f64();
    let works = |fix: &replan::diagnosis::Fix| {
        let mut fixed = broken.clone();
        fix.apply(&mut fixed).is_ok() && fixed.validate(&fix.solution.plan).is_valid()
    };
    let changed =
        diagnosis.fixes.iter().take(3).filter(|fix| fix.changes.len() == 1 && works(fix)).map(|fix| {
            match &fix.changes[0] {
                Change::Fact { fact: text, .. }
                | Change::Value { fluent: text, .. }
                | Change::Time { change: text, .. } => text.as_str(),
                _ => "",
            }
        });
    let words = |text: &str| Vec::from_iter(text.split(['(', ')', ' ']).filter(|it| !it.is_empty()).map(str::to_owned));
    let is_near = |text: &str| {
        let (own, wanted) = (words(text), words(subject));
        *kind == Kind::DroppedFact
            && own[0] == wanted[0]
            && (wanted.len() == 2 || own.iter().zip(&wanted).skip(1).any(|(one, other)| one == other))
    };
    let is_named = changed.clone().any(|text| text == subject);
    let finding = Finding {
        kind: *kind,
        is_solvable: diagnosis.outcome.solution().is_some(),
        is_proved: matches!(diagnosis.outcome, Outcome::Unsolvable(_)),
        is_fixed: diagnosis.fixes.iter().any(works),
        is_named,
        is_near: is_named || changed.clone().any(is_near),
        seconds,
    };
    let mark = |flag: bool, letter: char| if flag { letter } else { '-' };
    let marks = [(finding.is_solvable, 'S'), (finding.is_proved, 'P'), (finding.is_fixed, 'F'), (is_named, 'N')];
    let first =
        diagnosis.fixes.first().map(|fix| String::from_iter(fix.to_string().chars().take(80))).unwrap_or_default();
    println!(
        "{} {seconds:5.2} s {} {kind:?} {subject}: {first}",
        String::from_iter(marks.map(|it| mark(it.0, it.1))),
        name.display()
    );
    Ok(finding)
}

fn summarise(label: &str, findings: &[&Finding]) {
    let count = |test: fn(&Finding) -> bool| findings.iter().filter(|it| test(it)).count();
    let mut seconds = Vec::from_iter(findings.iter().map(|it| it.seconds));
    seconds.sort_by(f64::total_cmp);
    let (proved, fixed, named, near) =
        (count(|it| it.is_proved), count(|it| it.is_fixed), count(|it| it.is_named), count(|it| it.is_near));
    let median = seconds.get(seconds.len() / 2).copied().unwrap_or_default();
    println!(
        "{label:14} {:3} without a plan, {proved:3} proved, {fixed:3} fixed, {named:3} named, {near:3} near, median {median:.2} s",
        findings.len()
    );
}

fn read(path: &Path) -> Option<Source> {
    Some(Source::from_bytes(path.display().to_string(), &std::fs::read(path).ok()?))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut seed, mut folder, mut tasks, mut args) = (0, None, Vec::new(), std::env::args().skip(1));
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--bench" => {}
            "--seed" => seed = args.next().ok_or("--seed needs a number")?.parse()?,
            "--save" => folder = args.next().map(PathBuf::from),
            suite => {
                let (text, root) =
                    (std::fs::read_to_string(suite)?, Path::new(suite).parent().unwrap_or(Path::new("")));
                let rows =
                    text.lines().filter(|line| !line.starts_with('#')).map(|line| Vec::from_iter(line.split('\t')));
                tasks.extend(rows.filter(|row| row.len() > 2).map(|row| [root.join(row[1]), root.join(row[2])]));
            }
        }
    }
    fastrand::Rng::with_seed(seed).shuffle(&mut tasks);
    let slips = slips(tasks, seed);
    for ((number, (slip, path)), folder) in slips.iter().enumerate().flat_map(|it| Some((it, folder.as_ref()?))) {
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join(format!("{number}-domain.pddl")), slip.broken.domain_pddl())?;
        let heading = format!("; {}\t{:?}\t{}\n", path.display(), slip.kind, slip.subject);
        std::fs::write(folder.join(format!("{number}.pddl")), heading + &slip.broken.problem_pddl())?;
    }
    let findings =
        slips.par_iter().with_max_len(1).map(|(slip, path)| diagnose(slip, path)).collect::<Result<Vec<_>, _>>()?;
    let unsolved = || findings.iter().filter(|it| !it.is_solvable);
    KINDS
        .iter()
        .for_each(|kind| summarise(&format!("{kind:?}"), &Vec::from_iter(unsolved().filter(|it| it.kind == *kind))));
    summarise("All", &Vec::from_iter(unsolved()));
    Ok(())
}
