//! A causal plan for the terminal.

use super::reasons::{
    Reasons, critical_path, footprint_heading, footprint_lines, listed, numbers, reasons, room, shortened,
};
use crate::check::causal::CausalPlan;
use crate::check::validate::Actor;
use crate::front::report::drawing::interval;

/// Says why each step is there and what can run in parallel, and lists the footprint once `after` steps have run.
pub fn plan_text(causal: &CausalPlan, after: usize) -> String {
    let (mut reasons, intervals) = (reasons(causal), causal.intervals());
    let mut lines = vec![causal.verdict().to_string(), String::new()];
    for actor in (0..causal.plan().steps().len()).map(Actor::Step).chain([Actor::Goal]) {
        let has_times = actor != Actor::Goal && causal.verdict().makespan().is_some();
        let times = if has_times { format!(", {}", interval(intervals[&actor])) } else { String::new() };
        lines.push(causal.describe(actor) + &times);
        let Reasons { needs, gives, after } = reasons.remove(&actor).unwrap_or_default();
        lines.extend(shortened(needs).iter().map(|line| format!("  needs {line}")));
        lines.extend(shortened(gives).iter().map(|line| format!("  gives {line}")));
        lines.extend((!after.is_empty()).then(|| format!("  after {}", listed(after))));
        let timing = actor.step().and_then(|step| causal.timings().get(step));
        lines.extend(timing.into_iter().flat_map(room).map(|line| format!("  {line}")));
    }
    lines.push("\nParallel layers".into());
    lines.extend((1..).zip(causal.layers()).map(|(number, layer)| format!("  layer {number}: {}", numbers(layer))));
    let or_none = |text: String| if text.is_empty() { "none".into() } else { text };
    lines.push(format!("\nCritical path: {}", or_none(critical_path(causal))));
    lines.push(format!("Steps that serve nothing: {}", or_none(numbers(&causal.idle_steps()))));
    if let Some(footprint) = causal.footprint(after) {
        lines.push(format!("\n{}", footprint_heading(after)));
        lines.extend(footprint_lines(&footprint).map(|line| format!("  {line}")));
    }
    lines.join("\n") + "\n"
}
