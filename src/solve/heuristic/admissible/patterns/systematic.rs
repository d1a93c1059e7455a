//! Small patterns, tried in order of size and kept if they add to those kept before (Seipp 2019).

use super::pool::{Pool, saturate};
use super::projection::Pattern;
use crate::base::IndexSet;
use crate::solve::analysis::variables::{Variable, Variables};

/// Adds patterns that are new to the pool until `allowance` work is spent, or their sizes add up to `room`.
pub(super) fn add_small_patterns(pool: &mut Pool, allowance: u64, mut room: usize) {
    let variables = pool.variables;
    let goals = (0..variables.len() as Variable).filter(|&variable| variables.goal[variable as usize].is_some());
    let mut candidates: IndexSet<Pattern> = goals.map(|goal| Pattern::from_slice(&[goal])).collect();
    let (deadline, mut remaining) = (pool.work + allowance, pool.prices.to_vec());
    let (mut tried, mut extended) = (0, 0);
    while room > 0 && pool.may_continue(deadline) {
        let Some(pattern) = candidates.get_index(tried) else {
            let Some(smaller) = candidates.get_index(extended).cloned() else { return };
            extensions(variables, &smaller).for_each(|larger| {
                pool.work += 60;
                candidates.insert(larger);
            });
            extended += 1;
            continue;
        };
        tried += 1;
        if !pool.contains(pattern)
            && let Some(projection) = pool.project(pattern, room)
            && saturate(&projection, None, &mut remaining, &mut pool.queue, &mut pool.work).is_some()
        {
            room = room.saturating_sub(pool.add(projection));
        }
    }
}

/// A further variable can raise the estimate only if the pattern depends on it, or if it is a goal tied to the pattern.
fn extensions<'a>(variables: &'a Variables, pattern: &'a Pattern) -> impl Iterator<Item = Pattern> + 'a {
    let related = pattern.iter().flat_map(|&member| {
        let goals = variables.consequences[member].iter().filter(|&&other| variables.goal[other as usize].is_some());
        variables.causes[member].iter().chain(goals)
    });
    related.filter_map(|&other| with(pattern, other))
}

/// `None` if the pattern holds the variable already.
pub(super) fn with(pattern: &Pattern, variable: Variable) -> Option<Pattern> {
    let at = pattern.binary_search(&variable).err()?;
    let mut larger = pattern.clone();
    larger.insert(at, variable);
    Some(larger)
}
