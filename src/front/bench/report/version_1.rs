//! Rows of format 1, which do not say what had been spent before their plans began.

use crate::base::HashMap;
use crate::front::bench::experiment::{Inputs, Mode};
use crate::front::bench::files;
use crate::front::bench::row::{Record, Stage};
use crate::front::bench::store::Store;
use crate::front::bench::worker::{case_files, spent};
use crate::pddl::model::{Problem, ReadOptions};

/// It comes from a later row of the same case, or else from the case's files.
pub(super) fn fill_in_spent(store: &Store, rows: &mut [Record]) {
    let lacks_it = |row: &Record| row.version == 1 && row.key.stage == Stage::Method && row.measure.cost.is_some();
    if store.experiment.mode != Mode::Repair || !rows.iter().any(lacks_it) {
        return;
    }
    let tasks = HashMap::from_iter(store.experiment.tasks.iter().map(|it| ((&*it.domain, &*it.problem), it)));
    let read = |Inputs { domain, problem, .. }: Inputs| {
        let (domain, problem) = (files::read(&domain).ok()?, files::read(&problem).ok()?);
        let options = ReadOptions { lenient: store.experiment.lenient };
        Some(spent(&Problem::parse_with(&domain, Some(&problem), &options, &Default::default()).ok()?))
    };
    for case in rows.chunk_by_mut(|a, b| a.key.is_same_case(&b.key)).filter(|rows| rows.iter().any(lacks_it)) {
        let from_files = || {
            let task = tasks.get(&case[0].key.task())?;
            let made = case[0].key.case().map(|it| case_files(&store.folder.join(task.folder()).join(it.to_string())));
            read(made.unwrap_or_else(|| task.files.clone()))
        };
        let spent = case.iter().find_map(|row| row.measure.spent).or_else(from_files);
        case.iter_mut().for_each(|row| row.measure.spent = spent);
    }
}

pub(super) fn caveat(rows: &[Record]) -> &'static str {
    match rows.iter().any(|row| row.version == 1 && row.key.stage == Stage::Disrupt) {
        true => "; some cases are of format 1, whose disruptions were drawn once and by other rules",
        false => "",
    }
}
