//! Every search that can be chosen by name. The program's help, Python and `bench` all read this table.

use crate::base::{Budget, Error, ErrorKind, Score};
use crate::solve::analysis::{Context, TaskView};
use crate::solve::heuristic;
use crate::solve::heuristic::admissible::{InheritedCuts, PatternDatabases};
use crate::solve::search::astar::{AStar, AStarTables};
use crate::solve::search::{
    Bfws, Cells, Config, Focus, GoalAgenda, HeuristicNovelty, Insertion, LazyGbfs, Macros, Restarts, Strategy, Symbolic,
};
use crate::solve::tuning;
use std::fmt;

pub(super) type Boxed<'t> = Box<dyn Strategy + 't>;
/// From a bound and a seed. `None` if the tables lack what the search needs.
type StartAStar = for<'t> fn(&'t AStarTables<'t>, Score, u64, &'t Budget) -> Option<Boxed<'t>>;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// Runs the satisficing searches that have a share in the task.
    Portfolio,
    /// Runs on any task. Its share in the portfolio is zero where it is left out.
    Satisficing {
        complete: bool,
        share: fn(Context) -> u64,
        start: for<'t> fn(Context<'t>, u64) -> Boxed<'t>,
    },
    /// Runs all the optimal searches.
    OptimalPortfolio,
    /// Runs on tasks without time whose steps cost nothing negative. Its share is the one that it has while behind.
    Optimal {
        share: u64,
        /// It joins only a search for a proof, and only once the others have failed for a while.
        late: bool,
        start: StartAStar,
    },
    Lifted,
    Piecewise,
    Navigation,
}

/// Makes an enum with a variant for each row: the variant, its name, its help and what it runs.
macro_rules! catalog {
    (enum $Search:ident; $($variant:ident $name:literal $help:literal => $kind:expr;)*) => {
        /// Which search to run. It parses from, and prints as, its [`name`](Self::name).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $Search {
            $(#[doc = $help] $variant,)*
        }

        impl $Search {
            /// Every search.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            fn row(self) -> (&'static str, &'static str, Kind) {
                match self {
                    $(Self::$variant => ($name, $help, $kind),)*
                }
            }
        }
    };
}

catalog! {
    enum Search;
    Auto "auto" "Several searches side by side, chosen for the task" => Kind::Portfolio;
    Greedy "greedy" "Lazy greedy search with relaxed plans, landmarks, preferred operators and novelty"
        => complete(|_| tuning::GREEDY_SHARE, |it, seed| gbfs(it, Config::ff().and(heuristic::landmark_count::new).exploring(), seed));
    Lookahead "lookahead" "Greedy search that runs as much of each relaxed plan as it can"
        => complete(|_| tuning::LOOKAHEAD_SHARE, |it, seed| gbfs(it, Config::restoring_lookahead(), seed));
    Width "width" "Best-first width search"
        => incomplete(|_| tuning::WIDTH_SHARE, |it, seed| Box::new(Bfws::new(it.for_any_plan(), seed)));
    Restarts "restarts" "Short randomised greedy searches" => complete(|_| tuning::RESTARTS_SHARE, restarts);
    Agenda "agenda" "Reaches the goals one at a time, in an order that it learns" => incomplete(agenda_share, agenda);
    Records "records" "Keeps the states that come closest to a numeric goal for some pair of facts and values"
        => incomplete(records_share, |it, _| Box::new(HeuristicNovelty::new(it.for_any_plan())));
    Cells "cells" "Keeps the cheapest state in each cell of a grid over the numbers, and refines the grid"
        => incomplete(cells_share, |it, _| Box::new(Cells::new(it.for_any_plan())));
    Macros "macros" "Greedy search that counts the states which reversible steps connect as one"
        => incomplete(macros_share, |it, seed| Box::new(Macros::new(it.for_any_plan(), seed)));
    Focus "focus" "Width search for one goal after another, on the facts that name the goal's objects"
        => incomplete(focus_share, |it, seed| Box::new(Focus::new(it.for_any_plan(), seed)));
    Distance "distance" "Greedy search on the goal's numeric gaps and on h-add"
        => complete(distance_share, |it, seed| gbfs(it, Config::guided_by(heuristic::goal_distance::new).and(heuristic::additive::new), seed));
    Earliest "earliest" "Greedy search that favours what is cheap and available soonest"
        => complete(earliest_share, |it, seed| Box::new(LazyGbfs::new(it, Config::cost_sensitive(it), seed)));
    Insertion "insertion" "Inserts one job after another into a schedule, where it adds least"
        => incomplete(|_| tuning::INSERTION_SHARE, |it, seed| Box::new(Insertion::new(it, seed)));
    Cea "cea" "Greedy search on the context-enhanced additive heuristic"
        => complete(|_| 0, |it, seed| gbfs(it, Config::guided_by(heuristic::cea::new), seed));
    WAStar "wastar" "Weighted A* on cost-sensitive relaxed plans, for cheaper first plans" => complete(|_| 0, wastar);
    AStar "astar" "`lm-cut`, `patterns` and `symbolic` side by side, for a plan that is proved best" => Kind::OptimalPortfolio;
    LmCut "lm-cut" "A* with LM-cut alone" => Kind::Optimal { share: tuning::LM_CUT_SHARE, late: false, start: lm_cut };
    Patterns "patterns" "A* with pattern databases alone" => Kind::Optimal { share: tuning::PATTERNS_SHARE, late: false, start: patterns };
    Symbolic "symbolic" "Optimal search over sets of states from both ends, for tasks without numbers, conditional effects or derived facts"
        => Kind::Optimal { share: tuning::SYMBOLIC_SHARE, late: true, start: symbolic };
    Lifted "lifted" "Width search and greedy search without grounding, for tasks without numeric conditions, time or derived predicates"
        => Kind::Lifted;
    Piecewise "piecewise" "Grounds only what one goal needs at a time, for tasks without time or derived predicates whose goals are facts"
        => Kind::Piecewise;
    DStarLite "dstar-lite" "D* Lite, for a task whose state is one agent's position" => Kind::Navigation;
}

fn complete(share: fn(Context) -> u64, start: for<'t> fn(Context<'t>, u64) -> Boxed<'t>) -> Kind {
    Kind::Satisficing { complete: true, share, start }
}

fn incomplete(share: fn(Context) -> u64, start: for<'t> fn(Context<'t>, u64) -> Boxed<'t>) -> Kind {
    Kind::Satisficing { complete: false, share, start }
}

pub(super) fn gbfs(context: Context, config: Config, seed: u64) -> Boxed {
    Box::new(LazyGbfs::new(context.for_any_plan(), config, seed))
}

fn wastar(context: Context, seed: u64) -> Boxed {
    Box::new(LazyGbfs::new(context, Config::weighted_astar(context, tuning::WASTAR_WEIGHT, None), seed))
}

fn restarts(context: Context, seed: u64) -> Boxed {
    let (context, landmarks) = (context.for_any_plan(), Config::ff().and(heuristic::landmark_count::new));
    let configs = [Config::restoring_lookahead(), landmarks, Config::cost_sensitive(context), Config::additive()];
    Box::new(Restarts::new(context, configs.map(Config::randomised).into(), seed))
}

fn agenda(context: Context, seed: u64) -> Boxed {
    let context = context.for_any_plan();
    let timed = Config::cost_sensitive(context);
    let configs = match context.deadlines {
        Some(_) => vec![timed.clone(), timed.clone().randomised(), timed.randomised()],
        None => vec![Config::ff().exploring().randomised(), Config::restoring_lookahead().randomised()],
    };
    Box::new(GoalAgenda::new(context, configs, seed))
}

fn lm_cut<'t>(tables: &'t AStarTables<'t>, bound: Score, _: u64, budget: &'t Budget) -> Option<Boxed<'t>> {
    Some(Box::new(AStar::new(tables, bound, InheritedCuts::new(&tables.graph, budget))))
}

fn patterns<'t>(tables: &'t AStarTables<'t>, bound: Score, seed: u64, budget: &'t Budget) -> Option<Boxed<'t>> {
    let databases = PatternDatabases::new(tables.variables.as_ref()?, &tables.prices, seed, budget);
    Some(Box::new(AStar::new(tables, bound, databases)))
}

fn symbolic<'t>(tables: &'t AStarTables<'t>, bound: Score, seed: u64, budget: &'t Budget) -> Option<Boxed<'t>> {
    Some(Box::new(Symbolic::new((tables.variables.as_ref()?, &tables.prices), bound, seed, budget)?))
}

fn agenda_share(context: Context) -> u64 {
    match context.deadlines {
        // Its restarts also help towards one amount.
        _ if context.view.task.goal.len() < 2 && !context.view.task.is_numeric() => 0,
        Some(_) => tuning::URGENT_AGENDA_SHARE,
        None => tuning::AGENDA_SHARE,
    }
}

/// One distance says most where the goal is one amount.
fn records_share(context: Context) -> u64 {
    let amounts = context.view.task.goal.iter().filter_map(|&goal| context.view.task.comparison(goal));
    if (1..=tuning::MAX_RECORDS_GOALS).contains(&amounts.count()) { tuning::RECORDS_SHARE } else { 0 }
}

/// With many comparisons, few states share a cell.
fn cells_share(context: Context) -> u64 {
    let TaskView { task, timing, .. } = context.view;
    match task.comparisons.len() {
        count if count == 0 || count > tuning::MAX_CELL_COMPARISONS || timing.is_some() => 0,
        _ if task.basic_facts <= tuning::FEW_FACTS => tuning::FEW_FACTS_CELLS_SHARE,
        _ => tuning::CELLS_SHARE,
    }
}

fn macros_share(context: Context) -> u64 {
    let TaskView { task, timing, .. } = context.for_any_plan().view;
    if !task.is_numeric() && timing.is_none() && Macros::has_walks(task) { tuning::MACROS_SHARE } else { 0 }
}

fn focus_share(context: Context) -> u64 {
    let TaskView { task, timing, objects, .. } = context.for_any_plan().view;
    if !task.is_numeric() && timing.is_none() && objects.is_some() { tuning::FOCUS_SHARE } else { 0 }
}

fn distance_share(context: Context) -> u64 {
    if context.view.task.is_numeric() { tuning::DISTANCE_SHARE } else { 0 }
}

fn earliest_share(context: Context) -> u64 {
    if context.for_any_plan().view.timing.is_some() { tuning::EARLIEST_SHARE } else { 0 }
}

impl Search {
    /// What the command line, Python and [`Statistics::search`](crate::Statistics::search) call it.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// One line on what it does.
    pub fn description(self) -> &'static str {
        self.row().1
    }

    /// Whether it finds a plan, or proves that there is none, on every finite task without time that it accepts.
    pub fn is_complete(self) -> bool {
        self != Self::Symbolic
            && !matches!(self.kind(), Kind::Satisficing { complete: false, .. } | Kind::Lifted | Kind::Piecewise)
    }

    pub(crate) fn is_optimal(self) -> bool {
        matches!(self.kind(), Kind::OptimalPortfolio | Kind::Optimal { .. })
    }

    pub(crate) fn kind(self) -> Kind {
        self.row().2
    }
}

#[allow(clippy::derivable_impls, reason = "the rows of the catalog take no attributes")]
impl Default for Search {
    fn default() -> Self {
        Self::Auto
    }
}

impl fmt::Display for Search {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl std::str::FromStr for Search {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|search| search.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|search| search.name()).collect();
            Error::input(
                ErrorKind::InvalidValue,
                format!("there is no search `{name}`; there are {}", names.join(", ")),
            )
        })
    }
}
