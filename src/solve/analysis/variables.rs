//! A task seen as variables with several values each: one for every group of mutually exclusive facts.

use super::mutex::Mutexes;
use crate::base::{IndexSet, Meter, Stop};

use crate::solve::task::{Bits, Effect, Fact, Lists, NONE, Op, State, Task, bits};

pub(crate) type Variable = u32;
/// The place of a fact in its group. One more than the last stands for "none of them".
pub(crate) type Value = u32;
/// The pairs `(before, after)` of values that an operator allows one variable.
pub(crate) type Moves = Vec<(Value, Value)>;

/// Comparisons and derived facts are in no variable, so the conditions on them are taken to hold.
#[derive(Debug)]
pub(crate) struct Variables<'t> {
    pub(crate) task: &'t Task,
    pub(crate) mutexes: &'t Mutexes,
    /// By variable.
    pub(crate) facts: Lists<Fact>,
    pub(crate) sizes: Vec<u32>,
    pub(crate) goal: Vec<Option<Value>>,
    pub(crate) changers: Lists<Op>,
    /// By variable: those that its changers test, and those whose changers test or change it.
    pub(crate) causes: Lists<Variable>,
    pub(crate) consequences: Lists<Variable>,
    /// By fact. The variable is `NONE` if there is none.
    pub(crate) place: Vec<(Variable, Value)>,
    /// By operator, sorted: the variables that it tests, changes or restricts, each with an index into `moves`.
    pub(crate) bearings: Lists<(Variable, u32)>,
    pub(crate) moves: IndexSet<Moves>,
    none: Vec<Value>,
}

impl<'t> Variables<'t> {
    /// `groups` must be disjoint, and no state to be estimated may hold two facts of one.
    pub(crate) fn new(
        task: &'t Task,
        mutexes: &'t Mutexes,
        groups: &[Vec<Fact>],
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let facts: Lists<Fact> = groups.iter().map(|group| group.iter().copied()).collect();
        let mut place = vec![(NONE, 0); task.facts];
        for (variable, group) in facts.iter() {
            (0..).zip(group).for_each(|(value, &fact)| place[fact as usize] = (variable, value));
        }
        let goal_of =
            |group: &Vec<Fact>| (0..).zip(group).find(|(_, fact)| task.goal.binary_search(fact).is_ok()).map(|at| at.0);
        let mut variables = Self {
            task,
            mutexes,
            facts,
            sizes: groups.iter().map(|group| group.len() as u32 + 1).collect(),
            goal: groups.iter().map(goal_of).collect(),
            changers: Lists::default(),
            causes: Lists::default(),
            consequences: Lists::default(),
            place,
            bearings: Lists::default(),
            moves: IndexSet::default(),
            none: groups.iter().map(|group| group.len() as Value).collect(),
        };
        variables.find_bearings(meter)?;
        variables.drop_unused_nones();
        variables.link(meter)?;
        Ok(variables)
    }

    pub(crate) fn len(&self) -> usize {
        self.sizes.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        let moves: usize = self.moves.iter().map(|moves| 48 + 8 * moves.len()).sum();
        self.bearings.bytes() + self.changers.bytes() + self.causes.bytes() + self.consequences.bytes() + moves
    }

    #[inline]
    pub(crate) fn read(&self, state: &State, values: &mut Vec<Value>) {
        values.clone_from(&self.none);
        state.facts.ones().for_each(|fact| {
            let (variable, value) = self.place[fact as usize];
            if let Some(slot) = values.get_mut(variable as usize) {
                *slot = value;
            }
        });
    }

    /// An index into `moves`, or `NONE` if the operator leaves any value as it is.
    #[inline]
    pub(crate) fn bearing(&self, op: Op, variable: Variable) -> u32 {
        let bearings = &self.bearings[op];
        bearings.binary_search_by_key(&variable, |bearing| bearing.0).map_or(NONE, |at| bearings[at].1)
    }

    pub(crate) fn variables_of<'a>(&'a self, facts: &'a [Fact]) -> impl Iterator<Item = Variable> + 'a {
        facts.iter().map(|&fact| self.place[fact as usize].0).filter(|&variable| variable != NONE)
    }

    fn find_bearings(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let task = self.task;
        let grouped = bits::from_members(task.basic_facts, self.facts.items().iter().copied());
        let (mut possible, mut concerned, mut moves) = (grouped.clone(), Vec::new(), Moves::new());
        let (mut seen, mut changes, mut bearings) = (vec![NONE; self.len()], Vec::new(), Vec::new());
        for op in 0..task.ops as Op {
            possible.copy_from_slice(&grouped);
            self.mutexes.keep_possible_before(task, op, &mut possible);
            let excluded = grouped.iter().zip(&possible).enumerate().flat_map(|(at, (a, b))| bits::ones_of(at, a & !b));
            let changed = task.effects_of(op).flat_map(|effect| task.add[effect].iter().chain(&task.del[effect]));
            let facts = excluded.chain(changed.chain(&task.pre[op]).copied());
            let variables = facts.map(|fact| self.place[fact as usize].0).filter(|&variable| variable != NONE);
            concerned.extend(variables.filter(|&variable| std::mem::replace(&mut seen[variable as usize], op) != op));
            concerned.sort_unstable();
            for variable in concerned.drain(..) {
                self.find_moves(op, variable, &possible, &mut moves);
                meter.spend((self.facts[variable].len() + moves.len() * task.conditional(op).len()) as u64)?;
                if moves.iter().any(|(before, after)| before != after) {
                    changes.push((variable, op));
                }
                let index = self.moves.get_index_of(&moves).unwrap_or_else(|| self.moves.insert_full(moves.clone()).0);
                bearings.push((variable, index as u32));
            }
            self.bearings.push(bearings.drain(..));
            meter.afford(self.bearings.bytes())?;
        }
        self.changers = Lists::grouped(self.len(), changes.iter().copied());
        Ok(())
    }

    /// A guard on other variables may hold or not, so a conditional effect can leave several outcomes.
    fn find_moves(&self, op: Op, variable: Variable, possible: &[u64], moves: &mut Moves) {
        let (task, group) = (self.task, &self.facts[variable]);
        let is_member = |fact: &&Fact| self.place[**fact as usize].0 == variable;
        let value_of = |fact: &Fact| self.place[*fact as usize].1;
        let touches = |effect: &Effect| task.add[*effect].iter().chain(&task.del[*effect]).any(|f| is_member(&f));
        let effects: smallvec::SmallVec<[Effect; 4]> = task.effects_of(op).filter(touches).collect();
        let may_be_none = !task.pre[op].iter().any(|fact| is_member(&fact));
        let members = group.iter().filter(|&&fact| possible.has(fact)).map(value_of);
        moves.clear();
        for before in members.chain(may_be_none.then_some(group.len() as Value)) {
            let held = group.get(before as usize);
            let may_fire = |e: &&Effect| task.pre[**e].iter().filter(is_member).all(|fact| Some(fact) == held);
            let must_fire = |e: &&Effect| task.pre[**e].iter().all(|f| Some(f) == held || task.pre[op].contains(f));
            let (maybe, surely) = (effects.iter().filter(may_fire), effects.iter().filter(must_fire));
            let may_lose = |fact: &Fact| maybe.clone().any(|&effect| task.del[effect].contains(fact));
            let mut sure_adds = surely.clone().flat_map(|&effect| &task.add[effect]).filter(is_member);
            if let Some(won) = sure_adds.find(|fact| !may_lose(fact)) {
                moves.push((before, value_of(won)));
                continue;
            }
            let adds = maybe.clone().flat_map(|&effect| &task.add[effect]).filter(is_member);
            moves.extend(adds.map(|won| (before, value_of(won))));
            moves.extend(held.is_some_and(may_lose).then_some((before, group.len() as Value)));
            if !held.is_some_and(|fact| surely.clone().any(|&effect| task.del[effect].contains(fact))) {
                moves.push((before, before));
            }
        }
        moves.sort_unstable();
        moves.dedup();
    }

    fn drop_unused_nones(&mut self) {
        for (variable, group) in self.facts.iter() {
            let none = self.none[variable as usize];
            let empties = |&op: &Op| {
                let moves = &self.moves[self.bearing(op, variable) as usize];
                moves.iter().any(|&(before, after)| before != none && after == none)
            };
            if group.iter().any(|&fact| self.task.init.facts.has(fact)) && !self.changers[variable].iter().any(empties)
            {
                self.sizes[variable as usize] = none;
            }
        }
    }

    fn link(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        let task = self.task;
        let (mut causes, mut neighbours) = (Lists::default(), Lists::default());
        for (variable, ops) in self.changers.iter() {
            let mut tested = vec![0; bits::words_for(self.len())];
            let mut touched = tested.clone();
            for effect in ops.iter().flat_map(|&op| task.effects_of(op)) {
                meter.spend(2)?;
                self.variables_of(&task.pre[effect]).for_each(|other| tested.put(other));
                let lists = [&task.pre, &task.add, &task.del];
                lists.iter().flat_map(|list| self.variables_of(&list[effect])).for_each(|other| touched.put(other));
            }
            causes.push(tested.ones().filter(|&other| other != variable));
            neighbours.push(touched.ones().filter(|&other| other != variable));
        }
        (self.causes, self.consequences) = (causes, neighbours.inverse(self.len()));
        Ok(())
    }
}
