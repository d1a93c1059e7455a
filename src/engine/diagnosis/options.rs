//! What a fix may change.

use crate::base::{Diagnostic, Error, ErrorKind, bail};
use crate::engine::rewrite::constraints::is_wildcard;
use crate::pddl::model::{Model, ObjectId, Symbol};
use crate::pddl::syntax::fold_case;

/// The settings of [`Planner::diagnose`](crate::Planner::diagnose).
///
/// A pattern is the name of a predicate or a function, or has arguments, of which `*` is any: `(road depot *)`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DiagnosisOptions {
    /// Patterns for the facts, values and timed changes that a fix may change. Without any, it may change all.
    pub may_change: Vec<String>,
    /// Patterns for those that it must leave as they are.
    pub never_change: Vec<String>,
    /// How many fixes are wanted. The default is 5.
    pub max_fixes: usize,
}

impl Default for DiagnosisOptions {
    fn default() -> Self {
        Self { may_change: Vec::new(), never_change: Vec::new(), max_fixes: 5 }
    }
}

/// A symbol, with the object at each position that has one.
type Pattern = (Symbol, Vec<Option<ObjectId>>);

pub(super) struct Permissions {
    allowed: Vec<Pattern>,
    refused: Vec<Pattern>,
}

impl Permissions {
    pub(super) fn new(model: &Model, options: &DiagnosisOptions) -> Result<Self, Error> {
        let read = |texts: &[String]| texts.iter().map(|text| pattern(model, text)).collect::<Result<Vec<_>, _>>();
        // What is left of a budget belongs to the rules.
        let counters = model.actions.iter().flat_map(|action| &action.imposed).filter_map(|rule| rule.counter);
        let refused =
            read(&options.never_change)?.into_iter().chain(counters.map(|it| (Symbol::Function(it), Vec::new())));
        Ok(Self { allowed: read(&options.may_change)?, refused: refused.collect() })
    }

    /// Given only the first arguments, it says whether any tuple that begins with them may be allowed.
    pub(super) fn allow(&self, symbol: Symbol, args: &[ObjectId]) -> bool {
        let fits = |it: &&Pattern| {
            it.0 == symbol && it.1.iter().zip(args).all(|(wanted, arg)| wanted.is_none_or(|it| it == *arg))
        };
        let is_decided = |it: &Pattern| it.1.iter().skip(args.len()).all(Option::is_none);
        (self.allowed.is_empty() || self.allowed.iter().any(|it| fits(&it)))
            && !self.refused.iter().filter(fits).any(is_decided)
    }
}

fn pattern(model: &Model, text: &str) -> Result<Pattern, Error> {
    let folded = fold_case(text.trim());
    let inside = folded.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(&folded);
    let words = Vec::from_iter(inside.split_whitespace());
    let Some((&name, args)) = words.split_first().filter(|_| !inside.contains(['(', ')'])) else {
        bail!(Syntax, "expected a name or a pattern such as `(road depot *)`, found `{text}`");
    };
    let unknown = |what: &str, name: &str| {
        Diagnostic::error(ErrorKind::UnknownName, format!("in the pattern `{text}`, there is no {what} `{name}`"))
    };
    let names = &model.names;
    let symbol = names
        .predicates
        .get(name)
        .map(|&it| Symbol::Predicate(it))
        .or(names.functions.get(name).map(|&it| Symbol::Function(it)));
    let known = model.predicates.iter().map(|it| &*it.name).chain(model.functions.iter().map(|it| &*it.name));
    let symbol = symbol.ok_or_else(|| unknown("predicate or function", name).suggesting(name, known))?;
    let arity = model.signature(symbol).1.len();
    if !args.is_empty() && args.len() != arity {
        bail!(Arity, "in the pattern `{text}`, the number of arguments must be {arity}");
    } else if matches!(symbol, Symbol::Predicate(it) if model.predicates[it].stratum.is_some()) {
        bail!(InvalidValue, "`{name}` is a derived predicate, and changes only with the facts that it follows from");
    }
    let object = |(at, &name): (usize, &&str)| match names.objects.get(name) {
        None if name.starts_with('?') && args[..at].contains(&name) => {
            bail!(Unsupported, "`{name}` stands twice in `{text}`, but a pattern cannot ask for equality")
        }
        None if is_wildcard(name) => Ok(None),
        None => Err(unknown("object", name).suggesting(name, model.objects.iter().map(|it| &*it.name)).into()),
        found => Ok(found.copied()),
    };
    Ok((symbol, args.iter().enumerate().map(object).collect::<Result<_, Error>>()?))
}
