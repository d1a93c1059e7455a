//! One draw of each kind of disruption.

use super::scene::{Change, Scene, try_each};
use super::{arrival, delay, facts, failure, goal, resource, walk, window};
use crate::front::bench::experiment::{Disruption, Kind};
use crate::pddl::model::Problem;
use fastrand::Rng;

/// Those that may take away what no plan can do without.
const LOSSES: [Kind; 5] = [Kind::LostFact, Kind::LostResource, Kind::BrokenLink, Kind::FailedAction, Kind::MovedWindow];

type Way<'a> = &'a dyn Fn(&mut Scene, &mut Rng) -> Change;

/// Both scenes have one domain, which the disruption may have extended.
pub(in crate::front::bench) struct Disturbance {
    pub(in crate::front::bench) before: Scene,
    pub(in crate::front::bench) after: Scene,
    pub(in crate::front::bench) change: String,
}

/// The scene's plan is valid, and `origin` is the task as it began. A disruption that cannot reach its size is not made.
pub(super) fn disturb(
    origin: &Problem,
    scene: &Scene,
    Disruption { kind, size }: Disruption,
    rng: &mut Rng,
) -> Result<Disturbance, &'static str> {
    let (mut before, mut after) = (scene.clone(), scene.clone());
    let mut repeat =
        |once: Way| Ok((0..size).map(|_| once(&mut after, rng)).collect::<Result<Vec<_>, _>>()?.join("; "));
    let change = match kind {
        Kind::Harmless => repeat(&|after, rng| facts::lose_unneeded(after, scene, rng)),
        Kind::BrokenLink => repeat(&|after, rng| facts::break_link(after, scene, rng)),
        Kind::LostFact => repeat(&|after, rng| facts::lose_static(after, scene, rng)),
        Kind::LostResource => repeat(&|after, rng| resource::lose(after, scene, rng)),
        Kind::Slip => repeat(&|after, _| failure::slip(after)),
        Kind::FailedAction => failure::fail(&mut before, &mut after, size, rng),
        Kind::SlowedResource => resource::slow_down(&mut before, &mut after, size, rng),
        Kind::Drift => walk::drift(&mut after, size, rng),
        Kind::NewGoal => any_of(
            &[&|it, rng| arrival::repeat_jobs(it, origin, size, rng), &|it, rng| goal::wander(it, size, 0, rng)],
            &mut after,
            rng,
        ),
        Kind::ChangedGoal => any_of(
            &[
                &|it, rng| goal::redirect(it, origin, size, rng),
                &|it, rng| Ok(goal::cancel(it, size, rng)? + "; " + &arrival::repeat_jobs(it, origin, size, rng)?),
                &|it, rng| goal::wander(it, size, size, rng),
            ],
            &mut after,
            rng,
        ),
        Kind::CancelledGoal => goal::cancel(&mut after, size, rng),
        Kind::Delay => delay::delay(&mut after, size),
        Kind::MovedWindow => window::shift(&mut after, size, rng),
        Kind::Fatal => {
            let mut kinds = LOSSES;
            rng.shuffle(&mut kinds);
            let sized =
                |kind: Kind| Disruption { kind, size: if kind.is_in_percent() { rng.u32(10..=90) } else { size } };
            let mut losses = kinds.map(sized).into_iter();
            return losses.find_map(|it| disturb(origin, scene, it, rng).ok()).ok_or("the plan has nothing to lose");
        }
        Kind::Given => Err("the suite gives this case"),
    };
    change.map(|change| Disturbance { before, after, change })
}

fn any_of(ways: &[Way], scene: &mut Scene, rng: &mut Rng) -> Change {
    let seed = rng.u64(..);
    let attempt = |scene: &mut Scene, way: &Way| way(scene, &mut Rng::with_seed(seed)).ok();
    try_each(scene, ways.to_vec(), rng, attempt).ok_or("no further goal like those of the task was found")
}
