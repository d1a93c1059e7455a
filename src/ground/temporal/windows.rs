//! Finds the actions that fit in no time window, however early everything before them happens.

use crate::base::{Comparator, HashMap, Meter, Stop};
use crate::ground::Grounding;
use crate::ground::atoms::{Kind, Literal};
use crate::model::{GroundChange, Problem};

/// The closed intervals in which a literal holds.
type Windows = Vec<(f64, f64)>;

/// Keeps rounding from ruling out an action that only just fits, as does the tolerance on durations.
const SLACK: f64 = 0.002;

impl Grounding {
    /// By ground action: whether time allows it. The test is optimistic, so a `false` is a proof.
    pub(super) fn timely_actions(&self, problem: &Problem, meter: &mut Meter) -> Result<Vec<bool>, Stop> {
        let (clauses, list) = (&self.actions.clauses, &self.actions.list);
        let windows = self.windows(problem);
        if windows.is_empty() || !problem.world.running.is_empty() {
            return Ok(vec![true; list.len()]);
        }
        let is_fact =
            |literal: Literal| literal.is_positive() && matches!(self.atoms.kind(literal.atom()), Kind::Basic);
        let mut earliest: Vec<f64> =
            (0..self.atoms.len() as u32 * 2).map(|l| if is_fact(Literal(l)) { f64::INFINITY } else { 0.0 }).collect();
        self.true_literals(problem).iter().chain([&Literal::TRUE]).for_each(|literal| earliest[literal.index()] = 0.0);
        for timed in problem.world.timed.iter().rev() {
            if let GroundChange::Add(atom) = &timed.change {
                let slot = &mut earliest[self.literal_of(atom).index()];
                *slot = slot.min(timed.time);
            }
        }
        let (mut starts, mut improved) = (vec![f64::INFINITY; list.len()], true);
        while std::mem::take(&mut improved) {
            for (action, best) in list.iter().zip(&mut starts) {
                meter.spend(4)?;
                let durative = action.durative.map(|index| &self.actions.durative[index as usize]);
                let (shortest, longest) =
                    durative.map_or((0.0, 0.0), |durative| self.constant_bounds(&durative.bounds));
                // Each literal must hold from so long after the start, at the latest, until so long after, at least.
                let mut needs: Vec<_> =
                    clauses.guard[action.start.start].iter().map(|&literal| (literal, 0.0, 0.0)).collect();
                let ready = needs.iter().fold(0.0, |time: f64, need| time.max(earliest[need.0.index()]));
                if ready >= *best {
                    continue;
                }
                if let Some(durative) = durative {
                    let mut invariant = vec![durative.invariant];
                    self.atoms.tidy(&mut invariant);
                    needs.extend(invariant.into_iter().map(|literal| (literal, 0.0, shortest)));
                    needs.extend(clauses.guard[durative.end.start].iter().map(|&literal| (literal, longest, shortest)));
                }
                let start = first_fit(ready, &needs, &windows);
                if start < *best {
                    (*best, improved) = (start, true);
                    let ends = durative
                        .into_iter()
                        .flat_map(|durative| durative.end.clone())
                        .map(|clause| (clause, start + shortest));
                    for (clause, time) in action.start.clone().map(|clause| (clause, start)).chain(ends) {
                        clauses.changes[clause]
                            .iter()
                            .for_each(|literal| earliest[literal.index()] = earliest[literal.index()].min(time));
                    }
                }
            }
        }
        Ok(starts.iter().map(|start| start.is_finite()).collect())
    }

    fn constant_bounds(&self, bounds: &[(Comparator, u32)]) -> (f64, f64) {
        bounds.iter().fold((0.0, f64::INFINITY), |(least, most), &(comparator, expr)| {
            match (self.atoms.exprs[expr as usize].as_constant(), comparator) {
                (None, _) => (least, most),
                (Some(value), Comparator::Equal) => (least.max(value - SLACK), most.min(value + SLACK)),
                (Some(value), Comparator::AtLeast | Comparator::Greater) => (least.max(value - SLACK), most),
                (Some(value), _) => (least, most.min(value + SLACK)),
            }
        })
    }

    /// The windows of each literal that timed changes can make false and no action can make true.
    fn windows(&self, problem: &Problem) -> HashMap<Literal, Windows> {
        let mut windows = HashMap::<Literal, Windows>::default();
        for timed in &problem.world.timed {
            let (GroundChange::Add(atom) | GroundChange::Delete(atom)) = &timed.change else { continue };
            let literal = self.literal_of(atom);
            for positive in [true, false].into_iter().filter(|_| literal.atom() != 0) {
                let at_first =
                    || Vec::from_iter((problem.world.facts.contains(atom) == positive).then_some((0.0, f64::INFINITY)));
                let open = windows.entry(literal.signed(positive)).or_insert_with(at_first);
                match (open.last_mut(), matches!(timed.change, GroundChange::Add(_)) == positive) {
                    (Some(last), true) if last.1 >= timed.time => last.1 = f64::INFINITY,
                    (_, true) => open.push((timed.time, f64::INFINITY)),
                    // Of an add and a delete at one time, either may be listed first.
                    (Some(last), false) if last.1.is_infinite() && (last.0 < timed.time || !positive) => {
                        last.1 = timed.time
                    }
                    _ => {}
                }
            }
        }
        if !windows.is_empty() {
            self.actions.clauses.changes.items().iter().for_each(|literal| _ = windows.remove(literal));
        }
        windows
    }
}

/// The first start from `start` on at which every need lies in a window, or infinity.
fn first_fit(mut start: f64, needs: &[(Literal, f64, f64)], windows: &HashMap<Literal, Windows>) -> f64 {
    loop {
        let before = start;
        for (open, from, until) in needs.iter().filter_map(|need| Some((windows.get(&need.0)?, need.1, need.2))) {
            let fit = |window: &(f64, f64)| {
                Some(start.max(window.0 - from - SLACK)).filter(|at| at + until <= window.1 + SLACK)
            };
            start = open.iter().find_map(fit).unwrap_or(f64::INFINITY);
        }
        if start == before || start.is_infinite() {
            return start;
        }
    }
}
