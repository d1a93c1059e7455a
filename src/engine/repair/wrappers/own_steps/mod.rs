//! Keeps the user's own steps. Their order is written into the problem only if the first repair violates it.

mod identify;
mod idle_steps;

use crate::base::{Budget, HashSet, Stop};
use crate::check::causal::stand_ins;
use crate::check::semantics::{GroundStep, Need};
use crate::check::validate::{Flaw, FlawKind};
use crate::engine::planner::{Halt, Planner, Refutation, Requirement};
use crate::engine::repair::job::{Attempt, Checked, Found, Inner, Job, RepairMode, optional, unmet};
use crate::engine::repair::{Diff, RepairOptions};
use crate::engine::rewrite::order::Order;
use crate::pddl::model::Problem;
use crate::pddl::plan::{Plan, Step};
use crate::solve::tuning;
use identify::Own;
use idle_steps::without_idle_steps;

pub(super) fn wrap(job: Job, planner: &mut Planner, inner: Inner) -> Attempt {
    let Job { old, options, .. } = job;
    let is_to_stand = job.checked.intact.is_some() && job.mode == RepairMode::Mend && job.prices.is_none();
    let is_free = options.forbidden_in(old).is_empty() && options.max_cost.is_none() && options.promises.is_empty();
    let is_unmoved = job.cancelled.is_empty() && job.planning.margins(planner.problem()).is_empty();
    if is_to_stand && is_free && is_unmoved || job.prices.is_some() && options.own.is_none() {
        return inner(job, planner);
    }
    let own = &Own::of(planner, old, &job.checked.flaws, options, job.budget)?;
    let pinned = old.select(&own.all);
    let job = Job { pinned: &pinned.steps, ..job };
    if own.is_empty() {
        let found = inner(job, planner)?;
        return without_idle_steps(job, planner.problem(), found, own, None);
    }
    let quick = Job { options: &RepairOptions { min_distance: false, ..options.clone() }, ..job };
    let first = inner(quick, planner)?;
    if first.solution.plan == *old {
        return Ok(first);
    }

    let (problem, named) = (planner.problem(), first.solution.plan.places_by_name());
    let mut surplus = Diff::new(old, &first.solution.plan).removed;
    surplus.retain(|&at| named.contains_key(&old.steps[at].name()));
    let keeper = Keeper { job, problem, own, inner, surplus };
    let (mut found, order) = keeper.in_order(quick, first)?;
    if options.min_distance
        && !found.minimal
        && let Some(exact) = optional(keeper.repair_under(&order, job))?
        && old.distance(&exact.solution.plan) <= old.distance(&found.solution.plan)
    {
        found = exact;
    }
    found = keeper.with_stand_ins_in_order(found, &own.all, &order)?;
    if own.ordered.len() > own.all.len() {
        found = keeper.with_stand_ins_in_order(found, &own.ordered, &order)?;
    }
    let found = without_idle_steps(job, problem, found, own, Some(&order))?;
    Ok(Found { unkept: keeper.unkept(&found.solution.plan)?, ..found })
}

/// Those that no repair for the least distance goes without.
pub(in crate::engine::repair) fn firm_own_steps(
    planner: &Planner,
    old: &Plan,
    flaws: &[Flaw],
    options: &RepairOptions,
    budget: &Budget,
) -> Result<Vec<usize>, Stop> {
    Ok(Own::of(planner, old, flaws, options, budget)?.firm)
}

struct Keeper<'a> {
    job: Job<'a>,
    problem: &'a Problem,
    own: &'a Own,
    inner: Inner<'a>,
    /// The places of the old steps that the first repair has, but less often.
    surplus: Vec<usize>,
}

impl Keeper<'_> {
    /// The order of some old steps. It omits the other surplus steps, so that equal ones are counted aright.
    fn order_of(&self, places: &[usize]) -> Result<Order, Stop> {
        let omitted = self.surplus.iter().copied().filter(|at| places.binary_search(at).is_err()).collect();
        Order::new(self.job.old, places, omitted, &self.own.running, &self.job.budget.with_grace())
    }

    fn repair_under(&self, order: &Order, job: Job) -> Attempt {
        job.repair_rewritten(self.problem, &order.impose(self.problem, job.budget)?, self.inner)
    }

    /// A plan that keeps all the own steps, or else the firm ones, with the order that holds in it.
    fn in_order(&self, job: Job, first: Found) -> Result<(Found, Order), Halt> {
        let (own, plan) = (self.own, &first.solution.plan);
        let absence = |&at: &usize| GroundStep::resolve(&self.problem.model, &job.old.steps[at]).err();
        if let Some((step, cause)) = own.firm.iter().find_map(|at| Some((&job.old.steps[*at], absence(at)?))) {
            return Err(Refutation::StepGone { step: step.clone().into(), cause: cause.message, is_own: true }.into());
        }
        let superseded = self.superseded(plan)?;
        let is_possible = |at: &usize| own.is_firm(*at) || absence(at).is_none() && !superseded.contains(at);
        let possible: Vec<usize> = own.all.iter().copied().filter(is_possible).collect();
        if possible.len() > own.firm.len() && job.mode == RepairMode::Mend {
            let all = self.order_of(&possible)?;
            if all.holds_in(plan) {
                return Ok((first, all));
            }
            let budget = &job.budget.with_work_at_most(tuning::OPTIONAL_REPAIR_WORK);
            // If the old plan misses a goal, steps that take far more changes to keep have most likely served another.
            let misses_a_goal = job.checked.flaws.iter().any(|flaw| flaw.kind() == FlawKind::Goal);
            let most = if misses_a_goal { 2 * job.old.distance(plan) + 2 } else { usize::MAX };
            let found = optional(self.repair_under(&all, Job { budget, ..job }))?;
            if let Some(found) = found.filter(|it| job.old.distance(&it.solution.plan) <= most) {
                return Ok((found, all));
            }
        }
        let firm = self.order_of(&own.firm)?;
        let violated: Vec<Step> = firm.violations(plan).into_iter().map(|(step, _)| step.clone()).collect();
        if violated.is_empty() {
            return Ok((first, firm));
        }
        let found = self.repair_under(&firm, job).map_err(|halt| unmet(halt, Requirement::OwnSteps(violated)))?;
        Ok((found, firm))
    }

    /// The doubtful steps that a plan drops or moves, if one of them is about an object of a goal that the old plan
    /// misses. The goal has then changed, and they have most likely served the old one.
    fn superseded(&self, plan: &Plan) -> Result<HashSet<usize>, Stop> {
        let (all, present) = (self.order_of(&self.own.all)?, plan.places_by_name());
        // New times move steps for no reason.
        let is_in_the_way = |step: &Step| !self.problem.is_temporal() || !present.contains_key(&step.name());
        let violated = all.violations(plan).into_iter().filter(|(step, _)| is_in_the_way(step));
        let doubtful: HashSet<usize> = violated.filter_map(|(_, at)| at).filter(|&at| !self.own.is_firm(at)).collect();
        let missed = objects_of_unmet_goals(self.problem, self.job.checked);
        let mut objects = doubtful.iter().flat_map(|&at| &self.job.old.steps[at].args);
        Ok(if objects.any(|it| missed.contains(it.as_str())) { doubtful } else { HashSet::default() })
    }

    /// Keeps the `ordered` old steps in their order, also against new steps that take the place of old ones, if that
    /// needs no further change.
    fn with_stand_ins_in_order(&self, found: Found, ordered: &[usize], held: &Order) -> Attempt {
        let (job, old, plan) = (self.job, self.job.old, &found.solution.plan);
        let diff = Diff::new(old, plan);
        let stand_ins = stand_ins(self.problem, (old, &diff.removed), (plan, &diff.added));
        if stand_ins.is_empty() && ordered == self.own.all {
            return Ok(found);
        }
        let (mut recast, mut wanted) = (Vec::new(), Vec::new());
        let present = old.places_in(ordered, plan);
        for (at, step) in old.steps.iter().enumerate() {
            if !held.omits(at) && ordered.binary_search(&at).is_ok_and(|it| present[it].is_some()) {
                wanted.push(recast.len());
                recast.push(step.clone());
            } else if diff.removed.binary_search(&at).is_ok() {
                let in_its_time =
                    |&new: &usize| Step { time: step.time, duration: step.duration, ..plan.steps[new].clone() };
                recast.extend(stand_ins.get(&at).into_iter().flatten().map(in_its_time));
            } else {
                recast.push(step.clone());
            }
        }
        let recast: Plan = recast.into_iter().collect();
        let order = Order::new(&recast, &wanted, Vec::new(), &self.own.running, &job.budget.with_grace())?;
        if order.holds_in(plan) {
            return Ok(found);
        }
        let options = &RepairOptions { min_distance: false, max_distance: None, ..job.options.clone() };
        let budget = &job.budget.with_work_at_most(tuning::OPTIONAL_REPAIR_WORK);
        let is_scratch = job.mode == RepairMode::Scratch;
        for start in is_scratch.then_some(plan).into_iter().chain([&recast]) {
            // A second search from scratch would evade the order by yet other steps, so both modes mend.
            let other = self
                .repair_under(&order, Job { old: start, options, budget, mode: RepairMode::Mend, start: None, ..job });
            let Some(other) = optional(other)? else { continue };
            let new = &other.solution.plan;
            let is_close = match job.mode {
                RepairMode::Scratch => start == &recast || plan.distance(new) == 0,
                RepairMode::Mend => old.distance(new) <= diff.distance(),
            };
            if is_close && held.holds_in(new) {
                return Ok(Found {
                    minimal: found.minimal,
                    is_best: found.is_best
                        && old.distance(new) == diff.distance()
                        && other.solution.cost == found.solution.cost,
                    ..other
                });
            }
        }
        Ok(found)
    }

    /// The own steps that a plan drops or moves, and the steps that only supply them which it moves.
    fn unkept(&self, plan: &Plan) -> Result<Vec<usize>, Stop> {
        let (own, present) = (self.own, self.job.old.places_in(&self.own.ordered, plan));
        let is_owed = |(at, place): &(&usize, Option<usize>)| place.is_some() || own.all.binary_search(at).is_ok();
        let owed: Vec<usize> = own.ordered.iter().zip(present).filter(is_owed).map(|(&at, _)| at).collect();
        Ok(self.order_of(&owed)?.violations(plan).into_iter().filter_map(|(_, at)| at).collect())
    }
}

fn objects_of_unmet_goals<'p>(problem: &'p Problem, checked: &Checked) -> HashSet<&'p str> {
    let needs = checked.flaws.iter().filter(|flaw| flaw.kind() == FlawKind::Goal).flat_map(|flaw| &flaw.0.because);
    let facts = needs.filter_map(|need| if let Need::Fact(atom, _) = need { Some(atom) } else { None });
    let objects = facts.flat_map(|atom| &atom.args).filter_map(|object| problem.model.objects.get(object.index()));
    objects.map(|object| object.name.as_str()).collect()
}
