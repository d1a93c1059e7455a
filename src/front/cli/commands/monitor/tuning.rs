//! The flags that tune a monitor.

use crate::engine::monitor::{Settings, Trigger};
use std::num::NonZeroU32;

#[derive(clap::Args)]
#[command(next_help_heading = "Deciding")]
pub(super) struct Tuning {
    /// When to search: `event`, `never`, `every-step` or `every-N`
    #[arg(long, value_name = "WHEN", default_value = "event", value_parser = trigger)]
    trigger: Trigger,
    /// Reconstruct a plan without times when a break reaches more than this share of the steps
    #[arg(long, value_name = "SHARE", default_value_t = Settings::default().reach)]
    reach: f64,
    /// What a repair charges for adding or removing a step [default: the cost of a typical step]
    #[arg(long, value_name = "COST")]
    change_cost: Option<f64>,
    /// What a repair charges for moving a start by one unit of time [default: one change for the plan's length]
    #[arg(long, value_name = "COST")]
    shift_cost: Option<f64>,
    /// Leave the plan as it is for this long from now, unless a break forces a change
    #[arg(long, value_name = "TIME", default_value_t = Settings::default().freeze)]
    freeze: f64,
    /// Believe a report from this weight, which is confidence times trust
    #[arg(long, value_name = "WEIGHT", default_value_t = Settings::default().accept)]
    accept: f64,
    /// Never search because of a report of at most this weight
    #[arg(long, value_name = "WEIGHT", default_value_t = Settings::default().weak)]
    weak: f64,
    /// What it costs if the plan fails
    #[arg(long, value_name = "COST", default_value_t = Settings::default().loss)]
    loss: f64,
    /// What a search costs
    #[arg(long, value_name = "COST", default_value_t = Settings::default().planning_cost)]
    planning_cost: f64,
    /// What a change of plan costs
    #[arg(long, value_name = "COST", default_value_t = Settings::default().switching_cost)]
    switching_cost: f64,
    /// What is added for each change of plan since a step was last done
    #[arg(long, value_name = "COST", default_value_t = Settings::default().churn_cost)]
    churn_cost: f64,
    /// The share of the remaining cost that a better plan must save
    #[arg(long, value_name = "SHARE", default_value_t = Settings::default().margin)]
    margin: f64,
    /// The least time from a change of plan to a switch to a better one
    #[arg(long, value_name = "TIME", default_value_t = Settings::default().dwell)]
    dwell: f64,
    /// Look for a better plan after changes outside the footprint too
    #[arg(long)]
    opportunistic: bool,
    /// How often a failed step is sent again before it is planned around
    #[arg(long, value_name = "N", default_value_t = Settings::default().retries)]
    retries: u32,
    /// Take a step's outcome as unknown once it is overdue by this much
    #[arg(long, value_name = "TIME")]
    step_timeout: Option<f64>,
    /// What step IDs begin with
    #[arg(long, value_name = "TEXT", default_value_t = Settings::default().key_prefix)]
    key_prefix: String,
}

impl Tuning {
    pub(super) fn settings(&self) -> Settings {
        Settings {
            trigger: self.trigger,
            reach: self.reach,
            change_cost: self.change_cost,
            shift_cost: self.shift_cost,
            freeze: self.freeze,
            accept: self.accept,
            weak: self.weak,
            loss: self.loss,
            planning_cost: self.planning_cost,
            switching_cost: self.switching_cost,
            churn_cost: self.churn_cost,
            margin: self.margin,
            dwell: self.dwell,
            opportunistic: self.opportunistic,
            retries: self.retries,
            step_timeout: self.step_timeout,
            key_prefix: self.key_prefix.clone(),
        }
    }
}

fn trigger(text: &str) -> Result<Trigger, String> {
    match text {
        "event" => Ok(Trigger::Event),
        "never" => Ok(Trigger::Never),
        "every-step" => Ok(Trigger::Every(NonZeroU32::MIN)),
        _ => (text.strip_prefix("every-").and_then(|steps| steps.parse().ok()).map(Trigger::Every))
            .ok_or_else(|| "expected `event`, `never`, `every-step`, or a period such as `every-5`".to_owned()),
    }
}
