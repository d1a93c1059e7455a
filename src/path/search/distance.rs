//! The integers in which searches add up costs.

use std::fmt::Debug;
use std::ops::Not;

/// A sum of edge costs, in which every edge counts for more than nothing.
///
/// D* Lite needs that: nodes on a cycle of free edges would go on vouching for each other after losing their way out.
pub(super) trait Distance: Copy + Ord + Default + Debug + Not<Output = Self> {
    const INFINITE: Self;
    /// Sums that start below this cannot reach infinity.
    const ROOMY: Self;
    fn edge(cost: u64) -> Self;
    fn estimate(cost: u64) -> Self;
    fn plus(self, other: Self) -> Self;
    /// The sum of the graph's own costs.
    fn units(self) -> u128;
    /// The units without their lowest bits.
    fn coarse(self, shift: u32) -> u128 {
        self.units() >> shift
    }
    /// 31 bits that never fall as the distance grows.
    fn rank(self) -> u32;
}

/// For graphs that promise small positive costs.
impl Distance for u64 {
    const INFINITE: Self = Self::MAX;
    const ROOMY: Self = 1 << 62;

    #[inline]
    fn edge(cost: u64) -> Self {
        cost
    }
    #[inline]
    fn estimate(cost: u64) -> Self {
        cost
    }
    #[inline]
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }
    fn units(self) -> u128 {
        self.into()
    }
    #[inline]
    fn coarse(self, shift: u32) -> u128 {
        (self >> shift).into()
    }
    #[inline]
    fn rank(self) -> u32 {
        ((self >> 1) as i64 as f32).to_bits()
    }
}

/// The cost in the high 96 bits, and the number of edges in the low 32.
impl Distance for u128 {
    const INFINITE: Self = Self::MAX;
    const ROOMY: Self = 1 << 126;

    #[inline]
    fn edge(cost: u64) -> Self {
        Self::estimate(cost) | 1
    }
    #[inline]
    fn estimate(cost: u64) -> Self {
        Self::from(cost) << 32
    }
    #[inline]
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }
    fn units(self) -> u128 {
        self >> 32
    }
    #[inline]
    fn rank(self) -> u32 {
        u64::try_from(self.units()).unwrap_or(u64::MAX).rank()
    }
}
