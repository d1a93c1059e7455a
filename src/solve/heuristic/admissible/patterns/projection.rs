//! The state space that is left when only the variables of a pattern are told apart.

use crate::base::IndexSet;
use crate::solve::analysis::Price;
use crate::solve::analysis::variables::{Value, Variable, Variables};
use crate::solve::heuristic::admissible::estimator::{DEAD_END, capped_sum};
use crate::solve::heuristic::admissible::queue::Queue;
use crate::solve::task::{Lists, NONE, Op};
use smallvec::SmallVec;

/// Sorted.
pub(super) type Pattern = SmallVec<[Variable; 6]>;
/// The operators that act alike on a pattern.
pub(super) type Label = u32;

/// Numbers the abstract states of a pattern.
#[derive(Clone, Debug)]
pub(super) struct Ranking(SmallVec<[(Variable, u32); 4]>);

impl Ranking {
    #[inline]
    pub(super) fn of(&self, values: &[Value]) -> usize {
        self.0.iter().map(|&(variable, stride)| values[variable as usize] * stride).sum::<u32>() as usize
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}

/// Holds only the states that can be reached and that break no mutex.
#[derive(Debug)]
pub(super) struct Projection {
    pub(super) pattern: Pattern,
    pub(super) ranking: Ranking,
    pub(super) labels: Lists<Op>,
    /// By state: the states that lead to it.
    arrivals: Lists<(u32, Label)>,
    goals: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Transition {
    from: u32,
    to: u32,
    label: Label,
}

impl Projection {
    /// Returns `None` if there would be more than `limit` states or transitions.
    pub(super) fn new(
        variables: &Variables,
        pattern: &Pattern,
        start: &[Value],
        limit: usize,
        work: &mut u64,
    ) -> Option<Self> {
        let (mut strides, mut states) = (SmallVec::new(), 1_usize);
        for &variable in pattern {
            strides.push((variable, states as u32));
            states = Some(states * variables.sizes[variable as usize] as usize).filter(|&states| states <= limit)?;
        }
        let ranking = Ranking(strides);
        let (labels, bearings) = group_operators(variables, pattern);
        *work += 1000 + 40 * (labels.items().len() * (1 + pattern.len()) / 2) as u64;
        let consistent = consistent_states(variables, &ranking, states);
        let transitions = transitions(variables, &ranking, &bearings, &consistent, limit, work)?;
        let reached = reached_from(ranking.of(start), states, &transitions);
        let live = transitions.iter().filter(|transition| reached[transition.from as usize]);
        let arrivals = Lists::grouped(states, live.map(|&Transition { from, to, label }| (to, (from, label))));
        let fits = |state: u32, &(variable, stride): &(Variable, u32)| {
            let goal = variables.goal[variable as usize];
            goal.is_none_or(|goal| state / stride % variables.sizes[variable as usize] == goal)
        };
        let is_goal = |&state: &u32| reached[state as usize] && ranking.0.iter().all(|digit| fits(state, digit));
        let goals = (0..states as u32).filter(is_goal).collect();
        *work += (15 * states + 20 * transitions.len()) as u64;
        Some(Self { pattern: pattern.clone(), ranking, labels, arrivals, goals })
    }

    pub(super) fn states(&self) -> usize {
        self.arrivals.len()
    }

    pub(super) fn size(&self) -> usize {
        self.arrivals.len() + self.arrivals.items().len() + self.labels.items().len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.labels.bytes() + self.arrivals.bytes() + self.goals.len() * 4
    }

    /// By label: the price of its cheapest operator.
    pub(super) fn label_prices(&self, prices: &[Price], work: &mut u64) -> Vec<Price> {
        *work += 100 + (self.labels.items().len() + 4 * self.labels.len()) as u64;
        self.labels.iter().map(|(_, ops)| ops.iter().map(|&op| prices[op as usize]).min().unwrap_or(0)).collect()
    }

    /// By state: the distance to the goal. `improved` hears of each better first step: from, by and to.
    pub(super) fn distances(
        &self,
        label_prices: &[Price],
        queue: &mut Queue,
        work: &mut u64,
        mut improved: impl FnMut(u32, Label, u32),
    ) -> Vec<Price> {
        let mut distances = vec![DEAD_END; self.arrivals.len()];
        for &goal in &self.goals {
            distances[goal as usize] = 0;
            queue.push(0, goal);
        }
        *work += 100 + distances.len() as u64 / 2;
        while let Some((distance, state)) = queue.pop() {
            if distance != distances[state as usize] {
                continue;
            }
            *work += 25 + 3 * self.arrivals[state].len() as u64;
            for &(from, label) in &self.arrivals[state] {
                let through = capped_sum(distance, label_prices[label as usize]);
                if through < distances[from as usize] {
                    distances[from as usize] = through;
                    queue.push(through, from);
                    improved(from, label, state);
                }
            }
        }
        distances
    }

    /// By label: the least price under which these distances still hold.
    pub(super) fn saturated(&self, distances: &[Price], work: &mut u64) -> Vec<Price> {
        let mut needed = vec![0; self.labels.len()];
        for ((_, arrivals), &here) in self.arrivals.iter().zip(distances).filter(|(_, here)| **here != DEAD_END) {
            for &(from, label) in arrivals {
                needed[label as usize] = distances[from as usize].saturating_sub(here).max(needed[label as usize]);
            }
        }
        *work += 100 + 2 * (distances.len() + self.arrivals.items().len()) as u64;
        needed
    }

    /// Each operator with what its label has in `by_label`, where that is not zero.
    pub(super) fn by_operator<'a>(&'a self, by_label: &'a [Price]) -> impl Iterator<Item = (usize, Price)> + 'a {
        let labels = self.labels.iter().zip(by_label).filter(|(_, price)| **price > 0);
        labels.flat_map(|((_, ops), &price)| ops.iter().map(move |&op| (op as usize, price)))
    }
}

/// The operators that change the pattern by label, and by label their bearings on its variables.
fn group_operators(variables: &Variables, pattern: &Pattern) -> (Lists<Op>, IndexSet<SmallVec<[u32; 6]>>) {
    let mut ops: Vec<Op> = pattern.iter().flat_map(|&variable| &variables.changers[variable]).copied().collect();
    ops.sort();
    ops.dedup();
    let mut bearings = IndexSet::default();
    let mut label_of =
        |op| bearings.insert_full(pattern.iter().map(|&v| variables.bearing(op, v)).collect()).0 as Label;
    let labelled: Vec<(Label, Op)> = ops.into_iter().map(|op| (label_of(op), op)).collect();
    (Lists::grouped(bearings.len(), labelled.iter().copied()), bearings)
}

fn consistent_states(variables: &Variables, ranking: &Ranking, states: usize) -> Vec<bool> {
    fn mark(variables: &Variables, digits: &[(Variable, u32)], rank: u32, held: &mut Vec<u32>, marks: &mut [bool]) {
        let Some((&(variable, stride), rest)) = digits.split_last() else { return marks[rank as usize] = true };
        for value in 0..variables.sizes[variable as usize] {
            let (fact, before) = (variables.facts[variable].get(value as usize), held.len());
            if fact.is_none_or(|&fact| held.iter().all(|&other| !variables.mutexes.exclude(fact, other))) {
                held.extend(fact);
                mark(variables, rest, rank + value * stride, held, marks);
                held.truncate(before);
            }
        }
    }
    let mut marks = vec![false; states];
    mark(variables, &ranking.0, 0, &mut Vec::new(), &mut marks);
    marks
}

/// A label's transitions are the product of its moves on each variable.
fn transitions(
    variables: &Variables,
    ranking: &Ranking,
    bearings: &IndexSet<SmallVec<[u32; 6]>>,
    consistent: &[bool],
    limit: usize,
    work: &mut u64,
) -> Option<Vec<Transition>> {
    let (mut all, mut product, mut next) = (Vec::new(), Vec::new(), Vec::new());
    let mut tried = 0;
    for (label, bearings) in (0..).zip(bearings) {
        product.clear();
        product.push((0, 0));
        for (&(variable, stride), &bearing) in ranking.0.iter().zip(bearings) {
            let size = variables.sizes[variable as usize];
            let moves = (bearing != NONE).then(|| &variables.moves[bearing as usize]);
            if tried + product.len() * moves.map_or(size as usize, Vec::len) > 4 * limit {
                return None;
            }
            let mut extend = |(before, after): (Value, Value)| {
                next.extend(product.iter().map(|&(from, to)| (from + before * stride, to + after * stride)));
            };
            match moves {
                Some(moves) => moves.iter().copied().filter(|&(before, _)| before < size).for_each(extend),
                None => (0..size).for_each(|value| extend((value, value))),
            }
            std::mem::swap(&mut product, &mut next);
            next.clear();
        }
        tried += product.len();
        *work += (20 * bearings.len() + 5 * product.len()) as u64;
        let real =
            product.iter().filter(|&&(from, to)| from != to && consistent[from as usize] && consistent[to as usize]);
        all.extend(real.map(|&(from, to)| Transition { from, to, label }));
        if all.len() > limit {
            return None;
        }
    }
    Some(all)
}

fn reached_from(start: usize, states: usize, transitions: &[Transition]) -> Vec<bool> {
    let departures = Lists::grouped(states, transitions.iter().map(|transition| (transition.from, transition.to)));
    let (mut reached, mut fresh) = (vec![false; states], vec![start as u32]);
    reached[start] = true;
    while let Some(state) = fresh.pop() {
        fresh.extend(departures[state].iter().filter(|&&to| !std::mem::replace(&mut reached[to as usize], true)));
    }
    reached
}
