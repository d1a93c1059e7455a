//! The one hash function of the crate.
//!
//! `fxhash` is quick but leaves its low bits poorly mixed, and hash tables choose buckets by the low bits.
//! A folded multiplication at the end repairs that.

use std::hash::{BuildHasherDefault, Hasher};

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, BuildHasherDefault<FoldedFx>>;
pub(crate) type HashSet<K> = std::collections::HashSet<K, BuildHasherDefault<FoldedFx>>;
/// A map that iterates in insertion order, for wherever order reaches an output.
pub(crate) type IndexMap<K, V> = indexmap::IndexMap<K, V, BuildHasherDefault<FoldedFx>>;
/// A set that iterates in insertion order.
pub(crate) type IndexSet<K> = indexmap::IndexSet<K, BuildHasherDefault<FoldedFx>>;

#[derive(Clone, Default)]
pub(crate) struct FoldedFx(fxhash::FxHasher64);

impl Hasher for FoldedFx {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }
    #[inline]
    fn write_u8(&mut self, value: u8) {
        self.0.write_u8(value);
    }
    #[inline]
    fn write_u32(&mut self, value: u32) {
        self.0.write_u32(value);
    }
    #[inline]
    fn write_u64(&mut self, value: u64) {
        self.0.write_u64(value);
    }
    #[inline]
    fn write_usize(&mut self, value: usize) {
        self.0.write_usize(value);
    }
    #[inline]
    fn finish(&self) -> u64 {
        fold(self.0.finish())
    }
}

#[inline]
fn fold(value: u64) -> u64 {
    let wide = u128::from(value) * 0x9E37_79B9_7F4A_7C15_u128;
    (wide >> 64) as u64 ^ wide as u64
}

/// Hashes packed words. Folding after each word keeps states that differ only in high bits apart.
#[inline]
pub(crate) fn hash_words<W: Copy + Into<u64>>(words: &[W]) -> u64 {
    words.iter().fold(0x243F_6A88_85A3_08D3, |hash, &word| fold(hash ^ word.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::hash::BuildHasher;

    #[test]
    fn keys_that_differ_in_high_bits_spread_over_the_buckets() {
        let keys = || (0..4096_u64).map(|n| n << 48);
        let hasher = BuildHasherDefault::<FoldedFx>::default();
        let by_hasher: HashSet<u64> = keys().map(|key| hasher.hash_one(key) & 4095).collect();
        let by_words: HashSet<u64> = keys().map(|key| hash_words(&[7, key]) & 4095).collect();
        assert!(by_hasher.len() > 2000 && by_words.len() > 2000, "{} {}", by_hasher.len(), by_words.len());
    }
}
