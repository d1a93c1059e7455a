//! Solves a task whose whole state is one agent's position, with a D* Lite search that outlives changes.

use super::call::{Call, Halt};
use super::options::Quality;
use super::outcome::Solution;
use super::refutation::Refutation;
use crate::base::{Error, ErrorKind, IndexMap};
use crate::path::{DStarLite, Digits, Network, Node, Router};
use crate::solve::ground::{Grounding, Keep};
use crate::solve::portfolio::Search;
use crate::solve::task::{Bits, Fact, Op, Task};

const USUAL_DECIMALS: i32 = 6;

/// The map as it was at the last call, and the search over it. Nodes are named by their facts.
#[derive(Debug, Default)]
pub(super) struct Navigator {
    network: Network,
    edges: IndexMap<(Node, Node), (u64, Op)>,
    search: DStarLite,
}

/// A task seen as a graph.
pub(super) struct Map {
    /// The start and the goal. `None` if the goal holds wherever the agent is.
    trip: Option<(Fact, Fact)>,
    /// By operator.
    moves: Vec<(Fact, Fact)>,
    /// By operator, as whole numbers at one scale.
    costs: Vec<u64>,
    /// Whether that rounded none.
    is_exact: bool,
}

impl Map {
    /// Recognises the structure, or says what breaks it. What is constant or irrelevant has been compiled away.
    pub(super) fn of(grounding: &Grounding, task: &Task) -> Result<Self, String> {
        let names = grounding.names(task, None);
        let step = |op: Op| names.step(op);
        if task.is_numeric() || task.final_cost.is_some() {
            return Err("its state holds numbers that change".into());
        }
        if task.facts > task.basic_facts || task.effects() > task.ops {
            return Err("it depends on disjunctions, derived facts or conditional effects that change".into());
        }
        let is_place: Vec<bool> = (0..task.facts as Fact).map(|fact| names.atom(fact).is_some()).collect();
        let only_place = |facts: &[Fact]| {
            let mut places = facts.iter().copied().filter(|&fact| is_place[fact as usize]);
            places.next().filter(|_| places.next().is_none())
        };
        let as_move = |op: Op| match (only_place(&task.pre[op]), only_place(&task.del[op]), only_place(&task.add[op])) {
            (Some(from), Some(left), Some(to)) if from == left => Ok((from, to)),
            _ => Err(format!("{} does not just trade one position for another", step(op))),
        };
        let moves = (0..task.ops as Op).map(as_move).collect::<Result<_, _>>()?;
        let digits = |op: Op| Digits::of(task.cost[op as usize]).map_err(|cause| format!("for {}, {cause}", step(op)));
        let digits = (0..task.ops as Op).map(digits).collect::<Result<Vec<_>, _>>()?;
        // A scale that seldom changes lets the search outlive a change of cost.
        let needed = digits.iter().map(|cost| cost.needs()).fold(USUAL_DECIMALS, i32::max);
        let decimals = digits.iter().map(|cost| cost.allows()).fold(needed, i32::min);
        let costs = digits.iter().map(|cost| cost.units(decimals).0).collect();
        let is_exact = digits.iter().all(|cost| cost.needs() <= decimals);
        if task.goal.is_empty() {
            return Ok(Self { trip: None, moves, costs, is_exact });
        }
        let start =
            only_place(&task.init.facts.ones().collect::<Vec<_>>()).ok_or("its state is not exactly one fact")?;
        let goal = only_place(&task.goal).filter(|_| task.goal.len() == 1).ok_or("its goal is not one position")?;
        Ok(Self { trip: Some((start, goal)), moves, costs, is_exact })
    }
}

pub(super) fn solve(call: &mut Call, grounding: &mut Grounding, navigator: &mut Navigator) -> Result<Solution, Halt> {
    let refuse = |reason: &str| {
        Error::input(
            ErrorKind::Unsupported,
            format!("D* Lite needs a task in which one agent's position changes at a cost, but {reason}"),
        )
    };
    if call.problem.is_temporal() {
        return Err(refuse("this one has durative actions or timed changes").into());
    }
    let task = &call.compile(grounding, Keep::Relevant)?;
    let (names, map) = (grounding.names(task, None), Map::of(grounding, task).map_err(|reason| refuse(&reason))?);
    call.statistics.search = Some(Search::DStarLite.name());
    let mut node_of = |fact: Fact| {
        let name = names.atom(fact).map(|atom| call.problem.model.spell_atom(&atom));
        name.map_or(0, |name| navigator.network.add_node(&name))
    };
    let nodes: Vec<Node> = (0..task.facts as Fact).map(&mut node_of).collect();
    navigator.update(task, &map, &nodes);

    let mut ops = Vec::new();
    if let Some((start, goal)) = map.trip {
        let (start, goal, expanded) = (nodes[start as usize], nodes[goal as usize], &mut call.statistics.expanded);
        let route =
            navigator.search.route_watching(&navigator.network, start, goal, call.budget, |_| *expanded += 1)?;
        let route = route.ok_or(Refutation::NoRoute)?;
        ops.extend(route.moves().map(|edge| navigator.edges[&edge].1));
    }
    if call.options.quality == Quality::Optimal && !map.is_exact {
        return Err(Error::input(
            ErrorKind::Unsupported,
            "D* Lite proves a route best only if all the costs together span at most 19 digits",
        )
        .into());
    }
    call.certify(ops.iter().map(|&op| names.step(op)).collect(), map.is_exact)
}

impl Navigator {
    /// Tells the search which edges differ from the last call's.
    fn update(&mut self, task: &Task, map: &Map, nodes: &[Node]) {
        let mut edges = IndexMap::default();
        for (op, &(from, to)) in (0..).zip(&map.moves) {
            // A move may also ask that the agent is not somewhere, which only its own position can falsify.
            if !task.pre[op].contains(&task.negation[from as usize]) {
                let edge = (map.costs[op as usize], op);
                let cheapest = edges.entry((nodes[from as usize], nodes[to as usize])).or_insert(edge);
                *cheapest = edge.min(*cheapest);
            }
        }
        let old = std::mem::replace(&mut self.edges, edges);
        for pair in old.keys().chain(self.edges.keys().filter(|pair| !old.contains_key(*pair))) {
            let cost = self.edges.get(pair).map(|edge| edge.0);
            if cost != old.get(pair).map(|edge| edge.0) {
                self.network.set_edge(pair.0, pair.1, cost);
                self.search.changed([pair.0]);
            }
        }
    }
}
