//! The initial state, and changes at fixed times.

use super::{Reader, Requirement};
use crate::base::{ErrorKind, HashMap};
use crate::model::{GroundAtom, GroundChange, GroundFluent, Objects, Term, Timed, World};
use crate::syntax::Node;

impl Reader<'_> {
    pub(super) fn initial_state<'t>(&mut self, entries: impl Iterator<Item = Node<'t>> + Clone) -> World {
        let mut world = World::default();
        let count =
            |(facts, values), entry: Node| if entry.head() == "=" { (facts, values + 1) } else { (facts + 1, values) };
        let (facts, values) = entries.clone().fold((0, 1), count);
        world.facts.reserve(facts);
        world.values.reserve(values);
        let (mut denied, mut scheduled) = (Vec::new(), Vec::new());
        for entry in entries {
            each_conjunct(entry, &mut |entry| match timed_entry(entry) {
                Some((time, body)) => self.timed_changes(time, body, &mut scheduled),
                None => self.initial_entry(entry, &mut world, &mut denied),
            });
        }
        for (node, atom) in denied.iter().filter(|(_, atom)| world.facts.contains(atom)) {
            self.report.error(
                ErrorKind::Conflict,
                *node,
                format!("`{}` is both true and false in `:init`", self.model.spell_atom(atom)),
            );
        }
        self.refuse_clashes(&scheduled);
        world.timed = scheduled.into_iter().map(|(_, timed)| timed).collect();
        world.timed.sort_by(|first, second| first.time.total_cmp(&second.time));
        world
    }

    fn initial_entry<'t>(&mut self, entry: Node<'t>, world: &mut World, denied: &mut Vec<(Node<'t>, GroundAtom)>) {
        match self.ground_change(entry) {
            Some(GroundChange::Add(atom)) => drop(world.facts.insert(atom)),
            Some(GroundChange::Delete(atom)) => denied.push((entry, atom)),
            Some(GroundChange::Assign(fluent, value)) => {
                let slot = world.values.entry(fluent);
                let index = slot.index();
                let earlier = *slot.or_insert(value);
                if let Some((fluent, _)) = world.values.get_index(index).filter(|_| earlier != value) {
                    let fluent = self.model.spell_fluent(fluent);
                    self.report.error(
                        ErrorKind::Conflict,
                        entry,
                        format!("`{fluent}` has two initial values, {earlier} and {value}"),
                    );
                }
            }
            None => {}
        }
    }

    fn timed_changes<'t>(&mut self, time: Node, body: Node<'t>, scheduled: &mut Vec<(Node<'t>, Timed)>) {
        self.report.require(Requirement::TimedLiterals, time);
        let Some(seconds) = self.number(time) else { return };
        if seconds < 0.0 {
            return self.report.error(
                ErrorKind::InvalidValue,
                time,
                format!("the time {} is before the start, which is 0", time.quoted()),
            );
        }
        each_conjunct(body, &mut |part| {
            scheduled.extend(self.ground_change(part).map(|change| (part, Timed { time: seconds.abs(), change })));
        });
    }

    /// Two values for one fluent at one time have no single reading.
    fn refuse_clashes(&mut self, scheduled: &[(Node, Timed)]) {
        let mut values = HashMap::default();
        for (node, Timed { time, change }) in scheduled {
            if let GroundChange::Assign(fluent, value) = change
                && values.insert((time.to_bits(), fluent), value).is_some_and(|other| other != value)
            {
                self.report.error(
                    ErrorKind::Conflict,
                    *node,
                    format!("`{}` has two values at time {time}", self.model.spell_fluent(fluent)),
                );
            }
        }
    }

    /// Also `None`, with a warning, for the value of a function that nothing can read.
    fn ground_change(&mut self, node: Node) -> Option<GroundChange> {
        match node.head() {
            "not" => {
                let [atom] = self.operands(node, "one atom")?;
                self.basic_fact(atom).map(GroundChange::Delete)
            }
            "=" | "assign" if self.plain_predicate(node).is_none() => {
                let [target, value] = self.operands(node, "a fluent and a number")?;
                let (model, name) = (self.model, target.head());
                if !name.is_empty()
                    && !model.names.functions.contains_key(name)
                    && !model.names.predicates.contains_key(name)
                {
                    let message = format!("the domain declares no function `{name}`, so its values are ignored");
                    let known = model.functions.iter().map(|function| function.name.as_str());
                    self.report.warn_unknown(target.items().next()?, message, known);
                    return None;
                }
                let (fluent, value) = (self.ground_fluent(target), self.number(value));
                Some(GroundChange::Assign(fluent?, value?))
            }
            "oneof" | "unknown" | "or" if self.plain_predicate(node).is_none() => {
                self.report.unsupported(node, "uncertain initial states")
            }
            "forall" | "exists" | "imply" | "when" | "<" | "<=" | ">" | ">=" => {
                self.report.expected(node, "a fact or `(= FLUENT NUMBER)`")
            }
            _ => self.basic_fact(node).map(GroundChange::Add),
        }
    }

    pub(super) fn basic_fact(&mut self, node: Node) -> Option<GroundAtom> {
        self.basic_atom(node).map(|atom| GroundAtom { predicate: atom.predicate, args: objects(&atom.args) })
    }

    pub(super) fn ground_fluent(&mut self, node: Node) -> Option<GroundFluent> {
        self.fluent(node).map(|fluent| GroundFluent { function: fluent.function, args: objects(&fluent.args) })
    }
}

/// With no variable in scope, every term is an object.
fn objects(terms: &[Term]) -> Objects {
    terms.iter().filter_map(Term::named_object).collect()
}

fn each_conjunct<'t>(node: Node<'t>, visit: &mut impl FnMut(Node<'t>)) {
    if node.head() == "and" || node.is_empty_list() {
        node.operands().for_each(|part| each_conjunct(part, visit));
    } else {
        visit(node);
    }
}

/// Splits `(at TIME CHANGE)`. In a fact of a predicate named `at`, the last part is no list.
fn timed_entry(entry: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let [head, time, body] = entry.items().exactly()?;
    (body.is_list() && head.text() == "at").then_some((time, body))
}
