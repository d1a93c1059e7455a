//! Goals that are cancelled, or that give way to others of their kind.

use super::arrival::goal_facts;
use super::scene::{Change, Scene, sample};
use super::walk;
use crate::base::{Comparator, Decimal, HashSet, IndexSet};
use crate::pddl::model::{Condition, GroundAtom, GroundFluent, Problem, Symbol};
use fastrand::Rng;

/// How many walks are tried, and how many random actions each takes for a new goal.
const WALKS: usize = 10;
const STEPS_PER_GOAL: u32 = 4;

/// Some work must be left.
pub(super) fn cancel(scene: &mut Scene, count: u32, rng: &mut Rng) -> Change {
    let open = Vec::from_iter(scene.goals().into_iter().filter(|(_, holds)| !holds).map(|(goal, _)| goal));
    let cancelled = (open.len() > count as usize).then(|| sample(open, count, rng)).flatten();
    let cancelled = cancelled.ok_or("too few goals are still open")?;
    scene.problem.remove_goals(&cancelled).map_err(|_| "the goal cannot be written")?;
    Ok(format!("the goal lost {}", cancelled.join(" ")))
}

/// Open goals get another last argument, as a parcel does another address.
pub(super) fn redirect(scene: &mut Scene, origin: &Problem, count: u32, rng: &mut Rng) -> Change {
    let (Problem { model, world, .. }, goals) = (&scene.problem, goal_facts(&scene.problem));
    let is_static = scene.static_predicates();
    let is_open =
        |goal: &&GroundAtom| goal.args.len() > 1 && !is_static[goal.predicate.index()] && !world.facts.contains(*goal);
    let old = sample(goals.iter().filter(is_open).collect(), count, rng).ok_or("too few goals are still open")?;
    let mut redirected = |goal: &&GroundAtom| {
        let known =
            origin.world.facts.iter().chain(&world.facts).chain(&goals).filter(|it| it.predicate == goal.predicate);
        let (place, mut new) = (goal.args.len() - 1, (*goal).clone());
        let types = &model.objects[goal.args[place]].types;
        let others =
            known.map(|it| it.args[place]).filter(|it| !goal.args.contains(it) && model.objects[*it].types == *types);
        new.args[place] = rng.choice(IndexSet::from_iter(others))?;
        Some(model.spell_atom(&new))
    };
    let added = old.iter().map(&mut redirected).collect::<Option<Vec<_>>>().ok_or("a goal has no other argument")?;
    let lost = Vec::from_iter(old.iter().map(|goal| model.spell_atom(goal)));
    exchange(scene, &added, &lost)
}

/// The goal gains conditions of its own kinds from a state a few random actions past the plan's end, and loses those
/// that are false there, if they are just `to_lose` many. Of several goals, some stay.
pub(super) fn wander(scene: &mut Scene, count: u32, to_lose: u32, rng: &mut Rng) -> Change {
    let end = scene.after(scene.plan.steps().len());
    let (goals, resources, facts) = (end.problem.goals().len(), scene.resources(), goal_facts(&end.problem));
    // Vans and parcels may share a predicate, and a goal for a van is not like one for a parcel.
    let role = |fact: &GroundAtom| {
        let subject = fact.args.first().map(|&it| &end.problem.model.objects[it]);
        (fact.predicate, subject.map(|it| (&it.types, resources.contains(it.name.as_str()))))
    };
    let is_like_a_goal = |new: &GroundAtom| {
        facts.iter().all(|it| it.predicate != new.predicate) || facts.iter().any(|it| role(it) == role(new))
    };
    for _ in 0..WALKS {
        let mut target = end.clone();
        for _ in 0..count * STEPS_PER_GOAL {
            if walk::random_step(&mut target.problem, rng).is_none() {
                break;
            }
            let lost = Vec::from_iter(target.goals().into_iter().filter(|(_, holds)| !holds).map(|(goal, _)| goal));
            let may_lose = lost.len() == to_lose as usize && (lost.len() < goals || goals == 1);
            if may_lose && let Some(added) = sample(news(&end.problem, &target.problem, is_like_a_goal), count, rng) {
                return exchange(scene, &added, &lost);
            }
        }
    }
    Err("no other goal was found within reach")
}

fn exchange(scene: &mut Scene, added: &[String], lost: &[String]) -> Change {
    let problem = &mut scene.problem;
    problem.remove_goals(lost).and_then(|()| problem.add_goals(added)).map_err(|_| "the new goal cannot be written")?;
    let loss = if lost.is_empty() { String::new() } else { format!(" and lost {}", lost.join(" ")) };
    Ok(format!("the goal gained {}{loss}", added.join(" ")))
}

/// The conditions that hold in `target` but not at the plan's `end`, on the predicates that the goal asks for, and on its functions in the direction that it wants them.
fn news(end: &Problem, target: &Problem, is_like_a_goal: impl Fn(&GroundAtom) -> bool) -> Vec<String> {
    let (model, old, mut wanted) = (&end.model, &end.world, HashSet::default());
    end.goal.condition.walk(true, &mut |part, is_positive| match part {
        Condition::Atom(atom) if is_positive => _ = wanted.insert((Symbol::Predicate(atom.predicate), true)),
        Condition::Compare(it) if is_positive => {
            let (is_more, is_equal) = (
                matches!(it.comparator, Comparator::AtLeast | Comparator::Greater),
                it.comparator == Comparator::Equal,
            );
            for (side, rises) in [(&it.left, is_more), (&it.right, !is_more)] {
                side.each_read(&mut |symbol, _| wanted.extend([(symbol, rises), (symbol, rises != is_equal)]));
            }
        }
        _ => {}
    });
    let is_new =
        |atom: &&GroundAtom| wanted.contains(&(Symbol::Predicate(atom.predicate), true)) && !old.facts.contains(*atom);
    let bound = |(fluent, &value): (&GroundFluent, &f64)| {
        let was = *old
            .values
            .get(fluent)
            .filter(|&&was| was != value && wanted.contains(&(Symbol::Function(fluent.function), value > was)))?;
        Some(format!("({} {} {})", if value > was { ">=" } else { "<=" }, model.spell_fluent(fluent), Decimal(value)))
    };
    let facts =
        target.world.facts.iter().filter(is_new).filter(|it| is_like_a_goal(it)).map(|atom| model.spell_atom(atom));
    facts.chain(target.world.values.iter().filter_map(bound)).collect()
}
