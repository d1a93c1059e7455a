//! Visiting the parts of formulas and actions.

use super::{Action, Arithmetic, Change, Condition, Effect, Expression, Update};

impl Update {
    pub(super) const ALL: [Self; 5] = [Self::Assign, Self::Increase, Self::Decrease, Self::ScaleUp, Self::ScaleDown];

    pub(super) fn keyword(self) -> &'static str {
        match self {
            Self::Assign => "assign",
            Self::Increase => "increase",
            Self::Decrease => "decrease",
            Self::ScaleUp => "scale-up",
            Self::ScaleDown => "scale-down",
        }
    }
}

impl Expression {
    /// Visits this expression and every one inside it.
    pub(super) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        if let Self::Apply(_, operands) = self {
            operands.iter().for_each(|operand| operand.walk(visit));
        }
    }

    /// The value, if it is made of numbers alone.
    pub(super) fn constant(&self) -> Option<f64> {
        match self {
            Self::Number(value) => Some(*value),
            Self::Apply(operator, operands) => operands.iter().map(Self::constant).reduce(|left, right| {
                Some(match operator {
                    Arithmetic::Add => left? + right?,
                    Arithmetic::Subtract => left? - right?,
                    Arithmetic::Multiply => left? * right?,
                    Arithmetic::Divide => left? / right?,
                })
            })?,
            _ => None,
        }
    }
}

impl Condition {
    /// Visits this condition and every one inside it, with whether an even number of negations surrounds it.
    pub(super) fn walk<'a>(&'a self, positive: bool, visit: &mut impl FnMut(&'a Self, bool)) {
        visit(self, positive);
        match self {
            Self::Not(inner) => inner.walk(!positive, visit),
            Self::And(parts) | Self::Or(parts) => parts.iter().for_each(|part| part.walk(positive, visit)),
            Self::Exists(_, body) | Self::Forall(_, body) => body.walk(positive, visit),
            Self::Atom(_) | Self::Equal(..) | Self::Compare(_) => {}
        }
    }
}

impl Action {
    pub(super) fn all_effects(&self) -> impl Iterator<Item = &Effect> {
        self.events().flat_map(|event| &event.effects)
    }

    pub(super) fn all_changes(&self) -> impl Iterator<Item = &Change> {
        self.all_effects().flat_map(|effect| &effect.changes)
    }

    /// What must hold for the action to run: at its start, over all and at its end.
    pub(super) fn requirements(&self) -> impl Iterator<Item = &Condition> {
        let later = self.durative.iter().flat_map(|durative| [&durative.invariant, &durative.end.condition]);
        std::iter::once(&self.start.condition).chain(later)
    }

    /// The requirements, then the guards of the effects.
    pub(super) fn all_conditions(&self) -> impl Iterator<Item = &Condition> {
        self.requirements().chain(self.all_effects().flat_map(Effect::guards))
    }
}

impl Effect {
    pub(super) fn guards(&self) -> [&Condition; 3] {
        [&self.guard_at_start, &self.guard_over_all, &self.guard]
    }
}
