//! The unit in which fixes are searched for: one fact, one value or one time.

use super::fix::Change;
use crate::base::arithmetic::{difference, product, sum};
use crate::pddl::model::{GroundAtom, GroundFluent, ObjectId, Problem, Symbol};

/// Amounts are counted in at most so many decimal places.
const MAX_DIGITS: i32 = 3;

#[derive(Clone, Debug)]
pub(super) enum Edit {
    /// With the facts that cannot hold beside it, and become false.
    Fact(GroundAtom, bool, Vec<GroundAtom>),
    Value(GroundFluent, f64),
    /// By its place among the timed changes of the original, and with its new time from now.
    Time(usize, f64),
}

/// What an edit changes, whatever the amount.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Subject {
    Fact(GroundAtom),
    Value(GroundFluent),
    Time(usize),
}

/// The largest power of ten, up to 1, of which all the numbers are multiples.
pub(super) fn grain(numbers: impl Iterator<Item = f64>) -> f64 {
    let digits =
        |number: f64| (0..MAX_DIGITS).find(|&it| product(number, 10_f64.powi(it)).fract() == 0.0).unwrap_or(MAX_DIGITS);
    1.0 / 10_f64.powi(numbers.map(digits).max().unwrap_or(0))
}

/// The way from an old number to a new one, in equal steps.
pub(super) struct Amount {
    old: f64,
    new: f64,
    step: f64,
}

impl Amount {
    pub(super) fn steps(&self) -> u64 {
        (difference(self.new, self.old) / self.step - 1e-9).ceil().clamp(1.0, 1e15) as u64
    }

    fn after(&self, steps: u64) -> f64 {
        if steps >= self.steps() { self.new } else { sum(self.old, product(self.step, steps as f64)) }
    }
}

impl Edit {
    pub(super) fn subject(&self) -> Subject {
        match self {
            Self::Fact(fact, ..) => Subject::Fact(fact.clone()),
            Self::Value(fluent, _) => Subject::Value(fluent.clone()),
            Self::Time(place, _) => Subject::Time(*place),
        }
    }

    /// The facts or the fluent that it writes to.
    pub(super) fn targets<'a>(&'a self, problem: &'a Problem) -> Vec<(Symbol, &'a [ObjectId])> {
        match self {
            Self::Fact(fact, _, rivals) => {
                [fact].into_iter().chain(rivals).map(|it| (Symbol::Predicate(it.predicate), &it.args[..])).collect()
            }
            Self::Value(fluent, _) => vec![(Symbol::Function(fluent.function), &fluent.args)],
            Self::Time(place, _) => vec![problem.world.timed[*place].change.subject()],
        }
    }

    /// A fluent that had no value counts from the largest of its function. `None` for a fact, and for a value below that.
    pub(super) fn amount(&self, Problem { world, .. }: &Problem) -> Option<Amount> {
        let (old, new, step) = match self {
            Self::Fact(..) => return None,
            Self::Value(fluent, new) => {
                let peers = world.values.iter().filter(|it| it.0.function == fluent.function).map(|it| *it.1);
                let largest = || Some(peers.clone().fold(0.0, f64::max)).filter(|largest| largest < new);
                (world.values.get(fluent).copied().or_else(largest)?, *new, grain(peers))
            }
            Self::Time(place, new) => {
                (world.timed[*place].time, *new, grain(world.timed.iter().map(|it| world.on_clock(it.time))))
            }
        };
        Some(Amount { old, new, step: step.copysign(new - old) })
    }

    /// The same edit, but only so many steps far.
    pub(super) fn scaled(&self, amount: &Amount, steps: u64) -> Self {
        match self {
            Self::Fact(..) => self.clone(),
            Self::Value(fluent, _) => Self::Value(fluent.clone(), amount.after(steps)),
            Self::Time(place, _) => Self::Time(*place, amount.after(steps)),
        }
    }
}

pub(super) fn changes(problem: &Problem, edits: &[Edit]) -> Vec<Change> {
    let (model, world) = (&problem.model, &problem.world);
    let fact = |fact: &GroundAtom, holds| Change::Fact { fact: model.spell_atom(fact), holds };
    let of_edit = |edit: &Edit| match edit {
        Edit::Fact(own, holds, rivals) => {
            [fact(own, *holds)].into_iter().chain(rivals.iter().map(|it| fact(it, false))).collect()
        }
        Edit::Value(fluent, new) => vec![Change::Value {
            fluent: model.spell_fluent(fluent),
            old: world.values.get(fluent).copied(),
            new: *new,
        }],
        &Edit::Time(place, new) => {
            let timed = &world.timed[place];
            vec![Change::Time {
                change: problem.spell_on_clock(timed),
                old: world.on_clock(timed.time),
                new: world.on_clock(new),
            }]
        }
    };
    edits.iter().flat_map(of_edit).collect()
}
