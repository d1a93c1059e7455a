//! What a plan must keep, do without or leave room for, written into the problem so that every search obeys them.

use super::Restriction;
use super::counter::Counter;
use super::margins::{narrow_windows, test_invariants_at_both_ends};
use super::promise::promise;
use crate::base::arithmetic::sum;
use crate::base::{Decimal, Diagnostic, Error, ErrorKind};
use crate::check::policy::Rules;
use crate::check::semantics::GroundStep;
use crate::pddl::model::{Problem, Running};
use crate::pddl::plan::Step;

#[derive(Clone, Debug)]
pub(crate) enum Constraint {
    /// At least so many times.
    Keep(Step, usize),
    Forbid(Step),
    /// A goal, with the time from now by which it must hold, and what the clock then shows.
    Promise(String, f64, f64),
    Margin(f64),
    WindowMargin(f64),
}

/// What a plan has to do, as in "keep (a) and do without (b)".
pub(crate) fn describe(constraints: &[Constraint]) -> String {
    let one = |constraint: &Constraint| match constraint {
        Constraint::Keep(step, 1) => format!("keep {step}"),
        Constraint::Keep(step, times) => format!("keep {step} {times} times"),
        Constraint::Forbid(step) => format!("do without {step}"),
        Constraint::Promise(goal, _, shown) => format!("meet {goal} by {}", Decimal(*shown)),
        Constraint::Margin(margin) => format!("leave {} between steps", Decimal(*margin)),
        Constraint::WindowMargin(margin) => format!("leave {} at the edges of windows", Decimal(*margin)),
    };
    constraints.iter().map(one).collect::<Vec<_>>().join(" and ")
}

/// Leaves out a step to keep that does not exist.
pub(crate) fn constrained(problem: &Problem, constraints: &[Constraint], epsilon: f64) -> Result<Restriction, Error> {
    let mut rules = Rules::default();
    for constraint in constraints {
        if let Constraint::Forbid(step) = constraint {
            rules.forbid(&with_wildcards(problem, step)?, "a forbidden step");
        }
    }
    let mut narrower = rules.constrain(problem)?;
    for constraint in constraints {
        match *constraint {
            Constraint::Margin(_) => test_invariants_at_both_ends(&mut narrower),
            Constraint::WindowMargin(margin) => narrow_windows(&mut narrower, margin),
            _ => {}
        }
    }
    // An event at the promised time must be clear of the deadline, which gets no margin of its own.
    let margins =
        constraints.iter().filter_map(|it| if let Constraint::Margin(margin) = it { Some(*margin) } else { None });
    let gap = margins.fold(epsilon, f64::max);
    for constraint in constraints {
        if let Constraint::Promise(goal, time, _) = constraint {
            promise(&mut narrower, goal, sum(*time, gap))?;
        }
    }
    let mut counter = Counter::new(narrower);
    for constraint in constraints {
        if let Constraint::Keep(step, times) = constraint
            && let Ok(step) = GroundStep::resolve(&problem.model, step)
        {
            let is_running = |it: &&Running| it.action == step.action && it.args == step.args;
            counter.require(&step, times + problem.world.running.iter().filter(is_running).count());
        }
    }
    Ok(Restriction { problem: counter.finish(), is_exact: true })
}

pub(crate) fn is_wildcard(name: &str) -> bool {
    name == "*" || name.starts_with('?')
}

/// The pattern with every argument spelt out. A misspelt one would forbid nothing, so it is an error.
pub(crate) fn with_wildcards(problem: &Problem, step: &Step) -> Result<Step, Error> {
    let model = &problem.model;
    let fault = |kind, cause: String| Diagnostic::error(kind, format!("cannot forbid {step}: {cause}"));
    let Some(&action) = model.names.actions.get(&step.action) else {
        return Err(fault(ErrorKind::UnknownName, format!("there is no action `{}`", step.action))
            .suggesting(&step.action, problem.actions())
            .into());
    };
    let repeats = |(at, name): &(usize, &String)| name.starts_with('?') && step.args[..*at].contains(name);
    if let Some((_, name)) = step.args.iter().enumerate().find(repeats) {
        let cause = format!("`{name}` stands twice, but a pattern cannot ask for equality");
        return Err(fault(ErrorKind::Unsupported, cause).into());
    }
    let arity = model.actions[action].arity;
    let is_known = |name: &String| is_wildcard(name) || model.names.objects.contains_key(name);
    match step.args.iter().find(|name| !is_known(name)) {
        Some(name) => Err(fault(ErrorKind::UnknownName, format!("there is no object `{name}`"))
            .suggesting(name, problem.objects())
            .into()),
        None if step.args.is_empty() => Ok(Step::new(&step.action, vec!["*"; arity])),
        None if step.args.len() == arity => Ok(step.clone()),
        None => Err(fault(ErrorKind::Arity, format!("the number of arguments must be {arity}")).into()),
    }
}
