//! The rows, grouped into the contests in which the methods meet.

use super::best_known::BestKnown;
use crate::front::bench::experiment::{Competitor, Experiment, Method, Mode};
use crate::front::bench::row::{Key, Measure, Record, Stage, Status, rows_of};
use crate::front::bench::run::Agenda;
use crate::front::bench::store::{Ending, Finished};
use std::collections::BTreeMap;

pub(super) struct Results<'a> {
    pub(super) experiment: &'a Experiment,
    /// Sorted by key.
    pub(super) rows: &'a [Record],
    /// Those that every method has answered, sorted by task.
    pub(super) contests: Vec<Contest<'a>>,
    /// Those that the main figures are about. An old plan that still works flatters any method that reads it, so in
    /// the mode `repair` these are the cases with a broken plan.
    pub(super) headline: Vec<Contest<'a>>,
    /// Those that applied somewhere, in the experiment's order.
    pub(super) methods: Vec<&'a str>,
    /// What the others are compared with.
    pub(super) baseline: &'a str,
    pub(super) best_known: &'a BestKnown,
    /// How many cases only some of the methods have answered.
    pub(super) half_run: usize,
}

/// The methods' answers to one case, or to one task as it stands.
#[derive(Clone, Copy)]
pub(super) struct Contest<'a>(&'a [Record]);

pub(super) type Groups<'a> = Vec<(String, Vec<Contest<'a>>)>;

impl<'a> Results<'a> {
    pub(super) fn new(
        experiment: &'a Experiment,
        rows: &'a [Record],
        baseline: Option<&'a str>,
        best_known: &'a BestKnown,
    ) -> Self {
        let (agenda, mut contests, mut half_run) = (Agenda::new(experiment), Vec::new(), 0);
        for task in rows.chunk_by(|a, b| a.key.task() == b.key.task()) {
            let finished = finished(task);
            let cases = task.chunk_by(|a, b| a.key.is_same_case(&b.key) && a.key.stage == b.key.stage);
            for case in cases.filter(|rows| rows[0].key.stage == Stage::Method) {
                match agenda.methods_left(&case[0].key, &finished).is_empty() {
                    true => contests.push(Contest(case)),
                    false => half_run += 1,
                }
            }
        }
        let mut methods: Vec<&str> = experiment.methods.iter().map(Competitor::name).collect();
        methods.retain(|method| contests.iter().any(|contest| contest.answer(method).is_some()));
        let usual = methods.iter().find(|&&method| method == "scratch" || method == "event");
        let baseline = baseline.or(usual.or(methods.last()).copied()).unwrap_or_default();
        let headline =
            contests.iter().copied().filter(|it| experiment.mode != Mode::Repair || it.is_broken()).collect();
        Self { experiment, rows, contests, headline, methods, baseline, best_known, half_run }
    }

    /// The most runs that the experiment may still need.
    pub(super) fn runs_left(&self) -> usize {
        let agenda = Agenda::new(self.experiment);
        self.experiment.tasks.iter().map(|task| agenda.runs_left(task, &finished(rows_of(task, self.rows)))).sum()
    }

    pub(super) fn at_stage(&self, stage: Stage) -> impl Iterator<Item = &'a Record> {
        self.rows.iter().filter(move |row| row.key.stage == stage)
    }

    pub(super) fn answers(&self, method: &str) -> impl Iterator<Item = &'a Measure> {
        self.contests.iter().filter_map(move |contest| contest.answer(method))
    }

    pub(super) fn rivals(&self) -> impl Iterator<Item = &'a str> {
        self.methods.iter().copied().filter(|&method| method != self.baseline)
    }

    /// Gives a method the same colour in every figure.
    pub(super) fn place_of(&self, method: &str) -> usize {
        self.methods.iter().position(|&it| it == method).unwrap_or(self.methods.len())
    }

    pub(super) fn own(&self, name: &str) -> Option<&'a Method> {
        self.experiment.methods.iter().find(|it| it.name() == name)?.own()
    }

    /// For how long an anytime method improves its plans. An outside planner is one if it ever gives several.
    pub(super) fn improving_time(&self, name: &str) -> Option<f64> {
        let limit = self.experiment.limits.time_limit;
        match self.own(name) {
            Some(own) => own.options.anytime.then(|| own.options.time_limit.unwrap_or(limit)),
            None => self.answers(name).any(|it| it.improvements.len() > 1).then_some(limit),
        }
    }

    /// What the headline's contests are, in a caption.
    pub(super) fn scope(&self) -> &'static str {
        if self.experiment.mode == Mode::Repair { "cases with a broken plan" } else { "tasks" }
    }
}

/// The contests that have a label, by label.
pub(super) fn grouped<'a, L: Ord>(
    contests: &[Contest<'a>],
    label: impl Fn(Contest<'a>) -> Option<L>,
) -> BTreeMap<L, Vec<Contest<'a>>> {
    let mut groups = BTreeMap::<L, Vec<_>>::new();
    for &contest in contests {
        label(contest).into_iter().for_each(|label| groups.entry(label).or_default().push(contest));
    }
    groups
}

impl<'a> Contest<'a> {
    pub(super) fn key(self) -> &'a Key {
        &self.0[0].key
    }

    pub(super) fn measures(self) -> impl Iterator<Item = &'a Measure> {
        self.0.iter().map(|row| &row.measure)
    }

    /// `None` if the method does not apply.
    pub(super) fn answer(self, method: &str) -> Option<&'a Measure> {
        let row = self.0.iter().find(|row| row.key.method.as_deref() == Some(method))?;
        Some(&row.measure).filter(|measure| measure.status != Status::NotApplicable)
    }

    pub(super) fn solution(self, method: &str) -> Option<&'a Measure> {
        self.answer(method).filter(|measure| measure.status == Status::Solved)
    }

    pub(super) fn refutation(self, method: &str) -> Option<&'a Measure> {
        self.answer(method).filter(|measure| measure.status == Status::Unsolvable && !self.has(Status::Solved))
    }

    /// A plan or a proof.
    pub(super) fn decision(self, method: &str) -> Option<&'a Measure> {
        self.solution(method).or_else(|| self.refutation(method))
    }

    /// The penalised runtime: twice the limit for a run with neither a plan nor a proof.
    pub(super) fn par2(self, method: &str, time_limit: f64) -> Option<f64> {
        self.answer(method).map(|_| self.decision(method).map_or(2.0 * time_limit, |it| it.seconds))
    }

    pub(super) fn has(self, status: Status) -> bool {
        self.measures().any(|measure| measure.status == status)
    }

    /// A valid plan outweighs any claim that there is none. A dead end in an episode is no such claim.
    pub(super) fn is_unsolvable(self) -> bool {
        self.has(Status::Unsolvable) && !self.has(Status::Solved)
    }

    pub(super) fn is_undecided(self) -> bool {
        !self.has(Status::Unsolvable) && !self.has(Status::Solved)
    }

    pub(super) fn is_broken(self) -> bool {
        self.measures().any(|measure| measure.broken == Some(true))
    }
}

pub(super) fn count(contests: &[Contest], test: impl Fn(Contest) -> bool) -> usize {
    contests.iter().filter(|&&contest| test(contest)).count()
}

/// The contests are sorted by task.
pub(super) fn domains(contests: &[Contest]) -> usize {
    contests.chunk_by(|a, b| a.key().domain == b.key().domain).count()
}

fn finished(rows: &[Record]) -> Finished {
    rows.iter().map(|row| (row.key.clone(), Ending::of(&row.measure))).collect()
}

/// Such as `rovers/p03 drift-3-late-1`.
pub(super) fn case_name(key: &Key) -> String {
    let case = key.case().map(|case| format!(" {case}")).unwrap_or_default();
    format!("{}/{}{case}", key.domain, key.problem)
}
