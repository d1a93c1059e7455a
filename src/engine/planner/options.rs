//! How to search.

use super::piecewise;
use crate::base::{Error, bail};
use crate::check::validate::DEFAULT_EPSILON;
use crate::engine::rewrite::constraints::Constraint;
use crate::pddl::model::Problem;
use crate::solve::ground::Lifted;
use crate::solve::portfolio::{Kind, Search};

const MAX_TOP_K: usize = 10_000;

/// How good a plan must be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// The first plan found, after a short effort to make it cheaper.
    #[default]
    First,
    /// The best plan found before the budget ends, or a plan proved best.
    Anytime,
    /// A plan proved best, or none.
    Optimal,
}

/// The settings of a [`Planner`](super::Planner). The defaults need no tuning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Which search to run.
    pub search: Search,
    /// How good a plan must be.
    pub quality: Quality,
    /// How many threads to search on. The plan does not depend on it. The default is one.
    pub threads: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// The time between events that interfere, in a temporal plan. The default is 0.001.
    pub epsilon: f64,
    /// The worst cost that a solve may return: the highest, or the lowest if the metric is maximised.
    /// A repair has [its own](crate::repair::RepairOptions::max_cost).
    pub max_cost: Option<f64>,
    /// If not every goal can be met, meet as many as can be, and name the others in [`Solution::dropped`](super::Solution::dropped).
    pub partial: bool,
    /// For a partial plan: goals, each with what meeting it counts for. The others count 1.
    pub priorities: Vec<(String, f64)>,
    /// The least time between events that depend on each other, so that one may be late.
    pub margin: f64,
    /// The least time between a step and the edges of the windows that it lies in.
    pub window_margin: f64,
    /// How many plans are wanted that differ as multisets of steps: the cheapest if they are to be optimal, and
    /// otherwise some that differ widely. The others are the [`Solution::alternatives`](super::Solution::alternatives)
    /// of the best. The default is one, which is all that a repair takes.
    pub top_k: usize,
    /// Whether the statistics get the first plan. Naming its steps takes time.
    pub(crate) keeps_first_plan: bool,
    /// Whether steps that act as a timetable are planned first. The two parts of such a problem are not split again.
    pub(crate) seeks_timetable: bool,
}

impl Options {
    /// Refuses at once what no later stage could do.
    pub(crate) fn check(&self, problem: &Problem) -> Result<(), Error> {
        let Self { search, quality, epsilon, .. } = *self;
        let is_optimal = search.is_optimal();
        if !(epsilon > 0.0 && epsilon.is_finite()) {
            bail!(InvalidValue, "epsilon must be a number above 0, not {epsilon}");
        } else if let Some(bound) = self.max_cost.filter(|bound| !bound.is_finite()) {
            bail!(InvalidValue, "the bound on cost must be finite, but it is {bound}");
        } else if let Some(margin) =
            [self.margin, self.window_margin].into_iter().find(|it| !(0.0..f64::INFINITY).contains(it))
        {
            bail!(InvalidValue, "a margin must be a number from 0 up, not {margin}");
        } else if !(1..=MAX_TOP_K).contains(&self.top_k) {
            bail!(InvalidValue, "the number of plans must be 1 to {MAX_TOP_K}, not {}", self.top_k);
        } else if self.top_k > 1 && (self.partial || quality == Quality::Anytime) {
            bail!(InvalidValue, "several plans cannot be asked of a partial or an anytime search");
        } else if self.top_k > 1 && matches!(search.kind(), Kind::Lifted | Kind::Piecewise | Kind::Navigation) {
            bail!(InvalidValue, "the search `{search}` gives only one plan");
        } else if is_optimal && quality == Quality::Anytime {
            bail!(InvalidValue, "the search `{search}` has no plan until it has the best, so it cannot run anytime");
        } else if is_optimal && problem.is_temporal() {
            bail!(Unsupported, "the search `{search}` needs a task without durative actions or timed changes");
        } else if search == Search::Lifted && quality != Quality::Optimal && !Lifted::suits(problem) {
            bail!(
                Unsupported,
                "the search `{search}` needs a task without numeric conditions, time or derived predicates"
            );
        } else if search == Search::Piecewise && quality != Quality::Optimal && piecewise::goals_of(problem).is_none() {
            bail!(
                Unsupported,
                "the search `{search}` needs a task without time or derived predicates, whose goals are facts"
            );
        }
        Ok(())
    }

    /// The margins, as constraints on a plan for this problem.
    pub(crate) fn margins(&self, problem: &Problem) -> Vec<Constraint> {
        let step = (self.margin > 0.0).then_some(Constraint::Margin(self.margin));
        let window = (self.window_margin > 0.0).then_some(Constraint::WindowMargin(self.window_margin));
        step.into_iter().chain(window).filter(|_| problem.is_temporal()).collect()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            search: Search::default(),
            quality: Quality::default(),
            threads: 1,
            seed: 0,
            epsilon: DEFAULT_EPSILON,
            max_cost: None,
            partial: false,
            priorities: Vec::new(),
            margin: 0.0,
            window_margin: 0.0,
            top_k: 1,
            keeps_first_plan: false,
            seeks_timetable: true,
        }
    }
}
