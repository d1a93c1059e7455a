//! Tells a step that misses a time window when the next one opens.

use super::Replay;
use crate::base::Decimal;
use crate::check::semantics::{Key, Need};
use crate::check::validate::{Actor, Steps};
use crate::pddl::model::{GroundAtom, GroundChange, Timed};

impl<S: Steps> Replay<'_, S> {
    /// A note on the first of the facts, given as they are, that timed literals control.
    pub(super) fn window_note(&self, because: &[Need]) -> Option<String> {
        because.iter().find_map(|need| match need {
            Need::Fact(atom, holds) => self.window_of(atom, !holds),
            _ => None,
        })
    }

    fn window_of(&self, atom: &GroundAtom, wanted: bool) -> Option<String> {
        let world = &self.problem.world;
        let makes = |timed: &Timed, holds: bool| match &timed.change {
            GroundChange::Add(changed) => holds && changed == atom,
            GroundChange::Delete(changed) => !holds && changed == atom,
            GroundChange::Assign(..) => false,
        };
        let time = |timed: &Timed| Decimal(world.on_clock(timed.time));
        let closed = match self.changers.get(&Key::Fact(atom.clone())) {
            Some(&Actor::Timed(index)) => Some(time(&world.timed[index])),
            _ => None,
        };
        let mut ahead = world.timed[self.timed_changes..].iter();
        let next = ahead.find(|timed| makes(timed, wanted)).map(|opening| match ahead.find(|it| makes(it, !wanted)) {
            Some(closing) => format!("opens at {} and closes at {}", time(opening), time(closing)),
            None => format!("opens at {}", time(opening)),
        });
        let fact = self.state.model.spell_atom(atom);
        let subject = if wanted { fact } else { format!("(not {fact})") };
        match (closed, next) {
            (Some(closed), Some(next)) => Some(format!("the window for {subject} closed at {closed}; the next {next}")),
            (Some(closed), None) => Some(format!("the window for {subject} closed at {closed}, and none follows")),
            (None, next) => next.map(|next| format!("the next window for {subject} {next}")),
        }
    }
}
