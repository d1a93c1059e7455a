//! Grids and graphs, each with the searches that remember it.

use crate::convert::{Text, exception, raise, refuse};
use crate::work::Limits;
use pyo3::prelude::*;
use replan::path::{self, AStar, DStarLite, Graph as _, Moves, Network, Node, Router};
use std::num::NonZeroU8;

type Cell = (i64, i64);
/// The places, the cost, and the nodes expanded.
type Found<Place> = Option<(Vec<Place>, f64, u64)>;

/// Edge costs are kept to nine decimals, as in a graph that is read from a file.
const UNIT: f64 = 1e9;
const MAX_COST: f64 = 1e10;

#[derive(Default)]
struct Routers {
    astar: AStar,
    /// Absent until it is first asked for, so that changes do not pile up for nobody.
    incremental: Option<DStarLite>,
}

impl Routers {
    fn changed(&mut self, nodes: Vec<Node>) {
        self.astar.changed(nodes.iter().copied());
        if let Some(router) = &mut self.incremental {
            router.changed(nodes);
        }
    }

    fn route(
        &mut self,
        py: Python<'_>,
        graph: &(impl path::Graph + Sync),
        (start, goal): (Node, Node),
        incremental: bool,
        limits: &Limits,
    ) -> PyResult<Found<Node>> {
        if incremental {
            // A* would otherwise hoard every change that it is told of.
            self.astar = AStar::new();
        }
        let mut expanded = 0;
        let watch = |_| expanded += 1;
        let found = limits.run(py, |budget| match incremental {
            true => self.incremental.get_or_insert_default().route_watching(graph, start, goal, budget, watch),
            false => self.astar.route_watching(graph, start, goal, budget, watch),
        })?;
        let route = found.map_err(|stop| exception("NoAnswerError", &stop.to_string()))?;
        Ok(route.map(|route| (route.nodes, route.cost, expanded)))
    }
}

fn moves(diagonal: bool) -> Moves {
    if diagonal { Moves::Eight } else { Moves::Four }
}

#[pyclass(module = "replan._native")]
pub struct Grid(path::Grid, Routers);

impl Grid {
    fn node(&self, (x, y): Cell) -> PyResult<Node> {
        let node = x.try_into().ok().zip(y.try_into().ok()).and_then(|(x, y)| self.0.node(x, y));
        node.ok_or_else(|| refuse(format!("({x}, {y}) is off the grid of {} by {}", self.0.width(), self.0.height())))
    }
}

#[pymethods]
impl Grid {
    #[new]
    fn new(width: u32, height: u32, diagonal: bool) -> PyResult<Self> {
        Ok(Self(path::Grid::new(width, height, moves(diagonal)).map_err(raise)?, Routers::default()))
    }

    #[staticmethod]
    fn read(map: Text, diagonal: bool) -> PyResult<Self> {
        Ok(Self(path::Grid::read(&map.source(), moves(diagonal)).map_err(raise)?, Routers::default()))
    }

    fn size(&self) -> (u32, u32) {
        (self.0.width(), self.0.height())
    }

    fn cost(&self, cell: Cell) -> PyResult<Option<u8>> {
        Ok(self.0.cost(self.node(cell)?).map(NonZeroU8::get))
    }

    fn set_open(&mut self, cells: Vec<Cell>, open: bool) -> PyResult<()> {
        for node in cells.into_iter().map(|cell| self.node(cell)).collect::<PyResult<Vec<_>>>()? {
            self.1.changed(if open { self.0.free(node) } else { self.0.block(node) });
        }
        Ok(())
    }

    fn set_cost(&mut self, cell: Cell, cost: i64) -> PyResult<()> {
        let (node, checked) = (self.node(cell)?, cost.try_into().ok().and_then(NonZeroU8::new));
        let cost = checked.ok_or_else(|| refuse(format!("a cell's cost must be from 1 to 255, not {cost}")))?;
        self.1.changed(self.0.set_cost(node, cost));
        Ok(())
    }

    fn route(
        &mut self,
        py: Python<'_>,
        ends: (Cell, Cell),
        incremental: bool,
        limits: Limits,
    ) -> PyResult<Found<(u32, u32)>> {
        let ends = (self.node(ends.0)?, self.node(ends.1)?);
        let found = self.1.route(py, &self.0, ends, incremental, &limits)?;
        Ok(found.map(|(nodes, cost, effort)| (nodes.iter().map(|&it| self.0.position(it)).collect(), cost, effort)))
    }
}

#[pyclass(module = "replan._native")]
pub struct Graph(Network, Routers);

impl Graph {
    fn node(&self, name: &str) -> PyResult<Node> {
        self.0.find(name).ok_or_else(|| refuse(format!("the graph has no node `{name}`")))
    }
}

#[pymethods]
impl Graph {
    #[new]
    fn new() -> Self {
        Self(Network::new(0), Routers::default())
    }

    #[staticmethod]
    fn read(edges: Text, undirected: bool) -> PyResult<Self> {
        Ok(Self(Network::read(&edges.source(), undirected).map_err(raise)?, Routers::default()))
    }

    fn set_edge(&mut self, from: &str, to: &str, cost: Option<f64>, beside: bool) -> PyResult<()> {
        let (from, to) = match cost {
            Some(cost) if (0.0..=MAX_COST).contains(&cost) => (self.0.add_node(from), self.0.add_node(to)),
            Some(cost) => return Err(refuse(format!("the cost {cost} is not a number from 0 to {MAX_COST}"))),
            None => (self.node(from)?, self.node(to)?),
        };
        match cost.map(|cost| (cost * UNIT).round() as u64) {
            Some(cost) if beside => self.0.add_edge(from, to, cost),
            cost => _ = self.0.set_edge(from, to, cost),
        }
        self.1.changed(vec![from]);
        Ok(())
    }

    fn route(
        &mut self,
        py: Python<'_>,
        ends: (String, String),
        incremental: bool,
        limits: Limits,
    ) -> PyResult<Found<String>> {
        let ends = (self.node(&ends.0)?, self.node(&ends.1)?);
        let found = self.1.route(py, &self.0, ends, incremental, &limits)?;
        let divisor = UNIT / self.0.unit() as f64;
        Ok(found
            .map(|(nodes, cost, effort)| (nodes.iter().map(|&it| self.0.name(it)).collect(), cost / divisor, effort)))
    }
}
