//! Draws a disruption until it does what its kind is for: rejection sampling, with every rejection counted.

use super::kinds::{Disturbance, disturb};
use super::scene::{ATTEMPTS, Scene};
use crate::base::HashSet;
use crate::front::bench::experiment::{Case, Disruption, Hashes, Kind};
use crate::front::bench::files;
use crate::front::bench::row::Draws;
use crate::pddl::model::Problem;
use fastrand::Rng;

/// The most draws that are searched, that stay undecided, and that cannot be made.
const MAX_SEARCHED: u16 = 12;
const MAX_UNDECIDED: u16 = 3;
const MAX_MISSES: u16 = 3;

/// What short searches say of a scene.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::front::bench) enum Prospect {
    Solvable,
    Unsolvable,
    Undecided,
}

/// The random numbers of a case depend on the task's contents, and not on its name, its place or the other cases.
pub(in crate::front::bench) fn random(seed: u64, task: &Hashes, case: Case) -> Rng {
    let digest = files::sha256(format!("{seed} {} {} {case}", task.domain_sha256, task.problem_sha256));
    Rng::with_seed(u64::from_str_radix(&digest[..16], 16).unwrap_or(seed))
}

/// `draws` counts those that are passed over.
pub(in crate::front::bench) fn draw(
    (origin, scene): (&Problem, &Scene),
    disruption: Disruption,
    mut judge: impl FnMut(&Scene) -> Prospect,
    draws: &mut Draws,
    rng: &mut Rng,
) -> Result<Disturbance, &'static str> {
    let wanted = if disruption.kind == Kind::Fatal { Prospect::Unsolvable } else { Prospect::Solvable };
    let (mut seen, mut misses, mut obstacle, mut is_hard) = (HashSet::default(), 0, "", None);
    for _ in 0..ATTEMPTS {
        let searched = draws.solvable_draws + draws.unsolvable_draws + draws.undecided_draws;
        if searched == MAX_SEARCHED || draws.undecided_draws == MAX_UNDECIDED || misses == MAX_MISSES {
            break;
        }
        let drawn = match disturb(origin, scene, disruption, rng) {
            Ok(drawn) if matches!(disruption.kind, Kind::Harmless | Kind::CancelledGoal) => return Ok(drawn),
            Ok(drawn) if seen.insert(drawn.change.clone()) => drawn,
            Ok(_) => continue,
            Err(cause) => {
                (misses, obstacle) = (misses + 1, cause);
                continue;
            }
        };
        match drawn.after.is_broken().then(|| judge(&drawn.after)) {
            None => draws.harmless_draws += 1,
            Some(prospect) if prospect == wanted => return Ok(drawn),
            Some(Prospect::Solvable) => draws.solvable_draws += 1,
            Some(Prospect::Unsolvable) => draws.unsolvable_draws += 1,
            // Where the searches are too short even for the scene as it was, their silence says nothing of the draw.
            Some(_)
                if wanted == Prospect::Solvable
                    && *is_hard.get_or_insert_with(|| is_hard_as_it_is(scene, &mut judge)) =>
            {
                return Ok(drawn);
            }
            Some(Prospect::Undecided) => draws.undecided_draws += 1,
        }
    }
    Err(match wanted {
        _ if seen.is_empty() => obstacle,
        Prospect::Unsolvable => "no draw was proved to leave no plan",
        _ => "no draw both broke the plan and was shown to leave another",
    })
}

fn is_hard_as_it_is(scene: &Scene, judge: &mut impl FnMut(&Scene) -> Prospect) -> bool {
    judge(&Scene { problem: scene.problem.clone(), plan: Default::default() }) == Prospect::Undecided
}
