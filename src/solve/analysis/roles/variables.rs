//! Groups shared facts into state variables, such as a position or a tooling, and finds the operators that move them.
//!
//! Facts are grouped where an operator trades one for another. That is a cheap guess at the invariants of Helmert
//! (2009). A wrong guess spoils estimates, but no plan.

use super::jobs::{Job, job_of};
use crate::base::{HashMap, HashSet};
use crate::solve::task::timing::{NEVER, Phase, Ticks, Timing};
use crate::solve::task::{Bits, Fact, Lists, NONE, ObjectTables, Op, Task, Var, bits};
use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;

/// An operator that changes a variable from one value to another, and advances no job.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mover {
    pub(crate) op: Op,
    pub(crate) from: Fact,
    pub(crate) to: Fact,
}

/// A number that moving uses up. Moves apply while the level stays at zero or above.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fuel {
    pub(crate) var: Var,
    /// -1 for a number that counts up to a limit.
    pub(crate) sign: f64,
    pub(super) floor: f64,
}

impl Fuel {
    #[inline]
    pub(crate) fn level(&self, value: f64) -> f64 {
        self.sign * value - self.floor
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    /// The value at first and the value that the goal asks for, or `NONE`.
    pub(crate) first: Fact,
    pub(crate) last: Fact,
    pub(crate) has_movers: bool,
    /// Whether steps add to it and take from it. The place of each value is then its number, up or down.
    pub(crate) counts: bool,
    /// Whether its values hold locks that other variables need too, as robots hold cells.
    pub(crate) blocks: bool,
    pub(crate) fuel: Option<Fuel>,
    /// When the first of its movers can start, and by when the last must end.
    pub(crate) window: (Ticks, Ticks),
}

pub(crate) struct Variables {
    pub(crate) list: Vec<Variable>,
    pub(crate) values: Lists<Fact>,
    /// By basic fact: its variable or `NONE`, and its place among the values.
    pub(crate) of: Vec<u32>,
    pub(crate) place: Vec<u32>,
    /// By operator: the variable that it moves, or `NONE`.
    pub(crate) moved_by: Vec<u32>,
    /// The operators that differ from an earlier one only in the count that they start from.
    pub(crate) variants: Vec<u64>,
    /// By basic fact.
    pub(crate) into: Lists<Mover>,
    pub(crate) out_of: Lists<Mover>,
    /// By variable: the conditions that all its movers have, other than on fuel.
    pub(crate) guards: Lists<Fact>,
    /// By value of a variable that blocks: the fact that it keeps false, or `NONE`.
    pub(crate) locks: Vec<Fact>,
}

impl Variables {
    pub(super) fn new(task: &Task, timing: Option<&Timing>, objects: &dyn ObjectTables, owners: &[Job]) -> Self {
        let is_end = |op: Op| timing.is_some_and(|it| it.moves[task.origin[op as usize] as usize].phase == Phase::End);
        let planned = (0..task.ops as Op).filter(|&op| !is_end(op));
        let trades: Vec<Mover> = planned.flat_map(|op| trades(task, objects, owners, op)).collect();
        let (of, count) = group(task, owners, &trades, is_end);
        let members = (0..task.basic_facts as Fact).filter(|&fact| of[fact as usize] != NONE);
        let values = Lists::grouped(count, members.map(|fact| (of[fact as usize], fact)));
        let mut place = vec![NONE; task.basic_facts];
        values.iter().for_each(|(_, all)| (0..).zip(all).for_each(|(at, &fact)| place[fact as usize] = at));

        let (mut moved_by, mut movers) = (vec![NONE; task.ops], Vec::new());
        for trades in trades.chunk_by(|one, next| one.op == next.op) {
            let grouped = trades.iter().filter(|trade| of[trade.to as usize] != NONE);
            let main = grouped.max_by_key(|trade| values[of[trade.to as usize]].len());
            if let Some(&mover) = main.filter(|mover| job_of(task, owners, mover.op) == NONE) {
                moved_by[mover.op as usize] = of[mover.to as usize];
                movers.push(mover);
            }
        }
        let variable = |(_, values): (u32, &[Fact])| Variable {
            first: values.iter().copied().find(|&fact| task.init.facts.has(fact)).unwrap_or(NONE),
            last: values.iter().copied().find(|fact| task.goal.binary_search(fact).is_ok()).unwrap_or(NONE),
            has_movers: false,
            counts: false,
            blocks: false,
            fuel: None,
            window: (NEVER, 0),
        };
        let mut list: Vec<Variable> = values.iter().map(variable).collect();
        let mut guards = vec![Vec::new(); count];
        for mover in &movers {
            let (number, pre) = (of[mover.to as usize] as usize, &task.pre[mover.op]);
            let (variable, guards) = (&mut list[number], &mut guards[number]);
            guards.extend(pre.iter().filter(|&&fact| !variable.has_movers && fact != mover.from));
            guards.retain(|fact| pre.binary_search(fact).is_ok());
            let (opens, closes) = timing.map_or((0, NEVER), |timing| {
                let event = timing.moves[task.origin[mover.op as usize] as usize];
                let lasts = timing.length(event, &task.init.values).shortest.clamp(0, NEVER);
                let (opens, last_start) = timing.window(event, lasts);
                (opens, NEVER.min(last_start + lasts))
            });
            variable.window = (variable.window.0.min(opens), variable.window.1.max(closes));
            (variable.has_movers, variable.fuel) = (true, variable.fuel.or_else(|| fuel(task, mover.op)));
        }
        let into = Lists::grouped(task.basic_facts, movers.iter().map(|mover| (mover.to, *mover)));
        let out_of = Lists::grouped(task.basic_facts, movers.iter().map(|mover| (mover.from, *mover)));
        let is_fuel = |variable: &Variable, fact: Fact| {
            variable.fuel.zip(task.comparison(fact)).is_some_and(|(fuel, it)| it.expr.vars().contains(&fuel.var))
        };
        let guards = guards.into_iter().zip(&list).map(|(all, it)| all.into_iter().filter(|&fact| !is_fuel(it, fact)));
        let guards = guards.collect();
        let mut variables = Self {
            list,
            values,
            of,
            place,
            moved_by,
            variants: bits::from_members(task.ops, []),
            into,
            out_of,
            guards,
            locks: Vec::new(),
        };
        variables.find_locks(task, &movers);
        variables.find_counters(task, &trades);
        variables
    }

    /// A counter's operators come in families of variants. One family steps through all its values in turn.
    fn find_counters(&mut self, task: &Task, trades: &[Mover]) {
        let variable = |trade: &Mover| self.list.get(self.of[trade.to as usize] as usize);
        let family = |trade: &Mover| {
            let others = task.pre[trade.op].iter().filter(|&&fact| fact != trade.from);
            let hash = others.fold(0, |hash, &fact| fxhash::hash64(&(hash, fact)));
            (self.of[trade.to as usize], task.schema[trade.op as usize], hash)
        };
        let changes = trades.iter().filter(|trade| variable(trade).is_some_and(|it| !it.has_movers));
        let mut changes = Vec::from_iter(changes.map(|trade| (family(trade), *trade)));
        changes.sort_unstable_by_key(|(family, trade)| (*family, trade.op));
        for all in changes.chunk_by(|one, next| one.0.0 == next.0.0) {
            let (number, families) = (all[0].0.0, || all.chunk_by(|one, next| one.0 == next.0));
            let values = &self.values[number];
            let Some(steps) = families().find(|family| family.len() + 1 == values.len()) else { continue };
            let next: HashMap<Fact, Fact> = steps.iter().map(|(_, trade)| (trade.from, trade.to)).collect();
            let ends: HashSet<Fact> = next.values().copied().collect();
            let first = values.iter().copied().find(|value| !ends.contains(value));
            let chain = std::iter::successors(first, |value| next.get(value).copied()).take(values.len());
            let ranks: HashMap<Fact, i64> = chain.zip(0..).collect();
            let step = |(_, trade): &(_, Mover)| ranks[&trade.to] - ranks[&trade.from];
            let is_regular = |family: &[_]| family.iter().all(|it| step(it) == step(&family[0]));
            if ranks.len() == values.len() && families().all(is_regular) {
                self.list[number as usize].counts = true;
                ranks.iter().for_each(|(&value, &rank)| self.place[value as usize] = rank as u32);
                families().flat_map(|family| &family[1..]).for_each(|(_, trade)| self.variants.put(trade.op));
            }
        }
    }

    /// A lock is a fact that moving into a value takes, that moving out gives back, and that two variables want.
    fn find_locks(&mut self, task: &Task, movers: &[Mover]) {
        let (mut locks, mut takers) = (vec![NONE; task.basic_facts], vec![(NONE, false); task.basic_facts]);
        for mover in movers.iter().filter(|mover| task.family[mover.from as usize] == task.family[mover.to as usize]) {
            let is_given_back = |fact| self.out_of[mover.to].first().is_some_and(|out| task.add[out.op].contains(fact));
            let mut taken = task.del[mover.op].iter().filter(|&fact| task.pre[mover.op].contains(fact));
            if let Some(&lock) = taken.find(|&fact| self.of[*fact as usize] == NONE && is_given_back(fact)) {
                let (variable, (taker, is_contended)) = (self.of[mover.to as usize], takers[lock as usize]);
                takers[lock as usize] = (variable, is_contended || taker != NONE && taker != variable);
                locks[mover.to as usize] = lock;
            }
        }
        for (value, &lock) in locks.iter().enumerate() {
            if lock != NONE && takers[lock as usize].1 {
                self.list[self.of[value] as usize].blocks = true;
            }
        }
        self.locks = locks;
    }
}

/// Pairs each shared fact that an operator adds with the one that it most likely replaces.
fn trades(task: &Task, objects: &dyn ObjectTables, owners: &[Job], op: Op) -> SmallVec<[Mover; 2]> {
    let (is_shared, pre) = (|fact: &Fact| owners[*fact as usize] == NONE, &task.pre[op]);
    let consumed = task.del[op].iter().copied().filter(is_shared).filter(|fact| pre.binary_search(fact).is_ok());
    let mut consumed: SmallVec<[Fact; 4]> = consumed.take(MAX_TRADES).collect();
    let added = task.add[op].iter().copied().filter(is_shared).filter(|fact| pre.binary_search(fact).is_err());
    let (mut added, mut trades) = (SmallVec::<[Fact; 4]>::from_iter(added.take(MAX_TRADES)), SmallVec::new());
    for (needs_family, needs_subject) in [(true, true), (true, false), (false, true)] {
        added.retain(|&mut to| {
            let is_alike = |&from: &Fact| {
                (!needs_family || task.family[from as usize] == task.family[to as usize])
                    && (!needs_subject || objects.of_fact(from).first() == objects.of_fact(to).first())
            };
            let partner = consumed.iter().position(is_alike);
            trades.extend(partner.map(|at| Mover { op, from: consumed.remove(at), to }));
            partner.is_none()
        });
    }
    trades
}

/// Pairing is quadratic in this.
const MAX_TRADES: usize = 16;

/// By basic fact, its variable, and then their number. At most one fact of a variable holds at a time.
fn group(task: &Task, owners: &[Job], trades: &[Mover], is_end: impl Fn(Op) -> bool) -> (Vec<u32>, usize) {
    let mut sets = UnionFind::<u32>::new(task.basic_facts);
    trades.iter().for_each(|trade| _ = sets.union(trade.from, trade.to));
    let (roots, mut sizes) = (sets.into_labeling(), vec![0_usize; task.basic_facts]);
    let (root, mut holding) = (|fact: Fact| roots[fact as usize] as usize, vec![0_u32; task.basic_facts]);
    for fact in 0..task.basic_facts as Fact {
        sizes[root(fact)] += 1;
        holding[root(fact)] += u32::from(task.init.facts.has(fact));
    }
    for op in 0..task.ops as Op {
        // A value may pass through a job's own facts, as a vehicle does that is busy with one load.
        let makes_room = |to: Fact| task.del[op].iter().any(|&it| root(it) == root(to) || owners[it as usize] != NONE);
        for &to in task.add[op].iter().filter(|&&fact| sizes[root(fact)] > 1) {
            // The end of a running action happens once, and may bring the only value.
            holding[root(to)] +=
                if is_end(op) { 1 } else { 2 } * u32::from(!makes_room(to) && task.pre[op].binary_search(&to).is_err());
        }
    }
    let (mut numbers, mut count) = (vec![NONE; task.basic_facts], 0);
    for root in (0..task.basic_facts).filter(|&root| sizes[root] > 1 && holding[root] <= 1) {
        (numbers[root], count) = (count as u32, count + 1);
    }
    (roots.iter().map(|&root| numbers[root as usize]).collect(), count)
}

fn fuel(task: &Task, op: Op) -> Option<Fuel> {
    task.pre[op].iter().find_map(|&fact| {
        let linear = task.comparison(fact)?.expr.as_linear()?;
        let &[(var, weight)] = &linear.terms[..] else { return None };
        let update = task.updates[op].iter().find(|update| update.var == var && !update.assigns)?;
        let change = task.exprs[update.expr as usize].value(&task.init.values);
        let (sign, floor) = (weight.signum(), -linear.constant / weight.abs() - change.abs());
        (weight * change < 0.0).then_some(Fuel { var, sign, floor })
    })
}
