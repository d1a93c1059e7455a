//! The figures, the charts and the tables of a repair together.

use super::changes::{Change, Changes, Damage, Fate};
use super::front::{Mark, front_chart};
use super::schedule::schedule;
use crate::base::arithmetic::sum;
use crate::base::{Decimal, IndexMap, counted};
use crate::engine::planner::{DroppedGoal, Outcome};
use crate::engine::repair::{FrontPoint, Recommendation, Repair};
use crate::front::report::interactive::{figure_list, flag_swatch, interactive_page, swatch, zoomable};
use crate::front::wire::RepairExtras;
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;
use maud::{Markup, html};

/// The rest of the flaws are behind a click, and so is a table with more rows.
const MAX_FLAWS: usize = 5;
const MAX_OPEN_ROWS: usize = 25;

/// One self-contained page: the old and the new schedule by resource, the break and what it reached, and the changes.
///
/// `repair` must have been made from `old` for `problem`. The page is on the original clock.
pub fn repair_html(problem: &Problem, old: &Plan, repair: &Repair, extras: &RepairExtras) -> String {
    let (solution, empty, running) =
        (repair.outcome.solution(), Plan::default(), Plan::from_iter(problem.running_steps()));
    let changes = Changes::new(problem, [old, solution.map_or(&empty, |it| &it.plan), &running], repair);
    let is_same = repair.distance == Some(0) && repair.stability.as_ref().is_some_and(|it| it.shifts.is_empty());
    let body = html! {
        @match &repair.outcome {
            Outcome::Solved(_) => (figures(problem, &changes, repair)),
            Outcome::Unsolvable(why) => p.alert { "There is no repair: " (why) },
            Outcome::GaveUp(why) => p.alert { "No repair was found: " (why) },
            Outcome::Stopped(stop) => p.alert { "No repair was found: " (stop) },
        }
        @if let Some(partial) = solution.filter(|it| !it.dropped.is_empty()) { (dropped(&partial.dropped)) }
        (the_break(&changes, repair, solution.is_some_and(|it| it.plan == *old)))
        h2 { @if solution.is_some() { "Old and new schedule" } @else { "Old schedule" } }
        p {
            @if !changes.has_times { "The axis counts steps. " }
            "Click a step to find it in both plans. Steps keep their old numbers."
            @if changes.all.iter().any(|it| it.damage.is_some()) { " The dashed line is the first break." }
        }
        (legend(changes.has_times))
        (zoomable(schedule(&changes, problem.now())))
        (alternatives(problem, repair, extras))
        @if solution.is_some() { h2 { "Changed steps" } }
        (table(&changes, "Removed", |it| it.fate == Fate::Removed))
        (table(&changes, "Added", |it| it.old.is_none()))
        (table(&changes, "Taking over a goal from another resource", |it| it.fate == Fate::Reassigned))
        (table(&changes, "Shifted", |it| it.shift.is_some()))
        (table(&changes, "Broken or reached, but not changed", |it| it.fate == Fate::Kept && it.damage.is_some()))
        @if is_same { p { "No step is added, removed or shifted." } }
    };
    interactive_page(&format!("Repair for {}", problem.name), body)
}

/// The front, the plan from scratch and the cheaper plan, as far as there are any.
fn alternatives(
    problem: &Problem,
    repair: &Repair,
    RepairExtras { comparison, front, cheaper }: &RepairExtras,
) -> Markup {
    let of_point = |it: &FrontPoint| Mark::new(problem, &it.solution, it.distance, it.is_scratch);
    let of_repair = |it: &Repair, is_scratch| Mark::new(problem, it.outcome.solution()?, it.distance?, is_scratch);
    let (chosen, points) = (of_repair(repair, false), front.iter().flat_map(|it| &it.points).chain(cheaper));
    let marks: Vec<_> = points.filter_map(of_point).chain(chosen.filter(|_| front.is_none())).collect();
    let scratch = front.as_ref().and_then(|it| of_point(it.scratch.as_ref()?));
    let scratch = scratch.or_else(|| of_repair(&comparison.as_ref()?.scratch.result, true));
    let beaten = scratch.filter(|it| !marks.contains(it));
    html! {
        @if comparison.is_some() || cheaper.is_some() || front.as_ref().is_some_and(|it| !it.points.is_empty()) {
            h2 { "Cost against distance" }
            @if let Some(front) = front {
                p { @if front.complete { "The front is complete." } @else { "The front is not proved complete." } }
            }
            @if let Some(comparison) = comparison {
                p {
                    @match comparison.recommendation {
                        Some(Recommendation::Repair) => "Take the repair: ",
                        Some(Recommendation::Scratch) => "Take the plan from scratch: ",
                        None => "Take neither: ",
                    }
                    (comparison.reason) "."
                }
            }
            @if let Some((cost, distance)) = cheaper.as_ref().and_then(|it| Some((it.solution.cost?, it.distance))) {
                p {
                    "A much better plan is near: cost " (Decimal(problem.cost_on_clock(cost))) " at distance " (distance)
                    ". The balanced objective looks for such plans."
                }
            }
            @if !marks.is_empty() { figure { (front_chart(&marks, beaten.as_slice(), chosen)) } }
        }
    }
}

fn figures(problem: &Problem, changes: &Changes, repair: &Repair) -> Markup {
    let solution = repair.outcome.solution();
    let (count, timed) = (|count: usize| Some(count as f64), |value: f64| changes.has_times.then_some(value));
    let old_end = changes.all.iter().filter_map(|change| Some(change.old?.1)).reduce(f64::max);
    html! {
        (figure_list(&[
            ("cost", solution.and_then(|it| Some(problem.cost_on_clock(it.cost?)))),
            ("old finish", old_end.and_then(timed)),
            ("new finish", solution.and_then(|it| Some(sum(it.makespan?, problem.now())))),
            ("distance", repair.distance.and_then(count)),
            ("steps kept", count(repair.diff.kept.len())),
            ("removed", count(repair.diff.removed.len())),
            ("added", count(repair.diff.added.len())),
            ("price of a change", repair.prices.map(|it| it.0)),
            ("price of a shift", repair.prices.and_then(|it| timed(it.1))),
        ]))
        @if let Some(stability) = &repair.stability {
            (figure_list(&[
                ("shifted starts", timed(stability.shifts.len() as f64)),
                ("total shift", timed(stability.total_shift)),
                ("largest shift", timed(stability.largest_shift)),
                ("reversed pairs", count(stability.reversed_pairs)),
                ("goals given to another resource", count(stability.reassigned.len())),
            ]))
        }
    }
}

fn dropped(goals: &[DroppedGoal]) -> Markup {
    html! {
        h2.alert { "Dropped goals" }
        table {
            thead { tr { th { "Goal" } th { "Reason" } th { "Loss" } } }
            tbody {
                @for it in goals {
                    tr { th scope="row" { (it.goal) } td { (it.reason) } td { @if it.proved { "proved" } @else { "not proved" } } }
                }
            }
        }
    }
}

fn the_break(changes: &Changes, repair: &Repair, is_unchanged: bool) -> Markup {
    let having = |damage| changes.all.iter().enumerate().filter(move |(_, change)| change.damage == Some(damage));
    let mut broken: Vec<_> = having(Damage::Broken).filter_map(|(id, it)| Some((id, it, it.old?))).collect();
    broken.sort_by(|a, b| a.2.0.total_cmp(&b.2.0));
    let mut by_fault = IndexMap::<&str, Vec<_>>::default();
    for it in &broken {
        it.1.faults.iter().for_each(|fault| by_fault.entry(fault).or_default().push(it));
    }
    let of_steps = by_fault.iter().map(|(fault, steps)| {
        let &(id, change, span) = steps[0];
        html! {
            li data-node=(id) tabindex="0" {
                b { (change.label()) } @if changes.has_times { ", " (changes.describe(span)) "," } " " (fault) "."
                @if steps.len() > 1 { " The same holds for " (counted(steps.len() - 1, "later step")) "." }
            }
        }
    });
    let others = changes.other_flaws.iter().chain(&repair.unmet).map(|flaw| html! { li { (flaw) } });
    let lines: Vec<Markup> = of_steps.chain(others).collect();
    let (first, rest) = lines.split_at(lines.len().min(MAX_FLAWS));
    html! {
        h2 { "The break" }
        @if lines.is_empty() {
            p { @if is_unchanged { "The old plan is still valid." } @else { "No step of the old plan is broken." } }
        }
        @if !broken.is_empty() {
            p { "It breaks " (counted(broken.len(), "step")) ", and reaches " (having(Damage::Reached).count()) " more through their links." }
        }
        ul.flaws { @for line in first { (line) } }
        @if !rest.is_empty() {
            details { summary { (rest.len()) " more" } ul.flaws { @for line in rest { (line) } } }
        }
    }
}

fn legend(has_times: bool) -> Markup {
    html! {
        ul.legend {
            @for fate in [Fate::Kept, Fate::Removed, Fate::Added, Fate::Shifted, Fate::Reassigned] {
                @if has_times || fate != Fate::Shifted { (swatch(fate.name(), fate.name())) }
            }
            (flag_swatch(Damage::Broken.name(), "broken"))
            (flag_swatch(Damage::Reached.name(), "relies on a broken step"))
        }
    }
}

fn table(changes: &Changes, heading: &str, is_wanted: impl Fn(&Change) -> bool) -> Markup {
    let rows: Vec<_> = changes.all.iter().enumerate().filter(|(_, change)| is_wanted(change)).collect();
    html! {
        @if !rows.is_empty() {
            details open[rows.len() <= MAX_OPEN_ROWS] {
                summary { b { (heading) } ": " (counted(rows.len(), "step")) }
                table {
                    thead { tr { th { "Step" } th { "Old" } th { "New" } th { "Notes" } } }
                    tbody { @for (id, change) in rows { (row(changes, id, change)) } }
                }
            }
        }
    }
}

fn row(changes: &Changes, id: usize, change: &Change) -> Markup {
    html! {
        tr data-node=(id) tabindex="0" {
            th scope="row" { (change.label()) }
            @for (name, span) in [("Old", change.old), ("New", change.new)] {
                td data-name=(name) { @if let Some(span) = span { (changes.describe(span)) } }
            }
            td data-name="Notes" {
                @if let Some(by) = change.shift {
                    div { (Decimal(by.abs())) @if by < 0.0 { " earlier" } @else { " later" } }
                }
                @for note in change.faults.iter().chain(&change.notes) { div { (note) } }
                @if change.damage == Some(Damage::Reached) { div { "relies on a broken step" } }
            }
        }
    }
}
