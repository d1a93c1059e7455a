//! Serialised iterated width (Lipovetzky and Geffner 2012): a breadth-first search for one goal after another, which
//! keeps only states that have a new fact or a new pair of facts. It needs no estimate. Pruning makes it incomplete.
//!
//! Ours counts a pair only if one of its facts names an object of the goal at hand. That spares it the pairs among
//! everything else that can change.

use super::registry::NodeId;
use super::space::Space;
use super::strategy::{Counts, Finding, Strategy};
use crate::base::Metered;
use crate::solve::analysis::Context;
use crate::solve::heuristic::Relaxation;
use crate::solve::task::{Bits, Fact, NONE, Op, bits};
use crate::solve::tuning;
use smallvec::SmallVec;

pub(crate) struct Focus<'t> {
    context: Context<'t>,
    space: Space<'t>,
    whole_goal: Relaxation<'t>,
    /// The steps to the root of this stage, with the goals that they have met, and then the goal at hand.
    steps: Vec<Op>,
    taken: Vec<Fact>,
    /// The next comes last.
    left: Vec<Fact>,
    /// The goals over which earlier runs have failed. They come first, the latest foremost.
    hard: Vec<Fact>,
    /// The facts that name an object of the goal at hand, as a set and by their rows in `seen`.
    focused: Vec<u64>,
    rows: Vec<u32>,
    /// For all states, and then for each focused fact: the facts seen beside it. It has a second half for the states
    /// that have lost an earlier goal.
    seen: Vec<u64>,
    next: NodeId,
    applicable: Vec<Op>,
    random: fastrand::Rng,
    runs: usize,
    counts: Counts,
    work: u64,
}

impl<'t> Focus<'t> {
    pub(crate) fn new(context: Context<'t>, seed: u64) -> Self {
        let task = context.view.task;
        let (steps, taken, left, hard, focused, rows, seen, applicable) = Default::default();
        let (space, whole_goal) = (Space::new(context), Relaxation::new(task, context.graph, &task.goal, false));
        let (random, counts) = (fastrand::Rng::with_seed(seed), Counts::default());
        let mut search = Self {
            context,
            space,
            whole_goal,
            steps,
            taken,
            left,
            hard,
            focused,
            rows,
            seen,
            next: 0,
            applicable,
            random,
            runs: 0,
            counts,
            work: 0,
        };
        search.begin_run();
        search
    }

    /// Runs take the nearest goals first and the farthest first, in turn.
    fn begin_run(&mut self) {
        let task = self.context.view.task;
        self.whole_goal.evaluate(&task.init);
        self.left.clone_from(&task.goal);
        self.random.shuffle(&mut self.left);
        self.left.sort_by_key(|&goal| {
            let cost = self.whole_goal.cost_of(goal).unwrap_or(0);
            (
                self.hard.iter().rposition(|&it| it == goal),
                cost > 0,
                if self.runs.is_multiple_of(2) { !cost } else { cost },
            )
        });
        (self.steps, self.taken, self.runs) = (Vec::new(), Vec::new(), self.runs + 1);
        self.begin_stage();
    }

    fn begin_stage(&mut self) {
        let view = self.context.view;
        self.work += self.space.work() + 20 * view.task.facts as u64;
        self.space = Space::new(self.context);
        self.steps.iter().for_each(|&op| _ = self.space.step(op));
        self.next = self.space.register_if(|_| true).unwrap_or(0);
        while self.space.state().facts.has_all(&self.taken) && !self.left.is_empty() {
            self.taken.extend(self.left.pop());
        }
        let objects = |fact: Fact| view.objects.map_or(&[][..], |objects| objects.of_fact(fact));
        let named = self.taken.last().map_or(&[][..], |&goal| objects(goal));
        let is_focused = |&fact: &Fact| objects(fact).iter().any(|object| named.contains(object));
        let focused = Vec::from_iter((0..view.task.facts as Fact).filter(is_focused).take(tuning::MAX_FOCUSED_FACTS));
        self.rows = vec![NONE; view.task.facts];
        (1..).zip(&focused).for_each(|(row, &fact)| self.rows[fact as usize] = row);
        self.seen = vec![0; 2 * (1 + focused.len()) * view.task.init.facts.len()];
        self.focused = bits::from_members(view.task.facts, focused);
        self.work += self.seen.len() as u64;
    }

    /// Where `seen` has the facts that were met beside each focused fact of the cursor's state, and beside any.
    fn places(&self) -> SmallVec<[usize; 8]> {
        let facts = &self.space.state().facts;
        let keeps_goals = facts.has_all(&self.taken[..self.taken.len().saturating_sub(1)]);
        let held = facts
            .iter()
            .zip(&self.focused)
            .enumerate()
            .flat_map(|(at, (held, focused))| bits::ones_of(at, held & focused));
        let rows = held.map(|fact| self.rows[fact as usize] as usize).chain([0]);
        rows.map(|row| row * facts.len() + if keeps_goals { 0 } else { self.seen.len() / 2 }).collect()
    }

    /// Notes the facts and pairs of the cursor's state, and says whether any was new.
    fn is_novel(&mut self) -> bool {
        let (places, facts, mut news) = (self.places(), &self.space.state().facts, 0);
        for &place in &places {
            for (known, word) in self.seen[place..].iter_mut().zip(facts) {
                (news, *known) = (news | word & !*known, *known | word);
            }
        }
        self.work += (25 + self.taken.len() + places.len() * (4 + facts.len() / 2)) as u64;
        news != 0
    }

    /// Leaves out the operators that add no focused fact, and nothing that is new beside those of the cursor's state.
    fn keep_promising(&mut self) {
        let (task, mut stale) = (self.context.view.task, Vec::from_iter(self.focused.iter().map(|word| !word)));
        for place in self.places() {
            stale.iter_mut().zip(&self.seen[place..]).for_each(|(word, known)| *word &= known);
        }
        self.work += 50 + 8 * self.applicable.len() as u64;
        let is_stale = |op: Op| task.effects_of(op).all(|effect| stale.has_all(&task.add[effect]));
        self.applicable.retain(|&op| !task.axioms.is_empty() || !is_stale(op));
    }
}

impl Strategy for Focus<'_> {
    fn advance(&mut self) -> Option<Finding> {
        if self.next as usize == self.space.registry.len() {
            self.hard.extend(self.taken.last());
            self.begin_run();
            return (self.runs > tuning::MAX_FOCUS_RUNS).then_some(Finding::GaveUp);
        }
        let node = self.next;
        self.space.visit(node);
        (self.next, self.counts.expanded, self.work) = (node + 1, self.counts.expanded + 1, self.work + 100);
        if self.space.cursor.at_goal() {
            return Some(Finding::Plan(self.space.registry.path_to(node)));
        } else if self.space.state().facts.has_all(&self.taken) {
            if self.whole_goal.evaluate(self.space.state()).is_some() {
                self.steps = self.space.registry.path_to(node);
                self.begin_stage();
            }
            return None;
        }
        self.applicable.clear();
        self.space.applicable(&mut self.applicable);
        self.keep_promising();
        self.random.shuffle(&mut self.applicable);
        for at in 0..self.applicable.len() {
            if self.space.step(self.applicable[at]).is_some() {
                self.counts.generated += 1;
                if self.is_novel() || self.space.state().facts.has_all(&self.taken) {
                    _ = self.space.register();
                }
                self.space.visit(node);
            }
        }
        None
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}

impl Metered for Focus<'_> {
    fn work(&self) -> u64 {
        self.work + self.space.work() + self.whole_goal.work()
    }

    fn bytes(&self) -> usize {
        self.space.bytes() + self.whole_goal.bytes() + 8 * self.seen.len()
    }
}
