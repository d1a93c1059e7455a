//! Pairs of facts that hold together in no state on a way from the start to the goal (h²).
//!
//! Pairs are reached forwards from the initial state and backwards from the goal, in turn. Each direction
//! uses what the other has ruled out, and operators that need a ruled-out pair are dropped.

use super::{Bits, Fact, Op, Task, bits};
use crate::base::{Meter, Stop};

/// A symmetric relation on the basic facts, one row of bits for each.
#[derive(Clone, Debug, PartialEq)]
struct Pairs {
    width: usize,
    rows: Vec<u64>,
}

impl Pairs {
    fn empty(facts: usize) -> Self {
        let width = bits::words_for(facts);
        Self { width, rows: vec![0; width * facts] }
    }

    #[inline]
    fn row(&self, fact: Fact) -> &[u64] {
        &self.rows[fact as usize * self.width..][..self.width]
    }

    #[inline]
    fn row_mut(&mut self, fact: Fact) -> &mut [u64] {
        &mut self.rows[fact as usize * self.width..][..self.width]
    }

    #[inline]
    fn has_all(&self, facts: &[Fact]) -> bool {
        facts.iter().enumerate().all(|(at, &fact)| self.row(fact).has_all(&facts[at..]))
    }

    /// Removes from `set` whatever is not paired with all of `facts`.
    #[inline]
    fn narrow(&self, set: &mut [u64], facts: &[Fact]) {
        for &fact in facts {
            set.iter_mut().zip(self.row(fact)).for_each(|(word, row)| *word &= row);
        }
    }
}

#[derive(Debug)]
pub(crate) struct Mutexes {
    facts: usize,
    compatible: Pairs,
    /// The operators that may still be of use.
    pub(crate) useful: Vec<Op>,
}

/// Above this, the table of pairs is too large to be worth filling.
const MAX_FACTS: usize = 24_000;

impl Mutexes {
    pub(crate) fn likely_work(task: &Task) -> u64 {
        let facts = task.basic_facts as u64;
        task.effects() as u64 * (400 + facts / 6) + facts * facts * 3
    }

    pub(crate) fn bytes(&self) -> usize {
        self.compatible.rows.len() * 8
    }

    /// Returns `None` if even the first forward pass needs more than `allowance` work: an unfinished pass proves nothing.
    pub(crate) fn find(task: &Task, allowance: u64, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let facts = task.basic_facts;
        if facts > MAX_FACTS || Self::likely_work(task) > allowance {
            return Ok(None);
        }
        if meter.hold(facts * facts / 4).is_err() {
            return meter.hold(0).map(|()| None);
        }
        let deadline = meter.ticks() + allowance / WORK_PER_TICK;
        let all_ops: Vec<Op> = (0..task.ops as Op).collect();
        let Some(mut found) = Pass::new(task, None).forwards(&all_ops, deadline, meter)? else { return Ok(None) };
        while task.effects() == task.ops && found.allows(&task.goal) {
            let Some(back) = Pass::new(task, Some(&found.compatible)).backwards(&found.useful, deadline, meter)? else {
                break;
            };
            let dropped_ops = back.useful.len() < found.useful.len();
            let unchanged = !dropped_ops && back.compatible == found.compatible;
            found = back;
            if unchanged {
                break;
            }
            match Pass::new(task, Some(&found.compatible)).forwards(&found.useful, deadline, meter)? {
                Some(forth) if !dropped_ops && forth.useful.len() == found.useful.len() => return Ok(Some(forth)),
                Some(forth) => found = forth,
                None => break,
            }
        }
        Ok(Some(found))
    }

    #[inline]
    pub(crate) fn exclude(&self, first: Fact, second: Fact) -> bool {
        (first.max(second) as usize) < self.facts && !self.compatible.row(first).has(second)
    }

    /// Whether these sorted facts may all hold at once.
    pub(crate) fn allows(&self, facts: &[Fact]) -> bool {
        self.compatible.has_all(basic(facts, self.facts))
    }

    /// The basic facts that can hold both before and after one of these operators.
    pub(crate) fn survivors(&self, task: &Task, ops: impl Iterator<Item = Op>) -> Vec<u64> {
        let (mut any, mut this) = (vec![0; self.compatible.width], vec![0; self.compatible.width]);
        for op in ops {
            this.fill(!0);
            self.compatible.narrow(&mut this, basic(&task.pre[op], self.facts));
            self.compatible.narrow(&mut this, &task.add[op]);
            task.del[op].iter().for_each(|&fact| this.discard(fact));
            any.iter_mut().zip(&this).for_each(|(any, this)| *any |= this);
        }
        any
    }

    /// Removes from a set of basic facts those that cannot hold when an operator is applied.
    pub(crate) fn keep_possible_before(&self, task: &Task, op: Op, facts: &mut [u64]) {
        let lost: Vec<Fact> = task.del[op].iter().copied().filter(|&fact| facts.has(fact)).collect();
        if task.conditional(op).is_empty() {
            // What the operator does not delete still holds beside what it adds.
            self.compatible.narrow(facts, &task.add[op]);
            lost.into_iter().for_each(|fact| facts.put(fact));
        }
        self.compatible.narrow(facts, basic(&task.pre[op], self.facts));
    }

    /// Whether a state that has just gained `added` may still lie on a way to the goal.
    #[inline]
    pub(crate) fn allows_after(&self, added: &[Fact], state: &[u64]) -> bool {
        let Some(last) = self.compatible.width.checked_sub(1) else { return true };
        let spare = (64 - self.facts % 64) % 64;
        added.iter().filter(|&&fact| state.has(fact)).all(|&fact| {
            let row = self.compatible.row(fact);
            let clashes = state.iter().zip(&row[..last]).fold(0, |clashes, (held, row)| clashes | held & !row);
            clashes | (state[last] & !row[last]) << spare == 0
        })
    }

    /// Divides the possible basic facts into groups, of each of which at most one fact holds at a time.
    pub(crate) fn groups(&self, task: &Task) -> Vec<Vec<Fact>> {
        // Growing a group along the swaps that operators make finds the natural variables of the task.
        let swaps = self.useful.iter().flat_map(|&op| {
            let pairs = task.del[op].iter().flat_map(move |&lost| task.add[op].iter().map(move |&won| (lost, won)));
            pairs.flat_map(|(lost, won)| [(lost, won), (won, lost)])
        });
        let mut neighbours = Pairs::empty(self.facts);
        swaps.for_each(|(from, to)| neighbours.row_mut(from).put(to));
        let possible = (0..self.facts as Fact).filter(|&fact| !self.exclude(fact, fact));
        let mut free = bits::from_members(self.facts, possible);
        let mut groups = Vec::new();
        for seed in 0..self.facts as Fact {
            if !free.has(seed) {
                continue;
            }
            let (mut group, mut candidates, mut near) = (Vec::new(), free.clone(), vec![0; free.len()]);
            let mut next = Some(seed);
            while let Some(member) = next {
                group.push(member);
                free.discard(member);
                candidates.iter_mut().zip(self.compatible.row(member)).for_each(|(word, row)| *word &= !row);
                near.iter_mut().zip(neighbours.row(member)).for_each(|(word, row)| *word |= row);
                let shared = candidates.iter().zip(&near).enumerate();
                next = shared.flat_map(|(index, (a, b))| bits::ones_of(index, a & b)).next();
            }
            groups.push(group);
        }
        groups
    }
}

const WORK_PER_TICK: u64 = 16;

fn basic(sorted: &[Fact], facts: usize) -> &[Fact] {
    &sorted[..sorted.partition_point(|&fact| (fact as usize) < facts)]
}

/// One fixpoint, in either direction.
struct Pass<'t> {
    task: &'t Task,
    /// Pairs that an earlier pass has not ruled out.
    allowed: Option<&'t Pairs>,
    reached: Pairs,
    singles: Vec<u64>,
    /// By fact: the time at which its row last grew.
    grown: Vec<u64>,
    singles_grown: u64,
    clock: u64,
    partners: Vec<u64>,
    facts: Vec<Fact>,
}

impl<'t> Pass<'t> {
    fn new(task: &'t Task, allowed: Option<&'t Pairs>) -> Self {
        let reached = Pairs::empty(task.basic_facts);
        let (singles, partners) = (vec![0; reached.width], vec![0; reached.width]);
        let grown = vec![1; task.basic_facts];
        Self { task, allowed, reached, singles, grown, singles_grown: 1, clock: 1, partners, facts: Vec::new() }
    }

    fn forwards(mut self, ops: &[Op], deadline: u64, meter: &mut Meter) -> Result<Option<Mutexes>, Stop> {
        let task = self.task;
        let init: Vec<Fact> = task.init.facts.ones().filter(|&fact| (fact as usize) < task.basic_facts).collect();
        self.partners = bits::from_members(task.basic_facts, init.iter().copied());
        init.iter().for_each(|&fact| self.pair_with_partners(fact));
        self.saturate(ops, deadline, meter, Self::progress)
    }

    fn backwards(mut self, ops: &[Op], deadline: u64, meter: &mut Meter) -> Result<Option<Mutexes>, Stop> {
        let (task, facts) = (self.task, self.task.basic_facts);
        self.partners = bits::from_members(facts, 0..facts as Fact);
        self.allowed.iter().for_each(|allowed| allowed.narrow(&mut self.partners, basic(&task.goal, facts)));
        self.partners.clone().ones().for_each(|fact| self.pair_with_partners(fact));
        self.saturate(ops, deadline, meter, Self::regress)
    }

    /// `visit` takes an operator and the time of its last visit, and says whether it found the operator usable.
    fn saturate(
        mut self,
        ops: &[Op],
        deadline: u64,
        meter: &mut Meter,
        visit: impl Fn(&mut Self, Op, u64) -> bool,
    ) -> Result<Option<Mutexes>, Stop> {
        let (mut visited, mut usable) = (vec![0; ops.len()], vec![false; ops.len()]);
        loop {
            let round_began = self.clock + 1;
            for (at, &op) in ops.iter().enumerate() {
                self.clock += 1;
                let since = std::mem::replace(&mut visited[at], self.clock);
                let worked = visit(&mut self, op, since);
                usable[at] |= worked;
                let effects = 1 + self.task.conditional(op).len();
                meter.spend(if worked { (effects * (4 + self.reached.width / 4)) as u64 } else { 1 })?;
                if meter.ticks() > deadline {
                    return Ok(None);
                }
            }
            if self.grown.iter().all(|&time| time < round_began) {
                let useful = ops.iter().zip(usable).filter_map(|(&op, usable)| usable.then_some(op)).collect();
                return Ok(Some(Mutexes { facts: self.task.basic_facts, compatible: self.reached, useful }));
            }
        }
    }

    /// Finds the facts that can hold beside `needed`, unless that cannot hold or nothing has changed `since`.
    #[inline]
    fn find_partners(&mut self, needed: &[Fact], since: u64) -> bool {
        let latest = needed.iter().map(|&fact| self.grown[fact as usize]).max().unwrap_or(self.singles_grown);
        if latest < since || !self.reached.has_all(needed) {
            return false;
        }
        self.partners.copy_from_slice(&self.singles);
        self.reached.narrow(&mut self.partners, needed);
        true
    }

    fn progress(&mut self, op: Op, since: u64) -> bool {
        let task = self.task;
        let pre = basic(&task.pre[op], task.basic_facts);
        if !task.conditional(op).is_empty() {
            return self.progress_conditionally(op, pre);
        }
        if !self.find_partners(pre, since) {
            return false;
        }
        task.del[op].iter().for_each(|&fact| self.partners.discard(fact));
        task.add[op].iter().for_each(|&fact| self.partners.put(fact));
        task.add[op].iter().for_each(|&fact| self.pair_with_partners(fact));
        true
    }

    /// Any effect that can fire is taken to fire together with any other, or without it.
    fn progress_conditionally(&mut self, op: Op, pre: &[Fact]) -> bool {
        let task = self.task;
        if !self.find_partners(pre, 0) {
            return false;
        }
        let beside_pre = self.partners.clone();
        let guard = |effect| if effect == op { &[] } else { basic(&task.pre[effect], task.basic_facts) };
        let possible = |&effect: &u32| beside_pre.has_all(guard(effect)) && self.reached.has_all(guard(effect));
        let effects: Vec<u32> =
            task.effects_of(op).filter(|&effect| !task.add[effect].is_empty()).filter(possible).collect();
        let mut added = std::mem::take(&mut self.facts);
        for &effect in &effects {
            self.partners.copy_from_slice(&beside_pre);
            self.reached.narrow(&mut self.partners, guard(effect));
            added.clear();
            let together = effects.iter().filter(|&&other| other == effect || self.partners.has_all(guard(other)));
            added.extend(together.flat_map(|&other| &task.add[other]));
            task.del[op].iter().chain(&task.del[effect]).for_each(|&fact| self.partners.discard(fact));
            added.iter().for_each(|&fact| self.partners.put(fact));
            task.add[effect].iter().for_each(|&fact| self.pair_with_partners(fact));
        }
        self.facts = added;
        true
    }

    /// A fact that holds before the operator either holds after it too, or is deleted by it.
    fn regress(&mut self, op: Op, since: u64) -> bool {
        let task = self.task;
        let (pre, del) = (basic(&task.pre[op], task.basic_facts), &task.del[op]);
        let mut after = std::mem::take(&mut self.facts);
        after.clear();
        after.extend(pre.iter().filter(|fact| !del.contains(fact)).chain(&task.add[op]));
        let usable = self.find_partners(&after, since);
        self.facts = after;
        if usable {
            del.iter().for_each(|&fact| self.partners.put(fact));
            self.allowed.iter().for_each(|allowed| allowed.narrow(&mut self.partners, pre));
            for &fact in del {
                if self.partners.has(fact) {
                    self.pair_with_partners(fact);
                }
            }
        }
        usable
    }

    #[inline]
    fn pair_with_partners(&mut self, fact: Fact) {
        let row = self.reached.row(fact);
        let fresh = match self.allowed {
            Some(allowed) => {
                let words = self.partners.iter().zip(row).zip(allowed.row(fact));
                words.fold(0, |fresh, ((partners, row), allowed)| fresh | partners & !row & allowed)
            }
            None => self.partners.iter().zip(row).fold(0, |fresh, (partners, row)| fresh | partners & !row),
        };
        if fresh == 0 {
            return;
        }
        for index in 0..self.reached.width {
            let allowed = self.allowed.map_or(!0, |allowed| allowed.row(fact)[index]);
            let fresh = self.partners[index] & allowed & !self.reached.row(fact)[index];
            self.reached.row_mut(fact)[index] |= fresh;
            for partner in bits::ones_of(index, fresh) {
                self.reached.row_mut(partner).put(fact);
                self.grown[partner as usize] = self.clock;
            }
        }
        self.grown[fact as usize] = self.clock;
        if !self.singles.has(fact) && self.reached.row(fact).has(fact) {
            self.singles.put(fact);
            self.singles_grown = self.clock;
        }
    }
}
