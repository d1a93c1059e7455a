//! The projections at hand, and saturated cost partitionings over them (Seipp, Keller and Helmert 2020).

use super::projection::{Pattern, Projection, Ranking};
use crate::base::{Budget, HashSet};
use crate::solve::analysis::Price;
use crate::solve::analysis::variables::{Value, Variables};
use crate::solve::heuristic::admissible::estimator::{DEAD_END, capped_sum};
use crate::solve::heuristic::admissible::queue::Queue;

struct Member {
    projection: Projection,
    /// Under the full prices: the distances by state, and the saturated prices by label.
    distances: Vec<Price>,
    wanted: Vec<Price>,
}

/// Tables whose sum is admissible, because no price is charged twice.
pub(super) struct Partitioning {
    /// Each with the place of its table in `entries`.
    tables: Vec<(Ranking, usize)>,
    entries: Vec<Price>,
    patterns: Vec<Pattern>,
    /// The work of one look-up.
    pub(super) work: u64,
}

impl Partitioning {
    #[inline]
    pub(super) fn estimate(&self, values: &[Value]) -> Price {
        let entry = |(ranking, start): &(Ranking, usize)| self.entries[start + ranking.of(values)];
        let (sum, most) =
            self.tables.iter().map(entry).fold((0, 0), |(sum, most), h| (sum + u64::from(h), h.max(most)));
        if most == DEAD_END { DEAD_END } else { sum.min(u64::from(DEAD_END - 1)) as Price }
    }

    pub(super) fn bytes(&self) -> usize {
        self.entries.len() * 4 + self.tables.len() * 100
    }
}

pub(super) struct Pool<'t> {
    pub(super) variables: &'t Variables<'t>,
    pub(super) prices: &'t [Price],
    pub(super) start: Vec<Value>,
    members: Vec<Member>,
    patterns: HashSet<Pattern>,
    pub(super) bytes: usize,
    pub(super) queue: Queue,
    pub(super) rng: fastrand::Rng,
    pub(super) work: u64,
    budget: &'t Budget,
}

impl<'t> Pool<'t> {
    pub(super) fn new(variables: &'t Variables, prices: &'t [Price], seed: u64, budget: &'t Budget) -> Self {
        let mut start = Vec::new();
        variables.read(&variables.task.init, &mut start);
        let (members, patterns, rng) = (Vec::new(), HashSet::default(), fastrand::Rng::with_seed(seed));
        Self { variables, prices, start, members, patterns, bytes: 0, queue: Queue::default(), rng, work: 0, budget }
    }

    /// Whether to go on building: the work is below `deadline`, and the budget has time left.
    pub(super) fn may_continue(&mut self, deadline: u64) -> bool {
        self.work < deadline && self.budget.check().is_ok()
    }

    pub(super) fn contains(&self, pattern: &Pattern) -> bool {
        self.patterns.contains(pattern)
    }

    pub(super) fn project(&mut self, pattern: &Pattern, limit: usize) -> Option<Projection> {
        self.work += 50;
        self.budget.meter().afford(64 * limit).ok()?;
        Projection::new(self.variables, pattern, &self.start, limit, &mut self.work)
    }

    /// Returns the size of the projection.
    pub(super) fn add(&mut self, projection: Projection) -> usize {
        let size = projection.size();
        if self.patterns.insert(projection.pattern.clone()) {
            let label_prices = projection.label_prices(self.prices, &mut self.work);
            let distances = projection.distances(&label_prices, &mut self.queue, &mut self.work, |_, _, _| {});
            let wanted = projection.saturated(&distances, &mut self.work);
            let member = Member { projection, distances, wanted };
            self.bytes += member.bytes();
            self.members.push(member);
        }
        size
    }

    /// Forgets the projections that none of these partitionings has a use for.
    pub(super) fn keep_used<'a>(&mut self, partitionings: impl Iterator<Item = &'a Partitioning>) {
        self.patterns = partitionings.flat_map(|partitioning| &partitioning.patterns).cloned().collect();
        self.members.retain(|member| self.patterns.contains(&member.projection.pattern));
        self.bytes = self.members.iter().map(Member::bytes).sum();
    }

    /// A partitioning that is good for the state with these values.
    pub(super) fn partition(&mut self, values: &[Value]) -> Partitioning {
        let order = self.order(values);
        let mut remaining = self.prices.to_vec();
        let mut tables: Vec<Option<Vec<Price>>> = vec![None; self.members.len()];
        // A first pass that serves only states as near the goal as this one leaves more for the projections after.
        for focused in [true, false] {
            for &index in &order {
                if !self.may_continue(u64::MAX) {
                    break;
                }
                let (projection, focus) = (&self.members[index].projection, focused.then_some(values));
                let Some(more) = saturate(projection, focus, &mut remaining, &mut self.queue, &mut self.work) else {
                    continue;
                };
                match &mut tables[index] {
                    Some(table) => table
                        .iter_mut()
                        .zip(more)
                        .filter(|pair| pair.1 != DEAD_END)
                        .for_each(|(h, more)| *h = capped_sum(*h, more)),
                    empty => *empty = Some(more),
                }
            }
        }
        let mut found = Partitioning { tables: Vec::new(), entries: Vec::new(), patterns: Vec::new(), work: 5 };
        for (member, table) in self.members.iter().zip(tables) {
            let Projection { ranking, pattern, .. } = &member.projection;
            let Some(table) = table else { continue };
            found.tables.push((ranking.clone(), found.entries.len()));
            found.entries.extend(&table);
            found.patterns.push(pattern.clone());
            found.work += 2 + ranking.len() as u64 + if table.len() > 10_000 { 10 } else { 0 };
        }
        found
    }

    /// Puts first the projections that give most for the prices that they take from others.
    fn order(&mut self, values: &[Value]) -> Vec<usize> {
        let mut demand = vec![0_u64; self.prices.len()];
        for Member { projection, wanted, .. } in &self.members {
            projection.by_operator(wanted).for_each(|(op, price)| demand[op] += u64::from(price));
            self.work += 50 + 4 * projection.labels.items().len() as u64;
        }
        let noise = [0.0, 0.5, 3.0][self.rng.usize(..3)];
        let score = |Member { projection, distances, wanted, .. }: &Member| {
            let shortage = |op: usize| demand[op].saturating_sub(self.prices[op].into());
            let taken: u64 = projection.by_operator(wanted).map(|(op, price)| shortage(op).min(price.into())).sum();
            f64::from(distances[projection.ranking.of(values)]) / taken.max(1) as f64 * (1.0 + noise * self.rng.f64())
        };
        let scores: Vec<f64> = self.members.iter().map(score).collect();
        let mut order: Vec<usize> = (0..scores.len()).collect();
        self.rng.shuffle(&mut order);
        order.sort_by(|&first, &second| scores[second].total_cmp(&scores[first]));
        order
    }
}

impl Member {
    fn bytes(&self) -> usize {
        self.projection.bytes() + 4 * (self.distances.len() + self.wanted.len()) + 300
    }
}

/// The distances under the `remaining` prices, cut off at that of `focus`, unless they are all zero. Takes from
/// the prices what those distances need.
pub(super) fn saturate(
    projection: &Projection,
    focus: Option<&[Value]>,
    remaining: &mut [Price],
    queue: &mut Queue,
    work: &mut u64,
) -> Option<Vec<Price>> {
    let label_prices = Some(projection.label_prices(remaining, work)).filter(|prices| prices.iter().any(|&p| p > 0))?;
    let mut distances = projection.distances(&label_prices, queue, work, |_, _, _| {});
    let ceiling = focus.map_or(DEAD_END, |values| distances[projection.ranking.of(values)]);
    let mut highest = 0;
    for distance in distances.iter_mut().filter(|distance| **distance != DEAD_END) {
        *distance = ceiling.min(*distance);
        highest = highest.max(*distance);
    }
    *work += distances.len() as u64;
    if highest == 0 {
        return None;
    }
    projection.by_operator(&projection.saturated(&distances, work)).for_each(|(op, price)| remaining[op] -= price);
    Some(distances)
}
