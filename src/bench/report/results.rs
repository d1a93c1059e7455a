//! The rows, grouped into the contests in which the methods meet.

use crate::bench::experiment::{Experiment, Method};
use crate::bench::row::{Key, Measure, Row, Stage, Status};
use std::collections::BTreeMap;

pub(super) struct Results<'a> {
    pub(super) experiment: &'a Experiment,
    /// Sorted by key.
    pub(super) rows: &'a [Row],
    /// Sorted by task.
    pub(super) contests: Vec<Contest<'a>>,
    /// Those that applied somewhere, in the experiment's order.
    pub(super) methods: Vec<String>,
}

/// The methods' answers to one case, or to one task as it stands.
#[derive(Clone, Copy)]
pub(super) struct Contest<'a>(&'a [Row]);

impl<'a> Results<'a> {
    pub(super) fn new(experiment: &'a Experiment, rows: &'a [Row]) -> Self {
        let cases = rows.chunk_by(|a, b| a.key.is_same_case(&b.key) && a.key.stage == b.key.stage);
        let contests: Vec<_> = cases.filter(|rows| rows[0].key.stage == Stage::Method).map(Contest).collect();
        let mut methods: Vec<String> = experiment.methods.iter().map(Method::name).collect();
        methods.retain(|method| contests.iter().any(|contest| contest.answer(method).is_some()));
        Self { experiment, rows, contests, methods }
    }

    pub(super) fn at_stage(&self, stage: Stage) -> impl Iterator<Item = &'a Row> {
        self.rows.iter().filter(move |row| row.key.stage == stage)
    }

    pub(super) fn answers(&self, method: &str) -> impl Iterator<Item = &'a Measure> {
        self.contests.iter().filter_map(move |contest| contest.answer(method))
    }

    /// What the others are compared with: scratch, or else the last method.
    pub(super) fn baseline(&self) -> &str {
        let scratch = self.methods.iter().find(|&method| *method == Method::Scratch.name());
        scratch.or(self.methods.last()).map_or("", String::as_str)
    }

    pub(super) fn rivals(&self) -> impl Iterator<Item = &str> {
        self.methods.iter().map(String::as_str).filter(|&method| method != self.baseline())
    }

    /// The contests that have a label, by label.
    pub(super) fn grouped<L: Ord>(&self, label: impl Fn(&'a Key) -> Option<L>) -> BTreeMap<L, Vec<Contest<'a>>> {
        let mut groups = BTreeMap::<L, Vec<_>>::new();
        for &contest in &self.contests {
            label(contest.key()).into_iter().for_each(|label| groups.entry(label).or_default().push(contest));
        }
        groups
    }
}

impl<'a> Contest<'a> {
    pub(super) fn key(self) -> &'a Key {
        &self.0[0].key
    }

    /// `None` if the method does not apply or has yet to run.
    pub(super) fn answer(self, method: &str) -> Option<&'a Measure> {
        let row = self.0.iter().find(|row| row.key.method.as_deref() == Some(method))?;
        Some(&row.measure).filter(|measure| measure.status != Status::NotApplicable)
    }

    pub(super) fn solution(self, method: &str) -> Option<&'a Measure> {
        self.answer(method).filter(|measure| measure.status == Status::Solved)
    }

    pub(super) fn has(self, status: Status) -> bool {
        self.0.iter().any(|row| row.measure.status == status)
    }

    /// A valid plan outweighs any claim that there is none.
    pub(super) fn is_unsolvable(self) -> bool {
        self.has(Status::Unsolvable) && !self.has(Status::Solved)
    }

    pub(super) fn is_undecided(self) -> bool {
        !self.has(Status::Unsolvable) && !self.has(Status::Solved)
    }

    pub(super) fn is_broken(self) -> bool {
        self.0.iter().any(|row| row.measure.broken == Some(true))
    }
}

/// Such as `rovers/p03 drift-3-late-1`.
pub(super) fn case_name(key: &Key) -> String {
    let case = key.case().map(|case| format!(" {case}")).unwrap_or_default();
    format!("{}/{}{case}", key.domain, key.problem)
}
