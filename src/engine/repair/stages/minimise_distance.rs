//! Looks for the closest plan, if that is asked for or the plan so far exceeds the bound on distance.
//!
//! This is A* on the compilation of Saetti and Scala (2022), here bounded by the distance of the plan so far.

use super::stage::Stage;
use crate::check::validate::FlawKind;
use crate::engine::planner::mending::Mending;
use crate::engine::planner::{Halt, Planner, Requirement};
use crate::engine::repair::job::{Attempt, Found, Job, Origin, unmet};

pub(super) struct MinimiseDistance;

impl Stage for MinimiseDistance {
    fn run(&self, job: Job, planner: &mut Planner, so_far: Attempt) -> Attempt {
        let found = so_far?;
        let distance = job.old.distance(&found.solution.plan);
        let vanished = job.checked.flaws.iter().filter(|flaw| flaw.kind() == FlawKind::UnknownStep).count();
        let exceeded = job.options.max_distance.filter(|&most| job.charged + distance > most);
        if exceeded.is_none() && (distance == vanished || !job.options.min_distance) {
            return Ok(Found { minimal: distance == vanished, ..found });
        }
        let bound = exceeded.map_or(distance, |most| most - job.charged + 1) as u32;
        let mending = Mending { bound, start: None, ..job.mending(planner.problem()) };
        match (job.call(planner, |planner| planner.closest(mending, job.budget)), exceeded) {
            (Ok(closer), _) => {
                Ok(Found { minimal: !planner.problem().is_temporal(), ..Found::new(closer, Origin::Scratch) })
            }
            (Err(halt), Some(most)) => {
                Err(unmet(halt, Requirement::Distance { most, nearest: job.charged + distance }))
            }
            (Err(failed @ Halt::Failed(_)), None) => Err(failed),
            (Err(halt), None) => Ok(Found { minimal: matches!(halt, Halt::Refuted(_)), ..found }),
        }
    }
}
