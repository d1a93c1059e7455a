//! Ground conditions as literals over one table of atoms.

use super::reach::Database;
use crate::base::{Comparator, IndexSet};
use crate::pddl::model::{GroundFluent, Model};
use crate::solve::task::{Comparison, Expr, Lists, NONE, Update, Var};
use smallvec::SmallVec;
use std::ops::Not;

/// An atom or its exact complement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(pub(super) u32);

impl Literal {
    pub(super) const TRUE: Self = Self(0);
    pub(super) const FALSE: Self = Self(1);

    pub(super) fn new(atom: u32, positive: bool) -> Self {
        Self(atom * 2 + u32::from(!positive))
    }

    pub(super) fn atom(self) -> u32 {
        self.0 / 2
    }

    pub(super) fn is_positive(self) -> bool {
        self.0.is_multiple_of(2)
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    pub(super) fn signed(self, positive: bool) -> Self {
        if positive { self } else { !self }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// An atom that is not a tuple of a predicate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Composite {
    /// A conjunction. A disjunction is the complement of one.
    All(Box<[Literal]>),
    Compare(Comparison),
    /// A fact of our own making, such as "this action is running". The number tells it from others.
    Marker(Marker, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Marker {
    Running,
    /// The action is running more than once.
    Overlapping,
    GuardHeld,
    TimedDue,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Quantity {
    Fluent(GroundFluent),
    /// `?duration`, until a durative action is compiled.
    Duration,
    /// The duration that a running action was started with.
    DurationOf(u32),
}

pub(super) enum Kind<'a> {
    /// Changed by effects. `TRUE` is one that nothing changes.
    Basic,
    /// Equivalent to a literal. With a stratum, that literal depends on the atom itself.
    Derived(Literal, Option<u32>),
    All(&'a [Literal]),
    Compare(&'a Comparison),
}

/// Atom 0 is `TRUE`. The reachable tuples of basic predicates follow, then those of derived ones, then composites.
#[derive(Debug, Default)]
pub(super) struct Atoms {
    /// By predicate: its first atom, or `NONE` if it is static.
    pub(super) first_of: Vec<u32>,
    /// By atom that is a tuple.
    pub(super) predicate: Vec<u32>,
    pub(super) first_derived: u32,
    pub(super) definitions: Vec<(Literal, Option<u32>)>,
    composites: IndexSet<Composite>,
    pub(super) quantities: IndexSet<Quantity>,
    pub(super) exprs: IndexSet<Expr>,
}

impl Atoms {
    /// Numbers the tuples of the predicates that are not `fixed`.
    pub(super) fn new(model: &Model, data: &Database, fixed: &[bool]) -> Self {
        let mut atoms = Self { first_of: vec![NONE; model.predicates.len()], predicate: vec![0], ..Self::default() };
        for derived in [false, true] {
            atoms.first_derived = atoms.predicate.len() as u32;
            for (index, predicate) in model.predicates.iter().enumerate() {
                if !fixed[index] && predicate.stratum.is_some() == derived {
                    atoms.first_of[index] = atoms.predicate.len() as u32;
                    atoms.predicate.extend(std::iter::repeat_n(index as u32, data.relations[index].len() as usize));
                }
            }
        }
        atoms.definitions = vec![(Literal::FALSE, None); atoms.predicate.len() - atoms.first_derived as usize];
        atoms
    }

    /// `TRUE` for a static fact that holds, and `FALSE` for the tuple `NONE`, which is unreachable.
    #[inline]
    pub(super) fn of_tuple(&self, predicate: usize, tuple: u32) -> Literal {
        match (tuple, self.first_of[predicate]) {
            (NONE, _) => Literal::FALSE,
            (_, NONE) => Literal::TRUE,
            (id, first) => Literal::new(first + id, true),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.predicate.len() + self.composites.len()
    }

    #[inline]
    pub(super) fn kind(&self, atom: u32) -> Kind<'_> {
        if atom < self.first_derived {
            return Kind::Basic;
        }
        match (atom as usize).checked_sub(self.predicate.len()).map(|index| &self.composites[index]) {
            Some(Composite::All(parts)) => Kind::All(parts),
            Some(Composite::Compare(comparison)) => Kind::Compare(comparison),
            Some(Composite::Marker(..)) => Kind::Basic,
            None => {
                let (definition, stratum) = self.definitions[(atom - self.first_derived) as usize];
                Kind::Derived(definition, stratum)
            }
        }
    }

    fn intern(&mut self, composite: Composite) -> Literal {
        Literal::new((self.predicate.len() + self.composites.insert_full(composite).0) as u32, true)
    }

    pub(super) fn marker(&mut self, marker: Marker, number: u32) -> Literal {
        self.intern(Composite::Marker(marker, number))
    }

    pub(super) fn variable(&mut self, quantity: Quantity) -> Var {
        self.quantities.insert_full(quantity).0 as Var
    }

    pub(super) fn update(&mut self, var: Var, assigns: bool, expr: Expr) -> Update {
        Update { var, assigns, expr: self.exprs.insert_full(expr).0 as u32 }
    }

    pub(super) fn compare(&mut self, comparison: Comparison) -> Literal {
        match comparison.expr.as_constant() {
            Some(value) => Literal::TRUE.signed(comparison.accepts(value)),
            None => self.intern(Composite::Compare(comparison)),
        }
    }

    /// `difference comparator 0`, or its opposite. Both are false while the difference is undefined.
    pub(super) fn relate(&mut self, difference: Expr, comparator: Comparator, positive: bool) -> Literal {
        let mut side = |above: bool, strict: bool| {
            let expr = if above == positive { difference.clone() } else { difference.clone().scaled(-1.0) };
            self.compare(Comparison::new(expr, strict == positive))
        };
        match comparator {
            Comparator::Less => side(false, true),
            Comparator::AtMost => side(false, false),
            Comparator::AtLeast => side(true, false),
            Comparator::Greater => side(true, true),
            Comparator::Equal => {
                let mut sides = vec![side(true, false).signed(positive), side(false, false).signed(positive)];
                self.all(&mut sides).signed(positive)
            }
        }
    }

    /// One literal for a conjunction.
    pub(super) fn all(&mut self, parts: &mut Vec<Literal>) -> Literal {
        match (self.tidy(parts), &parts[..]) {
            (false, _) => Literal::FALSE,
            (_, []) => Literal::TRUE,
            (_, [only]) => *only,
            _ => self.intern(Composite::All(parts.as_slice().into())),
        }
    }

    /// Flattens and sorts a conjunction, and says whether it can hold.
    #[inline]
    pub(super) fn tidy(&self, parts: &mut Vec<Literal>) -> bool {
        for at in 0..parts.len() {
            if let (true, Kind::All(inner)) = (parts[at].is_positive(), self.kind(parts[at].atom())) {
                parts[at] = Literal::TRUE;
                parts.extend(inner);
            }
        }
        parts.sort_unstable();
        parts.dedup();
        if parts.first() == Some(&Literal::TRUE) {
            parts.remove(0);
        }
        parts.first() != Some(&Literal::FALSE) && parts.windows(2).all(|pair| pair[0] != !pair[1])
    }

    pub(super) fn bytes(&self) -> usize {
        self.predicate.len() * 8 + self.composites.len() * 160 + (self.quantities.len() + self.exprs.len()) * 90
    }
}

/// Guarded effects. An event is a run of clauses: its precondition with its plain effects, then its conditional ones.
#[derive(Clone, Debug, Default)]
pub(super) struct Clauses {
    /// Sorted.
    pub(super) guard: Lists<Literal>,
    /// The literals made true. No atom appears twice.
    pub(super) changes: Lists<Literal>,
    pub(super) updates: Lists<Update>,
}

/// A clause under construction.
#[derive(Clone, Debug, Default)]
pub(super) struct Clause {
    pub(super) guard: Vec<Literal>,
    pub(super) changes: Vec<Literal>,
    pub(super) updates: Vec<Update>,
}

impl Clause {
    /// Only increases and decreases of one variable can happen together.
    pub(super) fn sets_a_variable_twice(&self) -> bool {
        if self.updates.len() < 2 || self.updates.iter().all(|update| !update.assigns) {
            return false;
        }
        let mut updates: SmallVec<[Update; 8]> = self.updates.as_slice().into();
        updates.sort_unstable_by_key(|update| update.var);
        updates.windows(2).any(|pair| pair[0].var == pair[1].var && (pair[0].assigns || pair[1].assigns))
    }

    pub(super) fn clear(&mut self) {
        self.guard.clear();
        self.changes.clear();
        self.updates.clear();
    }
}

impl Clauses {
    pub(super) fn len(&self) -> u32 {
        self.guard.len() as u32
    }

    #[inline]
    pub(super) fn push(&mut self, clause: &mut Clause) {
        // An add sorts before the delete of the same atom, and wins.
        clause.changes.sort_unstable();
        clause.changes.dedup_by_key(|literal| literal.atom());
        self.guard.push(clause.guard.iter().copied());
        self.changes.push(clause.changes.iter().copied());
        self.updates.push(clause.updates.iter().copied());
    }

    pub(super) fn get(&self, clause: u32) -> Clause {
        let (guard, changes) = (self.guard[clause].to_vec(), self.changes[clause].to_vec());
        Clause { guard, changes, updates: self.updates[clause].to_vec() }
    }

    pub(super) fn truncate(&mut self, clauses: u32) {
        self.guard.truncate(clauses as usize);
        self.changes.truncate(clauses as usize);
        self.updates.truncate(clauses as usize);
    }

    pub(super) fn bytes(&self) -> usize {
        self.guard.bytes() + self.changes.bytes() + self.updates.bytes()
    }
}
