//! Beam search for the ways to insert a job: which operators, and into which gaps.
//!
//! This is the insertion heuristic of vehicle routing (Solomon 1987), with lanes in place of routes. Gaps are passed
//! over at random, as in Christiaens and Vanden Berghe (2020).

use super::draft::Draft;
use super::gaps::Gaps;
use super::labels::Labels;
use super::recipes::{Breadth, Recipes};
use super::scan::{Query, Scan, Scratch};
use crate::solve::task::NONE;
use crate::solve::tuning;

#[derive(Default)]
pub(super) struct Beam {
    gaps: Gaps,
    recipes: Recipes,
    pub(super) labels: Labels,
    scratch: Scratch,
}

impl Beam {
    /// Returns the last label of each of the best few candidates, best first.
    pub(super) fn search<'t>(&mut self, draft: &mut Draft<'t>, query: Query<'_, 't>) -> Vec<u32> {
        self.gaps.clear();
        let found = self.search_with(draft, query, Breadth::Direct);
        if found.is_empty() && self.recipes.has_detours { self.search_with(draft, query, Breadth::Any) } else { found }
    }

    fn search_with<'t>(&mut self, draft: &mut Draft<'t>, query: Query<'_, 't>, breadth: Breadth) -> Vec<u32> {
        let (Query { model, outline, target, .. }, gaps) = (query, &mut self.gaps);
        let began = draft.work();
        self.recipes.find(draft, target.fact, breadth, |draft, fact| gaps.holds(fact, target.position, outline, draft));
        let steps = self.recipes.steps().max(1);
        self.labels.clear((tuning::BEAM_LABELS / steps as usize).max(tuning::MIN_BEAM_WIDTH));
        let most = if breadth == Breadth::Any { 2 * steps } else { steps } + tuning::EXTRA_RECIPE_STEPS;
        let (mut beam, mut ways) = (vec![NONE], Vec::new());
        for _ in 0..most.min(tuning::MAX_RECIPE_STEPS) {
            let width = match (draft.work() - began) / tuning::MAX_BEAM_WORK.of(model.task.size()) {
                0 => usize::MAX,
                overrun => usize::from(overrun < 4),
            };
            for parent in beam.into_iter().take(width) {
                self.labels.retrace(parent);
                let Self { gaps, recipes, labels: Labels { trail, given, .. }, .. } = self;
                if parent != NONE {
                    recipes.count_missing(draft, |fact| {
                        match trail.iter().find(|mark| Some(mark.lane) == model.lane_of(fact)) {
                            Some(mark) => mark.value == fact,
                            None => given.contains(&fact) || gaps.holds(fact, target.position, outline, draft),
                        }
                    });
                }
                recipes.next_ways(&mut ways);
                self.extend(draft, query, parent, &mut ways);
            }
            beam = self.labels.take_partial();
        }
        self.labels.take_complete()
    }

    /// Where a step takes several resources, their combinations are many. A sample is tried, and then the operators
    /// that differ from the best in one argument, for as long as that finds a better.
    fn extend<'t>(&mut self, draft: &mut Draft<'t>, query: Query<'_, 't>, parent: u32, ways: &mut Vec<u32>) {
        draft.random.shuffle(ways);
        self.labels.share_among(ways.len());
        let mut batch = ways.len().min(tuning::SAMPLED_WAYS);
        while batch > 0 {
            for way in ways.drain(..batch) {
                let (way, parts) = (&self.recipes.ways[way as usize], (&mut *draft, &mut self.gaps, &self.labels));
                if let Some(scan) = Scan::new(query, (way, parent), parts, &mut self.scratch) {
                    scan.run(draft, &self.gaps.list, &mut self.labels);
                }
            }
            let leaders = [false, true].map(|is_complete| self.labels.leader(is_complete));
            let is_far = |&way: &u32| {
                let way = &self.recipes.ways[way as usize];
                leaders[usize::from(way.is_last)].is_some_and(|leader| !query.model.are_neighbours(leader, way.op))
            };
            draft.effort.spend(40 * ways.len() as u64);
            ways.sort_by_cached_key(is_far);
            batch = ways.partition_point(|way| !is_far(way)).min(tuning::SAMPLED_WAYS);
        }
        ways.clear();
    }
}
