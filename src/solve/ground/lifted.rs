//! Successors found by a join in each state, for tasks with too many actions to ground.
//!
//! After Corrêa et al. (2020), "Lifted Successor Generation using Query Optimization Techniques". Ours joins by
//! indexed nested loops, without a semi-join reduction.

use super::atoms::Atoms;
use super::formula::{Changes, Formula, prepare, prepare_effect};
use super::instantiate::Instantiator;
use super::reach::{Database, Join, Pattern, Scope};
use super::statics::{Statics, Volatile};
use crate::base::{IndexMap, IndexSet, Meter, Stop};
use crate::pddl::model::required_literals;
use crate::pddl::model::{Action, ActionId, Condition, GroundAtom, ObjectId, Problem, VariableId, each_leaf};
use crate::pddl::plan::Step;
use crate::solve::task::NONE;
use smallvec::SmallVec;

/// A relation and a tuple.
type Tuple = (usize, SmallVec<[u32; 4]>);

struct Schema<'m> {
    action: &'m Action,
    candidates: Join,
    condition: Formula<'m>,
    effects: Vec<Changes<'m>>,
}

/// An action with its arguments.
#[derive(Clone, Debug, Default)]
pub(crate) struct Instance(u32, Box<[u32]>);

/// A state is the sorted list of the facts in which it differs from the initial state.
pub(crate) struct Lifted<'m> {
    data: Database,
    /// In one given state everything is constant, so each condition folds to true or false.
    statics: Statics,
    atoms: Atoms,
    changeable: Vec<usize>,
    /// The changeable facts met so far. Those of the initial state come first.
    facts: IndexSet<Tuple>,
    initial: u32,
    schemas: Vec<Schema<'m>>,
    goal: Formula<'m>,
    /// Facts that the goal names outright, and whether each must differ from the initial state.
    subgoals: Vec<(u32, bool)>,
    binding: Vec<u32>,
}

fn tuple_of(pattern: &Pattern, binding: &[u32]) -> Tuple {
    (pattern.relation, pattern.slots.iter().map(|&slot| binding[slot as usize]).collect())
}

impl<'m> Lifted<'m> {
    /// Whether the problem has no time, no axioms and no numeric conditions.
    pub(crate) fn suits(problem: &Problem) -> bool {
        let conditions = problem.model.actions.iter().flat_map(Action::all_conditions);
        let mut compares = false;
        for condition in conditions.chain([&problem.goal.condition]) {
            each_leaf(condition, &mut |leaf| compares |= matches!(leaf, Condition::Compare(_)));
        }
        !compares && !problem.is_temporal() && problem.model.axioms.is_empty()
    }

    pub(crate) fn new(problem: &'m Problem) -> Self {
        let model = &*problem.model;
        let mut statics = Statics::new(model, &problem.world, &Volatile::default());
        let changeable = (0..model.predicates.len()).filter(|&predicate| !statics.predicates[predicate]).collect();
        let (mut data, mut facts) = (Database::new(&problem.model), IndexSet::default());
        for fact in &problem.world.facts {
            let tuple: Tuple = (fact.predicate.index(), fact.args.iter().map(|object| object.0).collect());
            data.relations[tuple.0].add(&tuple.1);
            facts.extend((!statics.predicates[tuple.0]).then_some(tuple));
        }
        statics.predicates.fill(true);
        let scope = |variables| Scope { model, variables, fixed: &statics.predicates };
        let schemas =
            model.actions.iter().map(|action| Schema::new(scope(&action.variables), &mut data, action)).collect();
        let goal_scope = scope(&problem.goal.variables);
        let goal = prepare(goal_scope, &mut data, &problem.goal.condition, true);
        let variables =
            model.actions.iter().map(|action| action.variables.len()).fold(problem.goal.variables.len(), usize::max);
        let (initial, binding) = (facts.len() as u32, data.binding(variables));
        let subgoal = |(atom, positive)| {
            let tuple = tuple_of(&goal_scope.pattern(atom), &binding);
            let held = data.relations[tuple.0].find(tuple.1.iter().copied()) != NONE;
            // A static fact that holds is numbered like a false one, and never changes either.
            (facts.insert_full(tuple).0 as u32, held != positive)
        };
        let subgoals = required_literals(&problem.goal.condition, true).into_iter().map(subgoal).collect();
        let atoms = Atoms::new(model, &data, &statics.predicates);
        Self { data, statics, atoms, changeable, facts, initial, schemas, goal, subgoals, binding }
    }

    pub(crate) fn unmet_subgoals(&self, state: &[u32]) -> u32 {
        (0..self.subgoals.len()).filter(|&subgoal| !self.meets(state, subgoal)).count() as u32
    }

    /// The facts that the goal names outright, in the order of [`meets`](Self::meets).
    pub(crate) fn subgoals(&self) -> Vec<GroundAtom> {
        let atom = |(relation, args): &Tuple| GroundAtom {
            predicate: (*relation).into(),
            args: args.iter().copied().map(ObjectId).collect(),
        };
        self.subgoals.iter().map(|it| atom(&self.facts[it.0 as usize])).collect()
    }

    pub(crate) fn meets(&self, state: &[u32], subgoal: usize) -> bool {
        let (fact, differs) = self.subgoals[subgoal];
        state.binary_search(&fact).is_ok() == differs
    }

    /// By predicate.
    pub(crate) fn static_predicates(&self) -> Vec<bool> {
        (0..self.data.model.predicates.len()).map(|predicate| !self.changeable.contains(&predicate)).collect()
    }

    /// Those that hold in the entered state, each with its predicate.
    pub(crate) fn changeable_facts(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let relations = self.changeable.iter().map(|&predicate| (predicate, &self.data.relations[predicate]));
        relations.flat_map(|(predicate, it)| (0..it.len()).map(move |id| (predicate, it.tuple(id))))
    }

    /// Makes a state the one that the other methods speak of.
    pub(crate) fn enter(&mut self, state: &[u32], meter: &mut Meter) -> Result<(), Stop> {
        self.changeable.iter().for_each(|&relation| self.data.relations[relation].clear());
        let kept = (0..self.initial).filter(|fact| state.binary_search(fact).is_err());
        for fact in kept.chain(state.iter().copied().filter(|&fact| fact >= self.initial)) {
            let (relation, tuple) = &self.facts[fact as usize];
            self.data.relations[*relation].add(tuple);
        }
        meter.spend(8 * u64::from(self.initial))
    }

    pub(crate) fn at_goal(&mut self, meter: &mut Meter) -> Result<bool, Stop> {
        let mut with = Instantiator { data: &self.data, statics: &self.statics, atoms: &mut self.atoms };
        with.conjoin(&self.goal, true, &mut self.binding, meter, &mut Vec::new())
    }

    /// Adds the successors of the entered state to `found`, each with one way to it.
    pub(crate) fn expand(
        &mut self,
        state: &[u32],
        meter: &mut Meter,
        found: &mut IndexMap<Box<[u32]>, Instance>,
    ) -> Result<(), Stop> {
        let Self { data, statics, atoms, facts, initial, schemas, binding, .. } = self;
        let (mut with, objects) = (Instantiator { data, statics, atoms }, data.model.objects.len());
        let (mut changes, mut next) = (Vec::new(), Vec::new());
        for (index, schema) in (0..).zip(schemas.iter()) {
            schema.candidates.run(with.data, binding, meter, &mut |binding, meter| {
                if !with.conjoin(&schema.condition, true, binding, meter, &mut Vec::new())? {
                    return Ok(());
                }
                for effect in &schema.effects {
                    let data = with.data;
                    let mut fire = |binding: &mut [u32], meter: &mut Meter| {
                        if with.conjoin(&effect.guard, true, binding, meter, &mut Vec::new())? {
                            let number = |(pattern, adds): &(Pattern, bool)| {
                                (*adds, facts.insert_full(tuple_of(pattern, binding)).0 as u32)
                            };
                            changes.extend(effect.literals.iter().map(number));
                        }
                        meter.afford(facts.len() * 100 + changes.len() * 24)
                    };
                    match &effect.bindings {
                        Some(bindings) => bindings.run(data, binding, meter, &mut fire)?,
                        None => fire(binding, meter)?,
                    }
                }
                meter.spend(40 + 8 * changes.len() as u64)?;
                next.clear();
                next.extend(state);
                // Deletes sort first, so adds win.
                changes.sort_unstable();
                for (adds, fact) in changes.drain(..) {
                    match (next.binary_search(&fact), adds == (fact >= *initial)) {
                        (Err(at), true) => next.insert(at, fact),
                        (Ok(at), false) => _ = next.remove(at),
                        _ => {}
                    }
                }
                if !found.contains_key(next.as_slice()) {
                    let instance = Instance(index, binding[objects..][..schema.action.arity].into());
                    found.insert(next.as_slice().into(), instance);
                }
                meter.afford(found.len() * (200 + 4 * next.len()))
            })?;
        }
        Ok(())
    }

    pub(crate) fn step(&self, instance: &Instance) -> Step {
        self.data.step(ActionId(instance.0), &instance.1)
    }
}

impl<'m> Schema<'m> {
    fn new(scope: Scope, data: &mut Database, action: &'m Action) -> Self {
        let effects: Vec<Changes> =
            action.start.effects.iter().map(|effect| prepare_effect(scope, data, effect)).collect();
        let mut query = scope.binding((0..action.arity).map(VariableId::from));
        scope.narrow(&mut query, &action.start.condition, true);
        // Where the join is the whole condition, one witness will do for the parameters that no effect mentions.
        let condition = prepare(scope, data, &action.start.condition, true);
        let is_literal = |part: &Formula| matches!(part, Formula::Atom(..) | Formula::Equal(..));
        let plain = matches!(&condition, Formula::Junction(true, parts) if parts.iter().all(is_literal))
            && effects.iter().all(|effect| effect.bindings.is_none());
        let wanted = |slot| {
            !plain
                || effects.iter().flat_map(|effect| &effect.literals).any(|(pattern, _)| pattern.slots.contains(&slot))
        };
        Self { action, candidates: Join::plan(&query, None, data, &|_| true, &wanted), condition, effects }
    }
}
