//! A plan as a table for a spreadsheet, in CSV.

use crate::base::Decimal;
use crate::base::arithmetic::sum;
use crate::check::validate::is_later;
use crate::engine::repair::Repair;
use crate::pddl::model::Problem;
use crate::pddl::plan::{Plan, Step};

const COLUMNS: [&str; 6] = ["number", "start", "end", "duration", "action", "arguments"];
const REPAIR_COLUMNS: [&str; 3] = ["change", "old_number", "old_start"];

/// The table of `replan solve --format csv`: a row for each step, with names spelt as `problem` declares them.
pub fn schedule_csv(problem: &Problem, plan: &Plan) -> String {
    table(&COLUMNS, plan.steps().iter().enumerate().map(|(at, step)| row(problem, at, step)))
}

/// The table of `replan repair --format csv`, for a repair of `old`. It also says whether each step is `kept`, `moved` to
/// another time or `added`. Without a new plan, it has no rows.
pub fn repair_csv(problem: &Problem, old: &Plan, repair: &Repair) -> String {
    let steps = repair.outcome.solution().map_or(&[][..], |solution| solution.plan.steps());
    let mut origins = vec![None; steps.len()];
    repair.diff.kept.iter().for_each(|&(was, at)| origins[at] = old.steps().get(was).map(|step| (was, step.time)));
    let rows = steps.iter().zip(origins).enumerate().map(|(at, (step, origin))| {
        let fate = match origin {
            None => ["added".into(), String::new(), String::new()],
            Some((was, start)) => {
                let has_moved = start.zip(step.time).is_some_and(|(old, new)| is_later(old, new) || is_later(new, old));
                [if has_moved { "moved" } else { "kept" }.into(), (was + 1).to_string(), number(start)]
            }
        };
        row(problem, at, step).into_iter().chain(fate)
    });
    table(&[&COLUMNS[..], &REPAIR_COLUMNS].concat(), rows)
}

fn row(problem: &Problem, at: usize, step: &Step) -> [String; 6] {
    let model = &problem.model;
    let action = model.action_named(&step.action);
    // Planners print 0.001 or 1 after an instantaneous step.
    let lasts = step.duration.filter(|_| action.is_none_or(|action| action.durative.is_some()));
    let duration = step.time.map(|_| lasts.unwrap_or(0.0));
    let end = step.time.zip(duration).map(|(start, duration)| sum(start, duration));
    let args =
        step.args.iter().map(|name| model.names.objects.get(name).map_or(&**name, |&id| model.objects[id].spelling()));
    let action = text_cell(action.map_or(&step.action, |action| action.spelling()));
    let args = text_cell(&args.collect::<Vec<_>>().join(" "));
    [(at + 1).to_string(), number(step.time), number(end), number(duration), action, args]
}

fn number(value: Option<f64>) -> String {
    value.map(|value| Decimal(value).to_string()).unwrap_or_default()
}

/// Marks as text what a spreadsheet would run as a formula.
pub(crate) fn text_cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.to_owned() }
}

fn table(columns: &[&str], mut rows: impl Iterator<Item = impl IntoIterator<Item = String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = writer.write_record(columns).and_then(|()| rows.try_for_each(|row| writer.write_record(row)));
    written.expect("each row has a cell for each column");
    String::from_utf8(writer.into_inner().expect("memory takes every write")).expect("the cells are strings")
}
