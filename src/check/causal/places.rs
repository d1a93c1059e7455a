//! Where steps stand in a plan, and in another that has them too.

use crate::base::HashMap;
use crate::base::arithmetic::sum;
use crate::pddl::plan::{Plan, Step};

impl Step {
    /// When it starts and ends. Steps without times follow each other by their place.
    pub(crate) fn interval(&self, place: usize) -> (f64, f64) {
        self.time.map_or((place as f64, place as f64), |time| (time, sum(time, self.duration.unwrap_or(0.0))))
    }
}

impl Plan {
    pub(crate) fn select(&self, places: &[usize]) -> Self {
        places.iter().map(|&place| self.steps[place].clone()).collect()
    }

    /// The places of the steps, in the order in which they start.
    pub(crate) fn places_by_start(&self) -> Vec<usize> {
        let mut places: Vec<usize> = (0..self.steps.len()).collect();
        places.sort_by(|&a, &b| self.steps[a].time.unwrap_or(0.0).total_cmp(&self.steps[b].time.unwrap_or(0.0)));
        places
    }

    /// The same, for each set of equal steps.
    pub(crate) fn places_by_name(&self) -> HashMap<(&str, &[String]), Vec<usize>> {
        let mut places = HashMap::<_, Vec<usize>>::default();
        self.places_by_start().into_iter().for_each(|at| places.entry(self.steps[at].name()).or_default().push(at));
        places
    }

    /// Where some steps are in a new plan. The n-th of equal steps is the n-th there, or else the last.
    pub(crate) fn places_in(&self, places: &[usize], new: &Self) -> Vec<Option<usize>> {
        let (mut found, theirs) = (vec![None; self.steps.len()], new.places_by_name());
        for (name, ours) in self.places_by_name() {
            let Some(theirs) = theirs.get(&name) else { continue };
            ours.iter().enumerate().for_each(|(nth, &at)| found[at] = theirs.get(nth).or(theirs.last()).copied());
        }
        places.iter().map(|&at| found[at]).collect()
    }

    /// The places of the steps that both plans have. Equal steps pair up from the first.
    pub(crate) fn pairs_in_order(&self, new: &Self) -> Vec<(usize, usize)> {
        let theirs = new.places_by_name();
        let pairs = |(name, ours): (_, Vec<usize>)| Some(ours.into_iter().zip(theirs.get(&name)?.iter().copied()));
        self.places_by_name().into_iter().filter_map(pairs).flatten().collect()
    }
}
