//! Ground arithmetic. NaN stands for an undefined value and spreads through every operation.

use crate::base::Comparator;
use smallvec::{SmallVec, smallvec};
use std::hash::{Hash, Hasher};

/// A numeric variable.
pub(crate) type Var = u32;

/// Schedules count time in millionths.
pub(crate) const TICKS_PER_UNIT: f64 = 1e6;

#[derive(Clone, Debug)]
pub(crate) struct Linear {
    /// Sorted by variable. A zero weight stays, because an undefined variable still spoils the sum.
    pub(crate) terms: SmallVec<[(Var, f64); 2]>,
    pub(crate) constant: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    Linear(Linear),
    Sum(Box<[Expr; 2]>),
    Product(Box<[Expr; 2]>),
    Quotient(Box<[Expr; 2]>),
    /// Rounded up to whole ticks, as a duration is before it is printed.
    Ticked(Box<Expr>),
}

impl Linear {
    fn key(&self) -> impl Iterator<Item = u64> {
        let terms = self.terms.iter().flat_map(|&(var, weight)| [u64::from(var), (weight + 0.0).to_bits()]);
        terms.chain([(self.constant + 0.0).to_bits()])
    }

    #[inline]
    pub(crate) fn value(&self, values: &[f64]) -> f64 {
        self.terms.iter().fold(self.constant, |sum, &(var, weight)| sum + weight * values[var as usize])
    }

    pub(crate) fn weight(&self, var: Var) -> f64 {
        self.terms.binary_search_by_key(&var, |term| term.0).map_or(0.0, |at| self.terms[at].1)
    }
}

impl PartialEq for Linear {
    fn eq(&self, other: &Self) -> bool {
        self.key().eq(other.key())
    }
}

impl Eq for Linear {}

impl Hash for Linear {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().for_each(|word| state.write_u64(word.rotate_left(32)));
    }
}

fn defined(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

fn ticked(value: f64) -> f64 {
    (value * TICKS_PER_UNIT - 1e-3).ceil() / TICKS_PER_UNIT
}

impl Expr {
    pub(crate) fn constant(value: f64) -> Self {
        Self::Linear(Linear { terms: SmallVec::new(), constant: defined(value) })
    }

    pub(crate) fn variable(var: Var) -> Self {
        Self::Linear(Linear { terms: smallvec![(var, 1.0)], constant: 0.0 })
    }

    pub(crate) fn as_linear(&self) -> Option<&Linear> {
        if let Self::Linear(linear) = self { Some(linear) } else { None }
    }

    /// The value, if no state can change it.
    pub(crate) fn as_constant(&self) -> Option<f64> {
        self.as_linear().filter(|sum| sum.terms.is_empty() || sum.constant.is_nan()).map(|sum| sum.constant)
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Linear(mut sum), Self::Linear(other)) => {
                for (var, weight) in other.terms {
                    match sum.terms.binary_search_by_key(&var, |term| term.0) {
                        Ok(at) => sum.terms[at].1 += weight,
                        Err(at) => sum.terms.insert(at, (var, weight)),
                    }
                }
                sum.constant = defined(sum.constant + other.constant);
                Self::Linear(sum)
            }
            (left, right) => Self::Sum(Box::new([left, right])),
        }
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        self.plus(other.scaled(-1.0))
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Linear(sum) => Self::Linear(Self::mapped(sum, |number| number * factor)),
            other => Self::Product(Box::new([Self::constant(factor), other])),
        }
    }

    fn mapped(mut sum: Linear, change: impl Fn(f64) -> f64) -> Linear {
        sum.terms.iter_mut().for_each(|term| term.1 = change(term.1));
        sum.constant = defined(change(sum.constant));
        sum
    }

    pub(crate) fn times(self, other: Self) -> Self {
        match (self.as_constant(), other.as_constant()) {
            (Some(factor), _) => other.scaled(factor),
            (_, Some(factor)) => self.scaled(factor),
            _ => Self::Product(Box::new([self, other])),
        }
    }

    pub(crate) fn over(self, other: Self) -> Self {
        match (self, other.as_constant()) {
            (Self::Linear(sum), Some(divisor)) => Self::Linear(Self::mapped(sum, |number| number / divisor)),
            (dividend, _) => Self::Quotient(Box::new([dividend, other])),
        }
    }

    pub(crate) fn in_ticks(self) -> Self {
        self.as_constant().map_or_else(|| Self::Ticked(Box::new(self)), |value| Self::constant(ticked(value)))
    }

    #[inline]
    pub(crate) fn value(&self, values: &[f64]) -> f64 {
        defined(match self {
            Self::Linear(sum) => sum.value(values),
            other => other.nonlinear_value(values),
        })
    }

    fn nonlinear_value(&self, values: &[f64]) -> f64 {
        match self {
            Self::Linear(sum) => sum.value(values),
            Self::Sum(parts) => parts[0].value(values) + parts[1].value(values),
            Self::Product(parts) => parts[0].value(values) * parts[1].value(values),
            Self::Quotient(parts) => parts[0].value(values) / parts[1].value(values),
            Self::Ticked(inner) => ticked(inner.value(values)),
        }
    }

    pub(crate) fn for_each_var(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Self::Linear(sum) => sum.terms.iter().for_each(|term| visit(term.0)),
            Self::Sum(parts) | Self::Product(parts) | Self::Quotient(parts) => {
                parts.iter().for_each(|part| part.for_each_var(visit));
            }
            Self::Ticked(inner) => inner.for_each_var(visit),
        }
    }

    pub(crate) fn vars(&self) -> SmallVec<[Var; 4]> {
        let mut vars = SmallVec::new();
        self.for_each_var(&mut |var| vars.push(var));
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// Replaces every variable, all at once, and simplifies.
    pub(crate) fn substituted(&self, by: &impl Fn(Var) -> Self) -> Self {
        match self {
            Self::Linear(sum) => {
                let add = |total: Self, &(var, weight): &(Var, f64)| total.plus(by(var).scaled(weight));
                sum.terms.iter().fold(Self::constant(sum.constant), add)
            }
            Self::Sum(parts) => parts[0].substituted(by).plus(parts[1].substituted(by)),
            Self::Product(parts) => parts[0].substituted(by).times(parts[1].substituted(by)),
            Self::Quotient(parts) => parts[0].substituted(by).over(parts[1].substituted(by)),
            Self::Ticked(inner) => inner.substituted(by).in_ticks(),
        }
    }
}

/// `expr >= 0` or `expr > 0`, within the tolerance.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Comparison {
    pub(crate) expr: Expr,
    pub(crate) strict: bool,
    /// What it counts as while the expression is undefined.
    pub(crate) if_undefined: bool,
}

impl Comparison {
    pub(crate) fn new(expr: Expr, strict: bool) -> Self {
        Self { expr, strict, if_undefined: false }
    }

    /// The comparison that holds exactly where this one does not.
    pub(crate) fn complement(&self) -> Self {
        Self { expr: self.expr.clone().scaled(-1.0), strict: !self.strict, if_undefined: !self.if_undefined }
    }

    #[inline]
    pub(crate) fn accepts(&self, value: f64) -> bool {
        let comparator = if self.strict { Comparator::Greater } else { Comparator::AtLeast };
        if value.is_nan() { self.if_undefined } else { comparator.holds(value, 0.0) }
    }

    #[inline]
    pub(crate) fn holds(&self, values: &[f64]) -> bool {
        self.accepts(self.expr.value(values))
    }

    /// How much the expression must grow. NaN while it is undefined.
    #[inline]
    pub(crate) fn deficit(&self, values: &[f64]) -> f64 {
        let margin = if self.strict { 2.0 } else { -0.5 };
        margin * Comparator::TOLERANCE - self.expr.value(values)
    }
}

/// Sets a variable to an expression of the old state, or adds that expression to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Update {
    pub(crate) var: Var,
    pub(crate) assigns: bool,
    /// Indexes the table of expressions.
    pub(crate) expr: u32,
}
