//! Adds methods, disruptions and tasks to an experiment that has begun.

use super::{Experiment, Task};
use crate::base::{HashMap, HashSet};
use serde_json::json;

impl Experiment {
    /// Both together, or the first thing in which they contradict each other. The earlier tasks keep their places.
    pub(crate) fn extended(mut self, later: Self) -> Result<Self, String> {
        let settings = |of: &Self| {
            let mut settings = json!(of.limits);
            (settings["mode"], settings["lenient"], settings["timings"]) =
                (json!(of.mode), of.lenient.into(), of.timings.into());
            settings
        };
        let (ours, theirs) = (settings(&self), settings(&later));
        if let Some((name, value)) =
            ours.as_object().into_iter().flatten().find(|(name, value)| theirs[name] != **value)
        {
            return Err(format!("`{name}` is {value} there and {} here", theirs[name]));
        }
        for method in later.methods {
            match self.methods.iter().find(|known| known.name().eq_ignore_ascii_case(method.name())) {
                None => self.methods.push(method),
                Some(known) if *known == method => {}
                Some(known) => return Err(format!("`{}` has another definition there", known.name())),
            }
        }
        add_tasks(&mut self.tasks, later.tasks)?;
        Ok(Self {
            version: later.version,
            replan: later.replan,
            disruptions: union(self.disruptions, later.disruptions),
            phases: union(self.phases, later.phases),
            repeats: self.repeats.max(later.repeats),
            ..self
        })
    }
}

fn union<T: Ord>(mut items: Vec<T>, more: Vec<T>) -> Vec<T> {
    items.extend(more);
    items.sort();
    items.dedup();
    items
}

/// Inputs count by their contents, so a suite may move.
fn add_tasks(tasks: &mut Vec<Task>, mut more: Vec<Task>) -> Result<(), String> {
    keep_domain_names(tasks, &mut more);
    let folder = |task: &Task| task.folder().into_os_string().to_ascii_lowercase();
    let places: HashMap<_, usize> = tasks.iter().map(folder).zip(0..).collect();
    for task in more {
        let Some(known) = places.get(&folder(&task)).map(|&place| &mut tasks[place]) else {
            tasks.push(task);
            continue;
        };
        if (&known.domain, &known.problem, &known.hashes) != (&task.domain, &task.problem, &task.hashes) {
            return Err(format!("the task `{}/{}` has other files there", task.domain, task.problem));
        }
        known.files = task.files;
    }
    Ok(())
}

/// A domain's name begins with its suite's only where there are several suites. That must not make its tasks new.
fn keep_domain_names(known: &[Task], more: &mut [Task]) {
    let (names, mut owners) =
        (HashSet::from_iter(known.iter().map(|task| &task.domain)), HashMap::<_, Vec<_>>::default());
    let identity = |task: &Task| (task.problem.clone(), task.hashes.clone());
    known.iter().for_each(|task| owners.entry(identity(task)).or_default().push(&task.domain));
    let is_within = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|suite| suite.ends_with('/'));
    let mut earlier_names = HashMap::default();
    for task in more.iter().filter(|task| !names.contains(&task.domain)) {
        let mut alike = owners.get(&identity(task)).into_iter().flatten();
        let earlier = alike.find(|name| is_within(name, &task.domain) || is_within(&task.domain, name));
        earlier_names.extend(earlier.map(|&name| (task.domain.clone(), name)));
    }
    for task in more {
        earlier_names.get(&task.domain).into_iter().for_each(|name| task.domain.clone_from(name));
    }
}
