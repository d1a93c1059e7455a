//! A map as a PDDL task, with its route as the plan.

use super::map::Map;
use crate::base::{Decimal, Error, ErrorKind};
use crate::cli::output;
use crate::path::{Graph, Node};
use std::fmt::Write;
use std::path::Path;

/// A larger problem could not be read back.
const MAX_PROBLEM_BYTES: usize = 500 << 20;
const DOMAIN: &str = "\
(define (domain route)
  (:requirements :strips :typing :action-costs)
  (:types place)
  (:predicates (at ?place - place) (open ?from ?to - place))
  (:functions (total-cost) (distance ?from ?to - place))
  (:action move
    :parameters (?from ?to - place)
    :precondition (and (at ?from) (open ?from ?to))
    :effect (and (not (at ?from)) (at ?to) (increase (total-cost) (distance ?from ?to)))))
";

pub(super) fn at(place: &str) -> String {
    format!("(at {place})")
}

pub(super) fn open(from: &str, to: &str) -> String {
    format!("(open {from} {to})")
}

pub(super) fn distance(from: &str, to: &str) -> String {
    format!("(distance {from} {to})")
}

pub(super) fn step(from: &str, to: &str) -> String {
    format!("(move {from} {to})")
}

pub(super) fn export(folder: &Path, map: &impl Map, start: Node, goal: Node, route: &[Node]) -> Result<(), Error> {
    let problem = problem(map, start, goal)?;
    let moves = route.windows(2).map(|pair| step(&map.object(pair[0]), &map.object(pair[1])) + "\n");
    let plan = if route.last() == Some(&goal) { moves.collect() } else { "; No route was found.\n".to_owned() };
    let failed = |cause: std::io::Error| {
        Error::input(ErrorKind::Io, format!("cannot create `{}`: {}", folder.display(), cause.kind()))
    };
    std::fs::create_dir_all(folder).map_err(failed)?;
    let files = [("domain.pddl", DOMAIN), ("problem.pddl", &problem), ("route.plan", &plan)];
    files.into_iter().try_for_each(|(name, text)| output::write_atomically(&folder.join(name), text))
}

fn problem(map: &impl Map, start: Node, goal: Node) -> Result<String, Error> {
    let (graph, mut objects, mut facts) = (map.graph(), String::new(), String::new());
    for node in 0..graph.node_count() as Node {
        let (from, mut edges) = (map.object(node), Vec::new());
        let _ = write!(objects, "{}{from}", if node % 10 == 0 { "\n    " } else { " " });
        graph.successors(node, |to, cost| edges.push((to, cost)));
        // Of parallel edges, a route takes the cheapest.
        edges.sort_unstable();
        edges.dedup_by_key(|edge| edge.0);
        for (to, cost) in edges {
            let (to, cost) = (map.object(to), Decimal(cost as f64 / graph.unit() as f64));
            let _ = write!(facts, "\n    {} (= {} {cost})", open(&from, &to), distance(&from, &to));
        }
        if objects.len() + facts.len() > MAX_PROBLEM_BYTES {
            return Err(Error::input(
                ErrorKind::TooLarge,
                format!("--export-pddl: the problem would be over {} MiB", MAX_PROBLEM_BYTES >> 20),
            ));
        }
    }
    let (start, goal) = (at(&map.object(start)), at(&map.object(goal)));
    Ok(format!(
        "(define (problem trip)\n  (:domain route)\n  (:objects{objects} - place)\n  \
         (:init\n    {start} (= (total-cost) 0){facts})\n  (:goal {goal})\n  (:metric minimize (total-cost)))\n"
    ))
}
