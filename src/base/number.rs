//! How numbers compare and print. Both halves of the crate must agree on these.

use super::arithmetic::{denoised, difference};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparator {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
}

impl Comparator {
    /// Compares by the sign of the decimal [`difference`]. An undefined side (NaN) satisfies nothing.
    #[inline]
    pub(crate) fn holds(self, left: f64, right: f64) -> bool {
        let difference = difference(left, right);
        match self {
            Self::Less => difference < 0.0,
            Self::AtMost => difference <= 0.0,
            Self::Equal => difference == 0.0,
            Self::AtLeast => difference >= 0.0,
            Self::Greater => difference > 0.0,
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

/// Prints a number without an exponent or rounding noise, and with all the digits needed to read it back.
pub(crate) struct Decimal(pub(crate) f64);

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&denoised(self.0).to_string())
    }
}

/// `1 task`, `2 tasks`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a and b and 3 more", with at most so many spelt out.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = impl ToString>, most: usize) -> String {
    let more = (items.len() > most).then(|| format!("{} more", items.len() - most));
    Vec::from_iter(items.take(most).map(|item| item.to_string()).chain(more)).join(" and ")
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

    #[test]
    fn small_numbers_keep_their_size() {
        assert!(Comparator::Greater.holds(5e-7, 5e-8) && Comparator::Greater.holds(1e-30, 0.0));
        assert_eq!(Decimal(9e-13).to_string(), "0.0000000000009");
        assert_eq!(Decimal(-0.0).to_string(), "0");
        assert_eq!(Decimal(10.0 / 3.0).to_string().parse(), Ok(10.0 / 3.0));
    }
}
