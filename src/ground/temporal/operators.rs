//! Turns ground actions and timed changes into operators: whole where possible, else a start and an end.

use super::durations::{Choice, Chooser};
use super::rewrite::{Rewrite, append_effects, for_each_part};
use crate::base::IndexSet;
use crate::ground::actions::{Actions, Durative, GroundAction};
use crate::ground::atoms::{Atoms, Clause, Clauses, Kind, Literal, Marker, Quantity};
use crate::ground::compile::Operator;
use crate::task::timing::{Duration, Move, Phase};
use crate::task::{Expr, Var};

#[derive(Default)]
pub(super) struct Operators {
    pub(super) clauses: Clauses,
    pub(super) list: Vec<Operator>,
    pub(super) moves: Vec<Move>,
    pub(super) durations: IndexSet<Duration>,
    pub(super) invariants: Vec<(Literal, Vec<Literal>)>,
    /// Literals that the goal must include: nothing is left running.
    pub(super) at_rest: Vec<Literal>,
}

pub(super) struct OperatorBuilder<'a> {
    pub(super) atoms: &'a mut Atoms,
    pub(super) actions: &'a Actions,
    pub(super) chooser: Chooser<'a>,
    pub(super) built: Operators,
}

impl OperatorBuilder<'_> {
    /// Adds an operator, unless its precondition is contradictory. `clauses` begins with its main clause.
    pub(super) fn push(&mut self, clauses: Vec<Clause>, schema: u32, time: f64, step: Move) {
        let first = self.built.clauses.len();
        for (index, mut clause) in clauses.into_iter().enumerate() {
            if self.atoms.tidy(&mut clause.guard) {
                self.built.clauses.push(&mut clause);
            } else if index == 0 {
                return;
            }
        }
        self.built.list.push(Operator {
            clauses: first..self.built.clauses.len(),
            schema: schema * 3 + step.phase as u32 % 3,
            time,
        });
        self.built.moves.push(step);
    }

    pub(super) fn add_action(&mut self, index: u32, split: bool) {
        let actions = self.actions;
        let action = &actions.list[index as usize];
        let Some(durative) = action.durative.map(|durative| &actions.durative[durative as usize]) else {
            let clauses = action.start.clone().map(|clause| actions.clauses.get(clause)).collect();
            return self.push(
                clauses,
                action.schema.0,
                0.0,
                Move { phase: Phase::Instant, subject: index, duration: 0 },
            );
        };
        let choices = self.chooser.choices(self.atoms, action, durative);
        if !split && self.can_be_whole(action, durative) {
            return choices.into_iter().for_each(|choice| self.add_whole(index, durative, choice));
        }
        let fixed = match &choices[..] {
            [only] => only.value.as_constant(),
            _ => None,
        };
        let remembered = fixed.is_none().then(|| self.atoms.variable(Quantity::DurationOf(index)));
        let running = self.atoms.marker(Marker::Running, index);
        choices.into_iter().for_each(|choice| self.add_start(index, durative, choice, remembered));
        self.add_end(index, running, fixed.map(Expr::constant).or(remembered.map(Expr::variable)), remembered);
    }

    /// Whether the state after the start can be described in terms of the state before it.
    fn can_be_whole(&self, action: &GroundAction, durative: &Durative) -> bool {
        let clauses = &self.actions.clauses;
        let (changes, updates) = (&clauses.changes[action.start.start], &clauses.updates[action.start.start]);
        let overwrites = |clause: u32| {
            clauses.changes[clause].iter().any(|late| changes.iter().any(|early| early.atom() == late.atom()))
                || clauses.updates[clause]
                    .iter()
                    .any(|late| updates.iter().any(|early| early.var == late.var && (early.assigns || late.assigns)))
        };
        let assigns_at_end = clauses.updates[durative.end.start].iter().any(|update| update.assigns);
        let over_all =
            durative.end.clone().filter_map(|clause| self.actions.earlier_guards.get(&clause)).map(|guards| &guards[1]);
        let later =
            durative.end.clone().flat_map(|clause| &clauses.guard[clause]).chain(over_all).chain([&durative.invariant]);
        action.start.len() == 1
            && !durative
                .end
                .clone()
                .skip(1)
                .any(|clause| overwrites(clause) || assigns_at_end && !clauses.updates[clause].is_empty())
            && (changes.is_empty() && updates.is_empty() || !self.any_derived(later.copied()))
    }

    fn any_derived(&self, literals: impl IntoIterator<Item = Literal>) -> bool {
        let mut derived = false;
        for literal in literals {
            for_each_part(self.atoms, literal, &mut |_, kind| derived |= matches!(kind, Kind::Derived(..)));
        }
        derived
    }

    fn rewritten(&mut self, clause: u32, rewrite: &Rewrite) -> Clause {
        rewrite.clause(self.atoms, self.actions.clauses.get(clause))
    }

    fn earlier_guards(&self, clause: u32) -> [Literal; 2] {
        self.actions.earlier_guards.get(&clause).copied().unwrap_or([Literal::TRUE; 2])
    }

    fn push_timed(&mut self, clauses: Vec<Clause>, phase: Phase, subject: u32, choice: Choice) {
        let duration = self.built.durations.insert_full(choice.bounds).0 as u32;
        let schema = self.actions.list[subject as usize].schema.0;
        self.push(clauses, schema, choice.value.as_constant().unwrap_or(1.0), Move { phase, subject, duration });
    }

    fn add_whole(&mut self, index: u32, durative: &Durative, choice: Choice) {
        let at_start = Rewrite::of_value(self.chooser.duration, choice.value.clone());
        let mut main = self.rewritten(self.actions.list[index as usize].start.start, &at_start);
        let after_start = at_start.followed_by(self.atoms, &main);
        let end = self.rewritten(durative.end.start, &after_start);
        main.guard.extend(choice.guard.iter().chain(&end.guard));
        main.guard.push(after_start.literal(self.atoms, durative.invariant));
        append_effects(self.atoms, &mut main, end, &after_start);
        let mut clauses = vec![main];
        for clause in durative.end.clone().skip(1) {
            let ([first, throughout], mut conditional) =
                (self.earlier_guards(clause), self.rewritten(clause, &after_start));
            conditional
                .guard
                .extend([at_start.literal(self.atoms, first), after_start.literal(self.atoms, throughout)]);
            clauses.push(conditional);
        }
        self.push_timed(clauses, Phase::Whole, index, choice);
    }

    fn add_start(&mut self, index: u32, durative: &Durative, choice: Choice, remembered: Option<Var>) {
        let at_start = Rewrite::of_value(self.chooser.duration, choice.value.clone());
        let start = self.actions.list[index as usize].start.clone();
        let mut clauses: Vec<Clause> = start.map(|clause| self.rewritten(clause, &at_start)).collect();
        let running = self.atoms.marker(Marker::Running, index);
        // The search would find out after the step, but the heuristic needs to know before.
        if clauses.len() == 1 && !self.any_derived([durative.invariant]) {
            let invariant = at_start.followed_by(self.atoms, &clauses[0]).literal(self.atoms, durative.invariant);
            clauses[0].guard.push(invariant);
        }
        clauses[0].guard.extend(choice.guard.iter().chain([&!running]));
        clauses[0].changes.push(running);
        clauses[0].updates.extend(remembered.map(|var| self.atoms.update(var, true, choice.value.clone())));
        for clause in durative.end.clone().filter(|clause| self.actions.earlier_guards.contains_key(clause)) {
            let guard = vec![at_start.literal(self.atoms, self.actions.earlier_guards[&clause][0])];
            clauses.push(Clause {
                guard,
                changes: vec![self.atoms.marker(Marker::GuardHeld, clause)],
                updates: Vec::new(),
            });
        }
        self.push_timed(clauses, Phase::Start, index, choice);
    }

    /// With no `duration`, `?duration` is left open, which suits only a test of reachability.
    pub(super) fn add_end(&mut self, index: u32, running: Literal, duration: Option<Expr>, remembered: Option<Var>) {
        let actions = self.actions;
        let action = &actions.list[index as usize];
        let Some(durative) = action.durative.map(|durative| &actions.durative[durative as usize]) else { return };
        let rewrite = duration.map_or_else(Rewrite::default, |value| Rewrite::of_value(self.chooser.duration, value));
        let mut clauses: Vec<Clause> = durative.end.clone().map(|clause| self.rewritten(clause, &rewrite)).collect();
        let mut invariant = vec![rewrite.literal(self.atoms, durative.invariant)];
        self.atoms.tidy(&mut invariant);
        clauses[0].guard.extend(invariant.iter().chain([&running]));
        clauses[0].changes.push(!running);
        clauses[0].updates.extend(remembered.map(|var| self.atoms.update(var, true, Expr::constant(0.0))));
        for (at, clause) in
            durative.end.clone().enumerate().filter(|(_, clause)| actions.earlier_guards.contains_key(clause))
        {
            let held = self.atoms.marker(Marker::GuardHeld, clause);
            clauses[at].guard.extend([held, rewrite.literal(self.atoms, actions.earlier_guards[&clause][1])]);
            clauses[0].changes.push(!held);
        }
        self.built.invariants.push((running, invariant));
        self.built.at_rest.push(!running);
        self.push(clauses, action.schema.0, 0.0, Move { phase: Phase::End, subject: index, duration: 0 });
    }

    /// A start and an end that ask no more than the action itself, whatever its duration and whatever overlaps it.
    pub(super) fn add_loosely(&mut self, index: u32) {
        let actions = self.actions;
        let action = &actions.list[index as usize];
        let mut clauses: Vec<Clause> = action.start.clone().map(|clause| actions.clauses.get(clause)).collect();
        let running = self.atoms.marker(Marker::Running, index);
        clauses[0].changes.push(running);
        clauses[0].changes.extend(self.guard_markers(index));
        self.push(clauses, action.schema.0, 0.0, Move { phase: Phase::Start, subject: index, duration: 0 });
        self.add_end(index, running, None, None);
    }

    /// The facts which record that the conditional end effects of an action were armed at its start.
    pub(super) fn guard_markers(&mut self, index: u32) -> Vec<Literal> {
        let actions = self.actions;
        let ends =
            actions.list[index as usize].durative.into_iter().flat_map(|at| actions.durative[at as usize].end.clone());
        let armed = ends.filter(|clause| actions.earlier_guards.contains_key(clause));
        armed.map(|clause| self.atoms.marker(Marker::GuardHeld, clause)).collect()
    }
}
