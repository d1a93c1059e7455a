//! States as bits: each variable in binary, in an order that keeps related ones close (Kissmann and Edelkamp 2011).

use super::diagrams::{ALL, Bdd, Diagrams, EMPTY, Level, Relation};
use crate::solve::analysis::variables::{Value, Variable, Variables};
use crate::solve::task::{Lists, Op};
use crate::solve::tuning;
use std::cmp::Reverse;
use std::ops::Range;

pub(super) struct Encoding<'t> {
    pub(super) variables: &'t Variables<'t>,
    /// From the last bits to the first, as diagrams are built.
    pub(super) upwards: Vec<Variable>,
    /// By variable, most significant first.
    bits: Vec<Range<u32>>,
}

pub(super) fn width(size: u32) -> u32 {
    size.next_power_of_two().ilog2()
}

/// Lowers the sum of squared distances in the causal graph by random swaps.
fn order(variables: &Variables, random: &mut fastrand::Rng, work: &mut u64) -> Vec<Variable> {
    let count = variables.len();
    let edges = variables.consequences.iter().flat_map(|(one, others)| others.iter().map(move |&other| (one, other)));
    let mut edges = Vec::from_iter(edges.flat_map(|(one, other)| [(one, other), (other, one)]));
    edges.sort_unstable();
    edges.dedup();
    let neighbours = Lists::grouped(count, edges.iter().copied());
    let spread = |places: &[i64], one: usize| {
        neighbours[one as Variable].iter().map(|&other| (places[one] - places[other as usize]).pow(2)).sum::<i64>()
    };
    let work_of_swap = 20 + 4 * edges.len() / count.max(1);
    let swaps = (tuning::ORDER_SWAPS_PER_PAIR * count * count).min(tuning::ORDER_WORK / work_of_swap);
    let tries = (0..tuning::ORDER_TRIES).map(|attempt| {
        let mut places = Vec::from_iter(0..count as i64);
        if attempt > 0 {
            random.shuffle(&mut places);
        }
        for _ in 0..swaps {
            let (one, other) = (random.usize(..count), random.usize(..count));
            let before = spread(&places, one) + spread(&places, other);
            places.swap(one, other);
            if spread(&places, one) + spread(&places, other) >= before {
                places.swap(one, other);
            }
        }
        places
    });
    let places = tries.min_by_key(|places| (0..count).map(|one| spread(places, one)).sum::<i64>()).unwrap_or_default();
    *work += (tuning::ORDER_TRIES * swaps * work_of_swap) as u64;
    let mut order = Vec::from_iter(0..count as Variable);
    order.sort_by_key(|&variable| places[variable as usize]);
    order
}

/// The members of `rest` whose bits at these levels spell one of the sorted codes.
fn spelling(diagrams: &mut Diagrams, levels: &[Level], codes: &[u64], rest: Bdd) -> Option<Bdd> {
    diagrams.work += 15;
    let ([level, lower @ ..], [_, ..]) = (levels, codes) else {
        return Some(if codes.is_empty() { EMPTY } else { rest });
    };
    let (low, high) = codes.split_at(codes.partition_point(|code| code >> lower.len() & 1 == 0));
    let children = [spelling(diagrams, lower, low, rest)?, spelling(diagrams, lower, high, rest)?];
    diagrams.node(*level, children)
}

impl<'t> Encoding<'t> {
    pub(super) fn new(variables: &'t Variables, seed: u64, work: &mut u64) -> Self {
        let mut upwards = order(variables, &mut fastrand::Rng::with_seed(seed), work);
        let (mut bits, mut next) = (vec![0..0; variables.len()], 0);
        for &variable in &upwards {
            bits[variable as usize] = next..next + width(variables.sizes[variable as usize]);
            next = bits[variable as usize].end;
        }
        upwards.reverse();
        Self { variables, upwards, bits }
    }

    /// The members of `rest`, which tests only later variables, in which the variable has one of these values.
    fn among(
        &self,
        diagrams: &mut Diagrams,
        variable: Variable,
        values: impl IntoIterator<Item = Value>,
        rest: Bdd,
    ) -> Option<Bdd> {
        let exists = |value: &Value| *value < self.variables.sizes[variable as usize];
        let mut codes = Vec::from_iter(values.into_iter().filter(exists).map(u64::from));
        codes.sort_unstable();
        spelling(diagrams, &Vec::from_iter(self.bits[variable as usize].clone().map(|bit| 2 * bit)), &codes, rest)
    }

    /// The states in which each variable has one of the values given for it. `None` leaves it free.
    pub(super) fn states<Values: IntoIterator<Item = Value>>(
        &self,
        diagrams: &mut Diagrams,
        values: impl Fn(Variable) -> Option<Values>,
    ) -> Option<Bdd> {
        self.upwards.iter().try_fold(ALL, |rest, &variable| {
            values(variable).map_or(Some(rest), |values| self.among(diagrams, variable, values, rest))
        })
    }

    /// One state of a set that is not empty.
    pub(super) fn member(&self, diagrams: &Diagrams, set: Bdd) -> Vec<Value> {
        let levels = diagrams.member(set);
        let digit = |value: Value, bit: u32| value << 1 | Value::from(levels.binary_search(&(2 * bit)).is_ok());
        self.bits.iter().map(|bits| bits.clone().fold(0, digit)).collect()
    }

    /// The states in which the variable has a value that is not mutex with that of a later one.
    pub(super) fn consistent(&self, diagrams: &mut Diagrams, variable: Variable) -> Option<Bdd> {
        let Variables { facts, sizes, mutexes, .. } = self.variables;
        (0..sizes[variable as usize]).try_fold(EMPTY, |union, value| {
            diagrams.work += 2 * facts.items().len() as u64;
            let states = self.states(diagrams, |other| {
                if other == variable {
                    return Some(vec![value]);
                }
                let is_later = self.bits[other as usize].start >= self.bits[variable as usize].end;
                let fact = *facts[variable].get(value as usize).filter(|_| is_later)?;
                let fits = |&it: &Value| facts[other].get(it as usize).is_none_or(|&it| !mutexes.exclude(fact, it));
                let values = 0..sizes[other as usize];
                (!values.clone().all(|it| fits(&it))).then(|| values.filter(fits).collect())
            })?;
            diagrams.or(union, states)
        })
    }

    /// The steps of one operator, less those from or to states that the mutexes rule out.
    pub(super) fn relation(&self, diagrams: &mut Diagrams, op: Op) -> Option<Relation> {
        let mut bearings = self.variables.bearings[op].to_vec();
        bearings.sort_by_key(|bearing| Reverse(self.bits[bearing.0 as usize].start));
        let (mut steps, mut changes) = (ALL, Vec::new());
        for (variable, moves) in bearings {
            let (bits, size) = (self.bits[variable as usize].clone(), self.variables.sizes[variable as usize]);
            let moves = self.variables.moves[moves as usize].iter().filter(|(before, after)| *before.max(after) < size);
            if moves.clone().all(|(before, after)| before == after) {
                steps = self.among(diagrams, variable, moves.map(|step| step.0), steps)?;
                continue;
            }
            let spaced = |value: Value| (0..bits.len()).map(|at| u64::from(value >> at & 1) << (2 * at)).sum::<u64>();
            let mut codes = Vec::from_iter(moves.map(|&(before, after)| spaced(before) << 1 | spaced(after)));
            codes.sort_unstable();
            steps = spelling(diagrams, &Vec::from_iter(2 * bits.start..2 * bits.end), &codes, steps)?;
            changes.resize(changes.len().max(bits.end as usize), false);
            changes[bits.start as usize..bits.end as usize].fill(true);
        }
        Some(Relation { steps, changes })
    }
}
