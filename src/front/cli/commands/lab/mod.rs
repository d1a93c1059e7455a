//! `replan lab`.

mod controllers;
mod map;
mod worlds;

use crate::base::{Budget, Decimal, Error, Source};
use crate::front::bench::word;
use crate::front::cli::limits::Limits;
use crate::front::cli::output::Format;
use crate::front::cli::{Answer, Reading, output};
use crate::path::Network;
use clap::ValueEnum;
use controllers::{Controller, Trip};
use map::Map;
use serde_json::{Value, json};
use std::path::PathBuf;
use worlds::{Choices, World};

/// The route is S A B G. There is a longer way by C and D, a way back from B, and a second goal H.
const GRAPH: &str = "from,to,cost\nS,A,1\nA,B,1\nB,G,1\nA,C,1\nC,D,1\nD,G,1\nB,A,1\nD,H,1\n";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan lab
  replan lab --format json")]
pub(in crate::front::cli) struct Args {
    /// Your own graph: an edge list in CSV or DIMACS
    #[arg(long, value_name = "FILE", requires_all = ["from", "to"])]
    graph: Option<PathBuf>,
    /// Each edge of the graph goes both ways
    #[arg(long, requires = "graph")]
    undirected: bool,
    #[command(flatten)]
    choices: Choices,
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    limits: Limits,
}

type Results<'w> = Vec<(&'w World, Vec<(Controller, Trip)>)>;

impl Args {
    pub(super) fn run(self, reading: Reading) -> Result<Answer, Error> {
        let input = reading.within(&Budget::unlimited());
        let source = self.graph.as_ref().map_or(Ok(Source::new("<lab>", GRAPH)), |path| input.source(path, "graph"))?;
        let map = Map::new(Network::read(&source, self.undirected)?);
        let Some(worlds) = self.choices.worlds(&map)? else {
            output::remark("no route leads from the start to the goal");
            return self.print(&map, &Vec::new(), "no-route").map(|()| Answer::No);
        };
        let (budget, mut results) = (self.limits.budget(), Results::new());
        for world in &worlds {
            let trips = Controller::value_variants().iter().map(|&it| Ok((it, it.drive(&map, world, &budget)?)));
            let trips = trips.collect::<Result<_, Error>>()?;
            if let Err(stop) = budget.check() {
                output::remark(&format!("no answer: {stop}"));
                return self.print(&map, &results, "stopped").map(|()| Answer::Unknown);
            }
            results.push((world, trips));
        }
        self.print(&map, &results, "complete").map(|()| Answer::Yes)
    }

    fn print(&self, map: &Map, results: &Results, status: &str) -> Result<(), Error> {
        match self.format {
            Format::Text => output::print(
                &results.iter().map(|(world, trips)| table(map, world, trips)).collect::<Vec<_>>().join("\n"),
            ),
            Format::Json => {
                let runs = results.iter().flat_map(|(world, trips)| trips.iter().map(|trip| row(map, world, trip)));
                output::print_json(
                    &json!({"version": crate::front::wire::VERSION, "status": status, "runs": runs.collect::<Value>()}),
                )
            }
        }
    }
}

fn row(map: &Map, world: &World, (controller, trip): &(Controller, Trip)) -> Value {
    json!({
        "world": world.name, "surprise": world.describe(map), "controller": word(controller), "outcome": word(&trip.ending),
        "searches": trip.searches, "cost": trip.cost, "route": map.names(&trip.route),
    })
}

fn table(map: &Map, world: &World, trips: &[(Controller, Trip)]) -> String {
    let line = |(controller, trip): &(Controller, Trip)| {
        let (name, route) = (word(controller), map.names(&trip.route).join(" "));
        format!("  {name:<16} {:<8} {:>8} {:>6}  {route}\n", word(&trip.ending), trip.searches, Decimal(trip.cost))
    };
    let heading = "  controller       outcome  searches   cost  route";
    format!("{}: {}\n{heading}\n{}", world.name, world.describe(map), trips.iter().map(line).collect::<String>())
}
