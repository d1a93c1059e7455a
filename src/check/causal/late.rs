//! Steps that give what an earlier step lacks, as after a delay.

use super::supply::net_of_loans;
use crate::base::HashMap;
use crate::check::semantics::{GroundStep, Literal, Literals, Need, Slot, Symbol};
use crate::check::validate::Flaw;
use crate::pddl::model::Problem;
use crate::pddl::plan::Plan;

/// Those of the `candidates` with an effect that would help a step which fails before they end.
pub(crate) fn late_suppliers(problem: &Problem, plan: &Plan, flaws: &[Flaw], candidates: &[usize]) -> Vec<usize> {
    if candidates.is_empty() {
        return Vec::new();
    }
    let (model, literals) = (&*problem.model, Literals::of(problem));
    let actions = Vec::from_iter(model.actions.iter().map(|action| net_of_loans(literals.action(action))));
    let resolved = |at: usize| GroundStep::resolve(model, plan.steps.get(at)?).ok();
    // Each literal that is lacking, with the first step to lack it.
    let mut lacking = HashMap::<Literal, usize>::default();
    for (flaw, at, step) in flaws.iter().filter_map(|flaw| Some((flaw, flaw.step()?, resolved(flaw.step()?)?))) {
        for need in &flaw.0.because {
            let (symbol, objects) = match need {
                Need::Fact(atom, _) => (Symbol::Predicate(atom.predicate), &atom.args),
                Need::Value(fluent) | Need::Defined(fluent) => (Symbol::Function(fluent.function), &fluent.args),
                Need::NoNew(_) => continue,
            };
            let reads = actions[step.action.index()].iter().flat_map(|event| &event.reads);
            for read in reads.filter(|read| read.symbol == symbol) {
                let args = objects.iter().copied().map(Slot::Object).collect();
                lacking.entry(Literal { symbol, args, positive: read.positive }).or_insert(at);
            }
        }
    }
    let is_late = |at: usize, step: GroundStep| {
        let bound = |slot: &Slot| if let Slot::Parameter(it) = *slot { Slot::Object(step.args[it]) } else { *slot };
        let fits = |pattern: &Literal, it: &Literal| {
            (pattern.symbol, pattern.positive) == (it.symbol, it.positive)
                && pattern.args.iter().zip(&it.args).all(|(a, b)| a == b || matches!(a, Slot::Any(_)))
        };
        let is_before =
            |&other: &usize| other != at && plan.steps[other].interval(other).0 <= plan.steps[at].interval(at).1;
        actions[step.action.index()].iter().flat_map(|event| &event.writes).any(|(write, _)| {
            let write = Literal { args: write.args.iter().map(bound).collect(), ..*write };
            match write.args.iter().any(|slot| matches!(slot, Slot::Any(_))) {
                true => lacking.iter().any(|(it, other)| fits(&write, it) && is_before(other)),
                false => lacking.get(&write).is_some_and(is_before),
            }
        })
    };
    candidates.iter().copied().filter(|&at| resolved(at).is_some_and(|step| is_late(at, step))).collect()
}
