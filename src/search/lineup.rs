//! Which searches run on which task, and with what share of the time.

use super::Context;
use super::frontier::Offer::{All, Preferred};
use super::greedy::{Greedy, Key, Recipe};
use super::race::{Runner, Strategy};
use super::records::Records;
use super::restarts::Restarts;
use super::width::Width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Lookahead,
    Greedy,
    Width,
}

/// Two queues for each key: all successors, and preferred ones.
fn guided_by(keys: &[Key]) -> Recipe {
    Recipe { queues: keys.iter().flat_map(|&key| [(key, All), (key, Preferred)]).collect(), ..Recipe::default() }
}

fn plain() -> Recipe {
    guided_by(&[Key::RelaxedPlan])
}

fn leaping() -> Recipe {
    Recipe { lookahead: true, ..plain() }
}

fn thrifty(timed: bool) -> Recipe {
    Recipe { weighted: true, timed, ..plain() }
}

fn randomised(recipe: Recipe) -> Recipe {
    Recipe { shuffle: true, noise: true, ..recipe }
}

/// Searches that look for a cheaper plan from scratch, to be used in turn.
pub(super) fn retries(context: Context) -> [Recipe; 4] {
    let (stepping, leaping) = (thrifty(context.terrain.timing.is_some()), Recipe { weighted: true, ..leaping() });
    let (first, second) = if stepping.timed { (stepping, leaping) } else { (leaping, stepping) };
    [first.clone(), second.clone(), randomised(first), randomised(second)]
}

/// Weighted A* below a bound.
pub(super) fn bounded(context: Context, weight: u32, bound: f64) -> Recipe {
    let timed = context.terrain.timing.is_some();
    Recipe { bound: Some(bound), weighted: true, timed, ..guided_by(&[Key::Cost(weight)]) }
}

fn runner<'t, S: Strategy + 't>(name: &'static str, share: u64, start: impl FnOnce() -> S + Send + 't) -> Runner<'t> {
    Runner { name, share, start: Box::new(move || Box::new(start())) }
}

/// The searches of a race. A context without landmarks is that of the first, short one.
pub(super) fn runners(context: Context, only: Option<Method>, seed: u64) -> Vec<Runner> {
    let (task, thorough) = (context.terrain.task, context.landmarks.is_some());
    let greedy = |name, share, recipe: Recipe| runner(name, share, move || Greedy::new(context, recipe, seed));
    let mut broad = guided_by(&[Key::RelaxedPlan, Key::Landmarks]);
    broad.queues.extend([(Key::Novelty, All), (Key::Type, All)]);
    let broad = greedy("greedy", 3, if thorough { broad } else { plain() });
    let lookahead = greedy("lookahead", 2, Recipe { bridges: thorough, ..leaping() });
    let width = runner("width", 2, move || Width::new(context, seed));
    match only {
        Some(Method::Greedy) => return vec![broad],
        Some(Method::Width) => return vec![width],
        None if thorough => {}
        _ => return vec![lookahead],
    }
    let varied = [
        Recipe { bridges: true, ..leaping() },
        guided_by(&[Key::RelaxedPlan, Key::Landmarks]),
        thrifty(context.terrain.timing.is_some()),
        guided_by(&[Key::Additive]),
    ];
    let restarts = runner("restarts", 2, move || Restarts::new(context, varied.map(randomised).into(), seed));
    let mut runners = vec![broad, lookahead, width, restarts];
    if task.is_numeric() {
        let numeric_goal = task.goal.iter().any(|&goal| task.comparison(goal).is_some());
        runners.push(runner("records", if numeric_goal { 8 } else { 1 }, move || Records::new(context)));
        runners.push(greedy("distance", 1, guided_by(&[Key::GoalDistance, Key::Additive])));
    }
    if context.terrain.timing.is_some() {
        runners.push(greedy("earliest", 3, thrifty(true)));
    }
    runners
}
