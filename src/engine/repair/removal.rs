//! Removes objects and actions that a repair's options may name.

use super::RepairOptions;
use crate::base::{Diagnostic, Error, HashSet};
use crate::check::semantics::GroundStep;
use crate::engine::rewrite::constraints::with_wildcards;
use crate::pddl::model::{Condition, Problem};
use crate::pddl::plan::Step;
use crate::pddl::syntax::fold_case;
use std::sync::Arc;

impl RepairOptions {
    /// Removes objects and withdraws actions, and fits the options to what is left. Warns of useless bail-outs.
    ///
    /// Names are checked first, while a misspelt one can still be told from one that has gone.
    pub(crate) fn remove_from(
        &mut self,
        problem: &mut Problem,
        objects: &[String],
        their_goals: bool,
        actions: &[String],
    ) -> Result<Vec<Diagnostic>, Error> {
        self.check_bail_outs(problem)?;
        self.forbid.iter().try_for_each(|step| with_wildcards(problem, step).map(drop))?;
        let idle = self.bail_outs.extract_if(.., |it| problem.running_index(&it.running).is_none());
        let mut warnings: Vec<_> = idle.map(|it| ignored(&it.running, "it is not running")).collect();

        let gone: HashSet<String> = objects.iter().map(|name| fold_case(name.trim())).collect();
        let is_gone = |name: &String| gone.contains(name);
        self.abandoned.extend(self.bail_outs.extract_if(.., |it| it.running.args.iter().any(is_gone)));
        problem.interrupt(&self.abandoned.iter().map(|it| it.running.clone()).collect::<Vec<_>>());
        problem.remove_objects_and(objects, their_goals)?;
        actions.iter().try_for_each(|name| problem.withdraw_action(name))?;

        self.moot.extend(self.forbid.extract_if(.., |step| with_wildcards(problem, step).is_err()));
        let lost = self.bail_outs.extract_if(.., |it| GroundStep::resolve(&problem.model, &it.instead).is_err());
        warnings.extend(lost.map(|it| ignored(&it.running, &format!("{} no longer exists", it.instead))));
        Ok(warnings)
    }
}

impl Problem {
    /// Removes an action. If it is running, it may finish but never start again.
    pub(crate) fn withdraw_action(&mut self, name: &str) -> Result<(), Error> {
        let action = self.model.names.actions.get(&fold_case(name.trim())).copied();
        match action.filter(|&action| self.world.running.iter().any(|running| running.action == action)) {
            Some(action) => Arc::make_mut(&mut self.model).actions[action].start.condition = Condition::Or(Vec::new()),
            None => self.remove_action(name)?,
        }
        Ok(())
    }
}

fn ignored(running: &Step, cause: &str) -> Diagnostic {
    Diagnostic::warning(format!("the bail-out for {running} is ignored: {cause}"))
}
