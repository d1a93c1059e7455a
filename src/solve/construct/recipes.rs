//! The operators that can bring about a fact, through the facts of its job: an AND/OR graph, searched from the top.

use super::draft::Draft;
use crate::base::HashMap;
use crate::solve::analysis::roles::producers::{Producer, needs, op_of};
use crate::solve::analysis::roles::{LaneKind, Model};
use crate::solve::task::timing::Ticks;
use crate::solve::task::{Bits, Fact, NONE, Op};
use crate::solve::tuning;
use std::ops::Range;

const IMPOSSIBLE: u32 = 1 << 24;

/// What is still to do after a step, at the least.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rest {
    pub(super) cost: f64,
    pub(super) time: Ticks,
}

/// A fact that the job may have to make true.
struct Want {
    fact: Fact,
    ways: Range<u32>,
    /// The steps that it still takes, as in h-add.
    missing: u32,
    rest: Option<(Rest, Op)>,
    is_visited: bool,
}

/// An effect or a rule that gives a wanted fact.
#[derive(Clone)]
pub(super) struct Way {
    pub(super) producer: Producer,
    /// `NONE` for a rule.
    pub(super) op: Op,
    pub(super) gives: Fact,
    /// Whether the target holds after it.
    pub(super) is_last: bool,
    pub(super) rest: Rest,
    /// Whether the next step needs its result only for a conditional effect.
    pub(super) feeds_batch: bool,
    needs: Range<u32>,
    missing: u32,
    missing_at_first: u32,
}

/// Which ways to a fact count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Breadth {
    /// Those with the fewest steps, for each action.
    #[default]
    Direct,
    /// Counting steps ignores what they delete, so all the direct ways may be impossible.
    Any,
}

#[derive(Default)]
pub(super) struct Recipes {
    breadth: Breadth,
    /// Whether ways were left out, and are few enough to be tried.
    pub(super) has_detours: bool,
    /// The target comes first, and each fact before most of those that it needs.
    wants: Vec<Want>,
    pub(super) ways: Vec<Way>,
    needs: Vec<u32>,
    numbers: HashMap<Fact, u32>,
}

impl Recipes {
    /// Chains backwards from the target, through the facts of progress that do not hold.
    pub(super) fn find(
        &mut self,
        draft: &mut Draft,
        target: Fact,
        breadth: Breadth,
        mut holds: impl FnMut(&Draft, Fact) -> bool,
    ) {
        let model = draft.model;
        self.wants.clear();
        self.ways.clear();
        self.needs.clear();
        self.numbers.clear();
        self.number(target);
        let (mut next, mut left_out) = (0, 0);
        while let Some(fact) = self.wants.get(next).map(|want| want.fact) {
            let first = self.ways.len() as u32;
            if (next == 0 || !holds(draft, fact)) && self.ways.len() < tuning::MAX_RECIPE_WAYS {
                let (direct, others) = producers_by_depth(model, fact);
                left_out += others.len();
                for producer in direct.into_iter().chain(others.into_iter().filter(|_| breadth == Breadth::Any)) {
                    let (op, begin) = (op_of(model.task, producer), self.needs.len() as u32);
                    for need in awaited(model, producer) {
                        let number = self.number(need);
                        self.needs.push(number);
                    }
                    let (needs, rest) = (begin..self.needs.len() as u32, Rest::default());
                    let (is_last, missing, missing_at_first) = (next == 0, 0, 0);
                    self.ways.push(Way {
                        producer,
                        op,
                        gives: fact,
                        is_last,
                        rest,
                        feeds_batch: false,
                        needs,
                        missing,
                        missing_at_first,
                    });
                }
                draft.effort.spend(20 * model.producers(fact).count() as u64);
            }
            self.wants[next].ways = first..self.ways.len() as u32;
            self.add_rests(draft, next);
            next += 1;
        }
        (self.breadth, self.has_detours) = (breadth, (1..=tuning::MAX_DETOUR_WAYS).contains(&left_out));
        self.count_missing(draft, |fact| holds(draft, fact));
        self.ways.iter_mut().for_each(|way| way.missing_at_first = way.missing);
    }

    fn number(&mut self, fact: Fact) -> u32 {
        *self.numbers.entry(fact).or_insert_with(|| {
            self.wants.push(Want { fact, ways: 0..0, missing: IMPOSSIBLE, rest: None, is_visited: false });
            self.wants.len() as u32 - 1
        })
    }

    fn add_rests(&mut self, draft: &mut Draft, want: usize) {
        let (price, (later, consumer)) =
            (draft.model.roles.time_price, self.wants[want].rest.unwrap_or((Rest::default(), NONE)));
        for at in self.wants[want].ways.clone() {
            let way = &mut self.ways[at as usize];
            let (mut before, mut next) = (later, consumer);
            let guards =
                |op: Op| draft.model.task.conditional(op).any(|it| draft.model.task.pre[it].contains(&way.gives));
            (way.rest, way.feeds_batch) = (later, consumer != NONE && guards(consumer));
            if way.op != NONE {
                let shape = draft.effort.shape(draft.model, way.op);
                let stops = shape.touches.iter().filter(|touch| touch.kind == LaneKind::Route && consumer != NONE);
                let legs = stops.filter_map(|touch| {
                    let needed = draft.model.shape(consumer).touch(touch.lane)?.needs;
                    Some(draft.hop(touch.value_after(touch.needs), needed).time())
                });
                way.rest.time += legs.max().unwrap_or(0);
                (before, next) = (Rest { cost: later.cost + shape.cost, time: way.rest.time + shape.time }, way.op);
            }
            let total = |rest: &Rest| rest.cost + price * rest.time as f64;
            for &need in &self.needs[way.needs.start as usize..way.needs.end as usize] {
                let known = &mut self.wants[need as usize].rest;
                if known.is_none_or(|(old, _)| total(&before) < total(&old)) {
                    *known = Some((before, next));
                }
            }
        }
    }

    /// The fewest steps that the target takes.
    pub(super) fn steps(&self) -> u32 {
        self.wants[0].missing
    }

    /// Sweeps from the leaves up until nothing changes, since the graph may have cycles.
    pub(super) fn count_missing(&mut self, draft: &Draft, mut holds: impl FnMut(Fact) -> bool) {
        for (at, want) in self.wants.iter_mut().enumerate() {
            (want.missing, want.is_visited) = (if at > 0 && holds(want.fact) { 0 } else { IMPOSSIBLE }, false);
        }
        let mut is_stale = true;
        while std::mem::take(&mut is_stale) {
            draft.effort.spend(8 * (self.ways.len() + self.wants.len()) as u64);
            for at in (0..self.wants.len()).rev() {
                for way in self.wants[at].ways.clone() {
                    let way = &mut self.ways[way as usize];
                    let needs = &self.needs[way.needs.start as usize..way.needs.end as usize];
                    let sum = needs.iter().map(|&need| self.wants[need as usize].missing);
                    way.missing = sum.fold(u32::from(way.op != NONE), |sum, more| (sum + more).min(IMPOSSIBLE));
                    is_stale |= way.missing < self.wants[at].missing && self.wants[at].is_visited;
                    self.wants[at].missing = self.wants[at].missing.min(way.missing);
                    needs
                        .iter()
                        .filter(|&&need| need as usize <= at)
                        .for_each(|&it| self.wants[it as usize].is_visited = true);
                }
            }
        }
        self.wants.iter_mut().for_each(|want| want.is_visited = false);
    }

    /// Lists the ways whose operators can come next. Of the ways to a fact, only those count that have come furthest.
    pub(super) fn next_ways(&mut self, found: &mut Vec<u32>) {
        let needs = |way: &Way| self.needs[way.needs.start as usize..way.needs.end as usize].iter().copied();
        if self.breadth == Breadth::Any {
            let ways = self.wants.iter().filter(|want| want.missing > 0).flat_map(|want| want.ways.clone());
            let is_ready = |way: &Way| way.op != NONE && needs(way).all(|need| self.wants[need as usize].missing == 0);
            return found.extend(ways.filter(|&way| is_ready(&self.ways[way as usize])));
        }
        let mut open = vec![0];
        while let Some(at) = open.pop() {
            if std::mem::replace(&mut self.wants[at as usize].is_visited, true) {
                continue;
            }
            let ways = self.wants[at as usize].ways.clone().map(|way| (way, &self.ways[way as usize]));
            let ways = ways.filter(|(_, way)| way.missing < IMPOSSIBLE);
            let gain = |way: &Way| i64::from(way.missing_at_first) - i64::from(way.missing);
            let most = ways.clone().map(|(_, way)| gain(way)).max();
            for (number, way) in ways.filter(|(_, way)| Some(gain(way)) == most) {
                match needs(way).rev().max_by_key(|&need| self.wants[need as usize].missing) {
                    Some(need) if self.wants[need as usize].missing > 0 => open.push(need),
                    _ => found.extend((way.op != NONE).then_some(number)),
                }
            }
        }
    }
}

/// The conditions that a recipe sees to. The others are left to legs and auxiliary steps.
pub(super) fn awaited(model: Model, producer: Producer) -> impl Iterator<Item = Fact> {
    needs(model.task, producer).filter(move |&fact| model.is_progress(fact) && model.task.comparison(fact).is_none())
}

/// Of each action the producers that are nearest to the initial state, and then the others. A shared fact that
/// auxiliary operators give is left to those.
pub(super) fn producers_by_depth(model: Model, fact: Fact) -> (Vec<Producer>, Vec<Producer>) {
    let (task, roles) = (model.task, model.roles);
    let is_usable = |op: Op| {
        let is_auxiliary = || roles.variables.moved_by[op as usize] == NONE && model.job_of(op) == NONE;
        op == NONE
            || !model.is_fixed(op)
                && !roles.variables.variants.has(op)
                && (model.is_progress(fact) || !model.can_restore(fact) || is_auxiliary())
    };
    let key = |producer: Producer| {
        let depth = awaited(model, producer).map(|need| roles.stages[need as usize].depth).max();
        let schema = task.schema.get(op_of(task, producer) as usize).copied().unwrap_or(NONE);
        (schema, if schema == NONE { 0 } else { depth.unwrap_or(0) }, producer)
    };
    let mut all = Vec::from_iter(model.producers(fact).filter(|&it| is_usable(op_of(task, it))).map(key));
    all.sort_unstable();
    all.dedup();
    let (mut direct, mut others) = (Vec::new(), Vec::new());
    for action in all.chunk_by(|one, next| one.0 == next.0) {
        action.iter().for_each(|it| if it.1 == action[0].1 { &mut direct } else { &mut others }.push(it.2));
    }
    (direct, others)
}
