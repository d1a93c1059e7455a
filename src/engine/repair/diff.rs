//! How two plans differ, as multisets of steps.

use crate::base::HashMap;
use crate::pddl::plan::{Plan, Step};
use crate::solve::tuning;

/// What became of the steps of an old plan. Steps are the same if their actions and arguments are, whatever their
/// times and order. Of several equal steps, those count as kept that have moved least, or without times kept their neighbours.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Diff {
    /// The steps that both plans have, each with its index in the old plan and in the new, in the new order.
    pub kept: Vec<(usize, usize)>,
    /// The indices of the steps that only the old plan has.
    pub removed: Vec<usize>,
    /// The indices of the steps that only the new plan has.
    pub added: Vec<usize>,
}

impl Diff {
    pub(crate) fn new(old: &Plan, new: &Plan) -> Self {
        let mut origins = vec![None; new.steps.len()];
        old.pairs_in_time(new).into_iter().for_each(|(was, at)| origins[at] = Some(was));
        let mut is_taken = vec![false; old.steps.len()];
        origins.iter().flatten().for_each(|&was| is_taken[was] = true);

        let (mut ours, mut theirs) = (old.places_by_start(), new.places_by_start());
        ours.retain(|&was| !is_taken[was]);
        theirs.retain(|&at| origins[at].is_none());
        let names = |plan, places: &[usize]| places.iter().map(|&at| Plan::steps(plan)[at].name()).collect::<Vec<_>>();
        for (was, at) in common_subsequence(&names(old, &ours), &names(new, &theirs)) {
            (origins[theirs[at]], is_taken[ours[was]]) = (Some(ours[was]), true);
        }

        let mut spare = HashMap::<_, Vec<usize>>::default();
        let untaken = ours.into_iter().rev().filter(|&was| !is_taken[was]);
        untaken.for_each(|was| spare.entry(old.steps[was].name()).or_default().push(was));
        let mut diff = Self::default();
        for (at, step) in new.steps.iter().enumerate() {
            match origins[at].or_else(|| spare.get_mut(&step.name())?.pop()) {
                Some(was) => diff.kept.push((was, at)),
                None => diff.added.push(at),
            }
        }
        diff.removed = spare.into_values().flatten().collect();
        diff.removed.sort_unstable();
        diff
    }

    pub(super) fn distance(&self) -> usize {
        self.removed.len() + self.added.len()
    }
}

/// The common ends, and between them a longest common subsequence by Hunt and Szymanski's method, if that is quick.
fn common_subsequence<T: Eq + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut pairs: Vec<_> = (0..head).map(|at| (at, at)).collect();
    pairs.extend((1..=tail).map(|back| (old.len() - back, new.len() - back)));
    let mut places = HashMap::<_, Vec<usize>>::default();
    (head..old.len() - tail).rev().for_each(|was| places.entry(&old[was]).or_default().push(was));
    let matches = || (head..new.len() - tail).filter_map(|at| Some((at, places.get(&new[at])?)));
    if matches().map(|(_, places)| places.len() - 1).sum::<usize>() > tuning::MAX_ALIGNED_PAIRS {
        return pairs;
    }
    // Each link is a pair with the link before it. `ends` has, for each length, the chain that ends earliest.
    let (mut links, mut ends) = (Vec::<(usize, usize, Option<usize>)>::new(), Vec::<usize>::new());
    for (was, at) in matches().flat_map(|(at, places)| places.iter().map(move |&was| (was, at))) {
        let length = ends.partition_point(|&link| links[link].0 < was);
        links.push((was, at, length.checked_sub(1).map(|shorter| ends[shorter])));
        ends.resize(ends.len().max(length + 1), 0);
        ends[length] = links.len() - 1;
    }
    let chain = std::iter::successors(ends.last().copied(), |&link| links[link].2);
    pairs.extend(chain.map(|link| (links[link].0, links[link].1)));
    pairs
}

impl Plan {
    pub(super) fn has(&self, step: &Step) -> bool {
        self.steps.iter().any(|own| own.name() == step.name())
    }
}
