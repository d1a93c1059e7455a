//! Costs as whole numbers.
//!
//! A search adds up *amounts*: costs scaled so that decimal fractions become whole and their sums exact.
//! Estimates work with *prices*: small whole numbers that, times a unit, never exceed the amounts.

use super::intervals::Intervals;
use crate::base::arithmetic::{MAX_WHOLE, TOLERANCE, sum};
use crate::base::{Meter, Score, Stop};
use crate::solve::task::{COST, Op, Task};

pub(crate) type Price = u32;

/// The median price is kept below this by a coarser unit, and the highest by cutting it off.
const MAX_MEDIAN: f64 = (1 << 18) as f64;
const MAX_PRICE: f64 = (1 << 24) as f64;

#[derive(Debug)]
pub(crate) struct Prices {
    /// By operator.
    pub(crate) of: Vec<Price>,
    /// The amount of one unit of price.
    unit: f64,
    /// The amount of one unit of cost.
    scale: f64,
    /// Whether every step has a whole amount.
    whole: bool,
}

/// By operator: a cost that it never goes below, in any reachable state.
pub(crate) fn least_costs(task: &Task, meter: &mut Meter) -> Result<Vec<f64>, Stop> {
    let mut least = task.cost.clone();
    if task.has_varying_costs() {
        let intervals = Intervals::find(task, meter)?;
        for (effect, updates) in task.updates.iter() {
            for update in updates.iter().filter(|update| update.var == COST) {
                meter.spend(8)?;
                let (op, low) = (task.owner(effect), intervals.under(effect, &task.exprs[update.expr as usize]).low);
                let low = if effect == op && low.is_finite() { low } else { low.min(0.0) };
                least[op as usize] = sum(least[op as usize], low);
            }
        }
    }
    Ok(least)
}

impl Prices {
    /// `least` holds the [`least_costs`]. Those below zero count as zero.
    pub(crate) fn new(task: &Task, least: &[f64]) -> Self {
        let is_whole = |amount: f64| amount < MAX_WHOLE && (amount - amount.round()).abs() <= amount * 1e-15;
        let mut scales = (0..=22).map(|digits| 10_f64.powi(digits));
        let exact = scales.find(|scale| least.iter().all(|cost| is_whole(cost.max(0.0) * scale)));
        let scale = exact.unwrap_or(1.0);
        let scaled = |cost: &f64| if exact.is_some() { (cost.max(0.0) * scale).round() } else { cost.max(0.0) };
        let mut positive: Vec<f64> = least.iter().map(scaled).filter(|&amount| amount > 0.0).collect();
        let middle = positive.len() / 2;
        let median = if positive.is_empty() { 1.0 } else { *positive.select_nth_unstable_by(middle, f64::total_cmp).1 };
        let finest = match exact {
            Some(_) => positive.iter().fold(0, |divisor, &amount| gcd(amount as u64, divisor)).max(1) as f64,
            None => (median.log2().floor() - 16.0).exp2().max(f64::MIN_POSITIVE),
        };
        let unit = finest * (median / finest / MAX_MEDIAN).log2().ceil().max(0.0).exp2();
        let of = least.iter().map(|cost| (scaled(cost) / unit).min(MAX_PRICE) as Price).collect();
        Self { of, unit, scale, whole: exact.is_some() && !task.has_varying_costs() }
    }

    /// The prices for a task that has only these operators.
    pub(crate) fn restricted(&self, kept: &[Op]) -> Self {
        Self { of: kept.iter().map(|&op| self.of[op as usize]).collect(), ..*self }
    }

    #[inline]
    pub(crate) fn amount_of_cost(&self, cost: f64) -> f64 {
        let amount = cost.max(0.0) * self.scale;
        if self.whole && self.scale > 1.0 { amount.round() } else { amount }
    }

    pub(crate) fn cost_of_amount(&self, amount: f64) -> f64 {
        amount / self.scale
    }

    #[inline]
    pub(crate) fn amount_of_price(&self, price: Price) -> f64 {
        f64::from(price) * self.unit
    }

    /// Plans cheaper than `bound` have amounts below this. Rounding errors in `bound` do not count as cheaper.
    pub(crate) fn limit(&self, bound: Score) -> f64 {
        let amount = bound.0 * self.scale;
        if amount == f64::INFINITY {
            return amount;
        }
        amount - (amount.abs() * TOLERANCE).min(if self.whole { 0.5 } else { f64::INFINITY })
    }
}

fn gcd(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { gcd(second, first % second) }
}
