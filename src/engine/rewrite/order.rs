//! The place of the user's own steps among the others: as a test of a plan, and as conditions in a problem.

use super::Restriction;
use super::counter::{Count, Counter};
use crate::base::{Budget, Comparator, HashMap, IndexMap, Stop};
use crate::check::semantics::GroundStep;
use crate::pddl::model::{Condition, Problem};
use crate::pddl::plan::{Plan, Step};

/// One run of a step. Equal steps are told apart by counting from the first.
struct Run {
    step: Step,
    nth: usize,
    start: f64,
    end: f64,
    /// Its place in the plan. `None` if it is already running.
    place: Option<usize>,
}

/// How a run is ordered against an own step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Precedence {
    StartsAfterStart,
    StartsAfterEnd,
    StartsBefore,
    /// It is not under way when the own step starts.
    IsOver,
}

pub(crate) struct Order {
    running: Vec<Step>,
    /// The places of the old steps that it says nothing about.
    omitted: Vec<usize>,
    runs: Vec<Run>,
    /// Indices of runs, in order of time.
    own: Vec<usize>,
    /// An own run, and how another is ordered against it. Those that follow from others are left out.
    precedences: Vec<(usize, Precedence, usize)>,
}

fn runs(running: &[Step], plan: &Plan) -> Vec<Run> {
    let planned = plan.places_by_start().into_iter().map(|at| (&plan.steps[at], Some(at)));
    let mut counts = HashMap::<_, usize>::default();
    let mut runs = Vec::new();
    for (step, place) in running.iter().map(|step| (step, None)).chain(planned) {
        let ((start, end), nth) = (step.interval(place.unwrap_or(0)), counts.entry(step.name()).or_default());
        *nth += 1;
        let start = if place.is_some() { start } else { f64::MIN };
        runs.push(Run { step: step.clone(), nth: *nth, start, end, place });
    }
    runs
}

fn by_name(runs: &[Run]) -> HashMap<(&str, &[String]), Vec<&Run>> {
    let mut named = HashMap::<_, Vec<&Run>>::default();
    runs.iter().for_each(|run| named.entry(run.step.name()).or_default().push(run));
    named
}

impl Run {
    fn starts_before(&self, other: &Self) -> bool {
        self.start < other.start
    }

    fn ends_before(&self, other: &Self) -> bool {
        self.starts_before(other) && Comparator::AtMost.holds(self.end, other.start)
    }

    fn meets(&self, other: &Self) -> bool {
        Comparator::Equal.holds(self.end, other.start)
    }

    fn spans_start_of(&self, other: &Self) -> bool {
        self.start <= other.start && Comparator::Greater.holds(self.end, other.start)
    }
}

impl Order {
    /// `own` and `omitted` are sorted places in `old`. Each running action comes with whether it is an own step.
    pub(crate) fn new(
        old: &Plan,
        own: &[usize],
        omitted: Vec<usize>,
        running: &[(Step, bool)],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let steps: Vec<Step> = running.iter().map(|it| it.0.clone()).collect();
        let places: Vec<usize> = (0..old.steps.len()).filter(|at| omitted.binary_search(at).is_err()).collect();
        let (mut runs, mut meter) = (runs(&steps, &old.select(&places)), budget.meter());
        runs.iter_mut().for_each(|run| run.place = run.place.map(|at| places[at]));
        let is_own = |at: usize| runs[at].place.map_or_else(|| running[at].1, |it| own.binary_search(&it).is_ok());
        let own: Vec<usize> = (0..runs.len()).filter(|&at| is_own(at)).collect();
        // By own run: the latest end up to there.
        let latest_end = |latest: &mut f64, &at: &usize| {
            *latest = latest.max(runs[at].end);
            Some(*latest)
        };
        let latest_ends: Vec<f64> = own.iter().scan(f64::MIN, latest_end).collect();
        let (named, mut precedences) = (by_name(&runs), Vec::new());
        for (at, run) in runs.iter().enumerate() {
            let known = precedences.len();
            // An own step that had ended when a later one started is waited for through that one.
            let mut awaited: Option<&Run> = None;
            for index in (0..own.partition_point(|&it| runs[it].starts_before(run))).rev() {
                let earlier = &runs[own[index]];
                if awaited.is_some_and(|it| latest_ends[index] < it.start) {
                    break;
                } else if !earlier.ends_before(run) {
                    precedences.push((own[index], Precedence::StartsAfterStart, at));
                } else if !awaited.is_some_and(|it| earlier.ends_before(it)) {
                    precedences.push((own[index], Precedence::StartsAfterEnd, at));
                    awaited.get_or_insert(earlier);
                }
            }
            let first_after = |is_after: fn(&Run, &Run) -> bool| {
                let later = &own[own.partition_point(|&it| !is_after(run, &runs[it]))..];
                later.iter().copied().take_while(|&it| runs[it].start == runs[later[0]].start).collect::<Vec<_>>()
            };
            if !is_own(at) {
                let later = first_after(Run::starts_before).into_iter().filter(|_| run.place.is_some());
                precedences.extend(later.map(|own| (own, Precedence::StartsBefore, at)));
            }
            if !is_own(at) && run.end > run.start {
                let is_clear = |own: &usize| !named[&run.step.name()].iter().any(|it| it.spans_start_of(&runs[*own]));
                precedences.extend(
                    first_after(Run::ends_before).into_iter().filter(is_clear).map(|it| (it, Precedence::IsOver, at)),
                );
            }
            meter.spend(1 + (precedences.len() - known) as u64)?;
            meter.hold(2 * size_of_val(&precedences[..]))?;
        }
        drop(named);
        Ok(Self { running: steps, omitted, runs, own, precedences })
    }

    pub(crate) fn omits(&self, place: usize) -> bool {
        self.omitted.binary_search(&place).is_ok()
    }

    /// The own steps that a plan drops or puts out of order, each with its place in the old plan if it has one.
    pub(crate) fn violations(&self, plan: &Plan) -> Vec<(&Step, Option<usize>)> {
        let new = runs(&self.running, plan);
        let named = by_name(&new);
        let equals = |at: usize| named.get(&self.runs[at].step.name()).map_or(&[][..], Vec::as_slice);
        let now = |at: usize| equals(at).get(self.runs[at].nth - 1).copied();
        let mut violated: Vec<usize> = self.own.iter().copied().filter(|&at| now(at).is_none()).collect();
        for &(at, precedence, other) in &self.precedences {
            let Some(own) = now(at) else { continue };
            // A gap that the old plan had must not close.
            let was = &self.runs[at];
            let holds = match precedence {
                Precedence::StartsAfterStart => now(other).is_none_or(|run| own.starts_before(run)),
                Precedence::StartsAfterEnd => now(other)
                    .is_none_or(|run| own.ends_before(run) && (!own.meets(run) || was.meets(&self.runs[other]))),
                Precedence::StartsBefore => {
                    equals(other).iter().take(self.runs[other].nth).all(|run| run.starts_before(own))
                }
                Precedence::IsOver => !equals(other)
                    .iter()
                    .any(|run| run.spans_start_of(own) || run.meets(own) && !self.runs[other].meets(was)),
            };
            violated.extend((!holds).then_some(at));
        }
        violated.sort_unstable();
        violated.dedup();
        violated.into_iter().map(|at| (&self.runs[at].step, self.runs[at].place)).collect()
    }

    pub(crate) fn holds_in(&self, plan: &Plan) -> bool {
        self.violations(plan).is_empty()
    }

    /// The problem whose plans are those in which the order holds. Every own step must exist.
    pub(crate) fn impose(&self, problem: &Problem, budget: &Budget) -> Result<Restriction, Stop> {
        let (mut counter, mut meter) = (Counter::new(problem.clone()), budget.meter());
        let resolve = |run: &Run| meter.tick().map(|()| GroundStep::resolve(&problem.model, &run.step).ok());
        let steps: Vec<Option<GroundStep>> = self.runs.iter().map(resolve).collect::<Result<_, _>>()?;
        let mut groups = IndexMap::<_, Vec<&GroundStep>>::default();
        for &(own, precedence, other) in &self.precedences {
            let Some(step) = &steps[other] else { continue };
            groups.entry((own, precedence, step.action, self.runs[other].nth)).or_default().push(step);
        }
        let not = |condition| Condition::Not(Box::new(condition));
        let until_due = |nth: usize| (nth > 1).then(|| (Count::Started(nth - 1), false));
        for (&(at, precedence, _, nth), others) in &groups {
            let (Some(own), times) = (&steps[at], self.runs[at].nth) else { continue };
            meter.spend(others.len() as u64)?;
            let (guarded, unless, condition) = match precedence {
                Precedence::StartsAfterStart => (&others[..], until_due(nth), counter.has(own, Count::Started(times))),
                Precedence::StartsAfterEnd => (&others[..], until_due(nth), counter.has(own, Count::Ended(times))),
                Precedence::StartsBefore => {
                    (&others[..], Some((Count::Started(nth), true)), not(counter.has(own, Count::Started(times))))
                }
                Precedence::IsOver => {
                    let clear = others.iter().map(|step| not(counter.has(step, Count::Running))).collect();
                    (&[own][..], until_due(times), Condition::And(clear))
                }
            };
            counter.guard(guarded, unless, condition);
        }
        for &at in &self.own {
            steps[at].iter().for_each(|step| counter.require(step, self.runs[at].nth));
        }
        // Where a step runs twice, a plan may count equal steps otherwise.
        let repeats = self.precedences.iter().any(|&(own, _, other)| self.runs[own].nth.max(self.runs[other].nth) > 1);
        Ok(Restriction { problem: counter.finish(), is_exact: self.omitted.is_empty() && !repeats })
    }
}
