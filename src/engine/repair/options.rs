//! What the user asks of a repair.

use crate::base::{Decimal, Error, ErrorKind};
use crate::check::semantics::GroundStep;
use crate::engine::planner::{Planner, Solution, describe_cost};
use crate::engine::rewrite::constraints::is_wildcard;
use crate::pddl::model::Problem;
use crate::pddl::objective::Objective;
use crate::pddl::plan::{Plan, Step};

/// What a repair must and must not do. The default asks for a valid plan close to the old one, with the user's own steps.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RepairOptions {
    /// What makes one repair better than another.
    pub objective: RepairObjective,
    /// Search until the distance is proved least, or the budget ends. This implies `keep_idle`.
    pub min_distance: bool,
    /// Keep old steps that the change has left without a purpose. That makes the distance smaller, and the plan dearer.
    pub keep_idle: bool,
    /// The indices of the user's own steps, as [`Problem::own_steps`] gave them before the world changed. The new plan
    /// has them in their order, or there is none. To `forbid` one, spelt out in full, releases it.
    ///
    /// By default they are the steps that supply nothing, either now or before the planner's problem was last edited.
    /// With [`RepairObjective::Balanced`], there are none by default.
    pub own: Option<Vec<usize>>,
    /// Steps of the old plan that the new one must have too: as often as they are listed, if the old plan does.
    pub keep: Vec<Step>,
    /// Steps that the new plan must not have. The argument `*` stands for any object, and no arguments for any at all.
    pub forbid: Vec<Step>,
    /// The greatest distance from the old plan.
    pub max_distance: Option<usize>,
    /// The worst cost: the highest, or the lowest if the metric is maximised.
    pub max_cost: Option<f64>,
    /// Ways to cut running actions short. They are taken only if no plan is found without.
    pub bail_outs: Vec<BailOut>,
    /// For [`RepairObjective::Balanced`] and [`Planner::compare`]: what it costs to add or remove one step, in units of
    /// the metric. The default is the cost of a typical step of the old plan, or a quarter of it if the objective is
    /// the distance.
    pub change_cost: Option<f64>,
    /// What it costs to move the start of one step by one unit of time. By default, moving it by the length of the old
    /// plan costs as much as a change.
    pub shift_cost: Option<f64>,
    /// For so long from now, the old steps start as planned and no others do. A step without a time takes one unit.
    pub freeze: f64,
    /// Facts or their negations, each with a time from now. It must hold from then to the end of the plan.
    pub promises: Vec<(String, f64)>,
    /// The bail-outs of actions that are already cancelled, so that one must be taken for each.
    pub(crate) abandoned: Vec<BailOut>,
    /// What was forbidden and has since gone.
    pub(crate) moot: Vec<Step>,
}

/// What a repair minimises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RepairObjective {
    /// The distance, then the metric, and then how far the starts move.
    #[default]
    Distance,
    /// The metric, plus the [price of each change](RepairOptions::change_cost) and of
    /// [each shifted start](RepairOptions::shift_cost). It may change a plan that is valid.
    Balanced,
}

/// A step that may replace the rest of a running action.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BailOut {
    /// The action. If it is interrupted, its invariant lapses and its end never happens.
    pub running: Step,
    /// The step that then starts at once.
    pub instead: Step,
}

impl BailOut {
    /// Allows `running` to be cut short by `instead`.
    pub fn new(running: Step, instead: Step) -> Self {
        Self { running, instead }
    }
}

impl RepairOptions {
    pub(super) fn check(&self, planner: &Planner, old: &Plan) -> Result<(), Error> {
        planner.options().check(planner.problem())?;
        let invalid = |message: String| Err(Error::input(ErrorKind::InvalidValue, message));
        if planner.options().top_k > 1 {
            return invalid("a repair gives one plan, so `top_k` must be 1".into());
        }
        if let Some(bound) = self.max_cost.filter(|bound| !bound.is_finite()) {
            return invalid(format!("the bound on cost must be finite, but it is {bound}"));
        }
        let amounts = [
            ("the cost of a change", self.change_cost),
            ("the cost of a shift", self.shift_cost),
            ("the time to freeze", Some(self.freeze)),
        ];
        let promised = self.promises.iter().map(|it| ("the time left for a promise", Some(it.1)));
        for (name, amount) in amounts.into_iter().chain(promised) {
            if let Some(amount) = amount.filter(|amount| !(0.0..f64::INFINITY).contains(amount)) {
                return invalid(format!("{name} must be finite and not below 0, but it is {amount}"));
            }
        }
        if self.min_distance && self.objective == RepairObjective::Balanced {
            return invalid("the distance can be proved least only if it is the objective".into());
        }
        if self.freeze > 0.0 && planner.problem().is_temporal() && old.steps.iter().any(|step| step.time.is_none()) {
            return invalid("cannot freeze a plan whose steps have no times".into());
        }
        if let Some(step) = self.keep.iter().find(|step| !old.has(step)) {
            return invalid(format!("cannot keep {step}: it is not among the steps that remain"));
        }
        if let Some(index) = self.own.iter().flatten().find(|&&index| index >= old.steps.len()) {
            return invalid(format!("no own step can have the index {index}: the plan has {} steps", old.steps.len()));
        }
        self.check_bail_outs(planner.problem())
    }

    pub(super) fn check_bail_outs(&self, problem: &Problem) -> Result<(), Error> {
        for step in self.bail_outs.iter().flat_map(|bail_out| [&bail_out.running, &bail_out.instead]) {
            GroundStep::resolve_with_hint(&problem.model, step).map_err(|mut cause| {
                cause.message = format!("in the bail-out {step}: {}", cause.message);
                Error::from(*cause)
            })?;
        }
        Ok(())
    }

    /// Says which steps of a plan are forbidden.
    pub(super) fn forbidden_in(&self, plan: &Plan) -> Vec<String> {
        let forbidden = plan.steps.iter().enumerate().filter(|(_, step)| self.ban_on(step).is_some());
        forbidden.map(|(at, step)| format!("step {} {step} is forbidden", plan.number(at))).collect()
    }

    /// The first pattern that forbids a step.
    pub(super) fn ban_on(&self, step: &Step) -> Option<&Step> {
        let fits = |(wanted, given): (&String, &String)| is_wildcard(wanted) || wanted == given;
        self.forbid
            .iter()
            .find(|pattern| pattern.action == step.action && pattern.args.iter().zip(&step.args).all(fits))
    }

    /// Says how a plan misses the bound on cost, if it does.
    pub(super) fn overspend(&self, problem: &Problem, solution: &Solution) -> Option<String> {
        let bound = self.max_cost.filter(|&bound| Objective::of(problem).misses(solution.cost, bound))?;
        let (cost, bound) = (solution.cost.map(|cost| problem.cost_on_clock(cost)), problem.cost_on_clock(bound));
        Some(format!("the plan {}, which misses the bound of {} on cost", describe_cost(cost), Decimal(bound)))
    }
}
