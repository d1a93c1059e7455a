//! The durations that an action is tried with.

use super::rewrite::for_each_part;
use crate::base::Comparator;
use crate::ground::actions::{Actions, Durative, GroundAction};
use crate::ground::atoms::{Atoms, Kind, Literal};
use crate::task::timing::Duration;
use crate::task::{Comparison, Expr, Var};

/// One way to settle an action's duration.
pub(super) struct Choice {
    pub(super) bounds: Duration,
    /// The value of `?duration`. Where nothing reads it, the schedule is free to stretch the action.
    pub(super) value: Expr,
    /// What must hold at the start for the duration to exist.
    pub(super) guard: Vec<Literal>,
}

/// Evenly spaced durations to try, and at most as many again that make some comparison just hold.
const SAMPLES: u32 = 4;
const MAX_TIGHT: usize = 8;

pub(super) struct Chooser<'a> {
    pub(super) actions: &'a Actions,
    pub(super) duration: Var,
    /// Stands in for a missing lower bound.
    pub(super) shortest: f64,
    /// The linear comparisons of the problem.
    pub(super) targets: Vec<Comparison>,
}

impl Chooser<'_> {
    pub(super) fn choices(&self, atoms: &mut Atoms, action: &GroundAction, durative: &Durative) -> Vec<Choice> {
        let bound = |wanted: &[Comparator]| -> Vec<Expr> {
            let bounds = durative.bounds.iter().filter(|bound| wanted.contains(&bound.0));
            bounds.map(|bound| atoms.exprs[bound.1 as usize].clone().in_ticks()).collect()
        };
        let exact = bound(&[Comparator::Equal]).into_iter().next();
        let mut at_least = bound(&[Comparator::Equal, Comparator::AtLeast, Comparator::Greater]);
        let at_most = bound(&[Comparator::Equal, Comparator::AtMost, Comparator::Less]);
        if exact.is_none() && !at_least.iter().any(|bound| bound.as_constant().is_some_and(|least| least > 0.0)) {
            at_least.push(Expr::constant(self.shortest).in_ticks());
        }
        let allowed = Duration { at_least, at_most };
        let values = match exact {
            Some(value) => vec![value],
            None if self.reads_duration(atoms, action, durative) => self.candidates(atoms, action, durative, &allowed),
            None => {
                let guard =
                    allowed.at_least.iter().flat_map(|least| within(atoms, least, &[], &allowed.at_most)).collect();
                return vec![Choice { value: allowed.at_least[0].clone(), bounds: allowed, guard }];
            }
        };
        let choose = |value: Expr| Choice {
            guard: within(atoms, &value, &allowed.at_least, &allowed.at_most),
            bounds: Duration { at_least: vec![value.clone()], at_most: vec![value.clone()] },
            value,
        };
        values.into_iter().map(choose).collect()
    }

    fn reads_duration(&self, atoms: &Atoms, action: &GroundAction, durative: &Durative) -> bool {
        let mut updates =
            action.start.clone().chain(durative.end.clone()).flat_map(|clause| &self.actions.clauses.updates[clause]);
        updates.any(|update| atoms.exprs[update.expr as usize].vars().contains(&self.duration))
            || !self.own_comparisons(atoms, action, durative).is_empty()
    }

    /// The action's comparisons that mention `?duration`.
    fn own_comparisons(&self, atoms: &Atoms, action: &GroundAction, durative: &Durative) -> Vec<Comparison> {
        let guards =
            action.start.clone().chain(durative.end.clone()).flat_map(|clause| &self.actions.clauses.guard[clause]);
        let mut found = Vec::new();
        for &literal in guards.chain([&durative.invariant]) {
            for_each_part(atoms, literal, &mut |_, kind| match kind {
                Kind::Compare(comparison) if comparison.expr.vars().contains(&self.duration) => {
                    found.push((*comparison).clone())
                }
                _ => {}
            });
        }
        found
    }

    fn candidates(&self, atoms: &Atoms, action: &GroundAction, durative: &Durative, allowed: &Duration) -> Vec<Expr> {
        let least = &allowed.at_least[0];
        let most =
            allowed.at_most.first().cloned().unwrap_or_else(|| least.clone().plus(Expr::constant(SAMPLES.into())));
        let between = |step: u32| {
            least.clone().plus(most.clone().minus(least.clone()).scaled(f64::from(step) / f64::from(SAMPLES)))
        };
        let updates = || {
            [action.start.start, durative.end.start]
                .into_iter()
                .flat_map(|clause| &self.actions.clauses.updates[clause])
        };
        let after = |var: Var| {
            let amounts = updates()
                .filter(|update| update.var == var)
                .map(|update| (update.assigns, atoms.exprs[update.expr as usize].clone()));
            amounts
                .fold(Expr::variable(var), |value, (assigns, amount)| if assigns { amount } else { value.plus(amount) })
        };
        let own = self.own_comparisons(atoms, action, durative);
        let tight = own.iter().map(|own| (own.expr.clone(), own.strict));
        let tight = tight.chain(self.targets.iter().map(|target| (target.expr.substituted(&after), target.strict)));
        let tight = tight.filter_map(|(expr, strict)| self.solve(&expr, strict)).take(MAX_TIGHT);
        let mut values = Vec::new();
        for value in
            allowed.at_least.iter().chain(&allowed.at_most).cloned().chain((1..SAMPLES).map(between)).chain(tight)
        {
            let value = if matches!(value, Expr::Ticked(_)) { value } else { value.in_ticks() };
            if !values.contains(&value) {
                values.push(value);
            }
        }
        values
    }

    /// The duration at which a linear expression is zero, or a little above if it must be positive.
    fn solve(&self, expr: &Expr, strict: bool) -> Option<Expr> {
        let slope = Some(expr.as_linear()?.weight(self.duration)).filter(|slope| *slope != 0.0)?;
        let rest =
            expr.substituted(&|var| if var == self.duration { Expr::constant(0.0) } else { Expr::variable(var) });
        Some(rest.scaled(-1.0 / slope).plus(Expr::constant(if strict { self.shortest * slope.signum() } else { 0.0 })))
    }
}

/// The conditions for a value to be a duration between its bounds.
fn within(atoms: &mut Atoms, value: &Expr, at_least: &[Expr], at_most: &[Expr]) -> Vec<Literal> {
    let above = at_least.iter().filter(|bound| *bound != value).map(|least| value.clone().minus(least.clone()));
    let below = at_most.iter().filter(|bound| *bound != value).map(|most| most.clone().minus(value.clone()));
    let unrounded = if let Expr::Ticked(inner) = value { inner } else { value };
    let positive = Comparison::new(unrounded.clone(), value.as_constant().is_none());
    above
        .chain(below)
        .map(|slack| Comparison::new(slack, false))
        .chain([positive])
        .map(|test| atoms.compare(test))
        .collect()
}
