//! The options of one solve or repair that the planner holds.

use replan::{Options, Planner, Quality};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Aims {
    optimal: bool,
    pub anytime: bool,
    max_cost: Option<f64>,
    top_k: Option<usize>,
    partial: bool,
    priorities: BTreeMap<String, f64>,
    margin: f64,
    window_margin: f64,
}

impl Aims {
    /// The planner has its usual options again afterwards.
    pub fn during<T>(&self, planner: &mut Planner, work: impl FnOnce(&mut Planner) -> T) -> T {
        let usual = planner.options().clone();
        self.apply(planner.options_mut());
        let result = work(planner);
        *planner.options_mut() = usual;
        result
    }

    pub fn apply(&self, options: &mut Options) {
        options.quality = match (self.optimal, self.anytime) {
            (true, _) => Quality::Optimal,
            (_, true) => Quality::Anytime,
            _ => Quality::First,
        };
        (options.max_cost, options.partial) = (self.max_cost, self.partial);
        options.top_k = self.top_k.unwrap_or(1);
        options.priorities = self.priorities.clone().into_iter().collect();
        (options.margin, options.window_margin) = (self.margin, self.window_margin);
    }
}
