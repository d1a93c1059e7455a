//! Takes out the steps that serve nothing as a group, such as a round trip whose errand is gone.

use super::placed::Placed;
use super::request::{Mending, Removal};
use crate::base::{HashMap, HashSet, Meter};
use crate::pddl::model::{Atom, Change, Condition, Model, Term, each_leaf};
use crate::pddl::plan::Step;
use crate::solve::schedule::{Schedule, StepId};
use crate::solve::task::Op;
use crate::solve::transform::{Anchor, OldPlan};
use crate::solve::tuning;

/// `None` unless the operators are a plan.
pub(super) fn without_idle_steps(
    (placed, model): (&Placed, &Model),
    (mending, anchor): (&Mending, &Anchor),
    ops: &[Op],
    meter: &mut Meter,
) -> Option<Vec<Op>> {
    let mut schedule = Schedule::new(&placed.task, placed.timing.as_ref(), ops);
    let (mut score, removal) = (schedule.score()?, mending.idle.removal);
    let mut length = usize::MAX;
    // A step that goes may have been the errand of others.
    while std::mem::replace(&mut length, schedule.steps().count()) > length && removal != Removal::None {
        let errands = Errands::new((placed, model), mending, &schedule);
        if removal == Removal::AroundChanges && errands.lost.is_empty() {
            break;
        }
        let is_welcome = |schedule: &mut Schedule, gone: &[StepId]| {
            let is_idle = !gone.iter().any(|&step| anchor.is_pinned(schedule.op(step)))
                && (removal == Removal::All || errands.were_served_by(gone, |step| schedule.op(step)))
                && (anchor.max_distance == u32::MAX || placed.old.distance(&schedule.ops()) <= anchor.max_distance);
            is_idle && schedule.score().filter(|new| !score.beats(*new)).map(|new| score = new).is_some()
        };
        // A limit that cuts in now only leaves the plan longer.
        let _ = schedule.eliminate(tuning::MENDED_TIDYING_WORK, meter, |_| true, is_welcome);
    }
    Some(schedule.ops())
}

/// The old steps that are gone or cancelled, and where the others stood among them.
struct Errands<'a> {
    model: &'a Model,
    labels: &'a [u32],
    /// The old steps, in order of time.
    steps: Vec<&'a Step>,
    /// Places among those.
    lost: Vec<usize>,
    places: HashMap<StepId, usize>,
}

impl<'a> Errands<'a> {
    /// The n-th of equal steps is taken for the n-th of the old plan.
    fn new((placed, model): (&'a Placed, &'a Model), mending: &Mending<'a>, schedule: &Schedule) -> Self {
        let (order, labels) = (mending.old.places_by_start(), &placed.old.label[..]);
        let mut waiting = vec![Vec::new(); placed.old.quota.len()];
        order.iter().enumerate().rev().for_each(|(place, &at)| waiting[placed.labels[at] as usize].push(place));
        let place = |step| Some((step, waiting.get_mut(labels[schedule.op(step) as usize] as usize)?.pop()?));
        let places = schedule.steps().filter_map(place).collect();
        let steps = Vec::from_iter(order.iter().map(|&at| &mending.old.steps[at]));
        let cancelled = HashSet::from_iter(mending.idle.cancelled.iter().map(Step::name));
        let mut lost = waiting.concat();
        lost.extend((0..steps.len()).filter(|&place| cancelled.contains(&steps[place].name())));
        Self { model, labels, steps, lost, places }
    }

    /// Whether these are all old steps, and include a cancelled one or supplied a lost one.
    /// Several must also enclose it, or they would be a round trip that never had a purpose.
    fn were_served_by(&self, gone: &[StepId], op: impl Fn(StepId) -> Op) -> bool {
        let steps = gone.iter().filter(|&&step| self.labels[op(step) as usize] != OldPlan::FREE);
        let Some(places) = steps.map(|step| self.places.get(step).copied()).collect::<Option<Vec<usize>>>() else {
            return false;
        };
        let (first, last) = (places.iter().min(), places.iter().max());
        self.lost.iter().filter(|&lost| first <= Some(lost) && (Some(lost) <= last || first == last)).any(|&lost| {
            let is_supplier = |place: usize| place < lost && supplies(self.model, self.steps[place], self.steps[lost]);
            places.iter().any(|&place| place == lost || is_supplier(place))
        })
    }
}

/// Whether one step adds a fact that the other needs. It goes by names, since an object may be gone.
fn supplies(model: &Model, one: &Step, other: &Step) -> bool {
    let (Some(first), Some(second)) = (model.action_named(&one.action), model.action_named(&other.action)) else {
        return one.args.iter().any(|object| other.args.contains(object));
    };
    let name = |term: &Term, step: &Step| match *term {
        Term::Object(object) => Some(model.objects[object].name.clone()),
        Term::Variable(variable) => step.args.get(variable.index()).cloned(),
    };
    let is_added = |needed: &Atom| {
        let agree = |ours: &Term, theirs: &Term| name(ours, one).zip(name(theirs, other)).is_none_or(|it| it.0 == it.1);
        let is_same =
            |it: &Atom| it.predicate == needed.predicate && it.args.iter().zip(&needed.args).all(|(a, b)| agree(a, b));
        first.all_changes().any(|change| matches!(change, Change::Add(it) if is_same(it)))
    };
    let mut found = false;
    for condition in second.all_conditions() {
        each_leaf(condition, &mut |leaf| found |= matches!(leaf, Condition::Atom(it) if is_added(it)));
    }
    found
}
