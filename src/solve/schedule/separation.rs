//! Moves apart the events that must not coincide, but may come in either order.

use super::editable::Schedule;
use super::order::StepId;
use crate::base::IndexMap;
use crate::solve::task::bits::ones_of;
use crate::solve::task::timing::{Mentions, Phase, Ticks};

/// Each round can only make new coincidences with later events.
const MAX_ROUNDS: usize = 1000;

impl Schedule<'_> {
    /// Delays steps by a separation or so, until no event coincides with one that writes what it only mentions.
    /// Says whether the schedule is then feasible.
    pub(crate) fn separate(&mut self) -> bool {
        for _ in 0..MAX_ROUNDS {
            if !self.measures().feasible {
                return false;
            }
            let Some(delays) = self.coincidences() else { return false };
            if delays.is_empty() {
                return true;
            }
            for (step, release) in delays {
                self.insert_at(&[self.op(step)], step, release);
                self.remove(&[step]);
            }
        }
        false
    }

    /// The steps to delay, each with its new start. `None` if one of them is not a whole action or an instant.
    fn coincidences(&self) -> Option<Vec<(StepId, Ticks)>> {
        let Some(timing) = self.timing else { return Some(Vec::new()) };
        let event = |step: StepId| timing.moves[self.task.origin[self.op(step) as usize] as usize];
        let mut events = Vec::<(Ticks, StepId, Mentions)>::new();
        for step in self.steps().filter(|&step| !matches!(event(step).phase, Phase::End | Phase::Timed)) {
            let mentions = timing.footprint(event(step).subject).mentions;
            events.extend(self.span(step).into_iter().zip(mentions).map(|(time, mentions)| (time, step, mentions)));
        }
        let fixed = |step: StepId| timing.fixed_time(event(step));
        for step in self.steps().filter(|&step| event(step).phase == Phase::End) {
            events.extend(fixed(step).map(|time| (time, step, timing.footprint(event(step).subject).mentions[1])));
        }
        let read = events.iter().fold(0, |all, event| all | event.2.read);
        events.retain(|event| (event.2.read | event.2.written) & read != 0);
        // The end of a running action cannot move, so whatever is too near to it comes after it.
        events.sort_by_key(|event| {
            fixed(event.1).map_or((event.0, true), |time| (time - timing.clock.separation + 1, false))
        });

        // By predicate, for readers and for writers: the last event, and its step.
        let (mut last, mut delays) = ([[(Ticks::MIN, 0); 2]; 64], IndexMap::<StepId, Ticks>::default());
        for (time, step, mentions) in events {
            let bits = |set: u64| ones_of(0, set & read).map(|bit| bit as usize);
            let uses = || bits(mentions.read).map(|bit| (bit, 0)).chain(bits(mentions.written).map(|bit| (bit, 1)));
            let rivals = uses().map(|(bit, side)| last[bit][1 - side]).filter(|rival| rival.1 != step);
            let rivals = rivals.filter(|_| fixed(step).is_none());
            let clear = rivals.map(|rival| rival.0 + timing.clock.separation).fold(time, Ticks::max);
            uses().for_each(|(bit, side)| last[bit][side] = last[bit][side].max((clear, step)));
            if clear > time {
                let release = delays.entry(step).or_default();
                *release = (self.span(step)[0] + clear - time).max(*release);
            }
        }
        delays.keys().all(|&step| event(step).phase != Phase::Start).then(|| delays.into_iter().collect())
    }
}
