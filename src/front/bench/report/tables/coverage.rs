//! Counts: how the runs ended, by method, by disruption and by domain.

use crate::front::bench::experiment::{Disruption, Mode};
use crate::front::bench::report::results::{Contest, Results, case_name, count, grouped};
use crate::front::bench::report::table::{Cell, Table};
use crate::front::bench::row::{Key, Record, Stage, Status};
use crate::front::bench::word;
use clap::ValueEnum;
use std::collections::BTreeMap;

const LISTED_FAULTS: usize = 50;

pub(super) fn outcomes(results: &Results) -> Table {
    let initial = results.at_stage(Stage::Initial).map(|row| row.measure.status).collect();
    let of_method = |method: &str| results.answers(method).map(|measure| measure.status).collect();
    let mut runs: Vec<(&str, Vec<Status>)> = vec![("(initial plans)", initial)];
    runs.extend(results.methods.iter().map(|method| (*method, of_method(method))));
    runs.retain(|(_, statuses)| !statuses.is_empty());
    let occurs = |status: &&Status| **status == Status::Solved || runs.iter().any(|(_, all)| all.contains(status));
    let shown: Vec<&Status> = Status::value_variants().iter().filter(occurs).collect();
    let row = |(name, statuses): &(&str, Vec<Status>)| {
        let counts = shown.iter().map(|&shown| Cell::Count(statuses.iter().filter(|&it| it == shown).count()));
        [Cell::text(name), Cell::Count(statuses.len())].into_iter().chain(counts).collect()
    };
    let names: Vec<String> = shown.iter().map(|&status| word(status)).collect();
    let columns = ["method", "runs"].into_iter().chain(names.iter().map(String::as_str));
    Table::new(
        ("outcomes", "Outcomes"),
        "Of all cases. Every plan counted as solved has been validated.",
        columns,
        runs.iter().map(row),
    )
}

pub(super) fn by_disruption(results: &Results) -> Table {
    let mut groups: BTreeMap<Disruption, (usize, usize, Vec<Contest>)> =
        grouped(&results.contests, |it| it.key().sized_disruption())
            .into_iter()
            .map(|(label, group)| (label, (0, 0, group)))
            .collect();
    for row in results.at_stage(Stage::Disrupt).filter(|row| row.measure.status != Status::Made) {
        let Some(disruption) = row.key.sized_disruption() else { continue };
        let (inapplicable, failed, _) = groups.entry(disruption).or_default();
        *if row.measure.status == Status::NotApplicable { inapplicable } else { failed } += 1;
    }
    let rows = groups.iter().map(|(disruption, (inapplicable, failed, group))| {
        let broken = group.iter().filter(|contest| contest.is_broken()).count();
        let counts = [*inapplicable, *failed, group.len(), broken].map(Cell::Count);
        [Cell::text(disruption)].into_iter().chain(counts).chain(verdicts(results, group)).collect()
    });
    let columns = ["disruption", "n/a", "not made", "cases", "plan broken"].into_iter().chain(verdict_names(results));
    let note = "n/a: the task has nothing of the kind to disturb, or no draw was kept. Not made: making the case failed or met a limit. \
                Unsolvable: a method proved it. Undecided: no method found a plan or a proof.";
    Table::new(("cases", "Cases solved, by disruption"), note, columns, rows).detail_if(true)
}

pub(super) fn by_domain(results: &Results) -> Table {
    let (groups, is_solving) =
        (grouped(&results.contests, |it| Some(it.key().domain.as_str())), results.experiment.mode == Mode::Solve);
    let mut tasks = BTreeMap::<&str, (usize, usize)>::new();
    results.experiment.tasks.iter().for_each(|task| tasks.entry(&task.domain).or_default().0 += 1);
    let unplanned = results.at_stage(Stage::Initial).filter(|row| row.measure.status != Status::Solved);
    unplanned.for_each(|row| tasks.entry(&row.key.domain).or_default().1 += 1);
    let counted = if is_solving { 1 } else { 3 };
    let rows = tasks.into_iter().map(|(domain, (tasks, unplanned))| {
        let group = groups.get(domain).map_or(&[][..], Vec::as_slice);
        let counts = [tasks, unplanned, group.len()].map(Cell::Count).into_iter().take(counted);
        [Cell::text(domain)].into_iter().chain(counts).chain(verdicts(results, group)).collect()
    });
    let columns = ["domain", "tasks", "no initial plan", "cases"].into_iter().take(1 + counted);
    let note = "Under each method, how many it solved.";
    Table::new(("coverage", "Coverage by domain"), note, columns.chain(verdict_names(results)), rows)
        .detail_if(!is_solving)
}

fn verdict_names<'r>(results: &'r Results) -> impl Iterator<Item = &'r str> {
    ["unsolvable", "undecided"].into_iter().chain(results.methods.iter().copied())
}

fn verdicts(results: &Results, group: &[Contest]) -> Vec<Cell> {
    let count = |test: &dyn Fn(Contest) -> bool| Cell::Count(count(group, test));
    let solved = results.methods.iter().map(|method| match group.iter().any(|it| it.answer(method).is_some()) {
        true => count(&|contest| contest.solution(method).is_some()),
        false => Cell::Number(None),
    });
    [count(&|it| it.is_unsolvable()), count(&|it| it.is_undecided())].into_iter().chain(solved).collect()
}

/// What a reader must look into before trusting the rest.
pub(super) fn faults(results: &Results) -> Table {
    let line = |key: &Key, method: &str, fault: &str, note: &str| {
        vec![Cell::text(case_name(key)), Cell::text(method), Cell::text(fault), Cell::text(note)]
    };
    let is_fault = |row: &&Record| matches!(row.measure.status, Status::Invalid | Status::Crashed | Status::BadInput);
    let failed = results.rows.iter().filter(is_fault).map(|Record { key, measure, .. }| {
        line(key, key.method.as_deref().unwrap_or("-"), &word(&measure.status), &measure.note)
    });
    let is_disputed = |it: &&Contest| it.has(Status::Solved) && it.has(Status::Unsolvable);
    let disputed = results.contests.iter().filter(is_disputed);
    let disputed = disputed.map(|it| line(it.key(), "-", "contradiction", "called unsolvable, yet a plan is valid"));
    let rows = disputed.chain(failed).take(LISTED_FAULTS);
    Table::new(("faults", "Faults"), "The first 50. The rows hold them all.", ["case", "method", "fault", "note"], rows)
}
