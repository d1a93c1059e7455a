//! An answer as a document: the route, and the same route as a plan with causal links.

use super::map::Map;
use super::pddl::{at, open, step};
use super::session::{Outcome, Reply};
use crate::base::IndexSet;
use crate::path::{Node, RouteDiff};
use crate::wire::RouteLinkEnd::{Boundary, Step};
use crate::wire::{MoveDiff, RouteDocument, RouteLink, RoutePlan, RouteStep, ScratchRoute, VERSION};

/// `old` is what was left of the previous route, if there was a previous answer.
pub(super) fn describe(map: &impl Map, reply: &Reply, old: Option<&[Node]>, with_plan: bool) -> RouteDocument {
    let compare =
        |outcome: &Outcome| old.filter(|_| outcome.result.is_ok()).map(|old| RouteDiff::between(old, outcome.nodes()));
    let (main, diff) = (&reply.main, compare(&reply.main));
    RouteDocument {
        version: VERSION,
        status: status(main),
        reason: main.result.as_ref().err().map(ToString::to_string),
        cost: main.cost(),
        path: main.nodes().iter().map(|&node| map.place(node)).collect(),
        expanded: main.work.expanded,
        seconds: reply.scratch.as_ref().map(|_| main.work.seconds),
        distance: diff.as_ref().map(RouteDiff::distance),
        scratch: reply.scratch.as_ref().map(|scratch| ScratchRoute {
            status: status(scratch),
            cost: scratch.cost(),
            distance: compare(scratch).as_ref().map(RouteDiff::distance),
            expanded: scratch.work.expanded,
            seconds: scratch.work.seconds,
        }),
        optimal: None,
        matches: None,
        searches: None,
        walked: None,
        plan: with_plan.then(|| plan(map, main.nodes(), diff)),
    }
}

fn status(outcome: &Outcome) -> &'static str {
    match outcome.result {
        Ok(Some(_)) => "solved",
        Ok(None) => "unsolvable",
        Err(_) => "stopped",
    }
}

fn plan(map: &impl Map, nodes: &[Node], diff: Option<RouteDiff>) -> RoutePlan {
    let objects: Vec<_> = nodes.iter().map(|&node| map.object(node)).collect();
    let mut links = Vec::new();
    for (index, here) in objects.iter().enumerate() {
        let next = objects.get(index + 1);
        let to = next.map_or(Boundary("goal"), |_| Step(index));
        links.push(RouteLink { from: index.checked_sub(1).map_or(Boundary("init"), Step), to, condition: at(here) });
        links.extend(next.map(|next| RouteLink { from: Boundary("init"), to, condition: open(here, next) }));
    }
    let given = links.iter().filter(|link| matches!(link.from, Boundary(_)));
    let footprint: IndexSet<_> = given.map(|link| link.condition.clone()).collect();
    let spell =
        |moves: Vec<(Node, Node)>| moves.into_iter().map(|(a, b)| step(&map.object(a), &map.object(b))).collect();
    RoutePlan {
        steps: objects
            .windows(2)
            .map(|pair| RouteStep { action: "move", args: [pair[0].clone(), pair[1].clone()] })
            .collect(),
        links,
        footprint: footprint.into_iter().collect(),
        diff: diff.map(|diff| MoveDiff {
            kept: spell(diff.kept),
            removed: spell(diff.removed),
            added: spell(diff.added),
        }),
    }
}
