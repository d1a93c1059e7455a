//! The order of the goals, learnt from the few that get in each other's way and applied to all that are like them.

use crate::base::{HashMap, IndexSet};
use crate::pddl::model::{ObjectId, PredicateId};
use crate::solve::ground::{IndexedFacts, Literal};
use std::cmp::Reverse;

/// A predicate, a sign and a position.
type Place = (PredicateId, bool, usize);

pub(super) struct Agenda {
    pub(super) goals: IndexSet<Literal>,
    /// By goal: its predicate, and the roles that its objects have at first.
    kinds: Vec<(PredicateId, Vec<u64>)>,
    /// Where two goals have the same object at these places, the first goal comes first.
    precedences: IndexSet<(Place, Place)>,
    /// The goals at which runs have ended, in order.
    failures: Vec<usize>,
}

fn places((atom, sign): &Literal) -> impl Iterator<Item = (Place, ObjectId)> {
    atom.args.iter().enumerate().map(|(position, &object)| ((atom.predicate, *sign, position), object))
}

impl Agenda {
    pub(super) fn new(goals: IndexSet<Literal>, facts: &IndexedFacts) -> Self {
        let kinds =
            goals.iter().map(|(atom, _)| (atom.predicate, atom.args.iter().map(|&it| facts.roles(it)).collect()));
        Self { kinds: kinds.collect(), goals, precedences: IndexSet::default(), failures: Vec::new() }
    }

    /// Notes that reaching one goal undoes another. Says whether that is news.
    pub(super) fn learn(&mut self, reached: usize, undone: usize) -> bool {
        let known = self.precedences.len();
        for (first, object) in places(&self.goals[reached]) {
            let later = places(&self.goals[undone]).filter(|it| it.1 == object).map(|it| (first, it.0));
            self.precedences.extend(later);
        }
        self.precedences.len() > known
    }

    /// Squeaky-wheel optimisation (Joslin and Clements 1999): the goal comes first from now on, and its kind next.
    pub(super) fn blame(&mut self, goal: usize) {
        self.failures.push(goal);
    }

    /// Each goal follows those that precede it, by depth-first search. A cycle is cut where it closes.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut sharing = HashMap::<_, Vec<usize>>::default();
        for (goal, literal) in self.goals.iter().enumerate() {
            places(literal).for_each(|place| sharing.entry(place).or_default().push(goal));
        }
        let mut wishes = Vec::from_iter(0..self.goals.len());
        wishes.sort_by_cached_key(|&goal| {
            let alike = self.failures.iter().rposition(|&failed| self.kinds[failed] == self.kinds[goal]);
            Reverse((self.failures.iter().rposition(|&failed| failed == goal), alike))
        });
        let mut stack = Vec::from_iter(wishes.into_iter().rev().map(|goal| (goal, false)));
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.goals.len()]);
        while let Some((goal, is_due)) = stack.pop() {
            if is_due {
                order.push(goal);
            } else if !std::mem::replace(&mut is_seen[goal], true) {
                stack.push((goal, true));
                for (place, object) in places(&self.goals[goal]) {
                    let earlier = self.precedences.iter().filter(|it| it.1 == place);
                    let earlier = earlier.filter_map(|it| sharing.remove(&(it.0, object))).flatten();
                    stack.extend(earlier.map(|goal| (goal, false)));
                }
            }
        }
        order
    }
}
