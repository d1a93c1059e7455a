//! Parity arguments (Christen, Eriksson, Pommerening and Helmert 2022).
//!
//! Pairs of values get weights modulo 2, so that every operator keeps their sum but the start and the goal differ in
//! it. Such weights exist unless the difference of start and goal is a sum of the operators' equations, which Gaussian
//! elimination decides. Ours leaves out the variables that the goal does not settle.

use crate::base::{HashMap, Metered};
use crate::solve::analysis::variables::{Value, Variable, Variables};
use crate::solve::search::{Counts, Finding, Strategy};
use crate::solve::task::{NONE, Op};
use crate::solve::tuning;

/// An operator with more ways to change the variables ends the attempt.
const MAX_WAYS: usize = 16;
/// Where the goal leaves more variables open, steps on those usually break any parity.
const MAX_UNSETTLED: usize = 1;
/// The numbers of two values must fit one word.
const MAX_VALUES: u32 = 1 << 16;

/// The pairs whose weights add up to 0, sorted.
type Equation = Vec<u32>;

pub(crate) struct Parity<'t> {
    variables: &'t Variables<'t>,
    /// The variables that count, each with the number of its first value.
    settled: Vec<(Variable, u32)>,
    /// By their last pair.
    basis: HashMap<u32, Equation>,
    /// The difference of start and goal, less what the basis covers.
    difference: Equation,
    next: Op,
    work: u64,
    bytes: usize,
}

fn pair(one: u32, other: u32) -> u32 {
    one.max(other) * MAX_VALUES + one.min(other)
}

fn pairs_among(values: &[u32]) -> impl Iterator<Item = u32> {
    values.iter().enumerate().flat_map(|(at, &one)| values[..at].iter().map(move |&other| pair(one, other)))
}

/// Pairs that come twice cancel.
fn equation(mut pairs: Vec<u32>) -> Equation {
    pairs.sort();
    pairs.chunk_by(|one, next| one == next).filter(|same| same.len() % 2 == 1).map(|same| same[0]).collect()
}

fn add_up(mut one: &[u32], mut other: &[u32], sum: &mut Equation) {
    sum.clear();
    while let (Some(&first), Some(&second)) = (one.first(), other.first()) {
        sum.extend((first != second).then_some(first.min(second)));
        (one, other) = (&one[usize::from(first <= second)..], &other[usize::from(second <= first)..]);
    }
    sum.extend(one.iter().chain(other));
}

impl<'t> Parity<'t> {
    pub(crate) fn new(variables: &'t Variables) -> Option<Self> {
        let (task, mut start) = (variables.task, Vec::new());
        variables.read(&task.init, &mut start);
        let (mut settled, mut ends, mut first) = (Vec::new(), [Vec::new(), Vec::new()], 0);
        for (variable, facts) in variables.facts.iter() {
            let size = variables.sizes[variable as usize];
            let fits = |value: &Value| match (variables.goal[variable as usize], facts.get(*value as usize)) {
                (Some(goal), _) => *value == goal,
                (None, fact) => {
                    fact.is_none_or(|&fact| task.goal.iter().all(|&it| !variables.mutexes.exclude(fact, it)))
                }
            };
            if let [goal] = Vec::from_iter((0..size).filter(fits))[..] {
                settled.push((variable, first));
                ends[0].push(first + start[variable as usize]);
                ends[1].push(first + goal);
                first += size;
            }
        }
        let is_affordable = variables.len() - settled.len() <= MAX_UNSETTLED
            && first < MAX_VALUES
            && u64::from(first) * task.ops as u64 <= tuning::MAX_PARITY_WORK / 1000;
        let difference =
            is_affordable.then(|| equation(ends.iter().flat_map(|values| pairs_among(values)).collect()))?;
        Some(Self { variables, settled, basis: HashMap::default(), difference, next: 0, work: 0, bytes: 0 })
    }

    /// The shorter of two equations with one last pair stays in the basis if `may_swap`, which keeps it sparse.
    fn reduced(&mut self, mut row: Equation, may_swap: bool) -> Equation {
        let mut spare = Equation::new();
        while let Some(known) = row.last().and_then(|last| self.basis.get_mut(last)) {
            if may_swap && row.len() < known.len() {
                std::mem::swap(&mut row, known);
            }
            self.work += 20 + 3 * (row.len() + known.len()) as u64;
            add_up(&row, known, &mut spare);
            std::mem::swap(&mut row, &mut spare);
        }
        row
    }

    fn add(&mut self, pairs: Vec<u32>) {
        self.work += 100 + 10 * pairs.len() as u64;
        let row = self.reduced(equation(pairs), true);
        if let Some(&last) = row.last() {
            self.bytes += 48 + 4 * row.capacity();
            self.basis.insert(last, row);
        }
    }

    /// The change of the sum must be the same for every value that another variable may have, and 0 in all.
    fn add_operator(&mut self, op: Op) -> Option<()> {
        let (variables, mut ways, mut contexts) = (self.variables, vec![[Vec::new(), Vec::new()]], Vec::new());
        for &(variable, first) in &self.settled {
            let size = variables.sizes[variable as usize];
            let moves = match variables.bearing(op, variable) {
                NONE => Vec::from_iter((0..size).map(|value| (value, value))),
                bearing => variables.moves[bearing as usize].iter().copied().filter(|it| it.0 < size).collect(),
            };
            self.work += 40 + 2 * moves.len() as u64;
            if moves.is_empty() {
                return Some(());
            } else if moves.iter().all(|(before, after)| before == after) {
                contexts.push(Vec::from_iter(moves.iter().map(|it| first + it.0)));
                continue;
            }
            (ways.len() * moves.len() <= MAX_WAYS).then_some(())?;
            let longer = |way: &[Vec<u32>; 2], &(before, after): &(Value, Value)| {
                [(0, before), (1, after)].map(|(side, value)| [&way[side][..], &[first + value]].concat())
            };
            ways = ways.iter().flat_map(|way| moves.iter().map(move |step| longer(way, step))).collect();
        }
        for way in ways.iter().filter(|way| !way[0].is_empty()) {
            let beside = |value: u32| way.iter().flatten().map(move |&changed| pair(changed, value));
            for values in contexts.iter().flat_map(|values| values.windows(2)) {
                self.add(values.iter().copied().flat_map(beside).collect());
            }
            let own = way.iter().flat_map(|values| pairs_among(values));
            self.add(own.chain(contexts.iter().flat_map(|values| beside(values[0]))).collect());
        }
        Some(())
    }
}

impl Strategy for Parity<'_> {
    fn advance(&mut self) -> Option<Finding> {
        let difference = std::mem::take(&mut self.difference);
        (self.difference, self.work) = (self.reduced(difference, false), self.work + 10);
        if self.difference.is_empty() || self.work > tuning::MAX_PARITY_WORK {
            return Some(Finding::GaveUp);
        } else if self.next as usize == self.variables.task.ops {
            return Some(Finding::Exhausted);
        }
        self.next += 1;
        self.add_operator(self.next - 1).is_none().then_some(Finding::GaveUp)
    }

    fn counts(&self) -> Counts {
        Counts::default()
    }
}

impl Metered for Parity<'_> {
    fn work(&self) -> u64 {
        self.work
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}
