//! Symmetries: permutations of the facts that keep the operators, their costs and the goal as they are.
//!
//! States that one maps to another are equally far from the goal, so the search needs only the cheaper of them.

mod colouring;
mod generators;

use crate::base::{Meter, Stop};
use crate::task::{Bits, Fact, Lists, Task};

#[derive(Debug)]
pub(super) struct Symmetries {
    /// By generator: each fact that it moves, in rising order, with the fact whose truth value it takes.
    generators: Lists<(Fact, Fact)>,
}

impl Symmetries {
    /// Those that turn up within `allowance` work, if any do. The task must be [plain](super::is_plain).
    pub(super) fn find(task: &Task, allowance: u64, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let generators = generators::find(task, allowance, meter)?;
        Ok((generators.len() > 0).then_some(Self { generators }))
    }

    /// Permutes a set of facts for as long as that makes it come earlier. Symmetric sets mostly end up the same.
    /// Returns the work done.
    #[inline]
    pub(super) fn normalise(&self, facts: &mut [u64], before: &mut [u64]) -> u64 {
        let (count, mut work) = (self.generators.len() as u32, 0);
        let (mut generator, mut idle) = (0, 0);
        while idle < count {
            let moves = &self.generators[generator];
            let differs = moves.iter().position(|&(to, from)| facts.has(to) != facts.has(from));
            work += 8 + 2 * differs.unwrap_or(moves.len());
            idle += 1;
            if let Some(first) = differs.filter(|&first| !facts.has(moves[first].0)) {
                before.copy_from_slice(facts);
                for &(to, from) in &moves[first..] {
                    facts[to as usize / 64] ^= u64::from(before.has(to) != before.has(from)) << (to % 64);
                }
                (idle, work) = (0, work + 10 + 2 * (moves.len() - first));
            }
            generator = if generator + 1 == count { 0 } else { generator + 1 };
        }
        work as u64
    }
}
