//! A state whose facts can be found by any argument, and whose objects can be told apart by their roles.

use crate::base::{HashMap, IndexSet, hash_words};
use crate::pddl::model::{GroundAtom, Model, ObjectId, Objects, PredicateId};

#[derive(Clone)]
pub(crate) struct IndexedFacts {
    /// By predicate.
    tuples: Vec<IndexSet<Objects>>,
    /// By predicate, position and the object there.
    places: HashMap<(PredicateId, usize, ObjectId), Vec<Objects>>,
    /// By object: a hash of its types, and of the predicates and positions at which it occurs.
    roles: Vec<u64>,
}

fn role(predicate: PredicateId, position: usize) -> u64 {
    hash_words(&[predicate.0, position as u32, 1])
}

impl IndexedFacts {
    pub(crate) fn new<'f>(model: &Model, facts: impl IntoIterator<Item = &'f GroundAtom>) -> Self {
        let roles = model.objects.iter().map(|it| hash_words(&Vec::from_iter(it.types.iter().map(|kind| kind.0))));
        let tuples = vec![IndexSet::default(); model.predicates.len()];
        let mut indexed = Self { tuples, places: HashMap::default(), roles: roles.collect() };
        facts.into_iter().for_each(|fact| indexed.set(fact, true));
        indexed
    }

    pub(crate) fn holds(&self, fact: &GroundAtom) -> bool {
        self.tuples[fact.predicate.index()].contains(&fact.args)
    }

    pub(crate) fn set(&mut self, GroundAtom { predicate, args }: &GroundAtom, holds: bool) {
        let tuples = &mut self.tuples[predicate.index()];
        let differs = if holds { tuples.insert(args.clone()) } else { tuples.swap_remove(args) };
        for (position, &object) in args.iter().enumerate().filter(|_| differs) {
            let list = self.places.entry((*predicate, position, object)).or_default();
            if holds {
                list.push(args.clone());
            } else {
                list.retain(|it| it != args);
            }
            if list.len() == usize::from(holds) {
                self.roles[object.index()] ^= role(*predicate, position);
            }
        }
    }

    /// Objects with equal roles are likely to serve alike.
    pub(crate) fn roles(&self, object: ObjectId) -> u64 {
        self.roles[object.index()]
    }

    pub(crate) fn all(&self, predicate: PredicateId) -> &IndexSet<Objects> {
        &self.tuples[predicate.index()]
    }

    pub(crate) fn with(&self, predicate: PredicateId, position: usize, object: ObjectId) -> &[Objects] {
        self.places.get(&(predicate, position, object)).map_or(&[], Vec::as_slice)
    }

    /// The facts that begin with one of these objects or have none.
    pub(crate) fn about<'f>(&'f self, objects: &'f [ObjectId]) -> impl Iterator<Item = (PredicateId, &'f Objects)> {
        (0..self.tuples.len()).map(PredicateId::from).flat_map(move |predicate| {
            let bare = self.all(predicate).first().filter(|args| args.is_empty());
            let others = objects.iter().flat_map(move |&object| self.with(predicate, 0, object));
            bare.into_iter().chain(others).map(move |args| (predicate, args))
        })
    }
}
