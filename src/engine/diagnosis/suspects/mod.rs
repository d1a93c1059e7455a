//! The edits that might help, each with how surprising it would be as the cause.
//!
//! They come from the leads of an analysis, and from what stands out in the initial state.

mod facts;
mod numbers;
mod times;
mod usage;

use super::edit::Edit;
use super::options::Permissions;
use crate::base::{IndexMap, Meter, Stop};
use crate::engine::cause::{Analysis, Regularities};
use crate::pddl::model::Problem;
use usage::Usage;

/// In the unit of surprise: for a root of a cause, for any other lead, and for what no lead names although there are some.
const ROOT: f64 = -4.0;
const LEAD: f64 = -2.0;
const NO_LEAD: f64 = 4.0;
/// For setting or changing all the values of a function, or all deadlines, at once. The plan then shows which must change.
const ALL_AT_ONCE: f64 = 2.5;
/// For each further amount that one edit is tried with.
const NEXT_AMOUNT: f64 = 0.7;

pub(super) struct Candidate {
    pub(super) edits: Vec<Edit>,
    pub(super) cost: f64,
    /// The root of a cause that it answers.
    root: Option<usize>,
}

struct Scene<'a> {
    original: &'a Problem,
    /// With the edits so far.
    problem: &'a Problem,
    analysis: &'a Analysis,
    permissions: &'a Permissions,
    regularities: Regularities<'a>,
    usage: Usage,
}

impl Scene<'_> {
    /// `lead` is `Some` for what a lead names, with its root.
    fn weight(&self, lead: Option<Option<usize>>) -> f64 {
        match lead {
            Some(Some(_)) => ROOT,
            Some(None) => LEAD,
            None if self.analysis.causes.is_empty() => 0.0,
            None => NO_LEAD,
        }
    }
}

/// One edit with ever less likely amounts.
fn ladder(edits: impl IntoIterator<Item = Edit>, cost: f64, root: Option<usize>) -> impl Iterator<Item = Candidate> {
    (0..).zip(edits).map(move |(rung, edit)| Candidate {
        edits: vec![edit],
        cost: cost + NEXT_AMOUNT * f64::from(rung),
        root,
    })
}

/// The likeliest first, for a problem that is the original with some edits.
pub(super) fn candidates(
    (original, problem): (&Problem, &Problem),
    analysis: &Analysis,
    permissions: &Permissions,
    meter: &mut Meter,
) -> Result<Vec<Candidate>, Stop> {
    let (regularities, usage) = (Regularities::of(problem, meter)?, Usage::of(problem));
    let scene = Scene { original, problem, analysis, permissions, regularities, usage };
    let mut all = scene.facts(meter)?;
    all.extend(scene.missing_values(meter)?.into_iter().chain(scene.other_values()).chain(scene.times()));
    let is_allowed = |edit: &Edit| {
        edit.targets(original).into_iter().all(|it| problem.model.is_declared(it.0) && permissions.allow(it.0, it.1))
    };
    all.retain_mut(|candidate| {
        candidate.edits.retain(is_allowed);
        !candidate.edits.is_empty()
    });
    all.sort_by(|one, other| one.cost.total_cmp(&other.cost));
    // Where several things are missing, the best answer to each root of each cause is tried with the others.
    let mut answers = IndexMap::default();
    all.iter().for_each(|candidate| _ = candidate.root.map(|root| answers.entry(root).or_insert(candidate)));
    let together =
        IndexMap::from_iter(answers.values().flat_map(|it| &it.edits).map(|edit| (edit.subject(), edit.clone())));
    if let Some(cost) = answers.first().filter(|_| together.len() > 1).map(|best| best.1.cost + 1.0) {
        let candidate = Candidate { edits: together.into_values().collect(), cost, root: None };
        all.insert(all.partition_point(|other| other.cost <= cost), candidate);
    }
    Ok(all)
}
