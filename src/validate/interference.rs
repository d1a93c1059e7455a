//! PDDL 2.1's rule for simultaneous events: none may change what another refers to, or contradict its effects.

use super::Actor;
use super::trace::Entry;
use crate::model::{Model, Update};
use crate::semantics::{Mentions, Write};

/// `writer` changes something that `victim` reads or also changes.
pub(super) struct Clash<'e> {
    pub(super) victim: &'e Entry,
    pub(super) writer: &'e Entry,
    pub(super) write: &'e Write,
    pub(super) is_read: bool,
}

/// At most one clash for each pair of events. `mentions` runs parallel to `events`.
pub(super) fn clashes<'e>(
    model: &Model,
    events: &'e [Entry],
    mentions: &[Mentions],
) -> impl Iterator<Item = Clash<'e>> {
    let clash = move |victim: usize, writer: usize| {
        let (read, victim, writer) = (&mentions[victim], &events[victim], &events[writer]);
        writer.writes.iter().find_map(|write| {
            let is_read = read.covers(model, write);
            let clashes = is_read || victim.writes.iter().any(|other| contradict(write, other));
            clashes.then_some(Clash { victim, writer, write, is_read })
        })
    };
    // Timed changes are not the plan's doing, so they are compared with steps only, and never blamed.
    let is_planned = |index: usize| !matches!(events[index].actor, Actor::Timed(_));
    (0..events.len()).filter(move |&index| is_planned(index)).flat_map(move |index| {
        let others = (0..events.len()).filter(move |&other| other < index || !is_planned(other));
        others
            .filter_map(move |other| clash(index, other).or_else(|| is_planned(other).then(|| clash(other, index))?))
    })
}

fn contradict(one: &Write, other: &Write) -> bool {
    let additive = |update: &Update| matches!(update, Update::Increase | Update::Decrease);
    match (one, other) {
        (Write::Fact(atom, holds), Write::Fact(other, also_holds)) => atom == other && holds != also_holds,
        (Write::Value(fluent, update, _), Write::Value(other, other_update, _)) => {
            fluent == other && !(additive(update) && additive(other_update))
        }
        _ => false,
    }
}
