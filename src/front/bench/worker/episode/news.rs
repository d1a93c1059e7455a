//! The event that tells a monitor how one world differs from another.

use crate::base::{Error, IndexMap, IndexSet};
use crate::engine::monitor::{Event, GoalChange, Observation};
use crate::pddl::model::{GroundChange, Problem};

/// By fact or fluent: what it becomes, and when.
type Timetable = IndexMap<String, Vec<(f64, Observation)>>;

/// Makes `known` like `real`, and returns the differences if there are any. A lost object keeps only its name.
pub(super) fn catch_up(known: &mut Problem, real: &Problem) -> Result<Option<Event>, Error> {
    let (old_goals, mut change) = (IndexSet::from_iter(known.goals()), GoalChange::new());
    for object in &real.model.objects {
        if !known.model.names.objects.contains_key(&object.name) {
            let kind = &real.model.types[object.types[0]].name;
            known.add_object(&object.name, kind)?;
            change = change.object(&object.name, kind);
        }
    }
    let (state, mut to_come) = (copy_state(real, known)?, copy_timed_changes(real, known)?);
    let new_goals = IndexSet::from_iter(real.goals());
    if new_goals == old_goals && to_come.is_empty() && change == GoalChange::new() {
        return Ok(state.map(Event::observe));
    }
    known.set_goal(&format!("(and {})", Vec::from_iter(new_goals.iter().cloned()).join(" ")))?;
    change = old_goals.difference(&new_goals).fold(change, GoalChange::remove_goal);
    change = new_goals.difference(&old_goals).fold(change, GoalChange::add_goal);
    to_come.splice(..0, state);
    Ok(Some(Event::change_goals(to_come.into_iter().fold(change, GoalChange::observe))))
}

/// Gives `target` the facts and values of `source`, and returns the differences if there are any.
fn copy_state(source: &Problem, target: &mut Problem) -> Result<Option<Observation>, Error> {
    let (old, new): (IndexSet<_>, IndexSet<_>) = (target.facts().collect(), source.facts().collect());
    let mut observation = Observation::new();
    for fact in old.symmetric_difference(&new) {
        target.set_fact(fact, new.contains(fact))?;
        observation = observation.fact(fact, new.contains(fact));
    }
    let (old, new): (IndexMap<_, _>, IndexMap<_, _>) = (target.values().collect(), source.values().collect());
    for fluent in old.keys().chain(new.keys()).filter(|&fluent| old.get(fluent) != new.get(fluent)) {
        match new.get(fluent) {
            Some(&value) => target.set_value(fluent, value)?,
            None => target.clear_value(fluent)?,
        }
        observation = observation.value(fluent, new.get(fluent).copied());
    }
    Ok(Some(observation).filter(|observation| *observation != Observation::new()))
}

/// The same for timed changes. A monitor cannot forget one, so each that is gone is overruled by a report for its time.
fn copy_timed_changes(source: &Problem, target: &mut Problem) -> Result<Vec<Observation>, Error> {
    let (old, new, mut reports) = (timetable(target), timetable(source), Vec::new());
    for (subject, changes) in new.iter().filter(|(subject, changes)| old.get(*subject) != Some(changes)) {
        let now = match source.fact(subject) {
            Ok(holds) => Observation::new().fact(subject, holds),
            Err(_) => Observation::new().value(subject, source.value(subject)?),
        };
        for &(time, _) in old.get(subject).into_iter().flatten().chain(changes) {
            let latest = changes.iter().rfind(|change| change.0 <= time).map_or(&now, |change| &change.1);
            reports.push(latest.clone().effective(time, None));
        }
    }
    target.clear_timed_changes();
    source.world.timed.iter().try_for_each(|timed| target.add_timed_change(&source.model.spell_timed(timed)))?;
    Ok(reports)
}

fn timetable(Problem { model, world, .. }: &Problem) -> Timetable {
    let mut timetable = Timetable::default();
    for timed in &world.timed {
        let (subject, report) = match &timed.change {
            GroundChange::Add(atom) | GroundChange::Delete(atom) => {
                let fact = model.spell_atom(atom);
                (fact.clone(), Observation::new().fact(fact, matches!(timed.change, GroundChange::Add(_))))
            }
            GroundChange::Assign(fluent, value) => {
                (model.spell_fluent(fluent), Observation::new().value(model.spell_fluent(fluent), *value))
            }
        };
        timetable.entry(subject).or_default().push((timed.time, report));
    }
    timetable
}
