//! The instances of an action that make a literal true, with as many of their conditions true as can be.

use super::facts::IndexedFacts;
use super::rules::{Literal, Rule, Rules};
use crate::base::{HashMap, Meter, Stop};
use crate::pddl::model::{Atom, ObjectId, Objects, Term, TypeId};
use crate::solve::tuning;
use smallvec::SmallVec;
use std::rc::Rc;

/// By variable.
pub(super) type Binding = SmallVec<[Option<ObjectId>; 8]>;

pub(super) struct Match<'r> {
    pub(super) rule: &'r Rule<'r>,
    pub(super) binding: Binding,
    /// Sorted.
    pub(super) unmet: Vec<Literal>,
}

pub(super) struct Matcher<'r> {
    rules: &'r Rules<'r>,
    facts: &'r IndexedFacts,
    /// Among many choices, so many of each role are tried.
    width: usize,
    representatives: HashMap<TypeId, Rc<[ObjectId]>>,
    found: Vec<Match<'r>>,
}

/// The work of one partial binding, in small steps.
const BINDING_STEPS: u64 = 20;

impl<'r> Matcher<'r> {
    pub(super) fn new(rules: &'r Rules, facts: &'r IndexedFacts, width: usize) -> Self {
        Self { rules, facts, width, representatives: HashMap::default(), found: Vec::new() }
    }

    /// Leaves out the matches that need the literal itself.
    pub(super) fn achievers(&mut self, wanted: &Literal, meter: &mut Meter) -> Result<Vec<Match<'r>>, Stop> {
        for rule in self.rules.giving(wanted.0.predicate, wanted.1) {
            let unbound = SmallVec::from_elem(None, rule.action.variables.len());
            if let Some(binding) = self.unify(rule, rule.head, &wanted.0.args, &unbound) {
                self.extend(rule, binding, &mut vec![false; rule.body.len()], meter)?;
            }
        }
        Ok(self.found.drain(..).filter(|it| !it.unmet.contains(wanted)).collect())
    }

    fn unify(&self, rule: &Rule, atom: &Atom, args: &[ObjectId], binding: &Binding) -> Option<Binding> {
        let mut binding = binding.clone();
        let fits = |(term, &object): (&Term, &ObjectId)| match *term {
            Term::Object(named) => named == object,
            Term::Variable(variable) => {
                *binding[variable.index()].get_or_insert(object) == object
                    && self.rules.model.is_a(object, rule.action.variables[variable].kind)
            }
        };
        atom.args.iter().zip(args).all(fits).then_some(binding)
    }

    /// `waived` marks the conditions that are left to other steps, and so bind nothing.
    fn extend(&mut self, rule: &'r Rule, binding: Binding, waived: &mut [bool], meter: &mut Meter) -> Result<(), Stop> {
        meter.spend(BINDING_STEPS + 3 * rule.body.len() as u64)?;
        let bound = rule.body.iter().filter_map(|&(atom, sign)| Some((Rule::ground(atom, &binding)?, sign)));
        let mut unmet = Vec::from_iter(bound.filter(|(atom, sign)| self.facts.holds(atom) != *sign));
        if unmet.iter().any(|it| !self.rules.can_give(it.0.predicate, it.1)) || rule.breaks_an_equality(&binding) {
            return Ok(());
        }
        if let Some(place) = self.next_join(rule, &binding, waived) {
            let atom = rule.body[place].0;
            for joined in self.joined(rule, atom, &binding, meter)? {
                self.extend(rule, joined, waived, meter)?;
            }
            if self.rules.can_give(atom.predicate, true) {
                waived[place] = true;
                self.extend(rule, binding, waived, meter)?;
                waived[place] = false;
            }
        } else if let Some(&variable) = rule.variables.iter().find(|it| binding[it.index()].is_none()) {
            for &object in &*self.representatives(rule.action.variables[variable].kind, meter)? {
                let mut longer = binding.clone();
                longer[variable.index()] = Some(object);
                self.extend(rule, longer, waived, meter)?;
            }
        } else {
            unmet.sort_unstable();
            unmet.dedup();
            self.found.push(Match { rule, binding, unmet });
        }
        Ok(())
    }

    /// Roles already tell objects apart by their unary facts. Changeable facts come before static ones, since they
    /// single out the objects that are at hand.
    fn next_join(&self, rule: &Rule, binding: &Binding, waived: &[bool]) -> Option<usize> {
        let rank = |(place, &(atom, sign)): (usize, &(&Atom, bool))| {
            let bound = atom.args.iter().filter(|&&term| Rule::object(term, binding).is_some()).count();
            let is_open = sign && !waived[place] && atom.args.len() > bound.max(1);
            is_open.then(|| (bound == 0, (bound == 0) == self.rules.can_give(atom.predicate, true), place))
        };
        rule.body.iter().enumerate().filter_map(rank).min().map(|it| it.2)
    }

    fn joined(&self, rule: &Rule, atom: &Atom, binding: &Binding, meter: &mut Meter) -> Result<Vec<Binding>, Stop> {
        let list = |(position, &term)| Some(self.facts.with(atom.predicate, position, Rule::object(term, binding)?));
        let mut tuples: Vec<&Objects> = match atom.args.iter().enumerate().filter_map(list).min_by_key(|it| it.len()) {
            Some(shortest) => shortest.iter().collect(),
            None => self.facts.all(atom.predicate).iter().collect(),
        };
        meter.spend(4 * tuples.len() as u64)?;
        tuples.retain(|args| self.unify(rule, atom, args, binding).is_some());
        self.thin(&mut tuples, |args| args.iter().fold(0, |all, &it| all.rotate_left(7) ^ self.facts.roles(it)));
        Ok(tuples.into_iter().filter_map(|args| self.unify(rule, atom, args, binding)).collect())
    }

    fn representatives(&mut self, kind: TypeId, meter: &mut Meter) -> Result<Rc<[ObjectId]>, Stop> {
        if !self.representatives.contains_key(&kind) {
            let mut members = self.rules.model.types[kind].members.clone();
            meter.spend(members.len() as u64)?;
            self.thin(&mut members, |&object| self.facts.roles(object));
            self.representatives.insert(kind, members.into());
        }
        Ok(self.representatives[&kind].clone())
    }

    fn thin<T>(&self, choices: &mut Vec<T>, roles: impl Fn(&T) -> u64) {
        let mut counts = HashMap::<u64, usize>::default();
        if choices.len() > self.width.saturating_mul(tuning::FEW_MATCHES) {
            choices.retain(|choice| *counts.entry(roles(choice)).and_modify(|it| *it += 1).or_insert(1) <= self.width);
        }
    }
}
