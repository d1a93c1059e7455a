//! The causal plan as a graph of whole steps, which every drawing starts from.

use crate::base::{HashMap, HashSet, IndexMap, IndexSet};
use crate::check::causal::CausalPlan;
use crate::check::validate::{Actor, Moment};

pub(super) struct Graph<'c> {
    /// In order of starting, from the initial state to the goal.
    pub(super) nodes: IndexMap<Actor, Node>,
    /// By the indices of their nodes.
    pub(super) edges: IndexMap<(usize, usize), Edge<'c>>,
}

#[derive(Clone)]
pub(super) struct Node {
    /// What a page knows it by, in every drawing.
    pub(super) id: usize,
    pub(super) label: String,
    pub(super) kind: Kind,
    pub(super) interval: (f64, f64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The initial state, the goal, a timed change or a running action.
    Given,
    Critical,
    Plain,
    Idle,
    /// A step of another group than the one that is drawn.
    Outside,
    /// Stands for the steps of a group.
    Group,
}

#[derive(Clone, Default)]
pub(super) struct Edge<'c> {
    /// Empty if the edge only keeps one step from undoing what another needs.
    pub(super) conditions: IndexSet<&'c str>,
    /// No other path implies it.
    pub(super) is_direct: bool,
}

impl Kind {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Given => "given",
            Self::Critical => "critical",
            Self::Plain => "plain",
            Self::Idle => "idle",
            Self::Outside => "outside",
            Self::Group => "group",
        }
    }
}

impl<'c> Graph<'c> {
    pub(super) fn new(causal: &'c CausalPlan) -> Self {
        let mut by_actors: IndexMap<(Actor, Actor), Edge> = IndexMap::default();
        for link in causal.links().iter().filter(|link| link.from.actor != link.to.actor) {
            let edge = by_actors.entry((link.from.actor, link.to.actor)).or_default();
            edge.conditions.insert(link.condition());
        }
        for (before, after) in causal.orderings() {
            by_actors.entry((before.actor, after.actor)).or_default().is_direct = true;
        }
        // Orderings that merely keep a step within another neither delay its start nor wait for its end.
        let chained = causal.orderings().iter().filter(|(_, after)| after.moment == Moment::Start);
        let (leaders, followers): (HashSet<_>, HashSet<_>) =
            chained.map(|(before, after)| (before.actor, after.actor)).unzip();
        for (&(from, to), edge) in &mut by_actors {
            edge.is_direct |= from == Actor::Init && !followers.contains(&to) && to != Actor::Goal;
            edge.is_direct |= to == Actor::Goal && !leaders.contains(&from) && from != Actor::Init;
        }
        let nodes = nodes(causal, &by_actors.keys().flat_map(|&(from, to)| [from, to]).collect());
        let index = |actor: Actor| nodes.get_index_of(&actor);
        let edges = by_actors.into_iter().filter_map(|((from, to), edge)| Some(((index(from)?, index(to)?), edge)));
        Self { edges: edges.collect(), nodes }
    }
}

/// Timed changes appear only if they are `connected`.
fn nodes(causal: &CausalPlan, connected: &HashSet<Actor>) -> IndexMap<Actor, Node> {
    let critical = causal.critical_path().iter().map(|&step| (step, Kind::Critical));
    let kinds: HashMap<usize, Kind> =
        critical.chain(causal.idle_steps().into_iter().map(|step| (step, Kind::Idle))).collect();
    let node = |(actor, interval)| {
        let (label, kind) = match actor {
            Actor::Step(step) => (
                format!("{} {}", step + 1, causal.plan().steps()[step]),
                kinds.get(&step).copied().unwrap_or(Kind::Plain),
            ),
            _ => (causal.describe(actor).trim_start_matches("the ").to_owned(), Kind::Given),
        };
        (actor, Node { id: 0, label, kind, interval })
    };
    let shown = |(actor, _): &(Actor, _)| !matches!(actor, Actor::Timed(_)) || connected.contains(actor);
    let mut nodes: IndexMap<Actor, Node> = causal.intervals().into_iter().filter(shown).map(node).collect();
    nodes.sort_by(|a, one, b, other| one.interval.0.total_cmp(&other.interval.0).then(a.cmp(b)));
    nodes.values_mut().enumerate().for_each(|(index, node)| node.id = index);
    nodes
}
