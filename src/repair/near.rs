//! Parts of a problem that are quick to ground: the old steps, and new steps on a few objects near the breaks.
//!
//! A part lacks only actions, so its plans are plans for the whole. That it has none proves nothing.

use super::rewrite::{atom, conjoin, declare_predicate};
use crate::model::{Condition, GroundAtom, Model, ObjectId, Problem};
use crate::plan::Plan;
use crate::semantics::GroundStep;
use crate::validate::Flaw;
use std::sync::Arc;

pub(super) struct Part {
    /// By object: whether new steps may name it.
    near: Vec<bool>,
    /// A repair within this distance leaves little to gain from the whole problem.
    pub(super) good_enough: usize,
}

/// The parts that are worth a try, the smallest first.
pub(super) fn parts(problem: &Problem, _old: &Plan, _flaws: &[Flaw]) -> Vec<Part> {
    let nothing = vec![false; problem.model.objects.len()];
    let mut parts = Vec::new();
    if problem.is_temporal() {
        parts.push(Part { near: nothing, good_enough: 0 });
    }
    parts
}

impl Part {
    /// Each action is limited to the near objects, and has a twin for those of its old steps that this rules out.
    pub(super) fn problem(&self, whole: &Problem, old: &Plan) -> Problem {
        let (mut model, mut part) = (Model::clone(&whole.model), whole.clone());
        let near = declare_predicate(&mut model, "is near".into(), 1);
        let objects = (0..self.near.len()).filter(|&object| self.near[object]).map(ObjectId::from);
        part.world
            .facts
            .extend(objects.map(|object| GroundAtom { predicate: near, args: [object].into_iter().collect() }));
        let mut twins = vec![None; model.actions.len()];
        let steps = old.steps.iter().filter_map(|step| GroundStep::resolve(&whole.model, step).ok());
        for GroundStep { action, args } in
            steps.filter(|step| step.args.iter().any(|object| !self.near[object.index()]))
        {
            let predicate = *twins[action.index()].get_or_insert_with(|| {
                let mut twin = model.actions[action].clone();
                let is_old = declare_predicate(&mut model, format!("old {}", twin.name), twin.arity);
                conjoin(&mut twin.start.condition, Condition::Atom(atom(is_old, 0..twin.arity)));
                model.actions.push(twin);
                is_old
            });
            part.world.facts.insert(GroundAtom { predicate, args });
        }
        for action in &mut model.actions[..twins.len()] {
            (0..action.arity).for_each(|at| conjoin(&mut action.start.condition, Condition::Atom(atom(near, [at]))));
        }
        part.model = Arc::new(model);
        part
    }
}
