//! Everything that an event refers to, needed or not: PDDL 2.1 defines interference by this.

use super::scope::IDLE;
use super::{Scope, State, Write};
use crate::base::IndexSet;
use crate::model::{
    Change, Condition, Effect, Expression, FunctionId, Model, ObjectId, PredicateId, Term, TypeId, each_fluent,
    each_leaf,
};
use smallvec::SmallVec;

/// Patterns of facts and fluents. A quantified variable stands for every object of its type.
#[derive(Debug, Default)]
pub(crate) struct Mentions {
    patterns: IndexSet<(Symbol, Arguments)>,
    /// The patterns from here on may be derived predicates whose definitions have yet to be added.
    expanded: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Symbol {
    Predicate(PredicateId),
    Function(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Argument {
    Object(ObjectId),
    Member(TypeId),
}

type Arguments = SmallVec<[Argument; 4]>;

fn arguments(terms: &[Term], scope: &Scope) -> Arguments {
    let argument = |&term: &Term| match (term, scope.object(term)) {
        (Term::Variable(variable), IDLE) => Argument::Member(scope.variables[variable.index()].kind),
        (_, object) => Argument::Object(object),
    };
    terms.iter().map(argument).collect()
}

impl Mentions {
    pub(crate) fn add_condition(&mut self, state: &State, condition: &Condition, scope: &Scope) {
        self.add_leaves(condition, scope);
        while let Some((symbol, args)) = self.patterns.get_index(self.expanded).cloned() {
            self.expanded += 1;
            let Symbol::Predicate(predicate) = symbol else { continue };
            for axiom in state.axioms.defining(predicate) {
                let slot = |&argument: &Argument| if let Argument::Object(object) = argument { object } else { IDLE };
                let slots: Vec<ObjectId> = args.iter().map(slot).collect();
                self.add_leaves(&axiom.body, &Scope::new(&axiom.variables, &slots));
            }
        }
    }

    fn add_leaves(&mut self, condition: &Condition, scope: &Scope) {
        each_leaf(condition, &mut |leaf| match leaf {
            Condition::Atom(atom) => {
                _ = self.patterns.insert((Symbol::Predicate(atom.predicate), arguments(&atom.args, scope)))
            }
            Condition::Compare(comparison) => {
                self.add_expression(&comparison.left, scope);
                self.add_expression(&comparison.right, scope);
            }
            _ => {}
        });
    }

    pub(crate) fn add_expression(&mut self, expression: &Expression, scope: &Scope) {
        each_fluent(expression, &mut |fluent| {
            self.patterns.insert((Symbol::Function(fluent.function), arguments(&fluent.args, scope)));
        });
    }

    pub(super) fn add_effect(&mut self, state: &State, effect: &Effect, scope: &Scope) {
        self.add_condition(state, &effect.guard, scope);
        for change in &effect.changes {
            if let Change::Update(_, _, expression) = change {
                self.add_expression(expression, scope);
            }
        }
    }

    /// Whether the write changes something that is mentioned.
    pub(crate) fn covers(&self, model: &Model, write: &Write) -> bool {
        let (written, objects) = match write {
            Write::Fact(atom, _) => (Symbol::Predicate(atom.predicate), &atom.args),
            Write::Value(fluent, ..) => (Symbol::Function(fluent.function), &fluent.args),
        };
        let fits = |(argument, &object): (&Argument, &ObjectId)| match *argument {
            Argument::Object(mentioned) => mentioned == object,
            Argument::Member(kind) => model.is_a(object, kind),
        };
        self.patterns.iter().any(|(symbol, args)| *symbol == written && args.iter().zip(objects).all(fits))
    }
}
