//! Which runs a task calls for: its initial plan, then each case, then each method on each case that was made.

use crate::front::bench::experiment::{Approach, Case, Competitor, Experiment, Kind, Mode, Task};
use crate::front::bench::row::{Key, Status};
use crate::front::bench::store::Finished;

pub(in crate::front::bench) struct Agenda<'a> {
    pub(super) experiment: &'a Experiment,
    pub(super) cases: Vec<Case>,
}

impl<'a> Agenda<'a> {
    pub(in crate::front::bench) fn new(experiment: &'a Experiment) -> Self {
        Self { experiment, cases: experiment.cases() }
    }

    /// The key under which the methods meet a task as it stands, if they do so and it is not disrupted.
    pub(super) fn undisrupted(&self, task: &Task) -> Option<Key> {
        match self.experiment.mode {
            Mode::Solve => Some(Key::initial(task)),
            Mode::Repair if task.files.old_plan.is_some() => {
                Some(Key { disruption: Some(Kind::Given), ..Key::initial(task) })
            }
            Mode::Repair | Mode::Episodes => None,
        }
    }

    /// The methods that have yet to answer a case.
    pub(in crate::front::bench) fn methods_left(&self, case: &Key, finished: &Finished) -> Vec<&'a Competitor> {
        let initial = Key { domain: case.domain.clone(), problem: case.problem.clone(), ..Key::default() };
        let may_navigate = finished.get(&initial).is_none_or(|initial| initial.is_navigation);
        let navigates = |method: &Competitor| method.own().is_some_and(|it| it.approach == Approach::DstarLite);
        let applicable = self.experiment.methods.iter().filter(|&method| may_navigate || !navigates(method));
        applicable.filter(|method| !finished.contains_key(&case.method(method.name()))).collect()
    }

    /// The most runs that a case may still need.
    pub(super) fn case_runs_left(&self, task: &Task, case: Case, finished: &Finished) -> usize {
        let key = Key::disrupt(task, case);
        Self::runs_left_after(&key, Status::Made, finished, || self.methods_left(&key, finished).len())
    }

    /// The most runs that a task may still need.
    pub(in crate::front::bench) fn runs_left(&self, task: &Task, finished: &Finished) -> usize {
        let in_cases = || self.cases.iter().map(|&case| self.case_runs_left(task, case, finished)).sum();
        match self.undisrupted(task) {
            Some(key) => self.methods_left(&key, finished).len(),
            None => Self::runs_left_after(&Key::initial(task), Status::Solved, finished, in_cases),
        }
    }

    fn runs_left_after(first: &Key, success: Status, finished: &Finished, following: impl Fn() -> usize) -> usize {
        match finished.get(first) {
            None => 1 + following(),
            Some(ending) if ending.status == success => following(),
            Some(_) => 0,
        }
    }
}
