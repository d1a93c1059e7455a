//! Carries facts, fluents and patterns over to a model that has lost objects. What is about those objects goes.

use super::{ANY, Key, Write};
use crate::pddl::model::{GroundAtom, GroundFluent, Renumber};

impl Key {
    pub(crate) fn renumber(&mut self, ids: &Renumber) -> bool {
        let (Self::Fact(GroundAtom { args, .. }) | Self::Value(GroundFluent { args, .. })) = self;
        ids.survives(args)
    }
}

impl Write {
    pub(crate) fn renumber(&mut self, ids: &Renumber) -> bool {
        let (Self::Fact(GroundAtom { args, .. }, _) | Self::Value(GroundFluent { args, .. }, ..)) = self;
        ids.survives(args)
    }
}

impl Renumber {
    /// For a fact whose arguments may be [`ANY`].
    pub(crate) fn pattern(&self, pattern: &mut GroundAtom) -> bool {
        pattern.args.iter_mut().filter(|it| **it != ANY).all(|it| self.survives(std::slice::from_mut(it)))
    }

    /// For any collection of keys with values.
    pub(crate) fn keyed<V, C>(&self, entries: &mut C)
    where
        C: Default + IntoIterator<Item = (Key, V)> + FromIterator<(Key, V)>,
    {
        let renumbered = |(mut key, value): (Key, V)| key.renumber(self).then_some((key, value));
        *entries = std::mem::take(entries).into_iter().filter_map(renumbered).collect();
    }
}
