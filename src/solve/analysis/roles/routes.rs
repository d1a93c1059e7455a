//! Shortest paths in the domain transition graph of a variable, by Dijkstra's algorithm backwards from the target.

use super::variables::{Mover, Variables};
use crate::solve::task::timing::Ticks;
use crate::solve::task::{Fact, NONE, Op, Task};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The way from one value to the target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    pub(crate) cost: f32,
    pub(crate) ticks: f32,
    pub(crate) fuel: f32,
    /// The value after the first move, or `NONE`.
    pub(crate) next: Fact,
}

impl Hop {
    pub(crate) const STAY: Self = Self { cost: 0.0, ticks: 0.0, fuel: 0.0, next: NONE };
    pub(crate) const IMPOSSIBLE: Self = Self { cost: f32::INFINITY, ..Self::STAY };

    #[inline]
    pub(crate) fn is_possible(&self) -> bool {
        self.cost < f32::INFINITY
    }

    #[inline]
    pub(crate) fn time(&self) -> Ticks {
        self.ticks as Ticks
    }

    #[inline]
    pub(crate) fn price(&self, time_price: f64) -> f64 {
        f64::from(self.cost) + time_price * f64::from(self.ticks)
    }
}

/// By place among the values. `measure` gives the cost and the time of an operator. Side conditions are ignored.
pub(super) fn to(
    task: &Task,
    variables: &Variables,
    (time_price, step_price): (f64, f64),
    target: Fact,
    measure: impl Fn(Op) -> (f64, Ticks),
) -> Box<[Hop]> {
    let variable = variables.of[target as usize];
    let (place, fuel) = (|fact: Fact| variables.place[fact as usize] as usize, variables.list[variable as usize].fuel);
    let mut hops = vec![Hop::IMPOSSIBLE; variables.values[variable].len()];
    // Prices are not negative, so their bits are in the same order.
    let (mut prices, mut open) = (vec![u64::MAX; hops.len()], BinaryHeap::from([Reverse((0, target))]));
    (hops[place(target)], prices[place(target)]) = (Hop::STAY, 0);
    while let Some(Reverse((bits, value))) = open.pop() {
        let rest = hops[place(value)];
        for &Mover { op, from, .. } in &variables.into[value] {
            if bits >= prices[place(from)] || bits != prices[place(value)] {
                continue;
            }
            let (cost, time) = measure(op);
            let own = cost.max(0.0) + time_price * time as f64 + 1e-6 * step_price;
            let price = (f64::from_bits(bits) + own).to_bits();
            if price < prices[place(from)] {
                let burnt = task.updates[op].iter().filter_map(|update| {
                    let fuel = fuel.filter(|fuel| fuel.var == update.var && !update.assigns)?;
                    Some(-fuel.sign * task.exprs[update.expr as usize].value(&task.init.values))
                });
                let (cost, ticks) = (rest.cost + cost as f32, rest.ticks + time as f32);
                hops[place(from)] = Hop { cost, ticks, fuel: rest.fuel + burnt.sum::<f64>() as f32, next: value };
                prices[place(from)] = price;
                open.push(Reverse((price, from)));
            }
        }
    }
    hops.into()
}
