//! One method against another, on one case. A ratio above 1 is worse for the first.

use super::results::{Contest, Results};
use crate::front::bench::row::Measure;

/// A clock's resolution.
const LEAST_SECONDS: f64 = 1e-6;
const LEAST_CAP: f64 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub(super) ours: &'a str,
    pub(super) theirs: &'a str,
    time_limit: f64,
    /// What a difference in cost counts as if it has no ratio: the greatest ratio of any case, either way (winsorising).
    pub(super) cap: f64,
}

type Both<'r> = Option<(&'r Measure, &'r Measure)>;

impl<'a> Pair<'a> {
    pub(super) fn new(results: &Results, ours: &'a str, theirs: &'a str) -> Self {
        let pair = Self { ours, theirs, time_limit: results.experiment.limits.time_limit, cap: LEAST_CAP };
        let factors = results.contests.iter().filter_map(|&it| factor(pair.costs(it, Measure::remaining_cost)?));
        Self { cap: factors.fold(LEAST_CAP, f64::max), ..pair }
    }

    /// Each rival against the baseline.
    pub(super) fn all(results: &Results<'a>) -> Vec<Self> {
        results.rivals().map(|rival| Self::new(results, rival, results.baseline)).collect()
    }

    pub(super) fn answers<'r>(self, contest: Contest<'r>) -> Both<'r> {
        contest.answer(self.ours).zip(contest.answer(self.theirs))
    }

    pub(super) fn solutions<'r>(self, contest: Contest<'r>) -> Both<'r> {
        contest.solution(self.ours).zip(contest.solution(self.theirs))
    }

    pub(super) fn refutations<'r>(self, contest: Contest<'r>) -> Both<'r> {
        contest.refutation(self.ours).zip(contest.refutation(self.theirs))
    }

    /// However the runs ended.
    pub(super) fn times(self, contest: Contest) -> Option<(f64, f64)> {
        self.answers(contest).map(|(ours, theirs)| (ours.seconds, theirs.seconds))
    }

    pub(super) fn par2(self, contest: Contest) -> Option<(f64, f64)> {
        contest.par2(self.ours, self.time_limit).zip(contest.par2(self.theirs, self.time_limit))
    }

    pub(super) fn time_ratio(self, contest: Contest) -> Option<f64> {
        self.solutions(contest).map(|(ours, theirs)| time_ratio(ours.seconds, theirs.seconds))
    }

    pub(super) fn first_time_ratio(self, contest: Contest) -> Option<f64> {
        let (ours, theirs) = self.solutions(contest)?;
        Some(time_ratio(ours.first_plan_seconds?, theirs.first_plan_seconds?))
    }

    pub(super) fn refuting_ratio(self, contest: Contest) -> Option<f64> {
        self.refutations(contest).map(|(ours, theirs)| time_ratio(ours.seconds, theirs.seconds))
    }

    /// Of the penalised times, wherever at least one has a plan or a proof.
    pub(super) fn par2_ratio(self, contest: Contest) -> Option<f64> {
        contest.decision(self.ours).or(contest.decision(self.theirs))?;
        self.par2(contest).map(|(ours, theirs)| time_ratio(ours, theirs))
    }

    /// Of what remains, and such that less is better.
    fn costs(self, contest: Contest, cost: fn(&Measure) -> Option<f64>) -> Option<(f64, f64)> {
        let (ours, theirs) = self.solutions(contest)?;
        let (ours, theirs) = (ours.score(cost(ours)?), theirs.score(cost(theirs)?));
        Some(if ours.beats(theirs) || theirs.beats(ours) { (ours.0, theirs.0) } else { (1.0, 1.0) })
    }

    fn ratio_of(self, costs: (f64, f64)) -> f64 {
        let factor = factor(costs).unwrap_or(self.cap);
        if costs.0 > costs.1 { factor } else { factor.recip() }
    }

    pub(super) fn cost_ratio(self, contest: Contest) -> Option<f64> {
        self.costs(contest, Measure::remaining_cost).map(|costs| self.ratio_of(costs))
    }

    pub(super) fn first_cost_ratio(self, contest: Contest) -> Option<f64> {
        self.costs(contest, |it| it.first_plan_cost).map(|costs| self.ratio_of(costs))
    }

    pub(super) fn is_capped(self, contest: Contest) -> bool {
        self.costs(contest, Measure::remaining_cost).is_some_and(|costs| factor(costs).is_none())
    }

    fn distances(self, contest: Contest, distance: fn(&Measure) -> Option<usize>) -> Option<(f64, f64)> {
        let (ours, theirs) = self.solutions(contest)?;
        Some((distance(ours)? as f64, distance(theirs)? as f64))
    }

    pub(super) fn distance_change(self, contest: Contest) -> Option<f64> {
        self.distances(contest, |it| it.distance).map(|(ours, theirs)| ours - theirs)
    }

    pub(super) fn first_distance_change(self, contest: Contest) -> Option<f64> {
        self.distances(contest, |it| it.first_plan_distance).map(|(ours, theirs)| ours - theirs)
    }

    /// After adding one to each.
    pub(super) fn distance_ratio(self, contest: Contest) -> Option<f64> {
        self.distances(contest, |it| it.distance).map(|(ours, theirs)| (ours + 1.0) / (theirs + 1.0))
    }

    /// Whether the first has a plan or a proof where the second tried in vain.
    pub(super) fn wins_outright(self, contest: Contest) -> bool {
        contest.decision(self.ours).is_some()
            && contest.answer(self.theirs).is_some()
            && contest.decision(self.theirs).is_none()
    }

    pub(super) fn reversed(self) -> Self {
        Self { ours: self.theirs, theirs: self.ours, ..self }
    }

    /// For the names of files.
    pub(super) fn name(self) -> String {
        format!("{}-against-{}", self.ours, self.theirs)
    }
}

fn time_ratio(ours: f64, theirs: f64) -> f64 {
    ours.max(LEAST_SECONDS) / theirs.max(LEAST_SECONDS)
}

/// The larger size over the smaller. `None` if one is 0, or their signs differ.
pub(super) fn factor((one, other): (f64, f64)) -> Option<f64> {
    let ratio = one / other;
    (ratio > 0.0 && ratio.is_finite()).then(|| ratio.max(ratio.recip()))
}
