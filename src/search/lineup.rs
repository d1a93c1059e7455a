//! Which searches run on which task, and with what share of the time.

use super::Context;
use super::agenda::Agenda;
use super::greedy::Offer::{All, Preferred};
use super::greedy::{Greedy, Key, Recipe};
use super::opening::Opening;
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

fn bridging() -> Recipe {
    Recipe { bridges: true, ..leaping() }
}

/// Also tries states that show something new, and random ones.
fn curious(mut recipe: Recipe) -> Recipe {
    recipe.queues.extend([(Key::Novelty, All), (Key::Type, All)]);
    recipe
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

/// The search that runs alone at first, for about `allowance` work.
pub(super) fn opening(context: Context, only: Option<Method>, seed: u64, allowance: u64) -> Runner {
    let greedy = |name, recipe| runner(name, 1, move || Opening::new(Greedy::new(context, recipe, seed), allowance));
    match only {
        Some(Method::Greedy) => greedy("greedy", plain()),
        Some(Method::Width) => runner("width", 1, move || Opening::new(Width::new(context, seed), allowance)),
        Some(Method::Lookahead) | None => greedy("lookahead", leaping()),
    }
}

/// The searches that race to the end.
pub(super) fn runners(context: Context, only: Option<Method>, seed: u64) -> Vec<Runner> {
    let task = context.terrain.task;
    let greedy = |name, share, recipe: Recipe| runner(name, share, move || Greedy::new(context, recipe, seed));
    let broad = greedy("greedy", 3, curious(guided_by(&[Key::RelaxedPlan, Key::Landmarks])));
    let lookahead = greedy("lookahead", 2, bridging());
    let width = runner("width", 2, move || Width::new(context, seed));
    match only {
        Some(Method::Greedy) => return vec![broad],
        Some(Method::Lookahead) => return vec![lookahead],
        Some(Method::Width) => return vec![width],
        None => {}
    }
    let varied = [
        bridging(),
        guided_by(&[Key::RelaxedPlan, Key::Landmarks]),
        thrifty(context.terrain.timing.is_some()),
        guided_by(&[Key::Additive]),
    ];
    let restarts = runner("restarts", 2, move || Restarts::new(context, varied.map(randomised).into(), seed));
    let mut runners = vec![broad, lookahead, width, restarts];
    if task.goal.len() > 1 {
        // Landmarks belong to the whole goal.
        let (context, varied) = (Context { landmarks: None, ..context }, [curious(plain()), bridging()]);
        runners.push(runner("agenda", 1, move || Agenda::new(context, varied.map(randomised).into(), seed)));
    }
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
