//! An AND/OR graph of what unreachable goals lack, grown backwards from them, nearest misses first.

use super::need::{Key, Need, Place, Scope};
use super::truth::{Truth, Unmet, fluents_of};
use crate::base::{Budget, IndexMap, Meter, Stop};
use crate::pddl::model::{Action, Change, Condition, Effect, GroundAtom, ObjectId, Symbol, Term, Update, VariableId};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// In the order of growth, each further need of a step counts as so many steps back.
const SIBLING_WEIGHT: usize = 4;

/// A step, or an alternative of a condition, that would meet a need.
pub(super) struct Way<'p> {
    pub(super) step: Option<(&'p Action, Scope<'p>)>,
    /// Nodes. A step that lacks nothing has conditions that cannot hold at one time, or in time.
    pub(super) unmet: Vec<(usize, Place<'p>)>,
}

pub(super) struct Node<'p> {
    pub(super) need: Need<'p>,
    /// `None` until they are looked for.
    pub(super) ways: Option<Vec<Way<'p>>>,
}

pub(super) struct Graph<'p> {
    pub(super) truth: Truth<'p>,
    pub(super) nodes: IndexMap<Key, Node<'p>>,
    /// What each goal lacks.
    pub(super) goals: Vec<Way<'p>>,
    /// The small steps that growing it has taken.
    pub(super) steps: u64,
}

impl<'p> Graph<'p> {
    /// It stops growing after so many small steps.
    pub(super) fn grow(
        truth: Truth<'p>,
        goals: impl Iterator<Item = &'p Condition>,
        steps: u64,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (problem, nodes) = (truth.problem, IndexMap::default());
        let mut graph = Self { truth, nodes, goals: Vec::new(), steps: 0 };
        let (scope, meter) = (
            Scope::new(&problem.goal.variables, Some(&problem.goal.source)),
            &mut budget.limited_to_steps(steps).meter(),
        );
        for goal in goals {
            let mut unmet = Vec::new();
            if graph.truth.collect(goal, true, &scope, (&mut unmet, meter)).is_err() {
                budget.check()?;
            }
            let way = graph.way(None, unmet);
            graph.goals.push(way);
        }
        let mut open = BinaryHeap::from_iter((0..graph.nodes.len()).map(|node| Reverse((0, node))));
        while let Some(Reverse((distance, node))) = open.pop() {
            if graph.nodes[node].ways.is_some() {
                continue;
            }
            let ways = match graph.ways_to(&graph.nodes[node].need.clone(), meter) {
                Err(Stop::Work) => break,
                ways => ways?,
            };
            for way in &ways {
                let further = distance + 1 + SIBLING_WEIGHT * way.unmet.len().saturating_sub(1);
                open.extend(
                    way.unmet.iter().filter(|it| graph.nodes[it.0].ways.is_none()).map(|it| Reverse((further, it.0))),
                );
            }
            graph.nodes[node].ways = Some(ways);
        }
        Ok(Self { steps: meter.ticks(), ..graph })
    }

    fn way(&mut self, step: Option<(&'p Action, Scope<'p>)>, unmet: Unmet<'p>) -> Way<'p> {
        let mut way = Way { step, unmet: Vec::new() };
        for (need, place) in unmet {
            let entry = self.nodes.entry(need.key());
            way.unmet.extend(Some((entry.index(), place)).filter(|new| way.unmet.iter().all(|old| old.0 != new.0)));
            entry.or_insert(Node { need, ways: None });
        }
        way
    }

    fn ways_to(&mut self, need: &Need<'p>, meter: &mut Meter) -> Result<Vec<Way<'p>>, Stop> {
        let truth = self.truth;
        let alternatives: Vec<(&Condition, bool, &[VariableId], Scope)> = match need {
            Need::Literal(fact, holds) if truth.problem.model.predicates[fact.predicate].stratum.is_some() => {
                return self.derivations(fact, *holds, meter);
            }
            Need::Literal(fact, holds) => {
                let gives = |change: &Change| matches!(change, Change::Add(_)) == *holds;
                return self.steps((Symbol::Predicate(fact.predicate), &fact.args), gives, meter);
            }
            Need::Value(fluent) => {
                let assigns = |change: &Change| matches!(change, Change::Update(Update::Assign, ..));
                return self.steps((Symbol::Function(fluent.function), &fluent.args), assigns, meter);
            }
            Need::Formula(Condition::Compare(comparison), sign, scope) => {
                let mut ways = Vec::new();
                for fluent in fluents_of(comparison).into_iter().filter_map(|fluent| scope.fluent(fluent)) {
                    let Some((_, must_rise)) = truth.shortfall(comparison, *sign, scope, &fluent) else { continue };
                    let harmful = if must_rise { Update::Decrease } else { Update::Increase };
                    let helps = |change: &Change| !matches!(change, Change::Update(update, ..) if *update == harmful);
                    ways.extend(self.steps((Symbol::Function(fluent.function), &fluent.args), helps, meter)?);
                }
                return Ok(ways.into_iter().filter(|way| !way.unmet.is_empty()).collect());
            }
            Need::Formula(Condition::And(parts) | Condition::Or(parts), sign, scope) => {
                parts.iter().map(|part| (part, *sign, &[][..], scope.clone())).collect()
            }
            Need::Formula(Condition::Exists(bound, body) | Condition::Forall(bound, body), sign, scope) => {
                vec![(body, *sign, bound, scope.clone())]
            }
            Need::Formula(..) | Need::Divisor(_) | Need::Rule(_) => Vec::new(),
        };
        let mut ways = Vec::new();
        for (condition, sign, free, scope) in alternatives {
            for scope in truth.closest(&[(condition, sign)], free, &scope, meter)? {
                let mut unmet = Vec::new();
                if truth.collect(condition, sign, &scope, (&mut unmet, meter))? && !unmet.is_empty() {
                    ways.push(self.way(None, unmet));
                }
            }
        }
        Ok(ways)
    }

    /// A derived fact needs one of its axioms to apply, and its negation needs all to fail.
    fn derivations(&mut self, fact: &GroundAtom, holds: bool, meter: &mut Meter) -> Result<Vec<Way<'p>>, Stop> {
        let (model, mut all) = (&*self.truth.problem.model, Vec::new());
        let head = Vec::from_iter((0..fact.args.len()).map(|at| Term::Variable(at.into())));
        for axiom in model.axioms.iter().filter(|axiom| axiom.predicate == fact.predicate) {
            let (mut unmet, scope) = (Vec::new(), Scope::new(&axiom.variables, None).unified(model, &head, &fact.args));
            let Some(scope) = scope else { continue };
            if self.truth.collect(&axiom.body, holds, &scope, (&mut unmet, meter))? && !unmet.is_empty() {
                all.push(unmet);
            }
        }
        let all = if holds || all.is_empty() { all } else { vec![all.concat()] };
        Ok(all.into_iter().map(|unmet| self.way(None, unmet)).collect())
    }

    /// The steps that would change a fact or a fluent in a wanted way.
    fn steps(
        &mut self,
        (symbol, args): (Symbol, &[ObjectId]),
        is_wanted: impl Fn(&Change) -> bool,
        meter: &mut Meter,
    ) -> Result<Vec<Way<'p>>, Stop> {
        let (truth, model, mut ways) = (self.truth, &*self.truth.problem.model, Vec::new());
        let effects = model.actions.iter().flat_map(|action| action.all_effects().map(move |effect| (action, effect)));
        for (action, effect) in effects {
            meter.tick()?;
            for change in effect.changes.iter().filter(|change| change.subject().0 == symbol && is_wanted(change)) {
                let scope =
                    Scope::new(&action.variables, Some(&action.source)).unified(model, change.subject().1, args);
                let Some(scope) = scope else { continue };
                let later =
                    action.durative.iter().flat_map(|it| [&it.invariant, &it.end.condition]).chain(effect.guards());
                let conditions =
                    Vec::from_iter(action.start.condition.conjuncts().iter().chain(later).map(|it| (it, true)));
                let free =
                    Vec::from_iter((0..action.arity).map(VariableId::from).chain(effect.quantified.iter().copied()));
                for scope in truth.closest(&conditions, &free, &scope, meter)? {
                    if let Some(unmet) = self.lacks((action, effect), &conditions, &scope, meter)? {
                        ways.push(self.way(Some((action, scope)), unmet));
                    }
                }
            }
        }
        Ok(ways)
    }

    /// `None` if the instance breaks an equality. The conditions begin with the conjuncts of the start.
    fn lacks(
        &self,
        (action, effect): (&'p Action, &'p Effect),
        conditions: &[(&'p Condition, bool)],
        scope: &Scope<'p>,
        meter: &mut Meter,
    ) -> Result<Option<Unmet<'p>>, Stop> {
        let (truth, mut unmet) = (self.truth, Vec::new());
        for (place, &(condition, _)) in conditions.iter().enumerate() {
            match action.imposed.iter().find(|rule| rule.place == place && !action.is_withdrawn()) {
                Some(_) if truth.can_hold(condition, true, scope, meter)? => {}
                Some(rule) => unmet.push((Need::Rule(rule), scope.place(Default::default()))),
                None if truth.collect(condition, true, scope, (&mut unmet, meter))? => {}
                None => return Ok(None),
            }
        }
        for bound in action.durative.iter().flat_map(|it| &it.duration) {
            truth.collect_undefined_in(&bound.value, scope, &mut unmet);
        }
        for change in action.all_effects().filter(|it| it.is_plain()).chain([effect]).flat_map(|it| &it.changes) {
            if let Change::Update(update, target, value) = change {
                truth.collect_undefined_in(value, scope, &mut unmet);
                (*update != Update::Assign).then(|| truth.collect_undefined(target, scope, &mut unmet));
            }
        }
        meter.spend(20)?;
        Ok(Some(unmet))
    }
}
