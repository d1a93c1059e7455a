//! The state of a whole problem, and the small problems that are cut out of it.

use crate::base::{Budget, HashMap, Meter, Span, Stop};
use crate::check::semantics::{GroundStep, State};
use crate::pddl::model::{
    Atom, Condition, Excerpts, GroundAtom, GroundFluent, ObjectId, Objects, Problem, Term, World,
};
use crate::pddl::plan::Step;
use crate::solve::analysis::TaskView;
use crate::solve::ground::{Grounding, IndexedFacts, Keep, Literal, Volatile};
use crate::solve::portfolio::{Run, Search, find_plan};
use crate::solve::search::Finding;
use crate::solve::tuning;

/// Small steps: for setting up a piece, and for each entry of its task.
const PIECE_STEPS: u64 = 10_000;
const STEPS_PER_ENTRY: u64 = 8;

#[derive(Clone)]
pub(super) struct Situation {
    pub(super) facts: IndexedFacts,
    /// By first argument.
    values: HashMap<Option<ObjectId>, HashMap<GroundFluent, f64>>,
}

pub(super) struct Piece {
    problem: Problem,
    /// Its objects as those of the whole, and the reverse.
    objects: Vec<ObjectId>,
    numbers: HashMap<ObjectId, ObjectId>,
}

impl Situation {
    pub(super) fn new(problem: &Problem) -> Self {
        let facts = IndexedFacts::new(&problem.model, &problem.world.facts);
        let mut situation = Self { facts, values: HashMap::default() };
        problem.world.values.iter().for_each(|(fluent, &value)| situation.set_value(fluent.clone(), value));
        situation
    }

    pub(super) fn holds(&self, (atom, sign): &Literal) -> bool {
        self.facts.holds(atom) == *sign
    }

    fn set_value(&mut self, fluent: GroundFluent, value: f64) {
        self.values.entry(fluent.args.first().copied()).or_default().insert(fluent, value);
    }

    /// With all that holds of these objects alone.
    pub(super) fn piece(
        &self,
        excerpts: &Excerpts,
        chosen: impl Iterator<Item = ObjectId>,
        meter: &mut Meter,
    ) -> Result<Piece, Stop> {
        let (problem, objects) = excerpts.with_objects(chosen);
        let numbers = objects.iter().copied().zip((0..).map(ObjectId)).collect();
        let (mut piece, mut world) = (Piece { problem, objects, numbers }, World::default());
        for (predicate, args) in self.facts.about(&piece.objects) {
            meter.tick()?;
            world.facts.extend(piece.inner(args).map(|args| GroundAtom { predicate, args }));
        }
        let firsts = piece.objects.iter().copied().map(Some).chain([None]);
        for (fluent, &value) in firsts.filter_map(|first| self.values.get(&first)).flatten() {
            meter.tick()?;
            world.values.extend(piece.inner(&fluent.args).map(|args| (GroundFluent { args, ..*fluent }, value)));
        }
        piece.problem.world = world;
        Ok(piece)
    }

    /// Takes in the effects of a plan for a piece. Returns the literals that it has made false.
    pub(super) fn advance(&mut self, piece: &Piece, steps: &[Step]) -> Option<Vec<Literal>> {
        let (Problem { model, world: before, .. }, mut after) = (&piece.problem, World::default());
        let mut state = State::new(model, before);
        let runs = |step| GroundStep::resolve(model, step).is_ok_and(|step| state.apply_step(&step));
        steps.iter().all(runs).then(|| state.store(&mut after))?;
        let outer = |args: &Objects| args.iter().map(|it| piece.objects[it.index()]).collect();
        let changes = before.facts.symmetric_difference(&after.facts);
        let undone =
            Vec::from_iter(changes.map(|it| (GroundAtom { args: outer(&it.args), ..*it }, before.facts.contains(it))));
        undone.iter().for_each(|(atom, held)| self.facts.set(atom, !held));
        after
            .values
            .iter()
            .for_each(|(it, &value)| self.set_value(GroundFluent { args: outer(&it.args), ..*it }, value));
        Some(undone)
    }
}

impl Piece {
    fn inner(&self, args: &[ObjectId]) -> Option<Objects> {
        args.iter().map(|object| self.numbers.get(object).copied()).collect()
    }

    /// A plan for those of the goals that are about its objects alone. `meter` is charged for the work.
    pub(super) fn solve<'g>(
        &mut self,
        goals: impl Iterator<Item = &'g Literal>,
        (seed, budget): (u64, &Budget),
        meter: &mut Meter,
    ) -> Result<Option<Vec<Step>>, Stop> {
        let condition = |(atom, sign): &Literal| {
            let args = self.inner(&atom.args)?.into_iter().map(Term::Object).collect();
            let atom = Condition::Atom(Atom { predicate: atom.predicate, args, span: Span::default() });
            Some(if *sign { atom } else { Condition::Not(atom.into()) })
        };
        self.problem.goal.condition = Condition::And(goals.filter_map(condition).collect());
        let mut run = Run { seed, allowance: tuning::PIECE_WORK, ..Run::new(budget) };
        let (plan, steps) = match self.search(&mut run) {
            Err(Stop::Work) => (None, tuning::PIECE_GROUNDING_STEPS),
            ended => ended?,
        };
        meter.spend(PIECE_STEPS + steps + run.work / tuning::WORK_PER_STEP).map(|()| plan)
    }

    /// Also gives the small steps that the set-up has taken.
    fn search(&self, run: &mut Run) -> Result<(Option<Vec<Step>>, u64), Stop> {
        let (problem, brief) = (&self.problem, run.budget.limited_to_steps(tuning::PIECE_GROUNDING_STEPS));
        let mut grounding = Grounding::new(&problem.model, &problem.world, &Volatile::default(), &brief)?;
        let Some(task) = grounding.sequential(problem, Keep::Relevant, run.budget)? else {
            return Ok((None, STEPS_PER_ENTRY * grounding.action_count() as u64));
        };
        let plan = match find_plan(TaskView::new(&task, None), Search::Auto, run)?.0 {
            Finding::Plan(ops) => Some(ops.iter().map(|&op| grounding.names(&task, None).step(op)).collect()),
            _ => None,
        };
        Ok((plan, STEPS_PER_ENTRY * task.size()))
    }
}
