//! Greedy search over macro steps: a walk by reversible operators, and then one other (Junghanns and Schaeffer 2001).
//!
//! The states that such walks connect count as one, and get one estimate. It gives up where they are few, or
//! have too many successors.

use super::open_list::{AlternationOpenList, Offer};
use super::registry::NodeId;
use super::space::Space;
use super::strategy::{Counts, Finding, Strategy};
use crate::base::{HashSet, Metered};
use crate::solve::analysis::Context;
use crate::solve::heuristic::Relaxation;
use crate::solve::task::{Bits, Op, Task};
use crate::solve::tuning;

pub(crate) struct Macros<'t> {
    task: &'t Task,
    space: Space<'t>,
    relaxation: Relaxation<'t>,
    /// By operator.
    is_walk: Vec<bool>,
    /// By node: whether a walk has come by, and the macro steps before it.
    nodes: Vec<(bool, u32)>,
    open: AlternationOpenList,
    applicable: Vec<Op>,
    /// The states that walks have reached.
    walked: u64,
    counts: Counts,
    work: u64,
}

/// By operator: whether all of its schema can be undone in one step, and change no goal.
fn walks(task: &Task) -> Vec<bool> {
    let changes = HashSet::from_iter((0..task.ops as Op).map(|op| (&task.add[op], &task.del[op])));
    let mut fits = vec![true; task.schema.iter().max().map_or(0, |last| *last as usize + 1)];
    for op in 0..task.ops as Op {
        let is_plain = task.conditional(op).is_empty() && task.updates[op].is_empty();
        let is_neutral = task.add[op].iter().all(|fact| task.goal.binary_search(fact).is_err());
        fits[task.schema[op as usize] as usize] &=
            is_plain && is_neutral && changes.contains(&(&task.del[op], &task.add[op]));
    }
    task.schema.iter().map(|&schema| fits[schema as usize]).collect()
}

impl<'t> Macros<'t> {
    /// Without walks it is a plain greedy search, which others do better.
    pub(crate) fn has_walks(task: &Task) -> bool {
        walks(task).contains(&true)
    }

    pub(crate) fn new(context: Context<'t>, seed: u64) -> Self {
        let (task, mut open) = (context.view.task, AlternationOpenList::new(seed));
        [false, false, true].into_iter().for_each(|random| open.add_queue(Offer::All, random));
        open.push(0, 0, 0);
        Self {
            task,
            space: Space::new(context),
            relaxation: Relaxation::new(task, context.graph, &task.goal, false),
            is_walk: walks(task),
            nodes: vec![(false, 0)],
            open,
            applicable: Vec::new(),
            walked: 0,
            counts: Counts::default(),
            work: 10 * task.size(),
        }
    }

    fn expand(&mut self, first: NodeId) -> Option<Finding> {
        self.space.visit(first);
        if self.space.cursor.at_goal() {
            return Some(Finding::Plan(self.space.registry.path_to(first)));
        }
        let estimate = u64::from(self.relaxation.evaluate(self.space.state())?.plan);
        self.counts.expanded += 1;
        let (mut region, mut done, depth) = (vec![first], 0, self.nodes[first as usize].1 + 1);
        let mut successors = 0;
        while let Some(&from) = region.get(done) {
            done += 1;
            self.space.visit(from);
            self.applicable.clear();
            self.space.applicable(&mut self.applicable);
            successors += self.applicable.len();
            if successors > tuning::MAX_MACRO_SUCCESSORS {
                return Some(Finding::GaveUp);
            }
            for &op in &self.applicable {
                self.space.visit(from);
                if self.space.step(op).is_none() {
                    continue;
                }
                self.work += 60;
                let (Ok(node) | Err(node)) = self.space.register();
                let is_new = node as usize == self.nodes.len();
                self.nodes.extend(is_new.then_some((false, depth)));
                if self.space.cursor.at_goal() {
                    return Some(Finding::Plan(self.space.registry.path_to(node)));
                } else if self.is_walk[op as usize] {
                    region.extend((!std::mem::replace(&mut self.nodes[node as usize].0, true)).then_some(node));
                } else if is_new {
                    let unmet =
                        self.task.goal.iter().filter(|&&goal| !self.space.state().facts.has(goal)).count() as u64;
                    self.open.push(0, estimate << 32 | unmet, node);
                    self.open.push(1, unmet << 32 | estimate, node);
                    self.open.push(2, estimate << 32 | u64::from(depth), node);
                }
            }
        }
        self.walked += region.len() as u64;
        (self.walked < tuning::MIN_WALK_STATES * self.counts.expanded.saturating_sub(tuning::MACROS_TRIAL))
            .then_some(Finding::GaveUp)
    }
}

impl Strategy for Macros<'_> {
    fn advance(&mut self) -> Option<Finding> {
        let Some(head) = self.open.head() else { return Some(Finding::GaveUp) };
        self.open.retire(head);
        self.work += 100;
        if std::mem::replace(&mut self.nodes[head.node as usize].0, true) {
            return None;
        }
        self.open.count_turn(head);
        self.expand(head.node)
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}

impl Metered for Macros<'_> {
    fn work(&self) -> u64 {
        self.work + self.space.work() + self.relaxation.work()
    }

    fn bytes(&self) -> usize {
        self.space.bytes() + self.open.bytes() + self.nodes.len() * 8
    }
}
