//! The actions as rules, one for each literal that they can make true. Numbers and disjunctions are left out.

use crate::pddl::model::required_literals;
use crate::pddl::model::{
    Action, Atom, Change, Condition, Effect, GroundAtom, Model, ObjectId, PredicateId, Term, VariableId,
};

/// A fact, and whether it is to hold.
pub(crate) type Literal = (GroundAtom, bool);

pub(super) struct Rule<'m> {
    pub(super) action: &'m Action,
    /// The parameters, and those that the effect is quantified over.
    pub(super) variables: Vec<VariableId>,
    pub(super) head: &'m Atom,
    pub(super) body: Vec<(&'m Atom, bool)>,
    equalities: Vec<(Term, Term, bool)>,
}

pub(crate) struct Rules<'m> {
    pub(super) model: &'m Model,
    /// By predicate: those that delete it, and those that add it.
    by_head: Vec<[Vec<Rule<'m>>; 2]>,
}

fn change_of(change: &Change) -> Option<(&Atom, bool)> {
    match change {
        Change::Add(atom) => Some((atom, true)),
        Change::Delete(atom) => Some((atom, false)),
        Change::Update(..) => None,
    }
}

impl<'m> Rules<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        let mut by_head = Vec::from_iter(model.predicates.iter().map(|_| [Vec::new(), Vec::new()]));
        for action in model.actions.iter().filter(|action| !action.is_withdrawn()) {
            for effect in &action.start.effects {
                for (head, sign) in effect.changes.iter().filter_map(change_of) {
                    by_head[head.predicate.index()][usize::from(sign)].push(Rule::new(action, effect, head));
                }
            }
        }
        Self { model, by_head }
    }

    pub(super) fn giving(&self, predicate: PredicateId, sign: bool) -> &[Rule<'m>] {
        &self.by_head[predicate.index()][usize::from(sign)]
    }

    pub(super) fn can_give(&self, predicate: PredicateId, sign: bool) -> bool {
        !self.giving(predicate, sign).is_empty()
    }

    pub(super) fn is_static(&self, predicate: PredicateId) -> bool {
        !self.can_give(predicate, true) && !self.can_give(predicate, false)
    }
}

impl<'m> Rule<'m> {
    fn new(action: &'m Action, effect: &'m Effect, head: &'m Atom) -> Self {
        let conditions = [&action.start.condition, &effect.guard];
        let equality = |part: &Condition| match part {
            Condition::Equal(left, right, _) => Some((*left, *right, true)),
            Condition::Not(inner) => match **inner {
                Condition::Equal(left, right, _) => Some((left, right, false)),
                _ => None,
            },
            _ => None,
        };
        Self {
            action,
            variables: (0..action.arity).map(VariableId::from).chain(effect.quantified.iter().copied()).collect(),
            head,
            body: conditions.into_iter().flat_map(|it| required_literals(it, true)).collect(),
            equalities: conditions.into_iter().flat_map(Condition::conjuncts).filter_map(equality).collect(),
        }
    }

    pub(super) fn object(term: Term, binding: &[Option<ObjectId>]) -> Option<ObjectId> {
        match term {
            Term::Object(object) => Some(object),
            Term::Variable(variable) => binding[variable.index()],
        }
    }

    pub(super) fn ground(atom: &Atom, binding: &[Option<ObjectId>]) -> Option<GroundAtom> {
        let args = atom.args.iter().map(|&term| Self::object(term, binding)).collect::<Option<_>>()?;
        Some(GroundAtom { predicate: atom.predicate, args })
    }

    pub(super) fn breaks_an_equality(&self, binding: &[Option<ObjectId>]) -> bool {
        let breaks = |&(left, right, same): &(Term, Term, bool)| {
            Self::object(left, binding).zip(Self::object(right, binding)).is_some_and(|(a, b)| (a == b) != same)
        };
        self.equalities.iter().any(breaks)
    }

    /// The literals that the action's unconditional effects make false.
    pub(super) fn undone(&self, binding: &[Option<ObjectId>]) -> Vec<Literal> {
        let changes = self.action.start.effects.iter().filter(|it| it.is_plain()).flat_map(|it| &it.changes);
        changes.filter_map(change_of).filter_map(|(atom, sign)| Some((Self::ground(atom, binding)?, !sign))).collect()
    }
}
