//! Search that keeps one state for each cell of a grid over the numbers, as Hybrid A* does (Dolgov et al. 2008).
//!
//! Our grid is logarithmic in the gap of each comparison, so it is fine only where that is about to change. An operator
//! is repeated until it leaves its cell. When the cells run out, the grid is refined. It is incomplete.

mod grid;

use super::registry::NodeId;
use super::space::Space;
use super::strategy::{Counts, Finding, Strategy};
use crate::base::{HashMap, Metered};
use crate::solve::analysis::Context;
use crate::solve::heuristic::goal_distance::goal_distance;
use crate::solve::task::{Bits, Fact, Op, bits};
use crate::solve::tuning;
use grid::Grid;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy)]
struct Visit {
    cell: u64,
    cost: f32,
    expanded: bool,
}

pub(crate) struct Cells<'t> {
    context: Context<'t>,
    space: Space<'t>,
    grid: Grid<'t>,
    /// By cell: the least cost at which it has been reached. Where supplies run out, their use counts as the cost.
    cheapest: HashMap<u64, f32>,
    visits: Vec<Visit>,
    /// The goals that nothing deletes.
    lasting: Vec<Fact>,
    /// Cheapest first among those with most lasting goals, and closest first, in alternation.
    open: [BinaryHeap<Reverse<(u64, NodeId)>>; 2],
    /// The work that each of those has had.
    turns: [u64; 2],
    applicable: Vec<Op>,
    forced: Vec<Op>,
    counts: Counts,
    work: u64,
}

impl<'t> Cells<'t> {
    pub(crate) fn new(context: Context<'t>) -> Self {
        Self::on(context, Grid::new(context.view.task))
    }

    fn on(context: Context<'t>, grid: Grid<'t>) -> Self {
        let task = context.view.task;
        let deleted = bits::from_members(task.facts, task.del.items().iter().copied());
        let lasting = task.goal.iter().copied().filter(|&it| (it as usize) < task.basic_facts && !deleted.has(it));
        let mut search = Self {
            context,
            space: Space::new(context),
            grid,
            cheapest: HashMap::default(),
            visits: Vec::new(),
            lasting: lasting.collect(),
            open: [BinaryHeap::from([Reverse((0, 0))]), BinaryHeap::new()],
            turns: [0; 2],
            applicable: Vec::new(),
            forced: Vec::new(),
            counts: Counts::default(),
            work: task.size(),
        };
        let cell = search.cell();
        search.cheapest.insert(cell, 0.0);
        search.visits.push(Visit { cell, cost: 0.0, expanded: false });
        search
    }

    fn cell(&mut self) -> u64 {
        self.work += self.grid.work;
        self.grid.cell(self.space.state())
    }

    /// Says whether the cursor has come to a state with a choice, or to a goal.
    fn follow_forced_steps(&mut self) -> bool {
        for _ in 0..tuning::MAX_CELL_FORCED_STEPS {
            self.forced.clear();
            self.space.applicable(&mut self.forced);
            match self.forced[..] {
                _ if self.space.cursor.at_goal() => return true,
                [only] if self.space.step(only).is_some() => {}
                _ => return self.forced.len() > 1,
            }
        }
        false
    }

    /// Returns the new node if it is a goal.
    fn try_operator(&mut self, from: NodeId, op: Op) -> Option<NodeId> {
        let (task, parent) = (self.context.view.task, self.visits[from as usize]);
        self.space.visit(from);
        self.counts.generated += 1;
        (0..tuning::MAX_RECORD_REPEATS)
            .map_while(|_| self.space.step(op).map(|_| self.cell()))
            .find(|&it| it != parent.cell)?;
        let cell = self.follow_forced_steps().then(|| self.cell())?;
        let (paid, at_goal) = (self.space.paid_since().1, self.space.cursor.at_goal());
        let cost = match self.grid.used(self.space.state()) {
            Some(used) => used.max(0.0) as f32,
            None => parent.cost + (paid.max(0.0) + tuning::LEAST_CELL_COST) as f32,
        };
        let cheapest = self.cheapest.entry(cell).or_insert(f32::INFINITY);
        self.work += 60;
        (cost < *cheapest || at_goal).then(|| *cheapest = cost)?;
        let node = self.space.register_if(|_| true).ok()?;
        self.visits.push(Visit { cell, cost, expanded: false });
        let (state, cost) = (self.space.state(), u64::from(cost.to_bits()));
        let unmet = self.lasting.iter().filter(|&&goal| !state.facts.has(goal)).count() as u64;
        self.open[0].push(Reverse((unmet << 32 | cost, node)));
        self.open[1].push(Reverse((u64::from(goal_distance(task, state).to_bits()) << 32 | cost, node)));
        self.work += 150 + 4 * task.goal.len() as u64;
        at_goal.then_some(node)
    }

    fn expand(&mut self, node: NodeId) -> Option<NodeId> {
        let Visit { cell, cost, expanded } = &mut self.visits[node as usize];
        self.work += 150;
        if std::mem::replace(expanded, true) || self.cheapest[cell] < *cost {
            return None;
        }
        self.counts.expanded += 1;
        self.space.visit(node);
        self.applicable.clear();
        self.space.applicable(&mut self.applicable);
        let here = self.space.cursor.at_goal().then_some(node);
        here.or_else(|| (0..self.applicable.len()).find_map(|at| self.try_operator(node, self.applicable[at])))
    }
}

impl Strategy for Cells<'_> {
    fn advance(&mut self) -> Option<Finding> {
        let (turn, began) = (usize::from(self.turns[1] < self.turns[0]), self.work());
        if self.grid.level == 0 && began > tuning::MAX_FIRST_GRID_WORK {
            return Some(Finding::GaveUp);
        }
        // Every node is in both lists, so the cells have run out once either is empty.
        let Some(Reverse((_, node))) = self.open[turn].pop() else {
            if self.grid.level == tuning::MAX_CELL_LEVEL {
                return Some(Finding::GaveUp);
            }
            self.grid.level += 1;
            let finer = Self::on(self.context, self.grid.clone());
            *self = Self { work: began + finer.work, counts: self.counts, ..finer };
            return None;
        };
        let goal = self.expand(node);
        self.turns[turn] += self.work() - began;
        goal.map(|goal| Finding::Plan(self.space.registry.path_to(goal)))
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}

impl Metered for Cells<'_> {
    fn work(&self) -> u64 {
        self.work + self.space.work()
    }

    fn bytes(&self) -> usize {
        self.space.bytes() + self.visits.len() * 48 + self.cheapest.capacity() * 18
    }
}
