//! A part of a fleet's problem that is quick to ground, for inserting new goals into a plan.
//!
//! Each busy resource keeps to the objects of its own steps and of the new goals. Those that are idle may go anywhere,
//! but leave the other goals alone. So may those that finish first, if few places are linked directly. The old plan
//! runs in the part as it does in the whole.

use super::Restriction;
use super::edits::{atom, conjoin, declare_predicate};
use crate::base::{HashSet, IndexMap, IndexSet};
use crate::check::causal::resources;
use crate::check::semantics::GroundStep;
use crate::pddl::model::{ActionId, Condition, GroundAtom, Model, ObjectId, Problem, Symbol, Term};
use crate::pddl::plan::Plan;
use std::sync::Arc;

/// `subjects` are the objects of the new goals, and `roaming` busy resources may go anywhere on a sparse map. `None` if that would
/// restrict less than half of the fleet.
pub(crate) fn territories(whole: &Problem, old: &Plan, subjects: &[ObjectId], roaming: usize) -> Option<Restriction> {
    let Fleet { places, mut busy } = Fleet::of(whole, old)?;
    busy.sort_by(|_, a, _, b| a.end.total_cmp(&b.end));
    let anywhere = common_ground(whole, &busy);
    let roaming = if is_dense(whole, &anywhere, &busy) { 0 } else { roaming };
    let is_confined = |resource: &ObjectId| busy.get_index_of(resource).is_some_and(|rank| rank >= roaming);
    let members =
        |action: ActionId, place: usize| &whole.model.types[whole.model.actions[action].variables[place].kind].members;
    let fleet: IndexSet<ObjectId> =
        places.iter().flat_map(|(&action, &place)| members(action, place)).copied().collect();
    if 2 * fleet.iter().filter(|it| is_confined(it)).count() <= fleet.len() {
        return None;
    }

    let about = whole.world.facts.iter().filter(|fact| fact.args.iter().any(|object| subjects.contains(object)));
    let new: IndexSet<ObjectId> = about.flat_map(|fact| &fact.args).chain(subjects).copied().collect();
    let (mut model, mut part) = (Model::clone(&whole.model), whole.clone());
    let predicate = declare_predicate(&mut model, "may use".into(), 2);
    for resource in fleet {
        let own = busy.get(&resource).into_iter().flat_map(|work| &work.objects);
        let objects = own.chain(&new).chain(anywhere.iter().filter(|_| !is_confined(&resource)));
        part.world
            .facts
            .extend(objects.map(|&it| GroundAtom { predicate, args: [resource, it].into_iter().collect() }));
    }
    for (action, place) in places {
        let action = &mut model.actions[action];
        for other in (0..action.arity).filter(|&other| other != place) {
            conjoin(&mut action.start.condition, Condition::Atom(atom(predicate, [place, other])));
        }
    }
    part.model = Arc::new(model);
    Some(Restriction { problem: part, is_exact: false })
}

/// The objects that no goal names, and those that several resources use, such as the places that goals name.
fn common_ground(whole: &Problem, busy: &IndexMap<ObjectId, Work>) -> Vec<ObjectId> {
    let mut users = vec![0; whole.model.objects.len()];
    busy.values().flat_map(|work| &work.objects).for_each(|object| users[object.index()] += 1);
    let mut named = HashSet::default();
    whole.goal.condition.each_read(&mut |_, args| named.extend(args.iter().copied()));
    (0..users.len())
        .map(ObjectId::from)
        .filter(|it| users[it.index()] > 1 || !named.contains(&Term::Object(*it)))
        .collect()
}

/// Whether facts and values link most pairs of the places, so that no way needs a stop in between.
fn is_dense(whole: &Problem, ground: &[ObjectId], busy: &IndexMap<ObjectId, Work>) -> bool {
    let is_place = |object: &ObjectId| ground.binary_search(object).is_ok() && !busy.contains_key(object);
    let facts = whole.world.facts.iter().map(|it| (Symbol::Predicate(it.predicate), &it.args));
    let values = whole.world.values.keys().map(|it| (Symbol::Function(it.function), &it.args));
    let (mut links, mut places) = (IndexMap::<Symbol, usize>::default(), HashSet::default());
    for (symbol, args) in facts.chain(values).filter(|(_, args)| args.len() == 2 && args.iter().all(is_place)) {
        *links.entry(symbol).or_default() += 1;
        places.extend(args.iter().copied());
    }
    // A table of distances may be full where the roads are few.
    links.values().min().is_some_and(|&fewest| 2 * fewest > places.len() * places.len())
}

#[derive(Default)]
struct Work {
    objects: IndexSet<ObjectId>,
    end: f64,
}

struct Fleet {
    /// The parameter of each action that is its resource.
    places: IndexMap<ActionId, usize>,
    busy: IndexMap<ObjectId, Work>,
}

impl Fleet {
    fn of(whole: &Problem, old: &Plan) -> Option<Self> {
        let (mut places, mut busy) = (IndexMap::default(), IndexMap::<_, Work>::default());
        let [names] = resources(whole, [old]);
        for (at, (step, name)) in old.steps.iter().zip(names).enumerate() {
            let Some(place) = step.args.iter().position(|arg| Some(arg.as_str()) == name) else { continue };
            let GroundStep { action, args } = GroundStep::resolve(&whole.model, step).ok()?;
            let work = busy.entry(args[*places.entry(action).or_insert(place)]).or_default();
            work.objects.extend(args);
            work.end = work.end.max(step.interval(at).1);
        }
        for running in &whole.world.running {
            if let Some(&place) = places.get(&running.action) {
                let work = busy.entry(running.args[place]).or_default();
                work.objects.extend(&running.args);
                work.end = work.end.max(running.ends_at);
            }
        }
        Some(Self { places, busy })
    }
}
