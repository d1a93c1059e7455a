//! The arguments of `replan repair`.

use super::flags::{Constraints, Situation};
use crate::front::cli::output;
use crate::front::cli::planning::Planning;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan repair domain.pddl now.pddl remaining.plan
  replan repair domain.pddl problem.pddl old.plan \\
      --executed 3 --false '(road mill school)' --compare
  replan repair domain.pddl problem.pddl old.plan \\
      --at 12.5 --changes changes.json --min-distance
  replan repair domain.pddl problem.pddl old.plan \\
      --at 300 --remove-object robot2 --objective balanced --partial --freeze 15")]
pub(in crate::front::cli) struct Args {
    /// The domain file, or - for standard input
    pub(super) domain: PathBuf,
    /// The world as it is now; with --executed or --at, as it was when the plan began
    pub(super) problem: PathBuf,
    /// The steps not yet run; with --executed or --at, the whole plan
    pub(super) old_plan: PathBuf,
    /// What to minimise
    #[arg(long, value_enum, default_value_t = Aim::Distance)]
    pub(super) objective: Aim,
    /// Prove the distance least, or at a limit return the best so far
    #[arg(long)]
    pub(super) min_distance: bool,
    /// Keep old steps that the change has left without a purpose, for a smaller distance
    #[arg(long)]
    pub(super) keep_idle: bool,
    /// Also plan from scratch, and say which plan to take
    #[arg(long)]
    pub(super) compare: bool,
    /// Also list the repairs that no other beats in both cost and distance
    #[arg(long)]
    pub(super) front: bool,
    /// Keep improving the repair until a limit or an interrupt, and then return the best
    #[arg(long, conflicts_with_all = ["front", "min_distance"])]
    pub(super) anytime: bool,
    /// The price of adding or removing a step [default: the cost of a typical old step; a quarter of it for --compare with the distance objective]
    #[arg(long, value_name = "COST", allow_negative_numbers = true)]
    pub(super) change_cost: Option<f64>,
    /// The price of moving a start by one unit of time [default: a change, over the old plan's length]
    #[arg(long, value_name = "COST", allow_negative_numbers = true)]
    pub(super) shift_cost: Option<f64>,
    /// Obey the prohibitions and budgets of this rules file
    #[arg(long, value_name = "FILE")]
    pub(super) rules: Option<PathBuf>,
    /// Also write the changed world to this file, as a problem that the repair solves
    #[arg(long, value_name = "FILE", value_parser = output::file_name())]
    pub(super) problem_file: Option<PathBuf>,
    #[command(flatten)]
    pub(super) planning: Planning,
    #[command(flatten)]
    pub(super) situation: Situation,
    #[command(flatten)]
    pub(super) constraints: Constraints,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Aim {
    /// The fewest changes, and then the best metric
    Distance,
    /// The metric, plus a price on each change and each shifted start
    Balanced,
}
