//! Leads from the operators and facts of a compiled task back to actions, atoms and objects.

use super::Grounding;
use super::atoms::Literal;
use super::reach::Database;
use crate::pddl::model::{ActionId, GroundAtom, ObjectId, PredicateId};
use crate::pddl::plan::Step;
use crate::solve::task::timing::{Phase, Timing};
use crate::solve::task::{Fact, ObjectTables, Op, Task};

/// Reads the grounder's own relations, so it costs nothing to make.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    grounding: &'a Grounding,
    task: &'a Task,
    timing: Option<&'a Timing<'a>>,
}

impl Grounding {
    /// The task must be compiled from this grounding, with that timing if it has one.
    pub(crate) fn names<'a>(&'a self, task: &'a Task, timing: Option<&'a Timing<'a>>) -> Names<'a> {
        Names { grounding: self, task, timing }
    }

    /// Names a ground action.
    pub(crate) fn step(&self, action: u32) -> Step {
        self.data.step(self.actions.list[action as usize].schema, self.args_of(action))
    }

    pub(super) fn args_of(&self, action: u32) -> &[u32] {
        let action = &self.actions.list[action as usize];
        self.data.relations[self.data.model.predicates.len() + action.schema.index()].tuple(action.tuple)
    }

    /// The predicate and the arguments of an atom, unless it is of our own making.
    fn parts_of(&self, atom: u32) -> Option<(u32, &[u32])> {
        let predicate = *self.atoms.predicate.get(atom as usize).filter(|_| atom != 0)?;
        Some((predicate, self.data.relations[predicate as usize].tuple(atom - self.atoms.first_of[predicate as usize])))
    }

    /// The fact behind an atom, unless the atom is of our own making.
    pub(super) fn fact_of(&self, atom: u32) -> Option<GroundAtom> {
        self.parts_of(atom).map(|(predicate, args)| ground_atom(predicate, args))
    }
}

impl Database {
    pub(super) fn step(&self, schema: ActionId, args: &[u32]) -> Step {
        Step::new(&self.model.actions[schema].name, args.iter().map(|&it| &self.model.objects[ObjectId(it)].name))
    }
}

fn ground_atom(predicate: u32, args: &[u32]) -> GroundAtom {
    GroundAtom { predicate: PredicateId(predicate), args: args.iter().map(|&object| ObjectId(object)).collect() }
}

impl Names<'_> {
    /// The ground action that an operator of this origin is, starts or ends. `None` for a timed change.
    fn action(&self, origin: u32) -> Option<u32> {
        let Some(timing) = self.timing else { return Some(origin) };
        Some(timing.moves[origin as usize]).filter(|step| step.phase != Phase::Timed).map(|step| step.subject)
    }

    /// The action of an operator that is no timed change, without times.
    pub(crate) fn step(&self, op: Op) -> Step {
        let action = self.action(self.task.origin[op as usize]).expect("a timed change is no step");
        self.grounding.step(action)
    }

    /// The atom that a fact asserts. `None` for a negation, a comparison or a fact of our own making.
    pub(crate) fn atom(&self, fact: Fact) -> Option<GroundAtom> {
        let literal = Some(self.literal(fact)).filter(|literal| literal.is_positive())?;
        self.grounding.parts_of(literal.atom()).map(|(predicate, _)| ground_atom(predicate, self.of_fact(fact)))
    }

    fn literal(&self, fact: Fact) -> Literal {
        Literal(self.task.fact_origin[fact as usize])
    }
}

impl ObjectTables for Names<'_> {
    fn of_origin(&self, origin: u32) -> &[u32] {
        self.action(origin).map_or(&[], |action| self.grounding.args_of(action))
    }

    fn of_fact(&self, fact: Fact) -> &[u32] {
        self.grounding.parts_of(self.literal(fact).atom()).map_or(&[], |(_, args)| args)
    }
}
