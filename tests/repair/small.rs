//! Small random tasks with step costs, and their plans by brute force.

use fastrand::Rng;
use replan::{Plan, Planner, Problem, Source, Step};
use std::collections::{BTreeMap, BTreeSet};

const FACTS: u32 = 5;

/// Sets of facts are bits.
#[derive(Clone, Copy)]
struct Action {
    needs: u32,
    adds: u32,
    deletes: u32,
    cost: u32,
}

pub struct Small {
    actions: Vec<Action>,
    init: u32,
    pub goal: u32,
    /// The numbers of its actions. It ran in another state.
    old: Vec<usize>,
}

pub fn members(set: u32) -> impl Iterator<Item = u32> {
    (0..FACTS).filter(move |fact| set >> fact & 1 == 1)
}

impl Action {
    fn applied(&self, state: u32) -> Option<u32> {
        (state & self.needs == self.needs).then_some(state & !self.deletes | self.adds)
    }
}

impl Small {
    pub fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let few = |rng: &mut Rng| rng.u32(..1 << FACTS) & rng.u32(..1 << FACTS);
        let action = |_| {
            let (adds, needs) = (1 << rng.u32(..FACTS) | few(rng) & few(rng), few(rng));
            Action { needs: needs & !adds, adds, deletes: few(rng) & !adds, cost: 1 + rng.u32(..4).pow(2) }
        };
        let (actions, before) = (Vec::from_iter((0..9).map(action)), few(rng));
        let (mut state, mut old) = (before, Vec::new());
        for at in Vec::from_iter((0..7).map(|_| rng.usize(..actions.len()))) {
            if let Some(next) = actions[at].applied(state).filter(|&next| next != state) {
                old.push(at);
                state = next;
            }
        }
        let (init, goal) = (before ^ few(rng) & few(rng), (state | few(rng)) & !(few(rng) & few(rng)));
        Self { actions, init, goal, old }
    }

    pub fn planner(&self) -> Planner {
        let facts = |set: u32| String::from_iter(members(set).map(|fact| format!(" (f{fact})")));
        let action = |(at, it): (usize, &Action)| {
            let deletes = String::from_iter(members(it.deletes).map(|fact| format!(" (not (f{fact}))")));
            let (needs, adds, cost) = (facts(it.needs), facts(it.adds), it.cost);
            format!(
                "(:action a{at} :precondition (and{needs}) :effect (and{adds}{deletes} (increase (total-cost) {cost})))"
            )
        };
        let actions = String::from_iter(self.actions.iter().enumerate().map(action));
        let domain =
            format!("(define (domain d) (:predicates{}) (:functions (total-cost)) {actions})", facts(u32::MAX));
        let (init, goal) = (facts(self.init), facts(self.goal));
        let problem = format!(
            "(define (problem p) (:domain d) (:init{init}) (:goal (and{goal})) (:metric minimize (total-cost)))"
        );
        Planner::new(Problem::parse(&Source::new("domain", domain), &Source::new("problem", problem)).unwrap())
    }

    pub fn old_plan(&self) -> Plan {
        self.old.iter().map(|at| Step::new(&format!("a{at}"), [""; 0])).collect()
    }

    pub fn reachable_states(&self) -> BTreeSet<u32> {
        let (mut seen, mut open) = (BTreeSet::new(), vec![self.init]);
        while let Some(state) = open.pop() {
            if seen.insert(state) {
                open.extend(self.actions.iter().filter_map(|action| action.applied(state)));
            }
        }
        seen
    }

    /// The distance and the cost of each plan that no other beats in both, the nearest first.
    pub fn front(&self) -> Vec<(usize, f64)> {
        // By state, old steps that are still unused and steps added: the least cost.
        let (mut least, mut open) = (BTreeMap::new(), vec![((self.init, self.old.clone(), 0), 0)]);
        while let Some((node, cost)) = open.pop() {
            let (state, unused, added) = node.clone();
            if (0..=added).any(|fewer| least.get(&(state, unused.clone(), fewer)).is_some_and(|&it| it <= cost)) {
                continue;
            }
            least.insert(node, cost);
            for (at, action) in self.actions.iter().enumerate() {
                let mut unused = unused.clone();
                let is_new = unused.iter().position(|&it| it == at).map(|it| unused.remove(it)).is_none();
                open.extend(
                    action.applied(state).map(|it| ((it, unused, added + usize::from(is_new)), cost + action.cost)),
                );
            }
            open.sort_by_key(|it| std::cmp::Reverse(it.1));
        }
        let plans = least.into_iter().filter(|it| it.0.0 & self.goal == self.goal);
        let mut front = Vec::<(usize, f64)>::new();
        for (distance, cost) in
            BTreeSet::from_iter(plans.map(|((_, unused, added), cost)| (unused.len() + added, cost)))
        {
            if front.last().is_none_or(|last| f64::from(cost) < last.1) {
                front.push((distance, cost.into()));
            }
        }
        front
    }
}
