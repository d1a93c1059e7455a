//! Which states share a cell, and which of them has most left.

use crate::base::hash_words;
use crate::solve::task::{COST, Comparison, Expr, State, Task};

#[derive(Clone)]
pub(super) struct Grid<'t> {
    /// The gaps of the comparisons that may yet change, other than those of supplies.
    axes: Vec<&'t Expr>,
    /// For each variable that is only used up: the gap of one comparison, and that gap at the start.
    supplies: Vec<(&'t Expr, f64)>,
    /// Each doubling of a gap has two to the power of this many cells.
    pub(super) level: u32,
    /// What it takes to find a cell.
    pub(super) work: u64,
}

/// By variable: whether it may rise, and whether it may fall.
fn directions(task: &Task) -> Vec<(bool, bool)> {
    let mut directions = vec![(false, false); task.init.values.len()];
    for update in task.updates.items().iter().filter(|update| update.var != COST) {
        let change = task.exprs[update.expr as usize].as_constant().filter(|_| !update.assigns);
        let (rises, falls) = &mut directions[update.var as usize];
        *rises |= change.is_none_or(|change| change > 0.0);
        *falls |= change.is_none_or(|change| change < 0.0);
    }
    directions
}

impl<'t> Grid<'t> {
    pub(super) fn new(task: &'t Task) -> Self {
        let (directions, mut supplies, mut axes) = (directions(task), vec![None; task.init.values.len()], Vec::new());
        for Comparison { expr, .. } in &task.comparisons {
            let Some(&[(var, weight)]) = expr.as_linear().map(|linear| &linear.terms[..]) else {
                axes.push(expr);
                continue;
            };
            let ((rises, falls), start) = (directions[var as usize], expr.value(&task.init.values));
            let (widens, narrows) = if weight > 0.0 { (rises, falls) } else { (falls, rises) };
            if !widens && start > 0.0 {
                supplies[var as usize].get_or_insert((expr, start));
            } else if start.is_nan() || if start < 0.0 { widens } else { narrows } {
                axes.push(expr);
            }
        }
        let work = (20 + 6 * axes.len() + 2 * task.init.facts.len()) as u64;
        Self { axes, supplies: supplies.into_iter().flatten().collect(), level: 0, work }
    }

    pub(super) fn cell(&self, state: &State) -> u64 {
        self.axes.iter().fold(hash_words(&state.facts), |cell, axis| {
            let gap = axis.rough_value(&state.values).abs();
            // The leading bits of a float are its logarithm.
            let band = (1.0 + gap).to_bits() >> (f64::MANTISSA_DIGITS - 1 - self.level);
            (cell.rotate_left(5) ^ band).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        })
    }

    /// The sum of the parts of the supplies that are gone, if there are supplies.
    pub(super) fn used(&self, state: &State) -> Option<f64> {
        let parts = self.supplies.iter().map(|(gap, start)| 1.0 - gap.rough_value(&state.values) / start);
        parts.reduce(|one, other| one + other)
    }
}
