//! Says why a goal is out of reach, in the terms of the domain.

use super::Grounding;
use super::compile::Reachable;
use crate::pddl::model::{Action, Atom, Change, Condition, GroundAtom, ObjectId, PredicateId, Problem, Term};

/// A fact with some of its arguments left open, and their names.
type Wanted = (PredicateId, Vec<Result<ObjectId, String>>);

/// How many missing preconditions to follow, one behind the other.
const MAX_DEPTH: usize = 4;

impl Grounding {
    pub(super) fn why_unreachable(&self, problem: &Problem, goal: &Condition, reachable: &Reachable) -> String {
        let literal = |atom: &Atom| {
            let object = |term: &Term| if let Term::Object(object) = term { Some(*object) } else { None };
            let args = atom.args.iter().map(object).collect::<Option<_>>()?;
            Some(GroundAtom { predicate: atom.predicate, args })
        };
        for (atom, positive) in required_literals(goal, true) {
            let Some(fact) = literal(atom).filter(|fact| !reachable.can_hold(self.literal_of(fact).signed(positive)))
            else {
                continue;
            };
            let spelt = problem.model.spell_atom(&fact);
            if !positive {
                return format!("the goal (not {spelt}) is unreachable: no action that can ever apply deletes {spelt}");
            }
            let wanted = (fact.predicate, fact.args.iter().map(|&object| Ok(object)).collect());
            return format!("the goal {spelt} is unreachable: {}", self.trace_back(wanted, reachable));
        }
        "the goal cannot be met even if actions never undo anything".to_owned()
    }

    fn trace_back(&self, mut wanted: Wanted, reachable: &Reachable) -> String {
        let model = &self.data.model;
        let (mut reasons, mut seen) = (Vec::new(), Vec::new());
        while reasons.len() < MAX_DEPTH {
            let mut adders = model.actions.iter().flat_map(|action| self.bindings_adding(action, &wanted)).peekable();
            if adders.peek().is_none() {
                let derived = model.predicates[wanted.0].stratum.is_some();
                reasons.push(if derived { "no axiom can derive it" } else { "no action adds it" }.to_owned());
                break;
            }
            seen.push(wanted.clone());
            let lacks = |(action, binding): (&'_ Action, Vec<_>)| {
                let need = self.missing(action, &binding, reachable).find(|need| !seen.contains(need))?;
                Some((action.name.clone(), need))
            };
            let Some((action, missing)) = adders.find_map(lacks) else {
                reasons.push("no action that adds it can ever apply".to_owned());
                break;
            };
            let name = |arg: &Result<ObjectId, String>| {
                format!(" {}", arg.as_ref().map_or_else(|open| open, |&o| &model.objects[o].name))
            };
            let args: String = missing.1.iter().map(name).collect();
            let predicate = &model.predicates[missing.0].name;
            reasons.push(format!("`{action}` adds it but needs ({predicate}{args}), which never holds"));
            wanted = missing;
        }
        reasons.join("; ")
    }

    /// For each effect of the action that could add the wanted fact, the variables that this fixes.
    fn bindings_adding<'a>(&self, action: &'a Action, wanted: &Wanted) -> Vec<(&'a Action, Vec<Option<ObjectId>>)> {
        let unify = |change: &Change| {
            let Change::Add(atom) = change else { return None };
            let mut binding = vec![None; action.variables.len()];
            let mut fits = |(term, arg): (&Term, &Result<ObjectId, String>)| match (*term, arg) {
                (_, Err(_)) => true,
                (Term::Object(object), Ok(wanted)) => object == *wanted,
                (Term::Variable(variable), &Ok(wanted)) => {
                    *binding[variable.index()].get_or_insert(wanted) == wanted
                        && self.data.model.is_a(wanted, action.variables[variable].kind)
                }
            };
            (atom.predicate == wanted.0 && atom.args.iter().zip(&wanted.1).all(&mut fits)).then_some((action, binding))
        };
        action.all_changes().filter_map(unify).collect()
    }

    /// The action's conditions that no reachable fact matches.
    fn missing(
        &self,
        action: &Action,
        binding: &[Option<ObjectId>],
        reachable: &Reachable,
    ) -> impl Iterator<Item = Wanted> {
        let later = action.durative.iter().flat_map(|durative| [&durative.invariant, &durative.end.condition]);
        let required =
            [&action.start.condition].into_iter().chain(later).flat_map(|condition| required_literals(condition, true));
        let arg = |term: &Term| match *term {
            Term::Object(object) => Ok(object),
            Term::Variable(variable) => {
                binding[variable.index()].ok_or_else(|| action.variables[variable].name.clone())
            }
        };
        let wanted = required
            .filter(|literal| literal.1)
            .map(move |(atom, _)| (atom.predicate, atom.args.iter().map(arg).collect()));
        wanted.filter(|(predicate, args): &Wanted| {
            let relation = &self.data.relations[predicate.index()];
            let fits =
                |(arg, &object): (&Result<ObjectId, String>, &u32)| arg.as_ref().map_or(true, |it| it.0 == object);
            let holds = |id| reachable.can_hold(self.atoms.of_tuple(predicate.index(), id));
            !(0..relation.len()).any(|id| args.iter().zip(relation.tuple(id)).all(fits) && holds(id))
        })
    }
}

/// The literals that a condition needs outright, each with its sign.
pub(crate) fn required_literals(condition: &Condition, positive: bool) -> Vec<(&Atom, bool)> {
    match condition {
        Condition::Atom(atom) => vec![(atom, positive)],
        Condition::Not(inner) => required_literals(inner, !positive),
        Condition::And(parts) if positive => parts.iter().flat_map(|part| required_literals(part, true)).collect(),
        _ => Vec::new(),
    }
}
