//! The documents of `replan explain` without a plan.

use super::changes::Changes;
use super::solve::{Learnt, status_of};
use crate::base::Location;
use crate::engine::diagnosis::{Cause, Change, Contrast, Diagnosis, Fix};
use crate::engine::planner::{Outcome, Solution, Statistics};
use serde_json::{Value, json};

fn place(location: Option<&Location>) -> Value {
    json!(location.map(|at| json!({"file": at.file, "line": at.line, "column": at.column, "source": at.excerpt})))
}

fn cause(cause: &Cause) -> Value {
    let chain = cause.chain.iter().map(|link| {
        json!({"step": link.step.as_ref().map(ToString::to_string), "needs": link.needs, "others": link.others, "location": place(link.location.as_ref())})
    });
    json!({
        "goal": cause.goal,
        "text": cause.to_string(),
        "chain": Vec::from_iter(chain),
        "root": cause.root,
        "location": place(cause.location.as_ref()),
    })
}

fn changes(fix: &Fix) -> Value {
    let mut changes = Changes { version: Some(super::VERSION), ..Changes::default() };
    for change in fix.changes.iter().cloned() {
        match change {
            Change::Fact { fact, holds } => {
                if holds { &mut changes.true_facts } else { &mut changes.false_facts }.push(fact)
            }
            Change::Value { fluent, new, .. } => _ = changes.values.insert(fluent, Some(new)),
            Change::Time { change, new, .. } => _ = changes.move_timed.insert(change, new),
        }
    }
    let (Value::Object(mut fields), unchanged) = (json!(changes), json!(Changes::default())) else {
        return Value::Null;
    };
    fields.retain(|name, value| *value != unchanged[name]);
    Value::Object(fields)
}

/// A fix as a file for `replan repair --changes` and [`apply_changes`](super::apply_changes).
pub fn fix_json(fix: &Fix) -> String {
    changes(fix).to_string()
}

fn steps(solution: &Solution) -> Value {
    json!(Vec::from_iter(solution.plan.steps().iter().map(super::PlanStep::from)))
}

fn answer(outcome: &Outcome) -> Value {
    let ((status, reason), solution) = (status_of(outcome), outcome.solution());
    json!({
        "status": status,
        "reason": reason,
        "cost": solution.and_then(|it| it.cost),
        "optimal": solution.is_some_and(|it| it.optimal),
        "steps": solution.map(steps),
    })
}

/// The version, then the fields of each object.
fn document(parts: impl IntoIterator<Item = Value>) -> String {
    let fields =
        [json!({"version": super::VERSION})].into_iter().chain(parts).filter_map(|part| part.as_object().cloned());
    Value::Object(fields.flatten().collect()).to_string()
}

/// The document of a diagnosis. `statistics` are the planner's after it.
pub fn diagnosis_json(diagnosis: &Diagnosis, statistics: &Statistics) -> String {
    let Diagnosis { outcome, causes, conflicts, all_conflicts, fixes, ran_out } = diagnosis;
    let details = |fix: &Fix| json!({"text": fix.to_string(), "minimal": fix.minimal, "cost": fix.solution.cost, "steps": steps(&fix.solution)});
    let findings = json!({
        "causes": Vec::from_iter(causes.iter().map(cause)),
        "conflicts": Vec::from_iter(conflicts.iter().map(|conflict| &conflict.goals)),
        "minimal_conflicts": Vec::from_iter(conflicts.iter().map(|conflict| conflict.minimal)),
        "all_conflicts": all_conflicts,
        "fixes": Vec::from_iter(fixes.iter().map(changes)),
        "fix_details": Vec::from_iter(fixes.iter().map(details)),
        "ran_out": ran_out,
        "bound": statistics.bound,
    });
    document([answer(outcome), findings, json!(Learnt::of(statistics))])
}

/// The document of a contrast: the foil's answer, with the other as `"best"`.
pub fn contrast_json(Contrast { question, best, foil, extra_cost }: &Contrast) -> String {
    document([answer(foil), json!({"question": question, "extra_cost": extra_cost, "best": answer(best)})])
}
