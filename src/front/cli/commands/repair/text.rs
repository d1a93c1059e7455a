//! The lines that go with a repaired plan. Steps count from 1.

use crate::base::Decimal;
use crate::check::causal::Stability;
use crate::engine::repair::{Comparison, Front, FrontPoint, Recommendation, Repair};
use crate::front::wire::{Measures, has_moved};
use crate::pddl::plan::Plan;

/// How many breaks, shifts or reassigned goals are spelt out. The JSON document has them all.
const MAX_LISTED: usize = 20;

fn listed<T>(items: &[T], lines: impl Fn(&T) -> Vec<String>) -> impl Iterator<Item = String> {
    let more = items.get(MAX_LISTED).map(|_| format!("and {} more", items.len() - MAX_LISTED));
    items.iter().take(MAX_LISTED).flat_map(lines).chain(more)
}

pub(super) fn breaks(old: &Plan, repair: &Repair) -> Vec<String> {
    let mut lines = Vec::from_iter(listed(&repair.broken, |flaw| {
        let notes = flaw.notes().iter().map(|note| format!("  {note}"));
        [format!("broken: {}", flaw.message())].into_iter().chain(notes).collect()
    }));
    lines.extend(repair.unmet.iter().map(|cause| format!("unmet: {cause}")));
    lines.extend(repair.interrupted.iter().map(|step| format!("interrupt {step} now")));
    if lines.is_empty() && is_unchanged(old, repair) {
        lines.push("the plan is still valid".into());
    }
    // A name in a JSON plan can hold a line break, which would end the comment.
    lines.iter().map(|line| line.replace(char::is_control, " ")).collect()
}

/// Whether the new plan has the old steps at their times, or without times in their order.
fn is_unchanged(old: &Plan, repair: &Repair) -> bool {
    let (Some(solution), Some(0), kept) = (repair.outcome.solution(), repair.distance, &repair.diff.kept) else {
        return false;
    };
    match old.steps().iter().any(|step| step.time.is_some()) {
        true => !kept.iter().any(|&(was, at)| has_moved(old.steps()[was].time, solution.plan.steps()[at].time)),
        false => kept.is_sorted(),
    }
}

fn stability(old: &Plan, new: &Plan, stability: &Stability) -> Vec<String> {
    let Stability { shifts, total_shift, largest_shift, reversed_pairs, reassigned } = stability;
    let mut lines = Vec::new();
    if !shifts.is_empty() {
        let (total, largest) = (Decimal(*total_shift), Decimal(*largest_shift));
        lines.push(format!("shifted starts = {}: by {total} in all, {largest} at most", shifts.len()));
    }
    lines.extend(listed(shifts, |shift| {
        let (step, way) = (&old.steps()[shift.old_step], if shift.by < 0.0 { "earlier" } else { "later" });
        let (start, by) = (Decimal(new.steps()[shift.new_step].time.unwrap_or_default()), Decimal(shift.by.abs()));
        vec![format!("~ old step {} {step} starts at {start}, {by} {way}", shift.old_step + 1)]
    }));
    lines.extend((*reversed_pairs > 0).then(|| format!("reversed pairs = {reversed_pairs}")));
    lines.extend((!reassigned.is_empty()).then(|| format!("reassigned goals = {}", reassigned.len())));
    lines.extend(listed(reassigned, |it| vec![format!("> {} goes from {} to {}", it.goal, it.from, it.to)]));
    lines
}

pub(super) fn changes(old: &Plan, repair: &Repair, proof_wanted: bool) -> Vec<String> {
    let (Some(solution), Some(distance), diff) = (repair.outcome.solution(), repair.distance, &repair.diff) else {
        return Vec::new();
    };
    let proof = match repair.minimal {
        true => " (minimal)",
        false if proof_wanted => " (not proved minimal)",
        false => "",
    };
    let (kept, removed, added) = (diff.kept.len(), diff.removed.len(), diff.added.len());
    let summary = format!("distance = {distance}{proof}: {kept} kept, {removed} removed, {added} added");
    let removed = diff.removed.iter().map(|&at| format!("- old step {} {}", at + 1, old.steps()[at]));
    let added = diff.added.iter().map(|&at| format!("+ new step {} {}", at + 1, solution.plan.steps()[at]));
    let unkept = repair.unkept.iter().map(|&at| {
        let cause = "it serves no goal where it stands, and no plan this close was found that keeps it in its order";
        format!("not kept: old step {} {}: {cause}", at + 1, old.steps()[at])
    });
    let moved = repair.stability.iter().flat_map(|it| stability(old, &solution.plan, it));
    let prices = repair.prices.map(|(change, shift)| match solution.makespan {
        Some(_) => format!("prices: --change-cost {} --shift-cost {}", Decimal(change), Decimal(shift)),
        None => format!("prices: --change-cost {}", Decimal(change)),
    });
    let lines = [summary].into_iter().chain(removed).chain(added).chain(unkept).chain(moved).chain(prices);
    lines.map(|line| line.replace(char::is_control, " ")).collect()
}

fn cost_of(point: &FrontPoint) -> String {
    point.solution.cost.map_or("undefined".into(), |cost| Decimal(cost).to_string())
}

/// `own` are the places in OLD_PLAN of the steps that the balanced objective must be told to keep.
pub(super) fn advice(cheaper: &FrontPoint, own: &[usize]) -> String {
    let keep: String = own.iter().map(|at| format!(" --keep {}", at + 1)).collect();
    let (cost, distance) = (cost_of(cheaper), cheaper.distance);
    format!("a much better plan is near: cost {cost} at distance {distance}; add --objective balanced{keep}")
}

pub(super) fn front(front: &Front) -> Vec<String> {
    if front.points.is_empty() {
        return Vec::new();
    }
    let row = |point: &FrontPoint, note: &str| format!("{:>10} {:>13}{note}", point.distance, cost_of(point));
    let proof = if front.complete { "complete" } else { "not proved complete" };
    let mut lines = vec![format!("front ({proof}):"), format!("{:>10} {:>13}", "distance", "cost")];
    lines.extend(front.points.iter().map(|it| row(it, if it.is_scratch { "  from scratch" } else { "" })));
    match &front.scratch {
        Some(_) if front.points.iter().any(|it| it.is_scratch) => {}
        Some(scratch) => lines.push(row(scratch, "  from scratch, not on the front")),
        None => lines.push("no plan was found from scratch".into()),
    }
    lines
}

pub(super) fn comparison(comparison: &Comparison) -> Vec<String> {
    let sides = [Measures::from(&comparison.repair), Measures::from(&comparison.scratch)];
    let milliseconds = |seconds: f64| Some(format!("{:.1} ms", seconds * 1000.0));
    let number = |number: Option<f64>| number.map(|number| Decimal(number).to_string());
    let row = |name: &str, cell: &dyn Fn(&Measures) -> Option<String>| {
        let cells = sides.each_ref().map(cell);
        cells.iter().any(Option::is_some).then(|| {
            let [repair, scratch] = cells.map(|cell| cell.unwrap_or_else(|| "-".into()));
            format!("{name:<18}{repair:>12} {scratch:>11}")
        })
    };
    let is_partial = sides.iter().any(|side| !side.dropped.dropped_goals.is_empty());
    let verdict = match comparison.recommendation {
        Some(Recommendation::Repair) => "take the repair",
        Some(Recommendation::Scratch) => "take the plan from scratch",
        None => "take neither",
    };
    let rows = [
        Some(format!("{:18}{:>12}{:>12}", "", "repair", "scratch")),
        row("status", &|side| Some(side.status.clone())),
        row("goals dropped", &|side| {
            is_partial.then(|| side.dropped.dropped_goals.len().to_string()).filter(|_| side.steps.is_some())
        }),
        row("cost", &|side| number(side.cost)),
        row("makespan", &|side| number(side.makespan)),
        row("distance", &|side| Some(side.distance?.to_string())),
        row("shifted starts", &|side| side.makespan.and(side.stability.as_ref()).map(|it| it.shifts.len().to_string())),
        row("total shift", &|side| number(side.makespan.and(side.stability.as_ref()).map(|it| it.total_shift))),
        row("reversed pairs", &|side| Some(side.stability.as_ref()?.reversed_pairs.to_string())),
        row("reassigned goals", &|side| Some(side.stability.as_ref()?.reassigned.len().to_string())),
        row("commitments kept", &|side| Some(format!("{} of {}", side.commitments_kept?, comparison.commitments))),
        row("links changed", &|side| Some(side.links_changed?.to_string())),
        row("states expanded", &|side| Some(side.statistics.expanded.to_string())),
        row("search time", &|side| milliseconds(side.statistics.search_seconds)),
        row("own grounding", &|side| milliseconds(side.statistics.grounding_seconds)),
        milliseconds(comparison.grounding_time.as_secs_f64())
            .map(|time| format!("{:<18}{time:>24}", "shared grounding")),
        Some(format!("{verdict}: {}", comparison.reason)),
    ];
    let takes_scratch = comparison.recommendation == Some(Recommendation::Scratch);
    let fresh = comparison.scratch.result.outcome.solution().filter(|_| takes_scratch);
    let fresh = fresh.map(|solution| solution.plan.to_string()).unwrap_or_default();
    rows.into_iter().flatten().chain(fresh.lines().map(|line| format!("  {line}"))).collect()
}
