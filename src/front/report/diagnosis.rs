//! A diagnosis and a contrast for people. Each is an outline, which is then written as text or as a page.

use super::interactive::interactive_page;
use crate::base::{Decimal, IndexMap, Location, counted, listed};
use crate::engine::diagnosis::{Cause, Conflict, Contrast, Diagnosis, Fix};
use crate::engine::planner::{Outcome, Solution, Statistics};
use crate::engine::repair::Diff;
use crate::front::wire::{fix_json, learnt_line};
use maud::html;
use std::fmt::Write;

/// Text spells out so many items of a list. A page has all.
const MAX_ITEMS: usize = 10;

struct Outline {
    verdict: String,
    sections: Vec<Section>,
}

struct Section {
    heading: String,
    /// Each with the lines below it.
    items: Vec<(String, Vec<String>)>,
}

impl Outline {
    fn text(&self) -> String {
        let mut text = format!("{}\n", self.verdict);
        for Section { heading, items } in self.sections.iter().filter(|it| !it.items.is_empty()) {
            _ = writeln!(text, "\n{heading}");
            for (item, lines) in items.iter().take(MAX_ITEMS) {
                _ = writeln!(text, "  {item}");
                lines.iter().for_each(|line| _ = writeln!(text, "    {line}"));
            }
            (items.len() > MAX_ITEMS).then(|| writeln!(text, "  and {} more", items.len() - MAX_ITEMS));
        }
        text
    }

    fn page(&self, title: &str) -> String {
        let body = html! {
            p.alert { (self.verdict) }
            @for Section { heading, items } in self.sections.iter().filter(|it| !it.items.is_empty()) {
                h2 { (heading) }
                @for (item, lines) in items {
                    p { (item) }
                    @if !lines.is_empty() { ul { @for line in lines { li { code { (line) } } } } }
                }
            }
        };
        interactive_page(title, body)
    }
}

fn section(heading: &str, items: impl IntoIterator<Item = (String, Vec<String>)>) -> Section {
    Section { heading: heading.into(), items: items.into_iter().collect() }
}

fn verdict(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Solved(solution) => format!("solved: {}", figures(solution)),
        Outcome::Unsolvable(reason) => format!("unsolvable: {reason}"),
        Outcome::GaveUp(reason) => format!("no answer: {reason}"),
        Outcome::Stopped(stop) => format!("no answer: {stop}"),
    }
}

fn figures(solution: &Solution) -> String {
    let cost = solution.cost.map(|cost| format!(", cost {}", Decimal(cost)));
    counted(solution.plan.steps().len(), "step") + &cost.unwrap_or_default()
}

fn cause(cause: &Cause) -> (String, Vec<String>) {
    let placed =
        |text: String, place: Option<&Location>| place.into_iter().fold(text, |text, at| format!("{text}  ({at})"));
    let root_place =
        cause.location.as_ref().filter(|&at| cause.chain.last().is_none_or(|it| it.location.as_ref() != Some(at)));
    let links = cause.chain.iter().map(|link| placed(link.to_string(), link.location.as_ref()));
    (cause.goal.clone(), links.chain([placed(cause.root.clone(), root_place)]).collect())
}

/// Only the first goal with a root shows its chain.
fn causes_by_root(causes: &[Cause]) -> Vec<(String, Vec<String>)> {
    let mut groups = IndexMap::<&str, Vec<&Cause>>::default();
    causes.iter().for_each(|cause| groups.entry(&cause.root).or_default().push(cause));
    let item = |group: &Vec<&Cause>| {
        let ((goal, mut lines), others) = (cause(group[0]), listed(group[1..].iter().map(|it| &it.goal), MAX_ITEMS));
        lines.extend((group.len() > 1).then(|| format!("that is also the root for {others}")));
        (goal, lines)
    };
    groups.values().map(item).collect()
}

fn of_diagnosis(diagnosis: &Diagnosis, statistics: &Statistics) -> Outline {
    let Diagnosis { outcome, causes, conflicts, all_conflicts, fixes, ran_out } = diagnosis;
    let has_cause = |it: &&Conflict| matches!(&it.goals[..], [only] if causes.iter().any(|cause| cause.goal == *only));
    let conflict = |it: &Conflict| {
        (listed(it.goals.iter(), usize::MAX) + if it.minimal { "" } else { "  (not proved minimal)" }, Vec::new())
    };
    let fix = |(number, fix): (usize, &Fix)| {
        let proof = if fix.minimal { "minimal; " } else { "" };
        (format!("{number}. {fix}  ({proof}then a plan has {})", figures(&fix.solution)), vec![fix_json(fix)])
    };
    let excuse = match ran_out {
        true => "None was found before the limit.",
        false => "None was found among the changes that are allowed. A fix never asserts a goal or changes the domain.",
    };
    let none = (fixes.is_empty() && outcome.solution().is_none()).then(|| (excuse.into(), Vec::new()));
    let verdict = match outcome {
        Outcome::Unsolvable(_) if !causes.is_empty() => {
            format!("unsolvable: {} out of reach", counted(causes.len(), "goal"))
        }
        other => verdict(other),
    };
    let sections = vec![
        section(
            "What was learnt",
            learnt_line(statistics)
                .into_iter()
                .chain(statistics.bound.map(|it| format!("no plan is better than {}", Decimal(it))))
                .filter(|_| matches!(outcome, Outcome::Stopped(_)))
                .map(|line| (line, Vec::new())),
        ),
        section("Goals out of reach", causes_by_root(causes)),
        section(
            if *all_conflicts {
                "Goals that cannot hold together"
            } else {
                "Goals that cannot hold together (there may be others)"
            },
            conflicts.iter().filter(|it| !has_cause(it)).map(conflict),
        ),
        section("Fixes, each with its changes file", (1..).zip(fixes).map(fix).chain(none)),
    ];
    Outline { verdict, sections }
}

fn of_contrast(Contrast { question, best, foil, extra_cost }: &Contrast) -> Outline {
    let (Some(best), Some(found)) = (best.solution(), foil.solution()) else {
        let known =
            best.solution().map(|best| (figures(best), best.plan.to_string().lines().map(str::to_owned).collect()));
        return Outline {
            verdict: format!("asked to {question}: {}", verdict(foil)),
            sections: vec![section("The best plan found otherwise", known)],
        };
    };
    let price = match *extra_cost {
        Some(0.0) => ", and is no worse".into(),
        Some(extra) => format!(", and is worse by {}", Decimal(extra)),
        None => String::new(),
    };
    let summary = |it: &Solution| figures(it) + if it.optimal { ", proved best" } else { ", not proved best" };
    let plan = |it: &Solution| [(summary(it), it.plan.to_string().lines().map(str::to_owned).collect())];
    let diff = Diff::new(&best.plan, &found.plan);
    let steps = |verb: &str, of: &Solution, places: &[usize]| {
        (!places.is_empty())
            .then(|| (verb.to_owned(), places.iter().map(|&at| of.plan.steps()[at].to_string()).collect()))
    };
    let sections = vec![
        section(
            "The difference",
            steps("it adds", found, &diff.added).into_iter().chain(steps("it drops", best, &diff.removed)),
        ),
        section("That plan", plan(found)),
        section("The best plan found otherwise", plan(best)),
    ];
    Outline { verdict: format!("a plan can {question}{price}"), sections }
}

/// As `replan explain` prints it. `statistics` are the planner's after the diagnosis.
pub fn diagnosis_text(diagnosis: &Diagnosis, statistics: &Statistics) -> String {
    of_diagnosis(diagnosis, statistics).text()
}

/// The same as one self-contained page, with no list shortened.
pub fn diagnosis_html(diagnosis: &Diagnosis, statistics: &Statistics, title: &str) -> String {
    of_diagnosis(diagnosis, statistics).page(title)
}

/// As `replan explain --with` and `--without` print it.
pub fn contrast_text(contrast: &Contrast) -> String {
    of_contrast(contrast).text()
}

/// The same as one self-contained page.
pub fn contrast_html(contrast: &Contrast, title: &str) -> String {
    of_contrast(contrast).page(title)
}
