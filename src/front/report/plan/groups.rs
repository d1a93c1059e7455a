//! Divides the graph of a long plan by resource or by goal, into an overview and a small graph for each group.

use super::graph::{Edge, Graph, Kind, Node};
use crate::base::{IndexMap, IndexSet, counted};
use crate::check::causal::CausalPlan;
use crate::check::validate::Actor;
use crate::front::report::drawing::interval;
use crate::front::report::gantt::natural_order;

/// A plan with more steps is grouped.
const MAX_UNGROUPED: usize = 40;
/// A group with more steps is cut into parts.
const MAX_MEMBERS: usize = 60;
/// With more resources or goals than this, neighbours share a group.
const MAX_OWNERS: usize = 40;

pub(super) struct Groups<'g, 'c> {
    graph: &'g Graph<'c>,
    /// `resource` or `goal`.
    pub(super) basis: &'static str,
    /// The parts of one owner are neighbours.
    pub(super) all: Vec<Group>,
    /// By node.
    group_of: Vec<Option<usize>>,
}

pub(super) struct Group {
    /// It follows the ids of the nodes.
    pub(super) id: usize,
    /// The resource or the goal.
    pub(super) owner: String,
    /// The owner, and which of its parts this is.
    pub(super) name: String,
    /// Such as "40 steps, 3 critical, 0 to 95".
    pub(super) summary: String,
    /// Nodes, in order of starting.
    pub(super) members: Vec<usize>,
}

type Owners = Vec<(String, Vec<usize>)>;

impl<'g, 'c> Groups<'g, 'c> {
    /// `None` for a plan that is short enough to draw whole.
    pub(super) fn new(causal: &CausalPlan, graph: &'g Graph<'c>) -> Option<Self> {
        let steps = causal.plan().steps().len();
        if steps <= MAX_UNGROUPED {
            return None;
        }
        let (basis, owners) =
            by_resource(causal, graph).map_or_else(|| ("goal", by_goal(graph)), |it| ("resource", it));
        let (mut all, mut group_of) = (Vec::new(), vec![None; graph.nodes.len()]);
        for (owner, members) in merged(owners) {
            let parts = members.chunks(members.len().div_ceil(members.len().div_ceil(MAX_MEMBERS)));
            let count = parts.len();
            for (number, part) in (1..).zip(parts) {
                part.iter().for_each(|&node| group_of[node] = Some(all.len()));
                all.push(Group {
                    id: graph.nodes.len() + all.len(),
                    name: if count == 1 { owner.clone() } else { format!("{owner}, part {number} of {count}") },
                    owner: owner.clone(),
                    summary: summary(graph, part, causal.verdict().makespan().is_some()),
                    members: part.to_vec(),
                });
            }
        }
        Some(Self { graph, basis, all, group_of })
    }

    /// A node for each group. Its direct edges are from its previous part and the earlier group that it waits for most.
    pub(super) fn overview(&self) -> Graph<'c> {
        let graph = self.graph;
        let mut order: Vec<&Group> = self.all.iter().collect();
        order.sort_by_key(|group| group.members[0]);
        let (mut nodes, mut place) = (IndexMap::from_iter([self.entry(0)]), vec![0; self.all.len()]);
        for group in order {
            let (actor, first) = self.entry(group.members[0]);
            let is_critical = group.members.iter().any(|&node| graph.nodes[node].kind == Kind::Critical);
            let kind = if is_critical { Kind::Critical } else { Kind::Group };
            let label = format!("{}: {}", group.name, counted(group.members.len(), "step"));
            place[group.id - graph.nodes.len()] = nodes.len();
            nodes.insert(actor, Node { id: group.id, label, kind, ..first });
        }
        let goal = nodes.len();
        nodes.extend([self.entry(graph.nodes.len() - 1)]);

        let (mut edges, mut counts) = (IndexMap::<_, Edge>::default(), IndexMap::<_, usize>::default());
        for (&(from, to), edge) in &graph.edges {
            let is_to_goal = to + 1 == graph.nodes.len();
            let target = if is_to_goal { Some(goal) } else { self.group_of[to].map(|group| place[group]) };
            let Some(pair) = self.group_of[from].map(|group| place[group]).zip(target) else { continue };
            if pair.0 != pair.1 && (edge.is_direct || is_to_goal) {
                edges.entry(pair).or_default().conditions.extend(&edge.conditions);
                *counts.entry(pair).or_default() += 1;
            }
        }
        let (mut parents, mut is_leaf) = (vec![(0, 0); goal], vec![true; goal]);
        for (&(from, to), &count) in counts.iter().filter(|&(&(from, to), _)| from < to && to < goal) {
            parents[to] = parents[to].max((count, from));
        }
        for (group, &(_, parent)) in parents.iter().enumerate().skip(1) {
            is_leaf[parent] = false;
            let first = self.all[nodes[group].id - graph.nodes.len()].members[0];
            let supplied = || graph.edges.get(&(0, first)).cloned().unwrap_or_default();
            edges.entry((parent, group)).or_insert_with(supplied).is_direct = true;
        }
        for (earlier, parts) in self.all.windows(2).enumerate() {
            if let Some(edge) =
                edges.get_mut(&(place[earlier], place[earlier + 1])).filter(|_| parts[0].owner == parts[1].owner)
            {
                (edge.is_direct, is_leaf[place[earlier]]) = (true, false);
            }
        }
        edges.iter_mut().filter(|(pair, _)| pair.1 == goal).for_each(|(pair, edge)| edge.is_direct = is_leaf[pair.0]);
        Graph { nodes, edges }
    }

    /// For each group its steps, with the other steps and the timed changes that they follow directly.
    pub(super) fn insides(&self) -> impl Iterator<Item = Graph<'c>> {
        let (graph, goal) = (self.graph, self.graph.nodes.len() - 1);
        let mut touching = vec![Vec::new(); self.all.len()];
        for (&(from, to), edge) in &graph.edges {
            let group = self.group_of[if to == goal { from } else { to }];
            group.into_iter().for_each(|group| touching[group].push((from, to, edge)));
        }
        touching.into_iter().enumerate().map(move |(group, touching)| {
            let is_member = |node: usize| self.group_of[node] == Some(group);
            let leaders = touching.iter().filter(|(.., edge)| edge.is_direct).map(|&(from, ..)| from);
            let mut shown: IndexSet<usize> = self.all[group].members.iter().copied().chain(leaders).collect();
            shown.extend([0, goal]);
            shown.sort_unstable();
            let place = |node: usize| shown.get_index_of(&node);
            let drawn =
                touching.iter().filter_map(|&(from, to, edge)| Some(((place(from)?, place(to)?), edge.clone())));
            let mut edges: IndexMap<_, Edge> = drawn.collect();
            // The chain that implies a link may run through other groups, so each step keeps its latest one.
            let mut latest = IndexMap::<usize, usize>::default();
            for &(from, to) in edges.keys().filter(|&&(from, to)| from < to && is_member(shown[from])) {
                latest.entry(to).and_modify(|it| *it = from.max(*it)).or_insert(from);
            }
            latest.into_iter().for_each(|(to, from)| edges[&(from, to)].is_direct = true);
            let node = |&index: &usize| {
                let (actor, node) = self.entry(index);
                let is_outside = actor.step().is_some() && !is_member(index);
                (actor, Node { kind: if is_outside { Kind::Outside } else { node.kind }, ..node })
            };
            Graph { nodes: shown.iter().map(node).collect(), edges }
        })
    }

    fn entry(&self, index: usize) -> (Actor, Node) {
        (self.graph.nodes.keys()[index], self.graph.nodes[index].clone())
    }
}

fn steps<'g>(graph: &'g Graph) -> impl Iterator<Item = (usize, usize)> + 'g {
    graph.nodes.keys().enumerate().filter_map(|(node, actor)| Some((node, actor.step()?)))
}

/// `None` unless most steps have a resource, and there are several.
fn by_resource(causal: &CausalPlan, graph: &Graph) -> Option<Owners> {
    let mut owners = IndexMap::<_, Vec<usize>>::default();
    steps(graph).for_each(|(node, step)| owners.entry(causal.resource(step)).or_default().push(node));
    let without = owners.get(&None).map_or(0, Vec::len);
    if owners.keys().flatten().count() < 2 || 2 * without > causal.plan().steps().len() {
        return None;
    }
    owners.sort_by_cached_key(|name, _| (name.is_none(), name.map(natural_order)));
    Some(owners.into_iter().map(|(name, members)| (name.unwrap_or("no resource").into(), members)).collect())
}

/// Each step goes with the first goal that it serves, directly or through other steps.
fn by_goal(graph: &Graph) -> Owners {
    let goal = graph.nodes.len() - 1;
    let (mut suppliers, mut achievers) = (vec![Vec::new(); goal + 1], Vec::new());
    for (&(from, to), edge) in graph.edges.iter().filter(|&(&(from, _), _)| graph.nodes.keys()[from].step().is_some()) {
        match edge.conditions.first() {
            Some(&condition) if to == goal => achievers.push((from, condition)),
            Some(_) => suppliers[to].push(from),
            None => {}
        }
    }
    achievers.sort_unstable();
    let mut served = vec![None; goal + 1];
    achievers.iter().for_each(|&(node, condition)| served[node] = Some(condition));
    for (node, condition) in achievers {
        let mut open = vec![node];
        while let Some(node) = open.pop() {
            for &supplier in &suppliers[node] {
                if served[supplier].is_none() {
                    served[supplier] = Some(condition);
                    open.push(supplier);
                }
            }
        }
    }
    let mut owners = IndexMap::<_, Vec<usize>>::default();
    steps(graph).for_each(|(node, _)| owners.entry(served[node]).or_default().push(node));
    owners.into_iter().map(|(name, members)| (name.unwrap_or("no goal").into(), members)).collect()
}

fn merged(owners: Owners) -> Owners {
    let merge = |run: &[(String, Vec<usize>)]| {
        let mut members: Vec<usize> = run.iter().flat_map(|owner| &owner.1).copied().collect();
        members.sort_unstable();
        (if run.len() == 1 { run[0].0.clone() } else { format!("{} and {} more", run[0].0, run.len() - 1) }, members)
    };
    owners.chunks(owners.len().div_ceil(MAX_OWNERS)).map(merge).collect()
}

fn summary(graph: &Graph, members: &[usize], is_temporal: bool) -> String {
    let nodes = || members.iter().map(|&node| &graph.nodes[node]);
    let critical = nodes().filter(|node| node.kind == Kind::Critical).count();
    let span = (graph.nodes[members[0]].interval.0, nodes().map(|node| node.interval.1).fold(0.0, f64::max));
    let mut parts = vec![counted(members.len(), "step")];
    parts.extend((critical > 0).then(|| format!("{critical} on the critical path")));
    parts.extend(is_temporal.then(|| interval(span)));
    parts.join(", ")
}
