//! A set of facts that joins can look into.

use super::ANY;
use crate::base::{HashMap, IndexMap};
use crate::model::{GroundAtom, ObjectId, PredicateId};
use std::cell::OnceCell;

/// Facts keep their rank, the order of first insertion, when they are removed.
#[derive(Clone, Debug, Default)]
pub(super) struct Relation {
    facts: IndexMap<GroundAtom, bool>,
    /// Built by the first join, which a STRIPS task never makes.
    index: OnceCell<Index>,
}

/// Ranks by predicate, position and object. The object [`ANY`] lists a whole predicate.
type Index = HashMap<(PredicateId, u32, ObjectId), Vec<u32>>;

fn keys(atom: &GroundAtom) -> impl Iterator<Item = (PredicateId, u32, ObjectId)> {
    let bound = (0..).zip(&atom.args).filter(|&(_, &object)| object != ANY);
    std::iter::once((atom.predicate, 0, ANY)).chain(bound.map(|(position, &object)| (atom.predicate, position, object)))
}

fn enter(index: &mut Index, atom: &GroundAtom, rank: usize) {
    keys(atom).for_each(|key| index.entry(key).or_default().push(rank as u32));
}

impl Relation {
    /// The rank of a fact that holds.
    pub(super) fn rank(&self, atom: &GroundAtom) -> Option<usize> {
        self.facts.get_full(atom).and_then(|(rank, _, &holds)| holds.then_some(rank))
    }

    /// The fact of this rank, if it holds.
    pub(super) fn get(&self, rank: usize) -> Option<&GroundAtom> {
        self.facts.get_index(rank).and_then(|(atom, &holds)| holds.then_some(atom))
    }

    /// Returns whether anything changed.
    pub(super) fn set(&mut self, atom: &GroundAtom, holds: bool) -> bool {
        if let Some(known) = self.facts.get_mut(atom) {
            return std::mem::replace(known, holds) != holds;
        }
        if holds {
            if let Some(index) = self.index.get_mut() {
                enter(index, atom, self.facts.len());
            }
            self.facts.insert(atom.clone(), true);
        }
        holds
    }

    /// Ranks that include those of all facts matching the pattern.
    pub(super) fn candidates(&self, pattern: &GroundAtom) -> &[u32] {
        let index = self.index.get_or_init(|| {
            let mut index = Index::default();
            self.facts.keys().enumerate().for_each(|(rank, atom)| enter(&mut index, atom, rank));
            index
        });
        let lists = keys(pattern).map(|key| index.get(&key).map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|list| list.len()).unwrap_or_default()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &GroundAtom> {
        self.facts.iter().filter_map(|(atom, &holds)| holds.then_some(atom))
    }
}

impl FromIterator<GroundAtom> for Relation {
    fn from_iter<I: IntoIterator<Item = GroundAtom>>(atoms: I) -> Self {
        Self { facts: atoms.into_iter().map(|atom| (atom, true)).collect(), index: OnceCell::new() }
    }
}
