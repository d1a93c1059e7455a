//! New jobs. Each repeats one of the task's, as a new object with the facts, values, deadlines and goals that it began with.

use super::scene::{Change, Scene, fresh_name};
use crate::base::IndexSet;
use crate::pddl::model::{
    self, Atom, Condition, GroundAtom, GroundChange, GroundFluent, Model, ObjectId, Objects, PredicateId, Problem,
    Timed,
};
use fastrand::Rng;

pub(super) fn repeat_jobs(scene: &mut Scene, origin: &Problem, count: u32, rng: &mut Rng) -> Change {
    let (model, goals, resources) = (&origin.model, goal_facts(origin), scene.resources());
    let is_job = |&object: &ObjectId| {
        let it = &model.objects[object];
        let can_double = |fact: &GroundAtom| {
            fact.args
                .iter()
                .position(|&arg| arg == object)
                .is_none_or(|place| is_shareable(model, fact.predicate, place))
        };
        let is_plain = !it.constant && it.types.len() == 1 && !resources.contains(it.name.as_str());
        is_plain && origin.world.facts.iter().chain(&goals).all(can_double)
    };
    let subjects = IndexSet::from_iter(goals.iter().filter_map(|goal| goal.args.first().copied()));
    let mut jobs = Vec::from_iter(subjects);
    rng.shuffle(&mut jobs);
    let jobs = Vec::from_iter(jobs.into_iter().filter(is_job).take(count as usize));
    let mut added = Vec::new();
    for &job in jobs.iter().cycle().take(count as usize) {
        added.extend(repeat(&mut scene.problem, origin, &goals, job).ok_or("a job cannot be copied")?);
    }
    if added.is_empty() || scene.problem.add_goals(&added).is_err() {
        return Err("no goal is about a job that can be repeated");
    }
    Ok(format!("the goal gained {}", added.join(" ")))
}

/// The single goals that are facts.
pub(super) fn goal_facts(problem: &Problem) -> Vec<GroundAtom> {
    let ground = |part: &Condition| {
        let Condition::Atom(Atom { predicate, args, .. }) = part else { return None };
        Some(GroundAtom {
            predicate: *predicate,
            args: args.iter().map(|it| it.named_object()).collect::<Option<_>>()?,
        })
    };
    problem.goal_parts().iter().filter_map(ground).collect()
}

/// Whether two objects at this place can share the other arguments. Two parcels can lie in one town. Two blocks cannot
/// stand on one, which shows in that stacking also changes a fact about the lower block alone.
fn is_shareable(model: &Model, predicate: PredicateId, place: usize) -> bool {
    model.actions.iter().all(|action| {
        action.all_changes().all(|change| match change {
            model::Change::Add(added) if added.predicate == predicate => action.all_changes().all(|other| {
                let (_, args) = other.subject();
                args.contains(&added.args[place]) || !args.iter().any(|arg| added.args.contains(arg))
            }),
            _ => true,
        })
    })
}

/// Returns the goals of the new object. Its timed changes count from now.
fn repeat(problem: &mut Problem, origin: &Problem, goals: &[GroundAtom], job: ObjectId) -> Option<Vec<String>> {
    let (objects, old) = (&origin.model.objects, &origin.model.objects[job]);
    let name = fresh_name(&format!("{}-new", old.name), |it| problem.model.names.objects.contains_key(it));
    problem.add_object(&name, &origin.model.types[old.types[0]].name).ok()?;
    let new = problem.model.names.objects[&name];
    // What begins with another job is about that one, as `(follows second first)` is, unless it goes both ways, as a road does.
    let copy = |args: &Objects, is_known: &dyn Fn(Objects) -> bool| {
        let is_mutual = || {
            let swapped = |&arg: &ObjectId| {
                if arg == job {
                    args[0]
                } else if arg == args[0] {
                    job
                } else {
                    arg
                }
            };
            is_known(args.iter().map(swapped).collect())
        };
        let is_own = args.contains(&job) && (args[0] == job || objects[args[0]].types != old.types || is_mutual());
        is_own.then(|| args.iter().map(|&arg| if arg == job { new } else { arg }).collect())
    };
    let fact = |&GroundAtom { predicate, ref args }: &GroundAtom| {
        Some(GroundAtom {
            predicate,
            args: copy(args, &|args| origin.world.facts.contains(&GroundAtom { predicate, args }))?,
        })
    };
    let fluent = |&GroundFluent { function, ref args }: &GroundFluent| {
        let is_known = |args| origin.world.values.contains_key(&GroundFluent { function, args });
        Some(GroundFluent { function, args: copy(args, &is_known)? })
    };
    let timed = |it: &Timed| {
        let change = match &it.change {
            GroundChange::Add(atom) => GroundChange::Add(fact(atom)?),
            GroundChange::Delete(atom) => GroundChange::Delete(fact(atom)?),
            GroundChange::Assign(assigned, value) => GroundChange::Assign(fluent(assigned)?, *value),
        };
        Some(Timed { time: it.time, change })
    };
    let world = &mut problem.world;
    world.facts.extend(origin.world.facts.iter().filter_map(fact));
    world.values.extend(origin.world.values.iter().filter_map(|(it, &value)| Some((fluent(it)?, value))));
    world.timed.extend(origin.world.timed.iter().filter_map(timed));
    world.timed.sort_by(|a, b| a.time.total_cmp(&b.time));
    Some(goals.iter().filter_map(fact).map(|goal| problem.model.spell_atom(&goal)).collect())
}
