//! Which argument of a step does its work. It is told from the form of the actions, and needs no state or types.
//!
//! A step *occupies* an object if it updates a fluent of it, or deletes and adds the same predicate of it, as a move or
//! a lock does. It *changes* an object that is both in a fact that it deletes and in another that it adds. An action's
//! resource is the parameter whose kind of object is occupied most often across the plans, or else changed most often.
//! Objects are of one kind if they fill the same parameter.

use crate::base::{HashSet, IndexMap, IndexSet};
use crate::pddl::model::{Action, Change, Problem, Symbol, Term};
use crate::pddl::plan::Plan;
use petgraph::unionfind::UnionFind;

/// An argument of a predicate or a function.
type Column = (Symbol, usize);

/// What an action does to one parameter, and the objects that the plans put there.
#[derive(Default)]
struct Parameter {
    is_occupied: bool,
    is_changed: bool,
    /// The action reads it in a column in which some action occupies an object.
    has_state: bool,
    /// The action adds a fact about it of a predicate that the goal names.
    is_finished: bool,
    objects: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    occupied: usize,
    changed: usize,
    is_in_goal: bool,
}

/// For each step of each plan, the argument that is its resource. An action has it at the same place in all the plans.
///
/// The plans need not be valid. A step whose action is gone gets an argument that is the resource of another step.
pub(crate) fn resources<'p, const N: usize>(problem: &Problem, plans: [&'p Plan; N]) -> [Vec<Option<&'p str>>; N] {
    let model = &*problem.model;
    let (mut in_goal, mut goal_symbols) = (HashSet::default(), HashSet::default());
    problem.goal.condition.each_read(&mut |symbol, args| {
        goal_symbols.insert(symbol);
        in_goal.extend(args.iter().copied());
    });
    let states: HashSet<Column> = model.actions.iter().flat_map(occupied).map(|(column, _)| column).collect();

    let mut actions = IndexMap::<(&str, usize), Option<Vec<Parameter>>>::default();
    let (mut objects, mut action_of) = (IndexMap::<&str, Usage>::default(), Vec::new());
    for step in plans.iter().flat_map(|plan| &plan.steps) {
        let entry = actions.entry((&step.action, step.args.len()));
        action_of.push(entry.index());
        let known = entry.or_insert_with(|| {
            let action = model.action_named(&step.action).filter(|action| action.arity == step.args.len())?;
            Some(parameters(action, &states, &goal_symbols))
        });
        for (parameter, name) in known.iter_mut().flatten().zip(&step.args) {
            let entry = objects.entry(name);
            parameter.objects.push(entry.index());
            let usage = entry.or_insert_with(|| Usage {
                is_in_goal: model.names.objects.get(name).is_some_and(|&it| in_goal.contains(&Term::Object(it))),
                ..Usage::default()
            });
            usage.occupied += usize::from(parameter.is_occupied);
            usage.changed += usize::from(parameter.is_changed);
        }
    }

    let usages = by_kind(objects.values().copied().collect(), actions.values().flatten().flatten());
    let places: Vec<_> = actions.values_mut().map(|known| choose(known.as_mut()?, &usages)).collect();
    let chosen = actions.values().zip(&places).filter_map(|(known, place)| Some(&known.as_ref()?[(*place)?]));
    let workers: HashSet<usize> = chosen.flat_map(|parameter| parameter.objects.iter().copied()).collect();
    let is_worker = |name: &&String| objects.get_index_of(name.as_str()).is_some_and(|it| workers.contains(&it));
    let mut action_of = action_of.into_iter();
    plans.map(|plan| {
        let found = plan.steps.iter().zip(&mut action_of).map(|(step, action)| match actions[action] {
            Some(_) => places[action].map(|place| &step.args[place]),
            None => step.args.iter().find(is_worker),
        });
        found.map(|name| name.map(String::as_str)).collect()
    })
}

/// Gives each object the counts of its whole kind.
fn by_kind<'a>(usages: Vec<Usage>, parameters: impl Iterator<Item = &'a Parameter>) -> Vec<Usage> {
    let (mut kinds, mut totals) = (UnionFind::new(usages.len()), vec![Usage::default(); usages.len()]);
    parameters.flat_map(|it| it.objects.windows(2)).for_each(|pair| _ = kinds.union(pair[0], pair[1]));
    let kinds = kinds.into_labeling();
    for (usage, &kind) in usages.iter().zip(&kinds) {
        totals[kind].occupied += usage.occupied;
        totals[kind].changed += usage.changed;
    }
    usages.iter().zip(kinds).map(|(usage, kind)| Usage { is_in_goal: usage.is_in_goal, ..totals[kind] }).collect()
}

fn choose(parameters: &mut [Parameter], usages: &[Usage]) -> Option<usize> {
    let rank = |(place, parameter): (usize, &mut Parameter)| {
        parameter.objects.sort_unstable();
        parameter.objects.dedup();
        let (Usage { occupied, changed, .. }, count) = (usages[parameter.objects[0]], parameter.objects.len());
        let is_subject = 2 * parameter.objects.iter().filter(|&&it| usages[it].is_in_goal).count() >= count
            || parameter.is_finished && parameter.is_changed && !parameter.is_occupied;
        // The goal may name a resource, such as a van that must return, so that only halves its score.
        let score = if is_subject { occupied } else { 2 * occupied };
        let is_candidate = score > 0 || !is_subject && (parameter.has_state || changed > 0);
        is_candidate.then_some((std::cmp::Reverse((score, parameter.has_state, changed)), count, place))
    };
    parameters.iter_mut().enumerate().filter_map(rank).min().map(|(.., place)| place)
}

fn columns(symbol: Symbol, args: &[Term]) -> impl Iterator<Item = (Column, Term)> {
    args.iter().enumerate().map(move |(at, &term)| ((symbol, at), term))
}

fn written(action: &Action, wanted: fn(&Change) -> bool) -> IndexSet<(Column, Term)> {
    let subjects = action.all_changes().filter(|change| wanted(change)).map(Change::subject);
    subjects.flat_map(|(symbol, args)| columns(symbol, args)).collect()
}

fn added_and_deleted(action: &Action) -> [IndexSet<(Column, Term)>; 2] {
    [written(action, |it| matches!(it, Change::Add(_))), written(action, |it| matches!(it, Change::Delete(_)))]
}

fn occupied(action: &Action) -> IndexSet<(Column, Term)> {
    let [added, deleted] = added_and_deleted(action);
    let mut all = written(action, |it| matches!(it, Change::Update(..)));
    all.extend(added.intersection(&deleted));
    all
}

fn parameters(action: &Action, states: &HashSet<Column>, goal_symbols: &HashSet<Symbol>) -> Vec<Parameter> {
    let (occupied, [added, deleted], mut read) = (occupied(action), added_and_deleted(action), IndexSet::default());
    action.all_conditions().for_each(|it| it.each_read(&mut |symbol, args| read.extend(columns(symbol, args))));
    let parameter = |place: usize| {
        let term = Term::Variable(place.into());
        let is_in = |all: &IndexSet<(Column, Term)>| all.iter().any(|it| it.1 == term);
        Parameter {
            is_occupied: is_in(&occupied),
            is_changed: is_in(&added) && is_in(&deleted),
            has_state: read.iter().any(|(column, it)| *it == term && states.contains(column)),
            is_finished: added.iter().any(|((symbol, _), it)| *it == term && goal_symbols.contains(symbol)),
            objects: Vec::new(),
        }
    };
    (0..action.arity).map(parameter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Source;

    /// The resources of the steps, with `-` for none.
    fn found(domain: &str, problem: &str, plan: &str) -> String {
        let domain = Source::new("domain", format!("(define (domain d) {domain})"));
        let problem = Source::new("problem", format!("(define (problem p) (:domain d) {problem})"));
        let plan = Plan::parse(&Source::new("plan", plan)).unwrap();
        let [found] = resources(&Problem::parse(&domain, &problem).unwrap(), [&plan]);
        found.iter().map(|it| it.unwrap_or("-")).collect::<Vec<_>>().join(" ")
    }

    const VANS: &str = "(:predicates (at ?x ?p) (in ?x ?v))
        (:action drive :parameters (?a ?b ?v) :precondition (at ?v ?a) :effect (and (not (at ?v ?a)) (at ?v ?b)))
        (:action load :parameters (?x ?p ?v) :precondition (and (at ?v ?p) (at ?x ?p))
          :effect (and (not (at ?x ?p)) (in ?x ?v)))
        (:action unload :parameters (?x ?p ?v) :precondition (and (at ?v ?p) (in ?x ?v))
          :effect (and (not (in ?x ?v)) (at ?x ?p)))";

    #[test]
    fn a_vehicle_does_the_steps_that_only_change_its_load() {
        let tour = "(load x a v) (drive a b v) (unload x b v)";
        assert_eq!(found(VANS, "(:objects x a b v) (:goal (at x b))", tour), "v v v");
        assert_eq!(found(VANS, "(:objects x a b v) (:goal (and (at x b) (at v b)))", tour), "v v v");
        assert_eq!(found(VANS, "(:objects x a b v) (:goal (at x b))", "(unload x b v)"), "v");
    }

    #[test]
    fn objects_and_actions_may_be_gone() {
        let plan = "(load x a v) (drive a b v) (wash b v) (drive v) (wait b)";
        assert_eq!(found(VANS, "(:objects a b) (:goal (and))", plan), "v v v v -");
    }

    #[test]
    fn the_busier_of_two_locks_is_the_resource_and_a_job_is_none() {
        let domain = "(:predicates (free ?x) (raw ?j) (cut ?j) (done ?j))
            (:durative-action saw :parameters (?j ?tool ?m) :duration (= ?duration 1)
              :effect (and (at start (not (free ?tool))) (at start (not (free ?m))) (at start (not (raw ?j)))
                           (at end (free ?tool)) (at end (free ?m)) (at end (cut ?j))))
            (:durative-action clean :parameters (?m) :duration (= ?duration 1)
              :effect (and (at start (not (free ?m))) (at end (free ?m))))
            (:action dry :parameters (?j) :effect (and (not (cut ?j)) (done ?j)))";
        for goal in ["(done j)", "(done k)"] {
            let problem = format!("(:objects j k t m) (:goal {goal})");
            assert_eq!(found(domain, &problem, "0: (saw j t m) [1] 2: (clean m) [1] 2: (dry j)"), "m m -");
        }
    }
}
