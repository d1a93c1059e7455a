//! What the problem was before it was last edited, so that a repair knows what the old steps were for.

use crate::pddl::model::{Problem, World};

#[derive(Debug, Default)]
pub(super) struct Earlier {
    /// Without its world.
    pub(super) problem: Option<Problem>,
    /// Of that world, only the values.
    pub(super) values: World,
    is_being_edited: bool,
}

impl Earlier {
    /// The edits between two calls count as one.
    pub(super) fn note(&mut self, problem: &Problem) {
        if !std::mem::replace(&mut self.is_being_edited, true) {
            self.values.values.clone_from(&problem.world.values);
            self.problem = Some(Problem {
                name: String::new(),
                model: problem.model.clone(),
                world: World::default(),
                goal: problem.goal.clone(),
                metric: problem.metric.clone(),
                warnings: Vec::new(),
            });
        }
    }

    pub(super) fn settle(&mut self) {
        self.is_being_edited = false;
    }
}
