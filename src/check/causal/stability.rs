//! How far a new plan departs from an old one in time, in order and in who does what.

use super::resources::resources;
use super::separation::accumulated_separations;
use crate::base::arithmetic::{difference, sum};
use crate::base::{Budget, HashMap, HashSet, IndexMap, Stop};
use crate::pddl::model::{Change, Condition, GroundAtom, Problem, Term, Terms};
use crate::pddl::plan::Plan;

/// What the distance between two plans leaves out: steps that move, steps that swap, and goals that change hands.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stability {
    /// The kept steps that start at another time, in the new order. Wider or narrower separations do not count.
    pub shifts: Vec<Shift>,
    /// The sum of the sizes of the shifts.
    pub total_shift: f64,
    /// The size of the largest shift.
    pub largest_shift: f64,
    /// How many pairs of kept steps share a resource and now start in the other order.
    pub reversed_pairs: usize,
    /// The goals that another resource now achieves, in the new order.
    pub reassigned: Vec<Reassignment>,
}

/// A step that both plans have, at different times.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shift {
    /// Its index in the old plan.
    pub old_step: usize,
    /// Its index in the new plan.
    pub new_step: usize,
    /// How much later it starts. It is negative if the step starts earlier.
    pub by: f64,
}

/// A fact of the goal that the two plans achieve with different resources.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reassignment {
    /// Such as `(delivered o2)`.
    pub goal: String,
    /// The resource in the old plan.
    pub from: String,
    /// The resource in the new plan.
    pub to: String,
    /// The index of the last old step that adds the fact.
    pub old_step: usize,
    /// The index of the last new step that does.
    pub new_step: usize,
}

impl Stability {
    /// Compares two plans on one clock. `kept` pairs the old and the new index of each step that both have.
    pub(crate) fn of(
        problem: &Problem,
        old: &Plan,
        new: &Plan,
        kept: &[(usize, usize)],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        budget.check()?;
        if old == new {
            return Ok(Self::default());
        }
        let [old_resources, new_resources] = resources(problem, [old, new]);
        budget.check()?;
        let mut starts = HashMap::<&str, Vec<(f64, f64)>>::default();
        for &(was, at) in kept {
            if let Some(resource) = new_resources[at] {
                starts
                    .entry(resource)
                    .or_default()
                    .push((old.steps[was].interval(was).0, new.steps[at].interval(at).0));
            }
        }
        let [before, after] = achievers(problem, [old, new]);
        let reassignment = |(atom, &new_step): (&GroundAtom, &usize)| {
            let old_step = *before.get(atom)?;
            let (from, to) = old_resources[old_step].zip(new_resources[new_step]).filter(|(from, to)| from != to)?;
            let goal = problem.model.spell_atom(atom);
            Some(Reassignment { goal, from: from.into(), to: to.into(), old_step, new_step })
        };
        let mut reassigned: Vec<_> = after.iter().filter_map(reassignment).collect();
        reassigned.sort_by_key(|it| it.new_step);
        let shifts = shifts(old, new, kept);
        let sizes = || shifts.iter().map(|shift| shift.by.abs());
        Ok(Self {
            total_shift: sizes().fold(0.0, sum),
            largest_shift: sizes().fold(0.0, f64::max),
            reversed_pairs: starts.into_values().map(reversed_pairs).sum(),
            reassigned,
            shifts,
        })
    }
}

fn shifts(old: &Plan, new: &Plan, kept: &[(usize, usize)]) -> Vec<Shift> {
    let (before, after) = (accumulated_separations(old), accumulated_separations(new));
    let shift = |&(old_step, new_step): &(usize, usize)| {
        let by = difference(new.steps[new_step].time?, old.steps[old_step].time?);
        // Closing the old gaps makes a step earlier, and opening the new ones makes it later.
        let tolerance = if by < 0.0 { before[old_step] } else { after[new_step] };
        (by.abs() > tolerance).then_some(Shift { old_step, new_step, by })
    };
    kept.iter().filter_map(shift).collect()
}

/// Counts the strict inversions between old and new starts, with a Fenwick tree.
fn reversed_pairs(mut starts: Vec<(f64, f64)>) -> usize {
    starts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut sorted: Vec<f64> = starts.iter().map(|it| it.1).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let (mut tree, mut reversed) = (vec![0; starts.len() + 1], 0);
    for (_, start) in starts {
        let later = sorted.len() - sorted.partition_point(|&it| it <= start);
        let (mut read, mut write) = (later, later + 1);
        while read > 0 {
            reversed += tree[read];
            read &= read - 1;
        }
        while write < tree.len() {
            tree[write] += 1;
            write += 1 << write.trailing_zeros();
        }
    }
    reversed
}

/// For each fact that the goal asks for, the last step of each plan that is sure to add it.
fn achievers(problem: &Problem, plans: [&Plan; 2]) -> [IndexMap<GroundAtom, usize>; 2] {
    let model = &*problem.model;
    // By predicate: the goal's ground atoms, and those with quantified variables.
    let mut wanted = HashMap::<_, (HashSet<&[Term]>, Vec<&[Term]>)>::default();
    problem.goal.condition.walk(true, &mut |part, positive| {
        if let (Condition::Atom(atom), true) = (part, positive) {
            let (ground, patterns) = wanted.entry(atom.predicate).or_default();
            match atom.args.iter().all(|term| matches!(term, Term::Object(_))) {
                true => _ = ground.insert(&atom.args),
                false => patterns.push(&atom.args),
            }
        }
    });
    let fits = |(term, &object): (&Term, &_)| match *term {
        Term::Object(named) => named == object,
        Term::Variable(variable) => model.is_a(object, problem.goal.variables[variable.index()].kind),
    };
    plans.map(|plan| {
        let mut last = IndexMap::default();
        for (at, step) in plan.steps.iter().enumerate() {
            let Some(action) = model.action_named(&step.action).filter(|it| it.arity == step.args.len()) else {
                continue;
            };
            let object = |term: &Term| match *term {
                Term::Object(object) => Some(object),
                Term::Variable(variable) => model.names.objects.get(step.args.get(variable.index())?).copied(),
            };
            for change in action.all_effects().filter(|it| it.is_plain()).flat_map(|it| &it.changes) {
                let Change::Add(atom) = change else { continue };
                let Some((ground, patterns)) = wanted.get(&atom.predicate) else { continue };
                let Some(args) = atom.args.iter().map(object).collect() else { continue };
                let atom = GroundAtom { predicate: atom.predicate, args };
                let terms: Terms = atom.args.iter().copied().map(Term::Object).collect();
                if ground.contains(&terms[..]) || patterns.iter().any(|it| it.iter().zip(&atom.args).all(fits)) {
                    let known: &mut usize = last.entry(atom).or_insert(at);
                    if step.interval(at).1 >= plan.steps[*known].interval(*known).1 {
                        *known = at;
                    }
                }
            }
        }
        last
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Source;

    fn stability(goal: &str, old: &str, new: &str) -> Stability {
        let domain = "(define (domain d) (:predicates (free ?m) (done ?j))
            (:durative-action work :parameters (?j ?m) :duration (= ?duration 5)
              :effect (and (at start (not (free ?m))) (at end (free ?m)) (at end (done ?j)))))";
        let problem = format!("(define (problem p) (:domain d) (:objects a b c m n) (:goal {goal}))");
        let problem = Problem::parse(&Source::new("domain", domain), &Source::new("problem", problem)).unwrap();
        let [old, new] = [old, new].map(|text| Plan::parse(&Source::new("plan", text)).unwrap());
        let places = old.places_in(&Vec::from_iter(0..old.steps.len()), &new);
        let kept: Vec<_> = places.iter().enumerate().filter_map(|(was, at)| Some((was, (*at)?))).collect();
        Stability::of(&problem, &old, &new, &kept, &Budget::unlimited()).unwrap()
    }

    #[test]
    fn shifts_swaps_and_other_resources_are_counted() {
        let old = "0: (work a m) [5] 6: (work b m) [5] 0: (work c gone) [5]";
        let new = "0: (work b m) [5] 7: (work a m) [5] 0: (work c n) [5]";
        for goal in ["(and (done a) (done b) (done c))", "(forall (?j) (done ?j))"] {
            let found = stability(goal, old, new);
            let shifts = [Shift { old_step: 0, new_step: 1, by: 7.0 }, Shift { old_step: 1, new_step: 0, by: -6.0 }];
            assert_eq!(found.shifts, shifts);
            assert_eq!((found.total_shift, found.largest_shift, found.reversed_pairs), (13.0, 7.0, 1));
            let moved: Vec<_> = found.reassigned.iter().map(|it| [&it.goal, &it.from, &it.to]).collect();
            assert_eq!(moved, [["(done c)", "gone", "n"]]);
        }
        assert_eq!(stability("(done a)", old, new).reassigned, []);
    }

    #[test]
    fn other_separations_are_no_shift_however_long_the_chain() {
        let chain = |first: f64, gap: f64| -> String {
            (0..300).map(|n| format!("{:.3}: (work j{n} m) [5]\n", first + f64::from(n) * (5.0 + gap))).collect()
        };
        let (wide, narrow) = (chain(0.01, 0.01), chain(0.001, 0.001));
        assert_eq!(stability("(and)", &wide, &narrow), Stability::default());
        assert_eq!(stability("(and)", &narrow, &wide), Stability::default());
        assert_eq!(stability("(and)", &wide, &chain(1.0, 0.001)).shifts[0].by, 0.99);
    }

    #[test]
    fn reversed_pairs_equal_brute_force() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..40 {
            let starts: Vec<_> = (0..count).map(|_| (f64::from(random.u8(..9)), f64::from(random.u8(..9)))).collect();
            let expected: usize = starts.iter().map(|a| starts.iter().filter(|b| a.0 < b.0 && a.1 > b.1).count()).sum();
            assert_eq!(reversed_pairs(starts), expected);
        }
    }
}
