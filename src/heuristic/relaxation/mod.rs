//! Relaxed plans: the FF heuristic, with repetitions for numeric conditions (h-mrp), and h-add.

mod explore;
mod factor;
mod graph;
mod numeric;

pub(crate) use graph::{Graph, Node};

use crate::task::{Effect, Fact, NONE, Op, State, Task};
use explore::{Explorer, GIVEN, PUSHED};
use graph::{FACTORED, Rule};

/// An effect of the relaxed plan, with what it is there for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RelaxedStep {
    pub(crate) effect: Effect,
    /// A fact or a comparison.
    pub(crate) purpose: Node,
    pub(crate) times: u32,
    /// The additive cost of the effect, which orders it after what it needs.
    pub(crate) level: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Estimate {
    /// The length of the relaxed plan, or its weight.
    pub(crate) plan: u32,
    /// The sum of the goals' additive costs.
    pub(crate) additive: u32,
}

#[derive(Debug)]
pub(crate) struct Relaxation<'t> {
    task: &'t Task,
    graph: &'t Graph,
    goal: &'t [Fact],
    weighted: bool,
    explorer: Explorer<'t>,
    /// The last relaxed plan. An operator appears once for each purpose.
    pub(crate) steps: Vec<RelaxedStep>,
    /// Its operators, each once.
    pub(crate) ops: Vec<Op>,
    /// By operator: how often the last relaxed plan applies it.
    times: Vec<u32>,
    /// By node: the last evaluation that needed it.
    needed_in: Vec<u32>,
    evaluation: u32,
    open: Vec<Node>,
}

impl<'t> Relaxation<'t> {
    /// With `weighted`, operators count by their cost. Otherwise each counts as one.
    pub(crate) fn new(task: &'t Task, graph: &'t Graph, goal: &'t [Fact], weighted: bool) -> Self {
        let explorer = Explorer::new(task, graph, goal, weighted);
        let (times, needed_in) = (vec![0; task.ops], vec![0; graph.nodes]);
        Self {
            task,
            graph,
            goal,
            weighted,
            explorer,
            steps: Vec::new(),
            ops: Vec::new(),
            times,
            needed_in,
            evaluation: 0,
            open: Vec::new(),
        }
    }

    /// `None` proves that the goal cannot be reached.
    pub(crate) fn evaluate(&mut self, state: &State) -> Option<Estimate> {
        self.explorer.explore(state, |_| 0).then(|| self.extract())
    }

    /// Like [`evaluate`](Self::evaluate), but shuns facts that hold only from some time on.
    pub(crate) fn evaluate_delayed(&mut self, state: &State, delay: impl Fn(Fact) -> u32) -> Option<Estimate> {
        self.explorer.explore(state, delay).then(|| self.extract())
    }

    /// Makes the choice between achievers that are about equally good a random but lasting one.
    /// Additive costs become about four times larger.
    pub(crate) fn perturb(&mut self, random: &mut fastrand::Rng) {
        self.explorer.perturb(random);
    }

    pub(crate) fn times(&self, op: Op) -> u32 {
        self.times[op as usize]
    }

    pub(crate) fn work(&self) -> u64 {
        self.explorer.work
    }

    pub(crate) fn bytes(&self) -> usize {
        self.explorer.bytes() + self.times.len() * 4
    }

    fn extract(&mut self) -> Estimate {
        self.steps.clear();
        self.ops.drain(..).for_each(|op| self.times[op as usize] = 0);
        self.evaluation = self.evaluation.wrapping_add(1);
        self.goal.iter().for_each(|&fact| self.need(fact));
        while let Some(node) = self.open.pop() {
            let supporter = self.explorer.labels[node as usize].supporter;
            if supporter & PUSHED == 0 {
                self.support(node, node, 1);
            } else {
                self.support(supporter & !PUSHED, node, self.explorer.repetitions[node as usize]);
            }
        }
        self.explorer.work += 40 * self.steps.len() as u64;
        let weight = |op: Op| if self.weighted { self.graph.op_weight[op as usize] } else { 1 };
        let plan = self.ops.iter().fold(0_u32, |sum, &op| sum.saturating_add(self.times[op as usize] * weight(op)));
        let additive =
            self.goal.iter().fold(0_u32, |sum, &fact| sum.saturating_add(self.explorer.labels[fact as usize].cost));
        Estimate { plan, additive }
    }

    #[inline]
    fn need(&mut self, node: Node) {
        if self.explorer.labels[node as usize].supporter != GIVEN && self.needed_in[node as usize] != self.evaluation {
            self.needed_in[node as usize] = self.evaluation;
            self.open.push(node);
        }
    }

    /// Adds the cheapest way to reach a node.
    fn support(&mut self, node: Node, purpose: Node, times: u32) {
        let (graph, label) = (self.graph, self.explorer.labels[node as usize]);
        let effect = match graph.meaning[label.supporter as usize] {
            // A varying gain hangs on a conjunction of the updates' node and a comparison.
            NONE if node != purpose => {
                let inputs = &graph.inputs[label.supporter];
                self.need(inputs[1]);
                return self.support(inputs[0], purpose, times);
            }
            FACTORED => {
                let (sum, effects) = (self.need_leaves(label.supporter), &graph.factored[node]);
                effects[effects.partition_point(|entry| entry.0 < sum)].1
            }
            meaning => {
                graph.inputs[label.supporter].iter().for_each(|&input| self.need(input));
                meaning
            }
        };
        if effect != NONE {
            self.steps.push(RelaxedStep { effect, purpose, times, level: label.cost });
            let op = self.task.owner(effect);
            if self.times[op as usize] == 0 {
                self.ops.push(op);
            }
            self.times[op as usize] = self.times[op as usize].max(times);
        }
    }

    /// Needs the facts under a factored rule, and returns their signature.
    fn need_leaves(&mut self, rule: Rule) -> u32 {
        let graph = self.graph;
        graph.inputs[rule].iter().fold(0, |sum: u32, &input| {
            if graph.inner[input as usize] {
                return sum.wrapping_add(self.need_leaves(self.explorer.labels[input as usize].supporter));
            }
            self.need(input);
            sum.wrapping_add(factor::signature(input))
        })
    }
}
