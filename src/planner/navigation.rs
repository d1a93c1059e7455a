//! Solves a task whose whole state is one agent's position, with a D* Lite search that outlives changes.

use super::Outcome;
use super::call::{Call, Halt};
use crate::base::{Error, ErrorKind, IndexMap};
use crate::ground::{Grounding, Keep, Sequential};
use crate::path::{DStarLite, Network, Node, Router};
use crate::task::{Bits, Fact, Op, Task};

/// Costs are searched as whole millionths.
const SCALE: f64 = 1e6;
const MAX_COST: f64 = 1e9;

/// The map as it was at the last call, and the search over it. Nodes are named by their facts.
#[derive(Debug)]
pub(super) struct Navigator {
    network: Network,
    edges: IndexMap<(Node, Node), (u64, Op)>,
    search: DStarLite,
}

impl Default for Navigator {
    fn default() -> Self {
        Self { network: Network::new(0), edges: IndexMap::default(), search: DStarLite::new() }
    }
}

/// A task seen as a graph.
pub(super) struct Map {
    /// The start and the goal. `None` if the goal holds wherever the agent is.
    trip: Option<(Fact, Fact)>,
    /// By operator.
    moves: Vec<(Fact, Fact)>,
}

impl Map {
    /// Recognises the structure, or says what breaks it. What is constant or irrelevant has been compiled away.
    pub(super) fn of(grounding: &Grounding, compiled: &Sequential) -> Result<Self, String> {
        let task = &compiled.task;
        let step = |op: Op| grounding.step(task.origin[op as usize]);
        if task.is_numeric() || task.final_cost.is_some() {
            return Err("its state holds numbers that change".into());
        }
        if task.facts > task.basic_facts || task.effects() > task.ops {
            return Err("it depends on disjunctions, derived facts or conditional effects that change".into());
        }
        let is_place: Vec<bool> =
            (0..task.facts as Fact).map(|fact| grounding.asserted_atom(compiled, fact).is_some()).collect();
        let only_place = |facts: &[Fact]| {
            let mut places = facts.iter().copied().filter(|&fact| is_place[fact as usize]);
            places.next().filter(|_| places.next().is_none())
        };
        let as_move = |op: Op| match (only_place(&task.pre[op]), only_place(&task.del[op]), only_place(&task.add[op])) {
            _ if !(0.0..=MAX_COST).contains(&task.cost[op as usize]) => {
                Err(format!("the cost of {} is negative or too large", step(op)))
            }
            (Some(from), Some(left), Some(to)) if from == left => Ok((from, to)),
            _ => Err(format!("{} does not just trade one position for another", step(op))),
        };
        let moves = (0..task.ops as Op).map(as_move).collect::<Result<_, _>>()?;
        if task.goal.is_empty() {
            return Ok(Self { trip: None, moves });
        }
        let start =
            only_place(&task.init.facts.ones().collect::<Vec<_>>()).ok_or("its state is not exactly one fact")?;
        let goal = only_place(&task.goal).filter(|_| task.goal.len() == 1).ok_or("its goal is not one position")?;
        Ok(Self { trip: Some((start, goal)), moves })
    }
}

pub(super) fn solve(call: &mut Call, grounding: &mut Grounding, navigator: &mut Navigator) -> Result<Outcome, Halt> {
    let refuse = |reason: &str| {
        Error::input(
            ErrorKind::Unsupported,
            format!("D* Lite needs a task in which one agent's position changes at a cost, but {reason}"),
        )
    };
    if call.problem.is_temporal() {
        return Err(refuse("this one has durative actions or timed changes").into());
    }
    let compiled = match call.grounding(|problem, budget| grounding.sequential(problem, Keep::Relevant, budget))? {
        Ok(compiled) => compiled,
        Err(reason) => return Ok(Outcome::Unsolvable(reason)),
    };
    let (task, map) = (&compiled.task, Map::of(grounding, &compiled).map_err(|reason| refuse(&reason))?);
    (call.statistics.facts, call.statistics.operators, call.statistics.search) =
        (task.facts, task.ops, Some("dstar-lite"));
    let mut node_of = |fact: Fact| {
        let name = grounding.asserted_atom(&compiled, fact).map(|atom| call.problem.model.spell_atom(&atom));
        name.map_or(0, |name| navigator.network.add_node(&name))
    };
    let nodes: Vec<Node> = (0..task.facts as Fact).map(&mut node_of).collect();
    navigator.update(task, &map, &nodes);

    let mut ops = Vec::new();
    if let Some((start, goal)) = map.trip {
        let (start, goal, expanded) = (nodes[start as usize], nodes[goal as usize], &mut call.statistics.expanded);
        let Some(route) =
            navigator.search.route_watching(&navigator.network, start, goal, call.budget, |_| *expanded += 1)?
        else {
            return Ok(Outcome::Unsolvable("no route leads to the goal".into()));
        };
        ops.extend(route.moves().map(|edge| navigator.edges[&edge].1));
    }
    let mut solution = call.certify(ops.iter().map(|&op| grounding.step(task.origin[op as usize])).collect())?;
    solution.optimal = task.cost.iter().all(|cost| ((cost * SCALE).round() / SCALE - cost).abs() <= cost * 1e-14);
    if call.options.quality == super::Quality::Optimal && !solution.optimal {
        return Err(Error::input(
            ErrorKind::Unsupported,
            "D* Lite proves a route best only if every cost has at most six decimals",
        )
        .into());
    }
    Ok(Outcome::Solved(solution))
}

impl Navigator {
    /// Tells the search which edges differ from the last call's.
    fn update(&mut self, task: &Task, map: &Map, nodes: &[Node]) {
        let mut edges = IndexMap::default();
        for (op, &(from, to)) in (0..).zip(&map.moves) {
            // A move may also ask that the agent is not somewhere, which only its own position can falsify.
            if !task.pre[op].contains(&task.negation[from as usize]) {
                let edge = ((task.cost[op as usize] * SCALE).round() as u64, op);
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
