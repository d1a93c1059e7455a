//! Formulas in PDDL, with bound variables replaced by their values.

use super::Scope;
use super::scope::IDLE;
use crate::base::Decimal;
use crate::model::{Arithmetic, Condition, Expression, Model, Term, VariableId};

fn list(head: &str, parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().fold(format!("({head}"), |text, part| text + " " + &part) + ")"
}

impl Scope<'_> {
    pub(crate) fn spell_condition(&self, model: &Model, condition: &Condition) -> String {
        let spell = |part: &Condition| self.spell_condition(model, part);
        match condition {
            Condition::Atom(atom) => self.spell_call(model, &model.predicates[atom.predicate].name, &atom.args),
            Condition::Equal(left, right, _) => self.spell_call(model, "=", &[*left, *right]),
            Condition::Compare(comparison) => {
                let sides = [&comparison.left, &comparison.right].map(|side| self.spell_expression(model, side));
                list(comparison.comparator.symbol(), sides)
            }
            Condition::Not(inner) => list("not", [spell(inner)]),
            Condition::And(parts) => list("and", parts.iter().map(spell)),
            Condition::Or(parts) => list("or", parts.iter().map(spell)),
            Condition::Exists(bound, body) => list("exists", [self.spell_variables(model, bound), spell(body)]),
            Condition::Forall(bound, body) => list("forall", [self.spell_variables(model, bound), spell(body)]),
        }
    }

    pub(crate) fn spell_expression(&self, model: &Model, expression: &Expression) -> String {
        match expression {
            Expression::Number(number) => Decimal(*number).to_string(),
            Expression::Fluent(fluent) => self.spell_call(model, &model.functions[fluent.function].name, &fluent.args),
            Expression::Duration => "?duration".into(),
            Expression::TotalTime => "(total-time)".into(),
            Expression::Apply(operator, operands) => {
                let symbol = match operator {
                    Arithmetic::Add => "+",
                    Arithmetic::Subtract => "-",
                    Arithmetic::Multiply => "*",
                    Arithmetic::Divide => "/",
                };
                list(symbol, operands.iter().map(|operand| self.spell_expression(model, operand)))
            }
        }
    }

    fn spell_call(&self, model: &Model, name: &str, terms: &[Term]) -> String {
        let spell = |&term: &Term| match (term, self.object(term)) {
            (Term::Variable(variable), IDLE) => self.variables[variable.index()].name.clone(),
            (_, object) => model.objects[object].name.clone(),
        };
        list(name, terms.iter().map(spell))
    }

    fn spell_variables(&self, model: &Model, bound: &[VariableId]) -> String {
        let variables = bound.iter().map(|variable| &self.variables[variable.index()]);
        let typed: Vec<_> =
            variables.map(|variable| format!("{} - {}", variable.name, model.types[variable.kind].name)).collect();
        format!("({})", typed.join(" "))
    }
}
