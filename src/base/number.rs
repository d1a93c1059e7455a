//! How numbers compare and print. Both halves of the crate must agree on these.

use std::fmt;

/// Two numbers are equal when they differ by no more than this.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparator {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
}

impl Comparator {
    pub(crate) const TOLERANCE: f64 = TOLERANCE;

    /// Compares within the tolerance. An undefined side (NaN) satisfies nothing.
    #[inline]
    pub(crate) fn holds(self, left: f64, right: f64) -> bool {
        let difference = left - right;
        match self {
            Self::Less => difference < -TOLERANCE,
            Self::AtMost => difference <= TOLERANCE,
            Self::Equal => difference.abs() <= TOLERANCE,
            Self::AtLeast => difference >= -TOLERANCE,
            Self::Greater => difference > TOLERANCE,
        }
    }

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
        }
    }
}

/// Prints a number for people: no exponent, no trailing zeros, at most nine decimals and fifteen digits of precision.
pub(crate) struct Decimal(pub(crate) f64);

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole_digits = self.0.abs().log10().max(0.0) as usize;
        let text = format!("{:.*}", 14_usize.saturating_sub(whole_digits).min(9), self.0);
        let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
        out.pad(if text == "-0" { "0" } else { text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_tenths_are_point_three() {
        assert!(Comparator::Equal.holds(0.1 + 0.1 + 0.1, 0.3));
        assert!(!Comparator::Greater.holds(0.1 + 0.1 + 0.1, 0.3));
        assert!(!Comparator::AtMost.holds(f64::NAN, 0.0));
        assert_eq!(Decimal(0.1 + 0.1 + 0.1).to_string(), "0.3");
        assert_eq!(Decimal(1_700_000_001.001).to_string(), "1700000001.001");
        assert_eq!(Decimal(1e21).to_string(), "1000000000000000000000");
    }
}
