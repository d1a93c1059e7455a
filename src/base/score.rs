//! The one comparison by which a plan is better than another.

use super::Comparator;

/// What a plan costs under an objective. Lower is better.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Score(pub(crate) f64);

impl Score {
    /// The score of a plan whose metric is undefined, and the bound that admits every other.
    pub(crate) const WORST: Self = Self(f64::INFINITY);

    /// Whether it is lower by more than a rounding error. An undefined score is beaten by any other.
    #[inline]
    pub(crate) fn beats(self, other: Self) -> bool {
        // Only near ties need the slower decimal comparison.
        self.0 < other.0 && (other.0 - self.0 > self.0.abs() * 1e-9 || Comparator::Less.holds(self.0, other.0))
            || other.0.is_nan() && !self.0.is_nan()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rounding_error_is_no_gain_but_a_last_digit_is() {
        assert!(!Score(0.3).beats(Score(0.1 + 0.1 + 0.1)) && !Score::WORST.beats(Score::WORST));
        assert!(Score(1e13).beats(Score(1e13 + 1.0)) && Score(0.0).beats(Score(1e-30)));
        assert!(Score(-2.0).beats(Score(-1.0)) && Score(1e300).beats(Score::WORST));
        assert!(Score(1.0).beats(Score(f64::NAN)) && !Score(f64::NAN).beats(Score(1.0)));
    }
}
