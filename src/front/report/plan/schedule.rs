//! A temporal plan as a Gantt chart: a lane for each step of a short plan, and for each resource or group of a long one.

use super::graph::{Graph, Node};
use super::groups::Groups;
use crate::base::HashSet;
use crate::base::arithmetic::sum;
use crate::check::causal::CausalPlan;
use crate::check::validate::Actor;
use crate::front::report::drawing::interval;
use crate::front::report::gantt::{Axis, Bar, Lane, gantt};
use maud::Markup;

pub(super) fn schedule(causal: &CausalPlan, graph: &Graph, groups: Option<&Groups>) -> Option<Markup> {
    let makespan = causal.verdict().makespan()?;
    let waiting: HashSet<Actor> = causal.critical_waits().iter().map(|(_, step)| step.actor).collect();
    let bar = |(actor, node): (&Actor, &Node)| Bar {
        id: node.id,
        span: node.interval,
        class: node.kind.class(),
        text: if groups.is_some() { node.label.clone() } else { String::new() },
        tooltip: format!("{}, {}", node.label, interval(node.interval)),
        latest_end: actor.step().map(|step| sum(node.interval.1, causal.timings()[step].slack)),
        flag: waiting.contains(actor).then_some("waits"),
    };
    let own_lane = |node: (&Actor, &Node)| vec![Lane { name: node.1.label.clone(), bars: vec![bar(node)] }];
    let has_own_lane = |&(actor, node): &(&Actor, &Node)| match actor {
        Actor::Running(_) => true,
        Actor::Step(_) | Actor::Timed(_) => groups.is_none() && node.interval.0 <= makespan,
        Actor::Init | Actor::Goal => false,
    };
    let mut bands: Vec<_> = graph.nodes.iter().filter(has_own_lane).map(own_lane).collect();
    for parts in groups.iter().flat_map(|groups| groups.all.chunk_by(|a, b| a.owner == b.owner)) {
        let members = parts.iter().flat_map(|part| &part.members).filter_map(|&index| graph.nodes.get_index(index));
        bands.push(vec![Lane { name: parts[0].owner.clone(), bars: members.map(bar).collect() }]);
    }

    Some(gantt(&bands, &Axis { range: (0.0, makespan), is_ordinal: false, mark: None }))
}
