//! Evaluates the model's conditions where nothing is ever undone, and lists the parts that fail.

use super::need::{Need, Place, Scope};
use crate::base::{Comparator, Meter, Span, Stop};
use crate::pddl::model::{
    Arithmetic, Comparison, Condition, Expression, Fluent, GroundFluent, Problem, VariableId, each_fluent, each_leaf,
};
use crate::solve::ground::Relaxed;
use crate::solve::task::Interval;

/// A universal condition lists at most about so many parts.
const MAX_UNMET: usize = 16;

pub(super) type Unmet<'p> = Vec<(Need<'p>, Place<'p>)>;

#[derive(Clone, Copy)]
pub(super) struct Truth<'p> {
    pub(super) problem: &'p Problem,
    pub(super) relaxed: &'p Relaxed,
    /// How many more facts than the closest an instance may lack.
    pub(super) slack: usize,
}

/// The range of an expression, from those of its fluents.
fn evaluate(expression: &Expression, of: &impl Fn(&Fluent) -> Interval) -> Interval {
    match expression {
        Expression::Number(value) => Interval::point(*value),
        Expression::Fluent(fluent) => of(fluent),
        Expression::Duration | Expression::TotalTime => Interval { low: 0.0, high: f64::INFINITY },
        Expression::Apply(operator, operands) => {
            let apply = |left: Interval, right: Interval| match operator {
                Arithmetic::Add => left.plus(right),
                Arithmetic::Subtract => left.plus(right.times(Interval::point(-1.0))),
                Arithmetic::Multiply => left.times(right),
                Arithmetic::Divide => left.times(right.reciprocal()),
            };
            operands.iter().map(|operand| evaluate(operand, of)).reduce(apply).unwrap_or(Interval::ALL)
        }
    }
}

fn difference(comparison: &Comparison, of: &impl Fn(&Fluent) -> Interval) -> Interval {
    evaluate(&comparison.left, of).plus(evaluate(&comparison.right, of).times(Interval::point(-1.0)))
}

pub(super) fn fluents_of(comparison: &Comparison) -> Vec<&Fluent> {
    let mut all = Vec::new();
    [&comparison.left, &comparison.right].into_iter().for_each(|side| each_fluent(side, &mut |it| all.push(it)));
    all
}

fn first_span(condition: &Condition) -> Span {
    let mut first = None;
    each_leaf(condition, &mut |leaf| match leaf {
        Condition::Atom(atom) => first = first.or(Some(atom.span)),
        Condition::Compare(comparison) => first = first.or(Some(comparison.span)),
        _ => {}
    });
    first.unwrap_or_default()
}

impl<'p> Truth<'p> {
    pub(super) fn range_of(&self, fluent: &Fluent, scope: &Scope) -> Interval {
        scope.fluent(fluent).map_or(Interval::ALL, |fluent| self.relaxed.range(self.problem, &fluent))
    }

    pub(super) fn range(&self, expression: &Expression, scope: &Scope) -> Interval {
        evaluate(expression, &|fluent| self.range_of(fluent, scope))
    }

    /// For a comparison that never holds: by how much a fluent would have to differ for its sides to meet, from the
    /// slope at the initial values, and whether that is upwards.
    pub(super) fn shortfall(
        &self,
        comparison: &Comparison,
        sign: bool,
        scope: &Scope,
        fluent: &GroundFluent,
    ) -> Option<(f64, bool)> {
        let at = |shift: f64| {
            let value =
                |it: GroundFluent| Some(self.problem.world.values.get(&it)? + if it == *fluent { shift } else { 0.0 });
            difference(comparison, &|it| Interval::point(scope.fluent(it).and_then(value).unwrap_or(1.0))).low
        };
        let (slope, range) = (at(1.0) - at(0.0), difference(comparison, &|it| self.range_of(it, scope)));
        let must_rise = match comparison.comparator {
            Comparator::Equal => range.high < 0.0,
            other => matches!(other, Comparator::AtLeast | Comparator::Greater) == sign,
        };
        let gap = if must_rise { -range.high } else { -range.low };
        (slope != 0.0 && (gap / slope).is_finite()).then_some((gap / slope, must_rise == (slope > 0.0)))
    }

    pub(super) fn can_hold(
        &self,
        condition: &Condition,
        sign: bool,
        scope: &Scope<'p>,
        meter: &mut Meter,
    ) -> Result<bool, Stop> {
        meter.spend(4)?;
        let (parts, needs_all) = match condition {
            Condition::Atom(atom) => return Ok(scope.atom(atom).is_none_or(|fact| self.relaxed.can_be(&fact, sign))),
            Condition::Equal(left, right, _) => return Ok((scope.object(*left) == scope.object(*right)) == sign),
            Condition::Compare(it) => {
                let range = difference(it, &|fluent| self.range_of(fluent, scope));
                let mut values = [range.low, range.high, range.low.max(0.0).min(range.high)].into_iter();
                return Ok(
                    !range.is_empty() && values.any(|value| it.comparator.holds(value.clamp(-1.0, 1.0), 0.0) == sign)
                );
            }
            Condition::Not(inner) => return self.can_hold(inner, !sign, scope, meter),
            Condition::And(parts) => (parts, sign),
            Condition::Or(parts) => (parts, !sign),
            Condition::Exists(bound, body) | Condition::Forall(bound, body) => {
                let needs_all = matches!(condition, Condition::Forall(..)) == sign;
                let goes_on = &mut |scope: &Scope<'p>, meter: &mut Meter| {
                    Ok(self.can_hold(body, sign, scope, meter)? == needs_all)
                };
                return Ok(self.each_instance(bound, scope, meter, goes_on)? == needs_all);
            }
        };
        for part in parts {
            if self.can_hold(part, sign, scope, meter)? != needs_all {
                return Ok(!needs_all);
            }
        }
        Ok(needs_all)
    }

    /// Visits the ways to give these variables objects for as long as `visit` agrees, and says whether it always did.
    pub(super) fn each_instance(
        &self,
        variables: &[VariableId],
        scope: &Scope<'p>,
        meter: &mut Meter,
        visit: &mut dyn FnMut(&Scope<'p>, &mut Meter) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        let Some((&variable, others)) = variables.split_first() else { return visit(scope, meter) };
        let mut scope = scope.clone();
        for &object in &self.problem.model.types[scope.variables[variable.index()].kind].members {
            meter.tick()?;
            scope.binding[variable.index()] = Some(object);
            if !self.each_instance(others, &scope, meter, visit)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Adds what keeps a condition from holding. It is `false` if that is an equality, which nothing can change.
    pub(super) fn collect(
        &self,
        condition: &'p Condition,
        sign: bool,
        scope: &Scope<'p>,
        (unmet, meter): (&mut Unmet<'p>, &mut Meter),
    ) -> Result<bool, Stop> {
        if self.can_hold(condition, sign, scope, meter)? {
            return Ok(true);
        }
        let before = unmet.len();
        match (condition, sign) {
            (Condition::Equal(..), _) => return Ok(false),
            (Condition::Not(inner), _) => return self.collect(inner, !sign, scope, (unmet, meter)),
            (Condition::Atom(atom), _) => {
                unmet.extend(scope.atom(atom).map(|it| (Need::Literal(it, sign), scope.place(atom.span))))
            }
            (Condition::Compare(it), _) => {
                [&it.left, &it.right].into_iter().for_each(|side| self.collect_undefined_in(side, scope, unmet))
            }
            (Condition::And(parts), true) | (Condition::Or(parts), false) => {
                return parts
                    .iter()
                    .try_fold(true, |so_far, part| Ok(so_far && self.collect(part, sign, scope, (unmet, meter))?));
            }
            (Condition::Forall(bound, body), true) | (Condition::Exists(bound, body), false) => {
                let mut is_possible = true;
                self.each_instance(bound, scope, meter, &mut |scope, meter| {
                    is_possible = self.collect(body, sign, scope, (unmet, meter))?;
                    Ok(is_possible && unmet.len() < MAX_UNMET)
                })?;
                return Ok(is_possible);
            }
            _ => {}
        }
        if unmet.len() == before {
            unmet.push((Need::Formula(condition, sign, scope.clone()), scope.place(first_span(condition))));
        }
        Ok(true)
    }

    /// Adds the fluents that have no value, and those that are divided by but are always 0.
    pub(super) fn collect_undefined_in(&self, expression: &Expression, scope: &Scope<'p>, unmet: &mut Unmet<'p>) {
        each_fluent(expression, &mut |fluent| self.collect_undefined(fluent, scope, unmet));
        let is_zero = |range: Interval| range == Interval::point(0.0);
        for divisor in expression.divisors().into_iter().filter(|it| is_zero(self.range(it, scope))) {
            each_fluent(divisor, &mut |fluent| {
                let zero = scope.fluent(fluent).filter(|_| is_zero(self.range_of(fluent, scope)));
                unmet.extend(zero.map(|it| (Need::Divisor(it), scope.place(fluent.span))));
            });
        }
    }

    pub(super) fn collect_undefined(&self, fluent: &Fluent, scope: &Scope<'p>, unmet: &mut Unmet<'p>) {
        let undefined = scope.fluent(fluent).filter(|_| self.range_of(fluent, scope).is_empty());
        unmet.extend(undefined.map(|it| (Need::Value(it), scope.place(fluent.span))));
    }
}
