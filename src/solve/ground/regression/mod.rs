//! A relaxed plan for one goal without grounding, from a regression-match graph (McDermott 1999, "Using
//! regression-match graphs to control search in planning").
//!
//! Ours grows the graph breadth first until the goal is supported, and tries only a few objects of each role. So it
//! may miss a plan, and its size does not depend on how many objects are alike.

mod facts;
mod matching;
mod rules;

pub(crate) use facts::IndexedFacts;
pub(crate) use rules::{Literal, Rules};

use crate::base::{IndexMap, IndexSet, Meter, Stop};
use crate::pddl::model::{ObjectId, PredicateId};
use matching::{Match, Matcher};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A step costs so much, and one more for each static property of its objects, so that rare ones are spared.
const STEP_COST: u64 = 64;
const BYTES_PER_WAY: usize = 300;

/// What a relaxed plan touches.
pub(crate) struct Support {
    pub(crate) objects: IndexSet<ObjectId>,
    /// Those, and then the objects of every step that was considered.
    pub(crate) considered: IndexSet<ObjectId>,
    /// The literals that its steps make false.
    pub(crate) undone: Vec<Literal>,
}

#[derive(Default)]
struct Subgoal {
    /// Its cost and its way, once it has one.
    best: Option<(u64, usize)>,
    /// The ways that wait for it.
    users: Vec<usize>,
}

struct Way<'r> {
    step: Match<'r>,
    gives: usize,
    /// Its own, and that of the subgoals that it no longer waits for.
    cost: u64,
    waits: usize,
}

#[derive(Default)]
struct Graph<'r> {
    subgoals: IndexMap<Literal, Subgoal>,
    ways: Vec<Way<'r>>,
    ready: BinaryHeap<Reverse<(u64, usize)>>,
}

impl Rules<'_> {
    /// For a goal that does not hold. A greater `width` tries more objects of each role.
    pub(crate) fn support(
        &self,
        facts: &IndexedFacts,
        goal: &Literal,
        width: usize,
        meter: &mut Meter,
    ) -> Result<Option<Support>, Stop> {
        let (mut graph, mut matcher, mut expanded) = (Graph::default(), Matcher::new(self, facts, width), 0);
        let predicates = (0..self.model.predicates.len()).map(PredicateId::from);
        let properties = Vec::from_iter(
            predicates.filter(|&it| self.is_static(it) && self.model.predicates[it].parameters.len() == 1),
        );
        let cost = |step: &Match| {
            let of =
                |&object: &ObjectId| properties.iter().filter(|&&it| !facts.with(it, 0, object).is_empty()).count();
            STEP_COST + step.binding.iter().flatten().map(of).sum::<usize>() as u64
        };
        graph.subgoals.insert(goal.clone(), Subgoal::default());
        while graph.subgoals[0].best.is_none() && expanded < graph.subgoals.len() {
            for subgoal in std::mem::replace(&mut expanded, graph.subgoals.len())..expanded {
                let Some((literal, _)) = graph.subgoals.get_index(subgoal) else { break };
                let steps = matcher.achievers(literal, meter)?.into_iter().map(|step| (cost(&step), step));
                graph.add_ways(subgoal, steps.collect(), meter)?;
            }
            graph.propagate();
        }
        Ok(graph.subgoals[0].best.map(|_| graph.support()))
    }
}

impl<'r> Graph<'r> {
    /// Leaves out a step that needs all that another does.
    fn add_ways(&mut self, gives: usize, mut steps: Vec<(u64, Match<'r>)>, meter: &mut Meter) -> Result<(), Stop> {
        steps.sort_by_key(|(cost, step)| (step.unmet.len(), *cost));
        let first = self.ways.len();
        for (mut cost, step) in steps {
            meter.spend(20 + (self.ways.len() - first) as u64)?;
            if self.ways[first..].iter().any(|way| way.step.unmet.iter().all(|it| step.unmet.contains(it))) {
                continue;
            }
            let mut waits = 0;
            for literal in &step.unmet {
                let subgoal = self.subgoals.entry(literal.clone()).or_default();
                match subgoal.best {
                    Some((known, _)) => cost = cost.saturating_add(known),
                    None => (waits, _) = (waits + 1, subgoal.users.push(self.ways.len())),
                }
            }
            self.ready.extend((waits == 0).then_some(Reverse((cost, self.ways.len()))));
            self.ways.push(Way { step, gives, cost, waits });
        }
        meter.afford(self.ways.len() * BYTES_PER_WAY)
    }

    /// Knuth's generalisation of Dijkstra's algorithm.
    fn propagate(&mut self) {
        while let Some(Reverse((cost, way))) = self.ready.pop() {
            let subgoal = &mut self.subgoals[self.ways[way].gives];
            subgoal.best.get_or_insert((cost, way));
            for user in std::mem::take(&mut subgoal.users) {
                let way = &mut self.ways[user];
                (way.cost, way.waits) = (way.cost.saturating_add(cost), way.waits - 1);
                self.ready.extend((way.waits == 0).then_some(Reverse((way.cost, user))));
            }
        }
    }

    fn support(&self) -> Support {
        let (mut plan, mut objects, mut undone, mut next) =
            (IndexSet::from_iter([0]), IndexSet::default(), Vec::new(), 0);
        while let Some((_, way)) = plan.get_index(next).and_then(|&subgoal| self.subgoals[subgoal].best) {
            let Match { rule, binding, unmet } = &self.ways[way].step;
            plan.extend(unmet.iter().filter_map(|literal| self.subgoals.get_index_of(literal)));
            objects.extend(binding.iter().flatten());
            undone.extend(rule.undone(binding));
            next += 1;
        }
        let others = self.ways.iter().flat_map(|way| way.step.binding.iter().flatten());
        Support { considered: objects.iter().chain(others).copied().collect(), objects, undone }
    }
}
