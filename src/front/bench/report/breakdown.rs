//! The ways in which tables and figures part the cases.

use super::pair::Pair;
use super::results::{Contest, Groups, Results, grouped};
use crate::front::bench::experiment::Kind;
use crate::front::bench::word;
use std::collections::BTreeMap;

fn named<'a, L>(groups: BTreeMap<L, Vec<Contest<'a>>>, name: impl Fn(L) -> String) -> Groups<'a> {
    groups.into_iter().map(|(label, group)| (name(label), group)).collect()
}

pub(super) fn kind_name(kind: Kind) -> String {
    if kind == Kind::Given { "given".into() } else { word(&kind) }
}

/// The cases whose plan still works come last, and apart.
pub(super) fn by_kind<'a>(results: &Results<'a>) -> Groups<'a> {
    let groups = grouped(&results.contests, |it| Some((!it.is_broken(), it.key().disruption?)));
    named(groups, |(works, kind)| kind_name(kind) + if works { " (plan works)" } else { "" })
}

pub(super) fn by_size<'a>(results: &Results<'a>) -> Groups<'a> {
    named(grouped(&results.headline, |it| it.key().sized_disruption()), String::from)
}

pub(super) fn by_phase<'a>(results: &Results<'a>) -> Groups<'a> {
    named(grouped(&results.headline, |it| it.key().phase), |phase| word(&phase))
}

pub(super) fn by_domain<'a>(results: &Results<'a>) -> Groups<'a> {
    named(grouped(&results.headline, |it| Some(&it.key().domain)), String::clone)
}

/// By the share of the old steps that have a false condition, which is what the monitor's `--reach` looks at.
pub(super) fn by_reach<'a>(results: &Results<'a>) -> Groups<'a> {
    let names = ["the goal alone", "up to 10% of the steps", "10% to 25%", "25% to 50%", "50% to 75%", "over 75%"];
    let class = |contest: Contest| {
        let (broken, all) = contest.measures().find_map(|it| it.broken_steps.zip(it.old_steps))?;
        Some([0, 10, 25, 50, 75].iter().filter(|&&percent| 100 * broken > percent * all).count())
    };
    named(grouped(&results.headline, class), |class| names[class].into())
}

/// By the geometric mean of both times. One side's time alone would sort its own noise into the groups.
pub(super) fn by_difficulty<'a>(results: &Results<'a>, pair: Pair) -> Groups<'a> {
    let names = ["under 2 ms", "2 ms to 10 ms", "10 ms to 0.1 s", "0.1 s to 1 s", "over 1 s"];
    let class = |contest: Contest| {
        let (ours, theirs) = pair.times(contest)?;
        Some([0.002, 0.01, 0.1, 1.0].iter().filter(|&&edge| (ours * theirs).sqrt() >= edge).count())
    };
    named(grouped(&results.headline, class), |class| names[class].into())
}
