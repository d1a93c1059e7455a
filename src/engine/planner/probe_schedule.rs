//! The loops that schedule and edit a durative plan, for the benchmarks.

use super::probe::Probe;
use crate::base::Budget;
use crate::pddl::model::Problem;
use crate::solve::ground::{Grounding, Split, Volatile};
use crate::solve::schedule::{START, Schedule, Timeline};
use crate::solve::task::Op;
use std::hint::black_box;
use std::time::{Duration, Instant};

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    black_box(work());
    started.elapsed()
}

impl Probe {
    /// Makes a plan with every action of a durative problem once, and hands `run` named loops that time themselves.
    /// Durations must be constant. `None` if there is no such plan.
    pub fn scheduling(problem: &Problem, mut run: impl FnMut(&str, &mut dyn FnMut() -> Duration)) -> Option<()> {
        let budget = Budget::unlimited();
        let mut grounding = Grounding::new(&problem.model, &problem.world, &Volatile::default(), &budget).ok()?;
        let spacing = grounding.scales(problem, 0.01).epsilon_apart();
        let compiled = grounding.temporal(problem, Split::Fewest, spacing, &[], &budget).ok()??;
        let (task, timing, mut rng) = (&compiled.task, &compiled.timing, fastrand::Rng::with_seed(0));
        let (mut schedule, mut waiting) = (Schedule::new(task, Some(timing), &[]), Vec::from_iter(0..task.ops as Op));
        rng.shuffle(&mut waiting);
        while let count @ 1.. = waiting.len() {
            waiting.retain(|&op| schedule.insert(&[op], START, 0).is_none());
            (waiting.len() < count).then_some(())?;
        }
        schedule.commit();
        let makespan = Some(schedule.measures()).filter(|measures| measures.feasible)?.makespan;
        let (ops, steps) = (schedule.ops(), Vec::from_iter(schedule.steps()));

        // The quickest way to time a whole plan: it tests no condition and allocates nothing.
        let mut timeline = Timeline::new(timing);
        let (empty, moves) = (timeline.mark(), ops.iter().map(|&op| timing.moves[task.origin[op as usize] as usize]));
        run("whole-plan", &mut || {
            timeline.roll_back(empty);
            timed(|| (moves.clone().all(|step| timeline.push(step, &task.init.values)), timeline.makespan()))
        });
        run("build", &mut || timed(|| Schedule::new(task, Some(timing), &ops).measures()));
        for name in ["move-to-a-place", "move-to-a-gap", "all-slack"] {
            run(name, &mut || {
                let (from, by) = (rng.usize(..steps.len()), rng.usize(1..steps.len()));
                let (place, release) = (steps[(from + by) % steps.len()], rng.i64(0..makespan));
                let started = Instant::now();
                let edit = schedule.remove(&[steps[from]]);
                let inserted = match name {
                    "move-to-a-gap" => schedule.insert(&[ops[from]], START, release),
                    _ => Some(schedule.insert_at(&[ops[from]], place, 0)),
                };
                black_box(schedule.measures());
                if name == "all-slack" {
                    black_box(inserted.and_then(|edit| schedule.inserted(edit).next()).map(|it| schedule.slack(it, 0)));
                }
                let elapsed = started.elapsed();
                schedule.undo(edit);
                schedule.measures();
                elapsed
            });
        }
        Some(())
    }
}
