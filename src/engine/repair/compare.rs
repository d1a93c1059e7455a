//! Sets a repair beside a plan from scratch, and weighs the cost of each against its distance.

use super::{Repair, RepairObjective, RepairOptions};
use crate::base::{Budget, Decimal, Error, HashMap, Score};
use crate::check::causal::forced_links;
use crate::check::validate::Actor;
use crate::engine::planner::{Options, Outcome, Planner, Solution};
use crate::pddl::model::Problem;
use crate::pddl::objective::{Objective, Prices};
use crate::pddl::plan::Plan;
use std::time::Duration;

/// A repair beside a plan from scratch, and which to take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The old plan, mended.
    pub repair: Contender,
    /// A plan made without a look at the old one.
    pub scratch: Contender,
    /// The number of commitments: the steps to [`keep`](RepairOptions::keep), or else all the old steps.
    pub commitments: usize,
    /// The time spent on the grounding that both start from. It is in neither's statistics.
    pub grounding_time: Duration,
    /// Which to take. `None` if neither will do.
    pub recommendation: Option<Recommendation>,
    /// Why, in a sentence.
    pub reason: String,
}

/// One side of a [`Comparison`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contender {
    /// Its plan, its distance from the old plan and its effort.
    pub result: Repair,
    /// How many commitments its plan keeps.
    pub commitments_kept: Option<usize>,
    /// How many causal links only one of its plan and the old plan has, unless the budget ended first.
    pub links_changed: Option<usize>,
}

/// The side that a [`Comparison`] favours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recommendation {
    /// The mended plan.
    Repair,
    /// The plan from scratch.
    Scratch,
}

impl Planner {
    /// Both repairs the plan and plans from scratch, and says which to take.
    ///
    /// They share one grounding, and each gets half of the time that is left after it. Both are as thorough as the
    /// planner's [`Quality`](crate::Quality) asks. With the balanced objective, both are improved by it with the same
    /// work, and differ only in their first plan.
    ///
    /// The plan from scratch obeys the options except for those that tie it to the old plan: `keep`, `max_distance` and
    /// `min_distance`. It does keep the user's own steps.
    pub fn compare(&mut self, old: &Plan, options: &RepairOptions, budget: &Budget) -> Result<Comparison, Error> {
        options.check(self, old)?;
        self.ground(budget)?;
        let (grounding_time, half) = (self.statistics().grounding_time, budget.remaining().map(|time| time / 2));
        let share =
            || half.min(budget.remaining()).map_or_else(|| budget.clone(), |time| budget.clone().with_time(time));
        let mut repair = self.repair(old, options, &share())?;
        let free = RepairOptions { keep: Vec::new(), max_distance: None, min_distance: false, ..options.clone() };
        let mut scratch = self.rebuild(old, &free, &share())?;
        share_proof(&scratch.outcome, &mut repair.outcome);
        // Otherwise the repair's proof may rest on constraints that the other side is free of.
        if options.keep.is_empty() && options.max_distance.is_none() {
            share_proof(&repair.outcome, &mut scratch.outcome);
        }
        let [repair, scratch] =
            [repair, scratch].map(|result| Contender::new(self.problem(), old, options, result, budget));
        let commitments = if options.keep.is_empty() { old.steps.len() } else { options.keep.len() };
        let prices = options.prices(self, old, &budget.with_grace()).unwrap_or(Prices { change: 0.0, shift: 0.0 });
        let (recommendation, reason) =
            recommend((self.problem(), self.options()), (old, options, prices), &repair, &scratch);
        Ok(Comparison { repair, scratch, commitments, grounding_time, recommendation, reason })
    }
}

/// A proof that there is no plan also answers a side that has no answer of its own.
fn share_proof(from: &Outcome, to: &mut Outcome) {
    if matches!((from, &*to), (Outcome::Unsolvable(_), Outcome::GaveUp(_) | Outcome::Stopped(_))) {
        *to = from.clone();
    }
}

impl Contender {
    fn new(problem: &Problem, old: &Plan, options: &RepairOptions, result: Repair, budget: &Budget) -> Self {
        let plan = result.outcome.solution().map(|solution| &solution.plan);
        let commitments_kept = plan.map(|plan| match &options.keep[..] {
            [] => result.diff.kept.len(),
            steps => steps.iter().filter(|step| plan.has(step)).count(),
        });
        let links_changed = plan.and_then(|plan| {
            let after = result.world(problem);
            let mut balance = HashMap::<_, isize>::default();
            named_links(problem, old, budget)?.for_each(|link| *balance.entry(link).or_default() -= 1);
            named_links(&after, plan, budget)?.for_each(|link| *balance.entry(link).or_default() += 1);
            Some(balance.values().map(|count| count.unsigned_abs()).sum())
        });
        Self { result, commitments_kept, links_changed }
    }
}

/// Each link with the names of its parties, since their places differ from plan to plan.
fn named_links(problem: &Problem, plan: &Plan, budget: &Budget) -> Option<impl Iterator<Item = [String; 3]>> {
    let name = move |actor| match actor {
        Actor::Step(index) => plan.steps[index].to_string(),
        other => other.describe(&problem.model, &problem.world, plan),
    };
    let links = forced_links(problem, plan, &budget.with_grace()).ok()?;
    Some(links.into_iter().map(move |link| [name(link.from.actor), link.condition().to_owned(), name(link.to.actor)]))
}

fn recommend(
    (problem, planning): (&Problem, &Options),
    (before, options, prices): (&Plan, &RepairOptions, Prices),
    repair: &Contender,
    scratch: &Contender,
) -> (Option<Recommendation>, String) {
    let (near, far) = (repair.result.distance.unwrap_or(0), scratch.result.distance.unwrap_or(0));
    let objection = match scratch.commitments_kept {
        None => Some("no plan was found from scratch"),
        Some(kept) if kept < options.keep.len() => Some("the plan from scratch drops a step that must stay"),
        _ if scratch.result.unkept.iter().any(|at| !repair.result.unkept.contains(at)) => {
            Some("the plan from scratch drops or moves a step that may be the user's own")
        }
        _ if options.max_distance.is_some_and(|most| far > most) => {
            Some("the plan from scratch exceeds the bound on distance")
        }
        _ => None,
    };
    let (mended, fresh) = match (repair.result.outcome.solution(), scratch.result.outcome.solution(), objection) {
        (Some(mended), Some(fresh), None) => (mended, fresh),
        (Some(_), _, objection) => return (Some(Recommendation::Repair), objection.unwrap_or_default().into()),
        (None, _, None) => return (Some(Recommendation::Scratch), "no repair was found".into()),
        (None, _, Some(objection)) => return (None, format!("no repair was found, and {objection}")),
    };
    let priorities = planning.priorities_in(problem).unwrap_or_default();
    let loss = |it: &Solution| Score(it.dropped.iter().filter_map(|goal| priorities.get(goal.place)).sum());
    if loss(fresh).beats(loss(mended)) {
        return (Some(Recommendation::Scratch), "the plan from scratch meets more of the goals".into());
    } else if loss(mended).beats(loss(fresh)) {
        return (Some(Recommendation::Repair), "the repair meets more of the goals".into());
    }
    // Where a metric is undefined, the distance alone decides.
    let (old_cost, new_cost) = mended.cost.zip(fresh.cost).unwrap_or_default();
    let objective = Objective::of(problem);
    let (old, new) = (objective.score(Some(old_cost)), objective.score(Some(new_cost)));
    let saving = if old.beats(new) || new.beats(old) { old.0 - new.0 } else { 0.0 };
    let (price, extra) = (prices.change, far as f64 - near as f64);
    let is_balanced = options.objective == RepairObjective::Balanced;
    let shifts =
        if is_balanced { prices.shift * (before.shift(&fresh.plan) - before.shift(&mended.plan)) } else { 0.0 };
    let priced = Score(new.0 + price * extra + shifts);
    let is_better = if far < near { !old.beats(priced) } else { priced.beats(old) };
    let recommendation = if is_better { Recommendation::Scratch } else { Recommendation::Repair };
    let rounded = |number: f64| Decimal(format!("{:.5e}", number.abs()).parse().unwrap_or(number));
    let quality = match saving {
        0.0 => "costs the same".into(),
        0.0.. => format!("is better by {}", rounded(saving)),
        _ => format!("is worse by {}", rounded(saving)),
    };
    let steps = if far == 1 { "step" } else { "steps" };
    let mut reason =
        format!("the plan from scratch {quality} and changes {far} {steps}, against {near} for the repair");
    if saving * extra > 0.0 {
        reason += &format!("; at {} a step, that difference is worth {}", rounded(price), rounded(price * extra));
    }
    if shifts != 0.0 {
        reason +=
            &format!("; its shifted starts cost {} {}", rounded(shifts), if shifts > 0.0 { "more" } else { "less" });
    }
    (Some(recommendation), reason)
}
