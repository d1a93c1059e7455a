//! Replans windows of a plan, each as a task of its own: from the state at its start to what the rest relies on.
//!
//! Unlike those of Siddiqui and Haslum (2015), our windows are random stretches of the sequence.

use super::improver::{Attempt, Best, Method};
use super::tidy::score_of;
use crate::base::Score;
use crate::solve::analysis::{Context, TaskView};
use crate::solve::search::{Config, Finding, LazyGbfs, Scored};
use crate::solve::task::{Bits, Fact, Op, State, Stepper, Task, bits};
use crate::solve::tuning;
use std::ops::Range;

/// Gains come in many small parts, so a working copy takes them, and is tidied and offered only now and then.
#[derive(Default)]
pub(crate) struct Windows {
    plan: Option<Scored>,
    /// Where the window that is being searched ends.
    end: usize,
    /// The work left in the period at which to offer next.
    next_offer: u64,
}

impl<'t> Method<'t> for Windows {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t> {
        let context @ Context { view: TaskView { task, timing, .. }, .. } = best.context;
        if best.left <= self.next_offer || best.left == best.period {
            self.plan.take().map(|plan| best.offer(plan.ops));
            self.next_offer = best.left.saturating_sub((best.period / 4).min(tuning::WORK_BETWEEN_WINDOW_OFFERS));
        }
        let plan = self.plan.get_or_insert_with(|| best.plan.clone());
        let Some(window) = Window::random(task, &plan.ops, &mut best.random) else { return Attempt::Exhausted };
        let bound = Some(Score(window.cost));
        let config = match best.random.choice(tuning::WINDOW_WEIGHTS).unwrap_or(0) {
            // What a window adds to a makespan, or to a metric of the final state, cannot be told apart.
            _ if timing.is_some() || task.final_cost.is_some() => Config::cost_sensitive(context).randomised(),
            0 => Config::cost_sensitive_lookahead(bound),
            weight => Config::weighted_astar(context, weight, bound),
        };
        let mut search = LazyGbfs::new(context, Config { shuffle: true, ..config }, best.random.u64(..));
        search.restart_after(&plan.ops[..window.steps.start], &window.goal);
        self.end = window.steps.end;
        best.spend(300 * plan.ops.len() as u64);
        let enough = window.steps.len() as u64 * tuning::WINDOW_STEP_WORK.of(task.size());
        Attempt::Search(Box::new(search), enough.min(best.period / tuning::MIN_WINDOWS).min(best.left.max(1)))
    }

    fn conclude(&mut self, best: &mut Best, finding: Option<Finding>) {
        let (Some(Finding::Plan(mut ops)), Some(plan)) = (finding, &mut self.plan) else { return };
        ops.extend(&plan.ops[self.end..]);
        if let Some(score) = score_of(best.context.view, &ops).filter(|score| !plan.score.beats(*score)) {
            *plan = Scored { ops, score };
        }
    }
}

struct Window {
    steps: Range<usize>,
    cost: f64,
    /// For numbers and derived facts this is a guess, so the whole plan must be checked afterwards.
    goal: Vec<Fact>,
}

impl Window {
    /// Short and long windows are equally likely, on a logarithmic scale.
    fn random(task: &Task, plan: &[Op], random: &mut fastrand::Rng) -> Option<Self> {
        let doublings = (plan.len() / tuning::SHORTEST_WINDOW).checked_ilog2()?;
        let least = tuning::SHORTEST_WINDOW << random.u32(..=doublings);
        let length = random.u32(least as u32..2 * least as u32) as usize;
        let middle = random.u32(..plan.len() as u32) as usize;
        Self::new(task, plan, middle.saturating_sub(length / 2)..plan.len().min(middle + length / 2))
    }

    fn new(task: &Task, plan: &[Op], steps: Range<usize>) -> Option<Self> {
        let (mut stepper, mut state) = (Stepper::new(task), task.init.clone());
        let mut run = |ops: &[Op]| ops.iter().map(|&op| stepper.apply(op, &mut state)).sum::<Option<f64>>();
        let cost = run(&plan[..steps.start]).and(run(&plan[steps.clone()]))?;
        let goal = relied_on(task, &plan[steps.end..], state, &mut stepper)?;
        Some(Self { steps, cost, goal })
    }
}

/// The facts that hold in `state` and stay true until one of these steps, or the goal, needs them.
fn relied_on(task: &Task, rest: &[Op], mut state: State, stepper: &mut Stepper) -> Option<Vec<Fact>> {
    let (mut lasting, mut needed) = (state.facts.clone(), bits::from_members(task.facts, []));
    for &op in rest {
        let fired: Vec<_> = task.effects_of(op).filter(|&effect| state.facts.has_all(&task.pre[effect])).collect();
        fired
            .iter()
            .flat_map(|&effect| &task.pre[effect])
            .filter(|&&fact| lasting.has(fact))
            .for_each(|&fact| needed.put(fact));
        stepper.apply(op, &mut state)?;
        fired.iter().flat_map(|&effect| &task.add[effect]).for_each(|&fact| lasting.discard(fact));
        lasting.iter_mut().zip(&state.facts).for_each(|(lasting, held)| *lasting &= held);
    }
    task.goal.iter().filter(|&&fact| lasting.has(fact)).for_each(|&fact| needed.put(fact));
    Some(needed.ones().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_must_leave_only_what_the_rest_does_not_make_itself() {
        let [first, second, spare, made_again, goal] = [0, 1, 2, 3, 4];
        let task = Task {
            facts: 5,
            basic_facts: 5,
            ops: 4,
            pre: [vec![], vec![first], vec![], vec![second, made_again]].into_iter().collect(),
            add: [vec![first], vec![second, spare, made_again], vec![made_again], vec![goal]].into_iter().collect(),
            del: [None; 4].into_iter().collect(),
            updates: [None; 4].into_iter().collect(),
            first_conditional: vec![4; 5],
            cost: vec![1.0, 2.0, 4.0, 8.0],
            init: State { facts: vec![0], values: Vec::new() },
            goal: vec![first, goal],
            ..Task::default()
        };
        let window = Window::new(&task, &[0, 1, 2, 3], 1..2).unwrap();
        assert_eq!((window.cost, window.goal), (2.0, vec![first, second]));
    }
}
