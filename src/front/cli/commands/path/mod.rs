//! `replan path`.

mod changes;
mod document;
mod explore;
mod export;
mod map;
mod pddl;
mod session;
mod text;

use crate::base::{Budget, Diagnostic, Error, Source, bail};
use crate::front::cli::limits::Limits;
use crate::front::cli::output::Format;
use crate::front::cli::{Answer, Input, Reading, guard, output};
use crate::front::report::RoutePicture;
use crate::front::wire::RouteDocument;
use crate::path::{Grid, Moves, Scenario};
use changes::Changes;
use map::{EdgeList, Map};
use session::{Reply, Search, Session};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Once nobody reads the answers, how long a stream of changes has left to end and so to decide the exit code.
const UNHEARD: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan path floor.map --from 0,0 --to 23,11 --svg route.svg
  replan path floor.map --from 0,0 --to 23,11 --changes changes.jsonl --format json
  replan path roads.csv --from depot --to harbour --undirected")]
pub(in crate::front::cli) struct Args {
    /// A Moving AI map, or an edge list as CSV or DIMACS
    map: PathBuf,
    /// The start: a cell counted from 0,0 at the top left, or a node's name
    #[arg(long, value_name = "X,Y", required_unless_present = "scenario", allow_hyphen_values = true)]
    from: Option<String>,
    /// The goal
    #[arg(long, value_name = "X,Y", required_unless_present = "scenario", allow_hyphen_values = true)]
    to: Option<String>,
    /// Answer again after each line of this file (`-` for standard input), such as {"block": [[3, 4]], "move": [1, 2]}
    #[arg(long, value_name = "FILE")]
    changes: Option<PathBuf>,
    /// Answer the queries of a Moving AI scenario file, and check their costs
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "changes", "sensor", "svg", "export_pddl"])]
    scenario: Option<PathBuf>,
    /// Drive an agent that knows only the cells it has seen, up to this many cells away
    #[arg(long, value_name = "RADIUS", conflicts_with = "changes", value_parser = clap::value_parser!(u32).range(1..))]
    sensor: Option<u32>,
    /// The moves from a cell [default: 8]
    #[arg(long, value_name = "N", value_parser = ["4", "8"])]
    moves: Option<String>,
    /// Let each edge of an edge list go both ways
    #[arg(long)]
    undirected: bool,
    /// The search [default: dstar-lite with --changes, --sensor or --compare, otherwise astar]
    #[arg(long, value_name = "NAME", conflicts_with = "compare")]
    search: Option<Search>,
    /// Set D* Lite against A* in expansions and time
    #[arg(long)]
    compare: bool,
    /// How to print each answer
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Leave the steps, links, footprint and diff out of the JSON
    #[arg(long)]
    brief: bool,
    /// Draw the map, the last two routes and the cells searched between them
    #[arg(long, value_name = "FILE", value_parser = output::file_name())]
    svg: Option<PathBuf>,
    /// Write the final map and route as domain.pddl, problem.pddl and route.plan
    #[arg(long, value_name = "FOLDER")]
    export_pddl: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

impl Args {
    pub(super) fn run(self, reading: Reading) -> Result<Answer, Error> {
        let is_stdin = |path: &Path| path == Path::new("-");
        if is_stdin(&self.map) && self.changes.iter().chain(&self.scenario).any(|path| is_stdin(path)) {
            bail!(InvalidValue, "only one file can come from standard input");
        }
        guard::answer_in_json_with(document::stopped);
        let budget = self.limits.budget();
        self.check_outputs()?;
        let input = reading.within(&budget);
        let source = input.source(&self.map, "map")?;
        let answer = if is_grid(&self.map, &source) { Self::on_grid } else { Self::on_edges };
        answer(&self, source, &input, &budget)
    }

    fn check_outputs(&self) -> Result<(), Error> {
        let folder = self.export_pddl.as_deref().filter(|folder| folder.exists());
        let exported: Vec<_> = folder.into_iter().flat_map(export::files).collect();
        let drawing = self.svg.iter().map(|file| ("the drawing", file.as_path()));
        let outputs: Vec<_> = drawing.chain(exported.iter().map(|file| ("the export", file.as_path()))).collect();
        output::guard(std::iter::once(&self.map).chain(&self.changes), &outputs)?;
        folder.into_iter().try_for_each(export::check)
    }

    fn on_grid(&self, source: Source, input: &Input, budget: &Budget) -> Result<Answer, Error> {
        self.refuse(&[("--undirected", self.undirected)], "an edge list", "a grid")?;
        let mut grid =
            Grid::read(&source, if self.moves.as_deref() == Some("4") { Moves::Four } else { Moves::Eight })?;
        drop(source);
        if let Some(file) = &self.scenario {
            return self.scenarios(&grid, &input.source(file, "scenario")?, budget);
        }
        let mut picture = self.ends(&grid)?;
        let answer = match self.sensor {
            Some(radius) => self.explore(&grid, radius, &mut picture, budget)?,
            None => self.follow(&mut grid, &mut picture, input, budget)?,
        };
        if let Some(file) = &self.svg {
            guard::resume();
            output::write_atomically(file, &picture.svg(&grid))?;
        }
        self.export(&grid, &picture).map(|()| answer)
    }

    fn on_edges(&self, source: Source, input: &Input, budget: &Budget) -> Result<Answer, Error> {
        let flags = [
            ("--scenario", self.scenario.is_some()),
            ("--sensor", self.sensor.is_some()),
            ("--moves", self.moves.is_some()),
            ("--svg", self.svg.is_some()),
        ];
        self.refuse(&flags, "a grid", "an edge list")?;
        let mut edges = EdgeList::read(&source, self.undirected)?;
        drop(source);
        let mut picture = self.ends(&edges)?;
        let answer = self.follow(&mut edges, &mut picture, input, budget)?;
        if answer == Answer::No && !self.undirected && self.changes.is_none() {
            output::remark("note: edges go one way unless you pass --undirected");
        }
        self.export(&edges, &picture).map(|()| answer)
    }

    fn refuse(&self, flags: &[(&str, bool)], needed: &str, found: &str) -> Result<(), Error> {
        let Some((flag, _)) = flags.iter().find(|flag| flag.1) else { return Ok(()) };
        bail!(InvalidValue, "{flag} needs {needed}, and `{}` is {found}", self.map.display())
    }

    fn ends(&self, map: &impl Map) -> Result<RoutePicture, Error> {
        let (from, to) = (self.from.as_deref().unwrap_or_default(), self.to.as_deref().unwrap_or_default());
        let blame = |flag: &str, text: &str, cause: Diagnostic| Diagnostic {
            message: format!("{flag} {text}: {}", cause.message),
            ..cause
        };
        let start = map.find_standing(&from.into()).map_err(|cause| blame("--from", from, cause))?;
        let goal = map.find(&to.into()).map_err(|cause| blame("--to", to, cause))?;
        if let Err(cause) = map.find_standing(&to.into()) {
            output::report(&[Diagnostic::warning(blame("--to", to, cause).message)]);
        }
        Ok(RoutePicture::new(start, goal))
    }

    fn session(&self) -> Session {
        let reuses = self.changes.is_some() || self.sensor.is_some() || self.compare;
        let search = self.search.unwrap_or(if reuses { Search::DstarLite } else { Search::Astar });
        Session::new(search, self.compare, self.svg.is_some())
    }

    /// Answers once, and again after each change. The last answer is the command's.
    fn follow(
        &self,
        map: &mut impl Map,
        picture: &mut RoutePicture,
        input: &Input,
        budget: &Budget,
    ) -> Result<Answer, Error> {
        let mut changes = self.changes.as_deref().map(|path| Changes::open(path, input)).transpose()?;
        let (mut session, mut ahead) = (self.session(), None);
        let mut budget = budget.clone();
        let answer = loop {
            let mut reply = session.ask(map, picture.start, picture.goal, &budget)?;
            self.print(&document::describe(map, &reply, ahead.as_deref(), self.wants_plan()))?;
            picture.old_route = std::mem::replace(&mut picture.route, reply.main.nodes().to_vec());
            picture.searched = std::mem::take(&mut reply.main.searched);
            let Some(changes) = changes.as_mut().filter(|_| reply.answer() != Answer::Unknown) else {
                break reply.answer();
            };
            guard::resume();
            if changes.is_stream && output::is_closed() && budget.remaining().is_none_or(|left| left > UNHEARD) {
                budget = budget.with_time(UNHEARD);
            }
            match changes.next(&budget) {
                Ok(Some(line)) => session.changed(&line.apply(map, picture)?),
                Ok(None) => break reply.answer(),
                Err(Error::Stopped(stop)) => {
                    self.print(&document::describe(map, &Reply::at_once(Err(stop)), None, self.wants_plan()))?;
                    break Answer::Unknown;
                }
                Err(error) => return Err(error),
            }
            ahead = Some(reply.main.route().map_or(Vec::new(), |route| route.ahead_of(picture.start).to_vec()));
        };
        self.summarise(&session);
        Ok(answer)
    }

    fn explore(&self, grid: &Grid, radius: u32, picture: &mut RoutePicture, budget: &Budget) -> Result<Answer, Error> {
        let mut session = self.session();
        let total = explore::drive(grid, radius, &mut session, picture, budget)?;
        let mut document = document::describe(grid, &total, None, self.wants_plan());
        document.searches = Some(session.queries);
        document.walked = document.cost.is_none().then(|| picture.route.iter().map(|&node| grid.place(node)).collect());
        self.print(&document).map(|()| total.answer())
    }

    fn scenarios(&self, grid: &Grid, file: &Source, budget: &Budget) -> Result<Answer, Error> {
        let scenarios = Scenario::read_all(file, grid)?;
        // Published lengths assume diagonal moves.
        let checked = self.moves.as_deref() != Some("4");
        let (mut session, mut good) = (self.session(), 0);
        for (number, scenario) in (1..).zip(&scenarios) {
            guard::resume();
            session.reset();
            let reply = if grid.cost(scenario.start).is_some() {
                session.ask(grid, scenario.start, scenario.goal, budget)?
            } else {
                let (x, y) = grid.position(scenario.start);
                output::report(&[Diagnostic::warning(format!("scenario {number} starts in a wall, at {x},{y}"))]);
                Reply::at_once(Ok(None))
            };
            let mut document = document::describe(grid, &reply, None, self.wants_plan());
            if reply.answer() == Answer::Unknown {
                return self.print(&document).map(|()| Answer::Unknown);
            }
            let is_good = document.cost.is_some_and(|cost| !checked || scenario.matches(cost));
            (document.optimal, document.matches) = checked.then_some((scenario.optimal, is_good)).unzip();
            good += usize::from(is_good);
            self.print(&document)?;
        }
        let verdict = if checked { "match their published length" } else { "have a route" };
        output::remark(&format!("{good} of {} scenarios {verdict}", scenarios.len()));
        self.summarise(&session);
        Ok(if good == scenarios.len() { Answer::Yes } else { Answer::No })
    }

    fn wants_plan(&self) -> bool {
        self.format == Format::Json && !self.brief
    }

    fn print(&self, document: &RouteDocument) -> Result<(), Error> {
        match self.format {
            Format::Json => output::print_json(document),
            Format::Text => output::print(&text::answer(document, self.scenario.is_none())),
        }
    }

    fn summarise(&self, session: &Session) {
        if self.format == Format::Text {
            output::remark(&text::totals(session));
        }
    }

    fn export(&self, map: &impl Map, state: &RoutePicture) -> Result<(), Error> {
        let Some(folder) = &self.export_pddl else { return Ok(()) };
        guard::resume();
        export::write(folder, map, state.start, state.goal, &state.route)
    }
}

/// A grid is known by its header, or else by its extension, so that a broken one still gets a grid's errors.
fn is_grid(path: &Path, source: &Source) -> bool {
    let first = source.text().trim_start().chars().take_while(|c| !matches!(c, '\r' | '\n')).take(200);
    let first = first.collect::<String>().to_lowercase();
    let is_header = matches!(first.split_whitespace().collect::<Vec<_>>()[..], ["type" | "height" | "width", _]);
    (is_header && !first.contains([',', ';'])) || path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("map"))
}
