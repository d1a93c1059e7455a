//! Everything that an event refers to, needed or not: PDDL 2.1 defines interference by this.

use super::patterns::{Argument, Arguments, Pattern};
use super::scope::IDLE;
use super::{Key, Scope, State, Symbol};
use crate::base::IndexSet;
use crate::pddl::model::{
    Change, Condition, Effect, Expression, GroundAtom, GroundFluent, Model, ObjectId, PredicateId, Renumber, Term,
    tuples,
};

/// Patterns of facts and fluents. A quantified variable stands for every object of its type.
#[derive(Debug, Default)]
pub(crate) struct Mentions {
    patterns: IndexSet<Pattern>,
    /// The patterns from here on may be derived predicates whose definitions have yet to be added.
    expanded: usize,
}

fn arguments(terms: &[Term], scope: &Scope) -> Arguments {
    let argument = |&term: &Term| match (term, scope.object(term)) {
        (Term::Variable(variable), IDLE) => Argument::Member(scope.variables[variable.index()].kind),
        (_, object) => Argument::Object(object),
    };
    terms.iter().map(argument).collect()
}

impl Mentions {
    pub(crate) fn renumber(&mut self, ids: &Renumber) {
        let survives = |argument: &mut Argument| match argument {
            Argument::Object(object) => ids.survives(std::slice::from_mut(object)),
            Argument::Member(_) => true,
        };
        let renumbered = |mut pattern: Pattern| pattern.1.iter_mut().all(survives).then_some(pattern);
        self.patterns = self.patterns.drain(..).filter_map(renumbered).collect();
        self.expanded = 0;
    }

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
        condition.each_read(&mut |symbol, args| _ = self.patterns.insert((symbol, arguments(args, scope))));
    }

    pub(crate) fn add_expression(&mut self, expression: &Expression, scope: &Scope) {
        expression.each_read(&mut |symbol, args| _ = self.patterns.insert((symbol, arguments(args, scope))));
    }

    pub(super) fn add_effect(&mut self, state: &State, effect: &Effect, scope: &Scope) {
        self.add_condition(state, &effect.guard, scope);
        for change in &effect.changes {
            if let Change::Update(_, _, expression) = change {
                self.add_expression(expression, scope);
            }
        }
    }

    /// The basic facts of the wanted predicates, then the fluents, with quantified variables expanded.
    pub(crate) fn expand(&self, model: &Model, wanted: impl Fn(PredicateId) -> bool) -> impl Iterator<Item = Key> {
        let (mut facts, mut fluents) = (Vec::new(), Vec::new());
        for (symbol, args) in &self.patterns {
            let columns = args.iter().map(|argument| match argument {
                Argument::Object(object) => std::slice::from_ref(object),
                Argument::Member(kind) => &model.types[*kind].members[..],
            });
            match *symbol {
                Symbol::Predicate(it) if model.predicates[it].stratum.is_some() || !wanted(it) => {}
                Symbol::Predicate(predicate) => {
                    facts.extend(tuples(columns).into_iter().map(|args| Key::Fact(GroundAtom { predicate, args })));
                }
                Symbol::Function(function) => {
                    fluents.extend(tuples(columns).into_iter().map(|args| Key::Value(GroundFluent { function, args })));
                }
            }
        }
        facts.into_iter().chain(fluents)
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter()
    }

    /// Roughly, with an index of the patterns.
    pub(crate) fn bytes(&self) -> usize {
        self.patterns.len() * 4 * size_of::<Pattern>()
    }
}
