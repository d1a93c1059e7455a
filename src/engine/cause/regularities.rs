//! How surprising one more fact or value would be in an initial state, judged by the rest of it.
//!
//! A slip leaves a gap in a pattern: the only parcel without a place, or the only road without its way back. Three
//! kinds of evidence add up as log odds: how many such facts objects of one kind have, association rules among
//! positions (Agrawal, Imieliński and Swami 1993), and invariants with an empty group.

use super::invariants::{self, Invariant};
use crate::base::{HashMap, HashSet, IndexSet, Meter, Stop};
use crate::pddl::model::{Change, GroundAtom, ObjectId, PredicateId, Problem, Symbol, required_literals};
use smallvec::SmallVec;

/// No single piece of evidence counts for more.
const MAX_EVIDENCE: f64 = 4.0;
/// An empty group counts for this, besides the odds that groups like it are filled. From half of it on, it is a gap.
const EMPTY_GROUP: f64 = 4.0;
/// For a fact that steps can bring about, and that fills no gap: it is a result, and no cause.
const RESULT: f64 = 4.0;
/// For an object that no action could put at its position, as in a domain without types.
const MISFIT: f64 = 6.0;
/// For each argument, since it could have been another.
const ARGUMENT: f64 = 0.2;
/// Longer tuples are judged by single positions only.
const MAX_PAIRED_ARITY: usize = 4;

/// Two positions of a symbol, or one position twice.
type Slot = (Symbol, usize, usize);

pub(crate) struct Regularities<'p> {
    problem: &'p Problem,
    /// By object: a number for its types and static properties.
    kinds: Vec<usize>,
    kind_sizes: Vec<u32>,
    /// How many tuples have the object at the position.
    degrees: HashMap<(Symbol, usize, ObjectId), u32>,
    /// How many objects of a kind have a degree above zero there. The degree 0 stands for all of those.
    spreads: HashMap<(Symbol, usize, usize, u32), u32>,
    slots: IndexSet<Slot>,
    /// The slots in which two objects, or one twice, occur.
    occurrences: HashMap<[ObjectId; 2], SmallVec<[u32; 4]>>,
    /// By slot: for each slot, itself too, how many of its members occur there.
    shared: Vec<HashMap<u32, u32>>,
    invariants: Vec<(Invariant<'p>, HashMap<Vec<usize>, u32>)>,
    added: HashSet<Symbol>,
    /// By position: the static properties that every action which adds such a fact asks of the object there.
    roles: HashMap<(Symbol, usize), Vec<PredicateId>>,
    timed: HashSet<(Symbol, &'p [ObjectId])>,
}

fn slots_of(symbol: Symbol, args: &[ObjectId]) -> impl Iterator<Item = (Slot, [ObjectId; 2])> {
    let pairs = (0..args.len()).flat_map(move |one| (0..args.len()).map(move |other| (one, other)));
    let pairs =
        pairs.filter(move |&(one, other)| one == other || args.len() <= MAX_PAIRED_ARITY && args[one] != args[other]);
    pairs.map(move |(one, other)| ((symbol, one, other), [args[one], args[other]]))
}

fn roles(problem: &Problem, changed: &HashSet<Symbol>) -> HashMap<(Symbol, usize), Vec<PredicateId>> {
    let mut roles = HashMap::<_, Vec<PredicateId>>::default();
    for action in &problem.model.actions {
        let mut needs = required_literals(&action.start.condition, true);
        needs.retain(|(atom, holds)| {
            let is_derived = problem.model.predicates[atom.predicate].stratum.is_some();
            *holds && atom.args.len() == 1 && !is_derived && !changed.contains(&Symbol::Predicate(atom.predicate))
        });
        for (symbol, args) in action.all_changes().filter(|it| matches!(it, Change::Add(_))).map(Change::subject) {
            for (at, term) in args.iter().enumerate() {
                let asked = Vec::from_iter(needs.iter().filter(|it| it.0.args[0] == *term).map(|it| it.0.predicate));
                roles.entry((symbol, at)).or_insert_with(|| asked.clone()).retain(|it| asked.contains(it));
            }
        }
    }
    roles
}

fn log_odds(hits: u32, misses: u32) -> f64 {
    ((f64::from(hits) + 0.5) / (f64::from(misses) + 0.5)).ln().clamp(-MAX_EVIDENCE, MAX_EVIDENCE)
}

impl<'p> Regularities<'p> {
    pub(crate) fn of(problem: &'p Problem, meter: &mut Meter) -> Result<Self, Stop> {
        let (model, world) = (&*problem.model, &problem.world);
        meter.afford(400 * (world.facts.len() + world.values.len()))?;
        let changed = HashSet::from_iter(model.all_changes().map(|change| change.subject().0));
        let mut traits = Vec::from_iter(model.objects.iter().map(|object| (&object.types, Vec::new())));
        let properties =
            world.facts.iter().filter(|it| it.args.len() == 1 && !changed.contains(&Symbol::Predicate(it.predicate)));
        properties.for_each(|fact| traits[fact.args[0].index()].1.push(fact.predicate));
        traits.iter_mut().for_each(|own| own.1.sort_unstable());
        let mut distinct = IndexSet::default();
        let kinds = Vec::from_iter(traits.into_iter().map(|own| distinct.insert_full(own).0));
        let mut kind_sizes = vec![0; distinct.len()];
        kinds.iter().for_each(|&kind| kind_sizes[kind] += 1);
        let count_filled = |invariant: Invariant<'p>| {
            let mut filled = HashMap::default();
            invariant
                .held
                .keys()
                .for_each(|group| *filled.entry(group.iter().map(|it| kinds[it.index()]).collect()).or_default() += 1);
            (invariant, filled)
        };
        let invariants = invariants::find(problem, meter)?.into_iter().map(count_filled).collect();
        let added = model.all_changes().filter(|it| matches!(it, Change::Add(_))).map(|it| it.subject().0).collect();
        let (degrees, spreads, slots, occurrences, shared) = Default::default();
        let timed = world.timed.iter().map(|timed| timed.change.subject()).collect();
        let mut found = Self {
            problem,
            kinds,
            kind_sizes,
            degrees,
            spreads,
            slots,
            occurrences,
            shared,
            invariants,
            added,
            roles: roles(problem, &changed),
            timed,
        };
        found.count(meter)?;
        Ok(found)
    }

    fn count(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let world = &self.problem.world;
        let facts = world.facts.iter().map(|fact| (Symbol::Predicate(fact.predicate), &fact.args));
        for (symbol, args) in
            facts.chain(world.values.keys().map(|fluent| (Symbol::Function(fluent.function), &fluent.args)))
        {
            meter.spend(4 * (args.len() * args.len()) as u64)?;
            args.iter()
                .enumerate()
                .for_each(|(at, &object)| *self.degrees.entry((symbol, at, object)).or_default() += 1);
            for (slot, member) in slots_of(symbol, args) {
                let (slot, known) =
                    (self.slots.insert_full(slot).0 as u32, self.occurrences.entry(member).or_default());
                known.extend((!known.contains(&slot)).then_some(slot));
            }
        }
        for (&(symbol, at, object), &degree) in &self.degrees {
            [0, degree].into_iter().for_each(|degree| {
                *self.spreads.entry((symbol, at, self.kinds[object.index()], degree)).or_default() += 1
            });
        }
        self.shared = vec![HashMap::default(); self.slots.len()];
        for slots in self.occurrences.values() {
            meter.spend((slots.len() * slots.len()) as u64)?;
            slots.iter().for_each(|&one| {
                slots.iter().for_each(|&other| *self.shared[one as usize].entry(other).or_default() += 1)
            });
        }
        Ok(())
    }

    pub(super) fn degree(&self, symbol: Symbol, at: usize, object: ObjectId) -> u32 {
        self.degrees.get(&(symbol, at, object)).copied().unwrap_or(0)
    }

    /// The objects that occur together in some fact or value.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = &[ObjectId; 2]> {
        self.occurrences.keys().filter(|pair| pair[0] != pair[1])
    }

    pub(super) fn is_timed(&self, fact: &GroundAtom) -> bool {
        self.timed.contains(&(Symbol::Predicate(fact.predicate), &fact.args[..]))
    }

    pub(super) fn is_static(&self, fact: &GroundAtom) -> bool {
        !self.added.contains(&Symbol::Predicate(fact.predicate))
            && self.problem.model.predicates[fact.predicate].stratum.is_none()
    }

    /// For a tuple that is not there, or the beginning of one. It is negative where the tuple is expected.
    pub(crate) fn surprise(&self, symbol: Symbol, args: &[ObjectId]) -> f64 {
        let degrees = args.iter().enumerate().map(|(at, &object)| self.surprise_at_degree(symbol, at, object));
        let rules = slots_of(symbol, args)
            .filter(|it| it.0.1 <= it.0.2)
            .map(|(slot, member)| self.surprise_in_slot(slot, member));
        let whole = match symbol {
            Symbol::Predicate(predicate) if self.problem.model.signature(symbol).1.len() == args.len() => {
                let filling: f64 = self.empty_groups(&GroundAtom { predicate, args: args.into() }).map(|it| it.1).sum();
                if filling < EMPTY_GROUP / 2.0 && self.added.contains(&symbol) { RESULT } else { -filling }
            }
            _ => 0.0,
        };
        let lacks = |at: usize, predicate: PredicateId| {
            !self.problem.world.facts.contains(&GroundAtom { predicate, args: args[at..=at].into() })
        };
        let misfits = (0..args.len())
            .filter(|&at| self.roles.get(&(symbol, at)).is_some_and(|all| all.iter().any(|&it| lacks(at, it))));
        degrees.chain(rules).sum::<f64>() + whole + MISFIT * misfits.count() as f64 + ARGUMENT * args.len() as f64
    }

    /// Compares how many others of its kind have as many tuples as the object has, and how many have one more.
    fn surprise_at_degree(&self, symbol: Symbol, at: usize, object: ObjectId) -> f64 {
        let (kind, degree) = (self.kinds[object.index()], self.degree(symbol, at, object));
        let spread = |degree: u32| self.spreads.get(&(symbol, at, kind, degree)).copied().unwrap_or(0);
        let alike = if degree == 0 { self.kind_sizes[kind] - spread(0) } else { spread(degree) };
        // Where degrees vary widely, an object that has many is the likeliest to have one more.
        let popularity =
            if spread(0) > 1 && spread(degree) == spread(0) { 0.0 } else { f64::from(degree + 1).ln() / 2.0 };
        -log_odds(spread(degree + 1), alike - 1) - popularity
            + if self.slots.contains(&(symbol, at, at)) { 0.0 } else { 1.0 }
    }

    fn surprise_in_slot(&self, slot: Slot, member: [ObjectId; 2]) -> f64 {
        let present = self.occurrences.get(&member).map_or(&[][..], |slots| slots);
        let Some(slot) = self.slots.get_index_of(&slot).map(|at| at as u32).filter(|slot| !present.contains(slot))
        else {
            return 0.0;
        };
        let (shared, size) = (&self.shared[slot as usize], |slot: u32| self.shared[slot as usize][&slot]);
        let predicts = |other: &u32| shared.get(other).map(|&hits| log_odds(hits, size(*other) - hits - 1));
        let is_broken =
            shared.iter().any(|(other, &hits)| *other != slot && hits == size(slot) && !present.contains(other));
        let against = if is_broken { log_odds(size(slot), 0) / 2.0 } else { 0.0 };
        against - present.iter().filter_map(predicts).fold(0.0, f64::max)
    }

    /// The invariants in which the fact's group is empty, each with how much that speaks for the fact.
    fn empty_groups(&self, fact: &GroundAtom) -> impl Iterator<Item = (&Invariant<'p>, f64)> {
        self.invariants.iter().filter_map(move |(invariant, filled)| {
            let group = invariant.group_of(fact).filter(|group| !invariant.held.contains_key(group))?;
            let kinds = Vec::from_iter(group.iter().map(|object| self.kinds[object.index()]));
            let all = kinds.iter().fold(1, |all: u32, &kind| all.saturating_mul(self.kind_sizes[kind]));
            let filled = filled.get(&kinds).copied().unwrap_or(0);
            // If no group of an invariant is filled, the user has left out all of them.
            let odds =
                if invariant.held.is_empty() && group.len() <= 1 { 0.0 } else { log_odds(filled, all - filled - 1) };
            Some((invariant, (EMPTY_GROUP + odds).max(0.0)))
        })
    }

    /// If the fact would fill a gap: the patterns of the facts that could.
    pub(super) fn gap(&self, fact: &GroundAtom) -> Option<Vec<String>> {
        let (invariant, _) = self
            .empty_groups(fact)
            .filter(|it| it.1 >= EMPTY_GROUP / 2.0)
            .max_by(|one, other| one.1.total_cmp(&other.1))?;
        let group = invariant.group_of(fact)?;
        let pattern = |(predicate, positions): &invariants::Part| {
            self.problem
                .model
                .spell_pattern(*predicate, |at| positions.iter().position(|&it| it == at).map(|place| group[place]))
        };
        Some(invariant.parts.iter().map(pattern).collect())
    }

    /// The facts of the start that cannot hold beside this one.
    pub(crate) fn rivals(&self, fact: &GroundAtom) -> Vec<GroundAtom> {
        let held =
            self.invariants.iter().filter_map(|(invariant, _)| invariant.held.get(&invariant.group_of(fact)?).copied());
        IndexSet::from_iter(held.filter(|&held| held != fact).cloned()).into_iter().collect()
    }
}
