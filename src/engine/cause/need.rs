//! What a step or a goal lacks.

use crate::base::{Location, Source, Span};
use crate::pddl::model::{
    Atom, Condition, Fluent, GroundAtom, GroundFluent, Imposed, Model, ObjectId, Objects, Term, Variable,
};
use smallvec::SmallVec;

/// The variables of an action, an axiom or the goal, with the objects of some.
#[derive(Clone)]
pub(super) struct Scope<'p> {
    pub(super) variables: &'p [Variable],
    /// The text that spans point into. An axiom has none.
    source: Option<&'p Source>,
    pub(super) binding: SmallVec<[Option<ObjectId>; 8]>,
}

#[derive(Clone)]
pub(super) enum Need<'p> {
    Literal(GroundAtom, bool),
    /// That the fluent has a value.
    Value(GroundFluent),
    /// That it is not 0.
    Divisor(GroundFluent),
    /// A comparison, or a condition that can be met in several ways, with its sign.
    Formula(&'p Condition, bool, Scope<'p>),
    Rule(&'p Imposed),
}

/// Tells needs apart.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Key {
    Literal(GroundAtom, bool),
    Value(GroundFluent),
    /// By its address in the model.
    Written(usize, bool, SmallVec<[Option<ObjectId>; 8]>),
}

/// Where a need is written.
#[derive(Clone, Copy)]
pub(super) struct Place<'p>(Option<&'p Source>, Span);

impl Place<'_> {
    pub(super) fn locate(self) -> Option<Location> {
        self.0.filter(|_| self.1 != Span::default()).map(|source| source.locate(self.1))
    }
}

impl Need<'_> {
    pub(super) fn key(&self) -> Key {
        match self {
            Self::Literal(fact, holds) => Key::Literal(fact.clone(), *holds),
            Self::Value(fluent) | Self::Divisor(fluent) => Key::Value(fluent.clone()),
            Self::Formula(condition, sign, scope) => {
                Key::Written(std::ptr::from_ref(*condition).addr(), *sign, scope.binding.clone())
            }
            Self::Rule(rule) => Key::Written(std::ptr::from_ref(*rule).addr(), true, SmallVec::new()),
        }
    }
}

impl<'p> Scope<'p> {
    pub(super) fn new(variables: &'p [Variable], source: Option<&'p Source>) -> Self {
        Self { variables, source, binding: SmallVec::from_elem(None, variables.len()) }
    }

    pub(super) fn place(&self, span: Span) -> Place<'p> {
        Place(self.source, span)
    }

    pub(super) fn object(&self, term: Term) -> Option<ObjectId> {
        match term {
            Term::Object(object) => Some(object),
            Term::Variable(variable) => self.binding[variable.index()],
        }
    }

    fn objects(&self, terms: &[Term]) -> Option<Objects> {
        terms.iter().map(|&term| self.object(term)).collect()
    }

    pub(super) fn atom(&self, atom: &Atom) -> Option<GroundAtom> {
        Some(GroundAtom { predicate: atom.predicate, args: self.objects(&atom.args)? })
    }

    pub(super) fn fluent(&self, fluent: &Fluent) -> Option<GroundFluent> {
        Some(GroundFluent { function: fluent.function, args: self.objects(&fluent.args)? })
    }

    /// The scope in which the terms are these objects, if their types allow it.
    pub(super) fn unified(&self, model: &Model, terms: &[Term], objects: &[ObjectId]) -> Option<Self> {
        let mut scope = self.clone();
        let fits = |(term, &object): (&Term, &ObjectId)| match *term {
            Term::Object(named) => named == object,
            Term::Variable(variable) => {
                *scope.binding[variable.index()].get_or_insert(object) == object
                    && model.is_a(object, self.variables[variable.index()].kind)
            }
        };
        terms.iter().zip(objects).all(fits).then_some(scope)
    }

    /// For the printer, which shows quantified variables by name whatever they have here.
    pub(super) fn filled(&self) -> Objects {
        self.binding.iter().map(|object| object.unwrap_or(ObjectId(0))).collect()
    }
}
