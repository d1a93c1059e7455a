//! Compiles prohibitions and budgets into preconditions and counters.

use super::rules::{Allowance, Pattern, Rule};
use super::{Risk, Rules};
use crate::base::{Comparator, Error, Span};
use crate::pddl::model::{
    Action, Change, Condition, Effect, Expression, Fluent, FunctionId, GroundFluent, Imposed, Model, Problem, Term,
    Update, World,
};
use std::sync::Arc;

const NEVER: Condition = Condition::Or(Vec::new());

impl Rules {
    /// The problem in which no plan takes a forbidden step or exceeds a budget.
    ///
    /// Actions keep their names, arguments and costs, so its plans are plans for the original too.
    /// Approval and authority do not constrain planning.
    pub fn constrain(&self, problem: &Problem) -> Result<Problem, Error> {
        self.check(&problem.model)?;
        Ok(self.impose(problem))
    }

    /// For rules that were checked before objects or actions went.
    pub(crate) fn impose(&self, problem: &Problem) -> Problem {
        let mut constrained = Problem { model: self.compile(&problem.model), ..problem.clone() };
        self.fund(&constrained.model, &mut constrained.world, &self.limits());
        constrained
    }

    /// The whole of each budget.
    pub(crate) fn limits(&self) -> Vec<f64> {
        self.budgets.iter().map(|rule| rule.terms.limit).collect()
    }

    /// The model under the rules. Its last functions count what is left of each budget.
    pub(crate) fn compile(&self, original: &Arc<Model>) -> Arc<Model> {
        if self.forbidden.is_empty() && self.budgets.is_empty() {
            return Arc::clone(original);
        }
        let mut model = Model::clone(original);
        let counters: Vec<_> = (1..=self.budgets.len()).map(|number| declare_counter(&mut model, number)).collect();
        for action in &mut model.actions {
            for rule in &self.forbidden {
                if let Some(selected) = self.selects(original, rule, action) {
                    self.require(action, not(selected), rule, None);
                }
            }
            self.budgets
                .iter()
                .zip(&counters)
                .for_each(|(rule, &counter)| self.charge(original, rule, counter, action));
        }
        Arc::new(model)
    }

    /// Sets the counters of a compiled model.
    pub(crate) fn fund(&self, compiled: &Model, world: &mut World, left: &[f64]) {
        for (function, &left) in (compiled.functions.len() - self.budgets.len()..).zip(left) {
            world.values.insert(GroundFluent { function: function.into(), args: Default::default() }, left);
        }
    }

    fn charge(&self, model: &Model, rule: &Rule<Allowance>, counter: FunctionId, action: &mut Action) {
        let Some(selected) = self.selects(model, rule, action) else { return };
        let Some(amount) = rule.terms.amount.of(model, action) else {
            return self.require(action, not(selected), rule, Some(counter));
        };
        let left = Fluent { function: counter, args: Default::default(), span: action.span };
        let affordable =
            Condition::compare(Comparator::AtLeast, Expression::Fluent(left.clone()), amount.clone(), action.span);
        self.require(action, or(not(selected.clone()), affordable), rule, Some(counter));
        action.start.effects.push(Effect {
            quantified: Vec::new(),
            guard: selected,
            guard_at_start: Condition::TRUE,
            guard_over_all: Condition::TRUE,
            changes: vec![Change::Update(Update::Decrease, left, amount)],
        });
    }

    fn require<T>(&self, action: &mut Action, condition: Condition, rule: &Rule<T>, counter: Option<FunctionId>) {
        if condition.is_trivial() {
            return;
        }
        let span =
            Some(rule.action.as_ref().map_or(rule.risk_span, |it| it.span)).filter(|span| *span != Span::default());
        let location = self.source.as_ref().zip(span).map(|(source, span)| source.locate(span));
        let mut parts = action.start.condition.conjuncts().to_vec();
        action.imposed.push(Imposed { place: parts.len(), rule: rule.name.clone(), location, counter });
        parts.push(condition);
        action.start.condition = Condition::And(parts);
    }

    /// When the rule covers an instance of the action, unless it never does.
    pub(super) fn selects<T>(&self, model: &Model, rule: &Rule<T>, action: &Action) -> Option<Condition> {
        let by_action = rule.action.as_ref().map_or(Condition::TRUE, |pattern| matching(model, pattern, action));
        let by_risk = rule.risk.map_or(Condition::TRUE, |risk| self.has_risk(model, risk, action));
        Some(and(by_action, by_risk)).filter(|selected| !is_never(selected))
    }

    fn has_risk(&self, model: &Model, risk: Risk, action: &Action) -> Condition {
        let by_default = if self.default_risk == risk { Condition::TRUE } else { NEVER };
        self.classes.iter().rev().fold(by_default, |later, (pattern, class)| {
            let here = matching(model, pattern, action);
            if *class == risk { or(here, later) } else { and(not(here), later) }
        })
    }
}

fn declare_counter(model: &mut Model, number: usize) -> FunctionId {
    let mut name = format!("left-of-budget-{number}");
    while model.names.functions.contains_key(&name) || model.names.predicates.contains_key(&name) {
        name.push('_');
    }
    model.declare_function(name, Vec::new())
}

fn matching(model: &Model, pattern: &Pattern, action: &Action) -> Condition {
    if pattern.name != action.name {
        return NEVER;
    }
    let equal = |(position, arg): (usize, &str)| match model.names.objects.get(arg) {
        Some(&object) => Condition::Equal(Term::Variable(position.into()), Term::Object(object), action.span),
        None => NEVER,
    };
    pattern.fixed().filter(|&(position, _)| position < action.arity).map(equal).fold(Condition::TRUE, and)
}

fn is_never(condition: &Condition) -> bool {
    matches!(condition, Condition::Or(parts) if parts.is_empty())
}

fn not(condition: Condition) -> Condition {
    match condition {
        Condition::And(parts) => Condition::Or(parts.into_iter().map(not).collect()),
        Condition::Or(parts) => Condition::And(parts.into_iter().map(not).collect()),
        Condition::Not(inner) => *inner,
        leaf => Condition::Not(Box::new(leaf)),
    }
}

fn and(left: Condition, right: Condition) -> Condition {
    match () {
        () if left.is_trivial() || is_never(&right) => right,
        () if right.is_trivial() || is_never(&left) => left,
        () => Condition::And(vec![left, right]),
    }
}

fn or(left: Condition, right: Condition) -> Condition {
    not(and(not(left), not(right)))
}
