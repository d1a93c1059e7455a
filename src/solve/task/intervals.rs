//! Interval arithmetic, and bounds on numeric variables that grow with each update.

use super::{Comparison, Expr, Update};
use crate::base::Comparator;
use crate::base::arithmetic::{product, sum};

/// A bound that has moved more often is given up.
const PATIENCE: usize = 3;

/// Bounds a value wherever it is defined. It is empty if the value never is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Interval {
    const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
    pub(crate) const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub(crate) fn point(value: f64) -> Self {
        if value.is_finite() { Self { low: value, high: value } } else { Self::EMPTY }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }

    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        Self { low: sum(self.low, other.low), high: sum(self.high, other.high) }
    }

    pub(crate) fn times(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let corner = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { product(a, b) };
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| corner(a, b)));
        corners.as_flattened().iter().fold(Self::EMPTY, |all, &corner| all.hull(Self { low: corner, high: corner }))
    }

    pub(crate) fn reciprocal(self) -> Self {
        match self {
            _ if self.is_empty() || self == Self::point(0.0) => Self::EMPTY,
            Self { low, high } if low >= 0.0 => Self { low: 1.0 / high, high: 1.0 / low.abs() },
            Self { low, high } if high <= 0.0 => Self { low: -1.0 / high.abs(), high: 1.0 / low },
            _ => Self::ALL,
        }
    }
}

/// By variable.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bounds(pub(crate) Vec<Interval>);

impl Bounds {
    pub(crate) fn at(values: &[f64]) -> Self {
        Self(values.iter().map(|&value| Interval::point(value)).collect())
    }

    pub(crate) fn of(&self, expr: &Expr) -> Interval {
        match expr {
            Expr::Linear(sum) => sum.terms.iter().fold(Interval::point(sum.constant), |total, &(var, weight)| {
                total.plus(self.0[var as usize].times(Interval::point(weight)))
            }),
            Expr::Sum(parts) => self.of(&parts[0]).plus(self.of(&parts[1])),
            Expr::Product(parts) => self.of(&parts[0]).times(self.of(&parts[1])),
            Expr::Quotient(parts) => self.of(&parts[0]).times(self.of(&parts[1]).reciprocal()),
        }
    }

    /// The values of an expression where some comparisons hold.
    pub(crate) fn under<'c>(&self, tests: impl Iterator<Item = &'c Comparison>, expr: &Expr) -> Interval {
        let mut bounds = self.of(expr);
        for slack in tests.filter(|test| !test.if_undefined) {
            bounds.low = bounds.low.max(self.of(&expr.clone().minus(slack.expr.clone())).low);
            bounds.high = bounds.high.min(self.of(&expr.clone().plus(slack.expr.clone())).high);
        }
        // Bounds that cross only by a rounding error still leave a value.
        let crossed = bounds.is_empty() && Comparator::Equal.holds(bounds.low, bounds.high);
        if crossed { Interval { low: bounds.high, high: bounds.low } } else { bounds }
    }

    /// The values that an update gives its variable. `is_alone` says that the step has no other for it.
    pub(crate) fn after<'c>(
        &self,
        tests: impl Iterator<Item = &'c Comparison>,
        (update, expr): (&Update, &Expr),
        is_alone: bool,
    ) -> Interval {
        if update.assigns {
            self.under(tests, expr)
        } else if is_alone {
            self.under(tests, &Expr::variable(update.var).plus(expr.clone()))
        } else {
            // Increases that happen together add up, and no condition speaks of the values between them.
            self.0[update.var as usize].plus(self.under(tests, expr))
        }
    }

    /// Takes in values for the variable of an update, whose bounds have moved in so many earlier rounds.
    pub(crate) fn admit(&mut self, update: &Update, values: Interval, moves: usize) {
        let old = &mut self.0[update.var as usize];
        *old = if moves < PATIENCE { old.hull(values) } else { widened(*old, values) };
    }
}

/// A bound that has to move goes to zero if that is enough, and to infinity otherwise.
fn widened(old: Interval, new: Interval) -> Interval {
    if old.is_empty() || new.is_empty() {
        return if old.is_empty() { new } else { old };
    }
    let lower = |old: f64, new: f64| match new {
        _ if new >= old => old,
        0.0.. => 0.0,
        _ => f64::NEG_INFINITY,
    };
    Interval { low: lower(old.low, new.low), high: -lower(-old.high, -new.high) }
}
