//! The facts that a draft or a trial has yet to insert.

use super::insertion::{Builder, Insertion};
use crate::solve::analysis::roles::Model;
use crate::solve::task::{Bits, Fact};
use crate::solve::tuning;
use std::cmp::Reverse;

#[derive(Default)]
pub(super) struct Queue {
    /// They are taken from the end.
    pub(super) facts: Vec<Fact>,
    /// The insertions so far for the last of them.
    repeats: u32,
}

impl Queue {
    /// Earliest deadline first, and then the longest chain of steps.
    pub(super) fn by_urgency(mut facts: Vec<Fact>, model: Model, random: &mut fastrand::Rng) -> Self {
        random.shuffle(&mut facts);
        facts.sort_by_key(|&fact| model.roles.stages.get(fact as usize).map(|it| (Reverse(it.deadline), it.depth)));
        Self { facts, repeats: 0 }
    }

    /// In one of several orders. The `favourite` mostly comes first.
    pub(super) fn at_random(
        mut facts: Vec<Fact>,
        favourite: Option<Fact>,
        model: Model,
        random: &mut fastrand::Rng,
    ) -> Self {
        let stage = |&fact: &Fact| model.roles.stages[fact as usize];
        random.shuffle(&mut facts);
        match random.u8(..4) {
            0 => facts.sort_by_key(|fact| (Reverse(stage(fact).deadline), Reverse(stage(fact).depth))),
            1 => facts.sort_by_key(|fact| Reverse(stage(fact).depth)),
            _ => {}
        }
        if random.u8(..4) > 0 {
            facts.sort_by_key(|&fact| Some(fact) == favourite);
        }
        Self { facts, repeats: 0 }
    }

    /// Makes one insertion for the next fact, which stays until nothing lacks it or an insertion fails.
    pub(super) fn advance(&mut self, builder: &mut Builder) -> Option<(Fact, Insertion)> {
        let fact = *self.facts.last()?;
        builder.draft.effort.spend(100);
        self.repeats += 1;
        let insertion =
            if self.repeats > tuning::MAX_INSERTIONS_PER_FACT { Insertion::Failed } else { builder.fulfil(fact) };
        if insertion != Insertion::Done {
            (_, self.repeats) = (self.facts.pop(), 0);
        }
        if insertion == Insertion::Needless {
            builder.pending.discard(fact);
        }
        Some((fact, insertion))
    }
}
