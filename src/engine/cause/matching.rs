//! The instances of some conditions that come closest to holding.

use super::need::Scope;
use super::truth::Truth;
use crate::base::{Meter, Stop};
use crate::pddl::model::{Atom, Condition, Objects, VariableId, required_literals};

/// Of one action for one need, at each number of missing facts.
const MAX_MATCHES: usize = 48;
/// Small steps, likewise.
const MAX_STEPS: u64 = 20_000;

struct Matcher<'a, 'p> {
    truth: Truth<'p>,
    atoms: Vec<&'p Atom>,
    free: &'a [VariableId],
    /// How many of the atoms a match lacks.
    missing: usize,
    found: Vec<Scope<'p>>,
    ends_at: u64,
}

impl<'p> Truth<'p> {
    /// Gives the `free` variables objects, so that the fewest of the facts that the conditions need are out of reach,
    /// within the slack.
    pub(super) fn closest(
        &self,
        conditions: &[(&'p Condition, bool)],
        free: &[VariableId],
        scope: &Scope<'p>,
        meter: &mut Meter,
    ) -> Result<Vec<Scope<'p>>, Stop> {
        if free.iter().all(|variable| scope.binding[variable.index()].is_some()) {
            return Ok(vec![scope.clone()]);
        }
        let literals = conditions.iter().flat_map(|&(condition, sign)| required_literals(condition, sign));
        let atoms = Vec::from_iter(literals.filter_map(|(atom, holds)| holds.then_some(atom)));
        let (mut all, mut levels) = (Vec::new(), 0);
        let mut matcher = Matcher { truth: *self, atoms, free, missing: 0, found: Vec::new(), ends_at: 0 };
        while levels <= self.slack && matcher.missing <= matcher.atoms.len() {
            matcher.ends_at = meter.ticks() + MAX_STEPS;
            matcher.extend(scope, &mut vec![false; matcher.atoms.len()], meter)?;
            all.append(&mut matcher.found);
            (levels, matcher.missing) = (levels + usize::from(!all.is_empty()), matcher.missing + 1);
        }
        Ok(all)
    }
}

impl<'p> Matcher<'_, 'p> {
    /// `waived` marks the atoms that are to be missing, and so bind nothing.
    fn extend(&mut self, scope: &Scope<'p>, waived: &mut [bool], meter: &mut Meter) -> Result<(), Stop> {
        let (model, facts) = (&*self.truth.problem.model, &self.truth.relaxed.facts);
        meter.spend(4 + 3 * self.atoms.len() as u64)?;
        let (mut missing, mut open) = (0, None);
        for (place, atom) in self.atoms.iter().enumerate() {
            match (scope.atom(atom).map(|fact| facts.holds(&fact)), waived[place]) {
                (Some(true), true) => return Ok(()),
                (Some(true), false) => {}
                (Some(false), _) | (None, true) => missing += 1,
                (None, false) => {
                    let list = |(at, &term)| Some(facts.with(atom.predicate, at, scope.object(term)?));
                    let shortest = atom.args.iter().enumerate().filter_map(list).min_by_key(|list| list.len());
                    let size = shortest.map_or(facts.all(atom.predicate).len(), <[Objects]>::len);
                    open = open.filter(|(least, _, _)| *least <= size).or(Some((size, place, shortest)));
                }
            }
        }
        if missing > self.missing || open.is_none() && missing < self.missing {
            return Ok(());
        }
        if let Some((_, place, shortest)) = open {
            let atom = self.atoms[place];
            let all = shortest.is_none().then(|| facts.all(atom.predicate)).into_iter().flatten();
            // The fact that is missing most often has few others like it, so this comes first.
            waived[place] = true;
            self.extend(scope, waived, meter)?;
            waived[place] = false;
            for args in shortest.into_iter().flatten().chain(all) {
                if self.is_done(meter) {
                    break;
                } else if let Some(longer) = scope.unified(model, &atom.args, args) {
                    self.extend(&longer, waived, meter)?;
                }
                meter.tick()?;
            }
        } else if let Some(variable) = self.free.iter().find(|variable| scope.binding[variable.index()].is_none()) {
            let truth = self.truth;
            truth.each_instance(&[*variable], scope, meter, &mut |scope, meter| {
                self.extend(scope, waived, meter).map(|()| !self.is_done(meter))
            })?;
        } else {
            self.found.push(scope.clone());
        }
        Ok(())
    }

    fn is_done(&self, meter: &Meter) -> bool {
        self.found.len() >= MAX_MATCHES || meter.ticks() > self.ends_at
    }
}
