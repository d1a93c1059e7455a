//! Delete-relaxed reachability of literals and clauses from one initial state, with one watched literal for each.

use super::Program;
use crate::base::{Meter, Stop};
use crate::solve::ground::atoms::{Atoms, Kind, Literal, Quantity};
use crate::solve::task::{Bounds, Comparison, Expr, Interval, NONE, Var};

pub(in crate::solve::ground) struct Reachable {
    /// By literal, then by numeric variable: whether it can hold, or change.
    reached: Vec<bool>,
    literals: usize,
    pub(super) fires: Vec<bool>,
}

#[derive(Clone, Copy)]
enum Waiter {
    /// A clause, its operator, and how many literals at the end of its guard are known to be reached.
    Clause(u32, u32, u32),
    /// A conjunction, with the same count.
    All(Literal, u32),
    /// A literal that follows from any one of the things it waits for.
    Any(Literal),
}

impl Reachable {
    pub(in crate::solve::ground) fn new(atoms: &Atoms, program: &Program, meter: &mut Meter) -> Result<Self, Stop> {
        Self::within(atoms, program, None, meter)
    }

    /// Heeds how large and how small each number can get, as the interval relaxation does (Aldinger, Mattmüller and
    /// Göbelbecker 2015). Those bounds may be off by a rounding error, so no proof rests on this.
    pub(in crate::solve::ground) fn with_bounds(
        atoms: &Atoms,
        program: &Program,
        meter: &mut Meter,
    ) -> Result<(Self, Bounds), Stop> {
        let (clauses, mut bounds) = (program.clauses, Bounds::at(&program.values));
        if let Some(duration) = atoms.quantities.get_index_of(&Quantity::Duration) {
            bounds.0[duration] = Interval { low: 0.0, high: f64::INFINITY };
        }
        let mut moves = vec![0; bounds.0.len()];
        loop {
            let (found, before) = (Self::within(atoms, program, Some(&bounds), meter)?, bounds.clone());
            let test = |literal: &Literal| match atoms.kind(literal.atom()) {
                Kind::Compare(comparison) if literal.is_positive() => Some(comparison),
                _ => None,
            };
            for operator in &program.operators {
                let all = || operator.clauses.clone().flat_map(|clause| &clauses.updates[clause]);
                for clause in operator.clauses.clone().filter(|&clause| found.fires[clause as usize]) {
                    for update in &clauses.updates[clause] {
                        meter.spend(8)?;
                        let is_alone = all().filter(|other| other.var == update.var).count() == 1;
                        let tests = clauses.guard[clause].iter().filter_map(test);
                        let after = before.after(tests, (update, &atoms.exprs[update.expr as usize]), is_alone);
                        bounds.admit(update, after, moves[update.var as usize]);
                    }
                }
            }
            if bounds == before {
                return Ok((found, bounds));
            }
            moves
                .iter_mut()
                .zip(bounds.0.iter().zip(&before.0))
                .for_each(|(count, (new, old))| *count += usize::from(new != old));
        }
    }

    fn within(atoms: &Atoms, program: &Program, bounds: Option<&Bounds>, meter: &mut Meter) -> Result<Self, Stop> {
        let mut undefined = Vec::from_iter(program.values.iter().map(|value| value.is_nan()));
        match bounds {
            Some(bounds) => undefined = bounds.0.iter().map(|range| range.is_empty()).collect(),
            None if undefined.contains(&true) => program
                .clauses
                .updates
                .items()
                .iter()
                .for_each(|update| undefined[update.var as usize] &= !update.assigns),
            None => {}
        }
        let undefined = undefined.contains(&true).then_some(undefined);
        let literals = atoms.len() * 2;
        let nodes = literals + atoms.quantities.len();
        let found = Self { reached: vec![false; nodes], literals, fires: vec![false; program.clauses.len() as usize] };
        let (first_waiter, waiters, ready) = (vec![NONE; nodes], Vec::new(), Vec::new());
        let mut fixpoint = Fixpoint { atoms, program, undefined, found, first_waiter, waiters, ready };
        fixpoint.start(bounds);
        for (operator, entry) in (0..).zip(&program.operators) {
            fixpoint.examine(Waiter::Clause(entry.clauses.start, operator, 0));
            while let Some(waiter) = fixpoint.ready.pop() {
                meter.tick()?;
                fixpoint.examine(waiter);
            }
            meter.tick()?;
        }
        while let Some(waiter) = fixpoint.ready.pop() {
            fixpoint.examine(waiter);
        }
        Ok(fixpoint.found)
    }

    #[inline]
    pub(in crate::solve::ground) fn can_hold(&self, literal: Literal) -> bool {
        self.reached[literal.index()]
    }

    pub(super) fn can_change(&self, var: Var) -> bool {
        self.reached[self.literals + var as usize]
    }
}

/// Each clause waits on one unreached literal at a time, so no index of conditions is needed.
struct Fixpoint<'a> {
    atoms: &'a Atoms,
    program: &'a Program<'a>,
    /// By variable: whether it never gets a value. `None` if all do.
    undefined: Option<Vec<bool>>,
    found: Reachable,
    first_waiter: Vec<u32>,
    waiters: Vec<(Waiter, u32)>,
    ready: Vec<Waiter>,
}

impl Fixpoint<'_> {
    fn start(&mut self, bounds: Option<&Bounds>) {
        let atoms = self.atoms;
        self.reach(Literal::TRUE.index());
        self.program.init.iter().for_each(|literal| self.reach(literal.index()));
        if let Some(duration) = atoms.quantities.get_index_of(&Quantity::Duration) {
            self.reach(self.found.literals + duration);
        }
        for atom in 1..atoms.len() as u32 {
            let literal = Literal::new(atom, true);
            match atoms.kind(atom) {
                Kind::Basic if self.found.can_hold(literal) => {}
                Kind::Basic => self.reach((!literal).index()),
                Kind::Derived(definition, stratum) => {
                    self.wait(definition.index(), Waiter::Any(literal));
                    let refuted = if stratum.is_some() { Literal::TRUE } else { !definition };
                    self.wait(refuted.index(), Waiter::Any(!literal));
                }
                Kind::All(parts) => {
                    self.ready.push(Waiter::All(literal, 0));
                    parts.iter().for_each(|&part| self.wait((!part).index(), Waiter::Any(!literal)));
                }
                Kind::Compare(comparison) => {
                    let holds = comparison.holds(&self.program.values);
                    self.reach(literal.signed(holds).index());
                    if self.reads_undefined(&comparison.expr) {
                        continue;
                    }
                    let may_hold = |it: &Comparison| {
                        bounds
                            .map(|all| all.of(&it.expr))
                            .is_none_or(|range| !range.is_empty() && it.accepts(range.high))
                    };
                    if bounds.is_some()
                        && !if holds { may_hold(&comparison.complement()) } else { may_hold(comparison) }
                    {
                        continue;
                    }
                    let other = Waiter::Any(literal.signed(!holds));
                    comparison.expr.for_each_var(&mut |var| self.wait(self.found.literals + var as usize, other));
                }
            }
        }
    }

    fn wait(&mut self, node: usize, waiter: Waiter) {
        if self.found.reached[node] {
            self.ready.push(waiter);
        } else {
            self.waiters.push((waiter, self.first_waiter[node]));
            self.first_waiter[node] = self.waiters.len() as u32 - 1;
        }
    }

    #[inline]
    fn reach(&mut self, node: usize) {
        if !std::mem::replace(&mut self.found.reached[node], true) {
            let mut next = self.first_waiter[node];
            while let Some(&(waiter, after)) = self.waiters.get(next as usize) {
                self.ready.push(waiter);
                next = after;
            }
        }
    }

    #[inline]
    fn all_reached(&mut self, literals: &[Literal], known: u32, waiter: impl FnOnce(u32) -> Waiter) -> bool {
        let open = &literals[..literals.len() - known as usize];
        let Some(at) = open.iter().rposition(|&literal| !self.found.can_hold(literal)) else { return true };
        self.wait(open[at].index(), waiter((literals.len() - at) as u32));
        false
    }

    #[inline]
    fn reads_undefined(&self, expr: &Expr) -> bool {
        self.undefined.as_ref().is_some_and(|undefined| expr.vars().iter().any(|&var| undefined[var as usize]))
    }

    #[inline]
    fn has_undefined_update(&self, clause: u32) -> bool {
        let Some(undefined) = &self.undefined else { return false };
        let mut updates = self.program.clauses.updates[clause].iter();
        updates.any(|it| {
            !it.assigns && undefined[it.var as usize] || self.reads_undefined(&self.atoms.exprs[it.expr as usize])
        })
    }

    #[inline]
    fn examine(&mut self, waiter: Waiter) {
        let (atoms, program) = (self.atoms, self.program);
        match waiter {
            Waiter::Any(literal) => self.reach(literal.index()),
            Waiter::All(literal, known) => {
                let again = |known| Waiter::All(literal, known);
                if matches!(atoms.kind(literal.atom()), Kind::All(parts) if self.all_reached(parts, known, again)) {
                    self.reach(literal.index());
                }
            }
            Waiter::Clause(clause, operator, known) => {
                let again = |known| Waiter::Clause(clause, operator, known);
                if !self.all_reached(&program.clauses.guard[clause], known, again) {
                    return;
                }
                let clauses = &program.operators[operator as usize].clauses;
                if clause == clauses.start && self.has_undefined_update(clause) {
                    return;
                }
                self.found.fires[clause as usize] = true;
                program.clauses.changes[clause].iter().for_each(|literal| self.reach(literal.index()));
                program.clauses.updates[clause]
                    .iter()
                    .for_each(|update| self.reach(self.found.literals + update.var as usize));
                if clause == clauses.start {
                    self.ready
                        .extend(clauses.clone().skip(1).map(|conditional| Waiter::Clause(conditional, operator, 0)));
                }
            }
        }
    }
}
