//! Which steps of the old plan are the user's own.

use crate::base::{Budget, HashSet, Stop};
use crate::check::causal::{Purpose, is_mistyped, late_suppliers, preparations, purposes};
use crate::check::semantics::{Literal, Literals, Need, Slot};
use crate::check::validate::{Actor, Flaw, FlawKind};
use crate::engine::planner::Planner;
use crate::engine::repair::RepairOptions;
use crate::pddl::model::Problem;
use crate::pddl::plan::{Plan, Step};

/// The user's own steps, by their places in the old plan.
pub(super) struct Own {
    /// No plan is given without these.
    pub(super) firm: Vec<usize>,
    /// With those that may have served a goal that is gone, or that the old plan itself breaks, which give way if they must.
    pub(super) all: Vec<usize>,
    /// With the steps that only supply the firm ones. Those may go or be replaced, but keep their order if they stay.
    pub(super) ordered: Vec<usize>,
    /// The running actions that are not to be cut short, each with whether it is an own step.
    pub(super) running: Vec<(Step, bool)>,
}

impl Own {
    pub(super) fn of(
        planner: &Planner,
        old: &Plan,
        flaws: &[Flaw],
        options: &RepairOptions,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut running = planner.problem().running_steps();
        running.retain(|step| !options.bail_outs.iter().any(|exit| exit.running.name() == step.name()));
        let mut found = Vec::new();
        if options.own.is_none() || !running.is_empty() {
            let whole: Plan = old.steps.iter().chain(&running).cloned().collect();
            found = purposes(&planner.problem().without(&running), &whole, budget)?;
            let earlier = planner.earlier().map(|earlier| purposes(earlier, &whole, budget)).transpose()?;
            for (now, then) in found.iter_mut().zip(earlier.into_iter().flatten()) {
                if *now != Purpose::Supplies && then != Purpose::Unknown {
                    *now = then;
                }
            }
        }
        if options.own.is_none() {
            settle_doubts(planner.problem(), old, flaws, &mut found);
        }
        // A step that an earlier one breaks cannot have been meant to run where it stands.
        let is_misplaced = |flaw: &&Flaw| {
            let is_fact = |need: &Need| matches!(need, Need::Fact(..));
            matches!(flaw.culprit(), Some(Actor::Step(_)))
                && flaw.0.because.iter().all(is_fact)
                && flaw.kind() == FlawKind::Condition
        };
        for at in flaws.iter().filter(is_misplaced).filter_map(Flaw::step) {
            found.get_mut(at).into_iter().filter(|it| **it == Purpose::Own).for_each(|it| *it = Purpose::Doubtful);
        }
        // Nor can one that comes too late for a step that needs it, unless the world has changed since.
        if planner.earlier().is_none() {
            let own = Vec::from_iter((0..old.steps.len()).filter(|&at| found.get(at) == Some(&Purpose::Own)));
            for at in late_suppliers(planner.problem(), old, flaws, &own) {
                found[at] = Purpose::Doubtful;
            }
        }
        let those = |is_wanted: fn(Purpose) -> bool| (0..old.steps.len()).filter(|&at| is_wanted(found[at])).collect();
        let (mut firm, mut all): (Vec<usize>, Vec<usize>) = match &options.own {
            Some(own) => (own.clone(), own.clone()),
            None => (those(|it| it == Purpose::Own), those(|it| matches!(it, Purpose::Own | Purpose::Doubtful))),
        };
        let released: HashSet<_> = options.forbid.iter().chain(&options.moot).map(Step::name).collect();
        for places in [&mut firm, &mut all] {
            places.retain(|&at| !released.contains(&old.steps[at].name()));
            places.sort_unstable();
            places.dedup();
        }
        let mut ordered = [preparations(planner.problem(), old, &firm, budget)?, all.clone()].concat();
        ordered.sort_unstable();
        ordered.dedup();
        let is_own = |at: usize| match found[old.steps.len() + at] {
            Purpose::Doubtful => options.own.is_some(),
            purpose => purpose == Purpose::Own,
        };
        let running = running.into_iter().enumerate().map(|(at, it)| (it, is_own(at))).collect();
        Ok(Self { firm, all, ordered, running })
    }

    pub(super) fn is_firm(&self, place: usize) -> bool {
        self.firm.binary_search(&place).is_ok()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty() && !self.running.iter().any(|it| it.1)
    }
}

/// Where the old plan's flaws show no sign of another goal, takes the steps that it does not explain as the user's.
fn settle_doubts(problem: &Problem, old: &Plan, flaws: &[Flaw], found: &mut [Purpose]) {
    let is_in_doubt = |it: &Purpose| matches!(it, Purpose::Doubtful | Purpose::Unknown);
    if flaws.iter().any(|flaw| flaw.kind() == FlawKind::Goal) || !found.iter().any(is_in_doubt) {
        return;
    }
    let (model, literals) = (&*problem.model, Literals::of(problem));
    let goal = literals.goal(problem);
    let kinds: HashSet<_> = goal.iter().map(|it| (it.symbol, it.positive)).collect();
    let object = |slot: &Slot| if let Slot::Object(it) = *slot { Some(model.objects[it].name.as_str()) } else { None };
    let named: HashSet<&str> = goal.iter().flat_map(|it| &it.args).filter_map(object).collect();
    let effects: Vec<_> = model.actions.iter().map(|action| literals.action(action)).collect();
    // A goal that was cancelled has mostly taken one of its objects with it.
    let concerns_the_goal = |step: &Step| {
        let is_named = |slot: &Slot| match *slot {
            Slot::Parameter(at) => step.args.get(at).is_some_and(|it| named.contains(it.as_str())),
            _ => object(slot).is_some_and(|it| named.contains(it)),
        };
        let events = model.names.actions.get(&step.action).into_iter().flat_map(|it| &effects[it.index()]);
        let writes = events.flat_map(|event| &event.writes).map(|(literal, _)| literal);
        let goal_like: Vec<&Literal> = writes.filter(|it| kinds.contains(&(it.symbol, it.positive))).collect();
        !goal_like.is_empty() && goal_like.iter().flat_map(|it| &it.args).all(is_named)
    };
    let known_suffice = flaws.iter().all(|flaw| flaw.step().is_some_and(|at| found[at] == Purpose::Unknown));
    for (purpose, step) in found.iter_mut().zip(&old.steps) {
        match purpose {
            Purpose::Doubtful if concerns_the_goal(step) => *purpose = Purpose::Own,
            Purpose::Unknown if known_suffice && is_mistyped(model, step) => *purpose = Purpose::Own,
            Purpose::Unknown if known_suffice => *purpose = Purpose::Doubtful,
            _ => {}
        }
    }
}
