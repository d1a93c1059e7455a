//! Who has allowed what, and whether they still may.

use super::Criterion;
use super::agenda::Planned;
use crate::base::{Diagnostic, Error, ErrorKind, IndexMap};
use crate::policy::Rules;

/// For each authority and approver, the time at which it ends.
#[derive(Debug)]
pub(super) struct Authorities {
    named: IndexMap<String, f64>,
    general: f64,
}

const HELD: f64 = f64::INFINITY;
pub(super) const WITHDRAWN: f64 = f64::NEG_INFINITY;

/// Why a step may not be dispatched.
pub(super) struct Refusal {
    pub(super) test: Criterion,
    pub(super) reason: String,
}

impl Authorities {
    pub(super) fn new(rules: &Rules) -> Self {
        let approvers = rules.approvals.iter().filter_map(|rule| Some((rule.terms.clone()?, HELD)));
        let own = rules.authorities.iter().map(|rule| (rule.name.clone(), if rule.terms { HELD } else { WITHDRAWN }));
        Self { named: approvers.chain(own).collect(), general: HELD }
    }

    /// A misspelt withdrawal must not pass for a real one.
    pub(super) fn check_known(&self, name: &str) -> Result<(), Error> {
        if self.named.contains_key(name) {
            return Ok(());
        }
        let fault = Diagnostic::error(ErrorKind::UnknownName, format!("there is no authority or approver `{name}`"));
        Err(fault.suggesting(name, self.named.keys().map(String::as_str)).into())
    }

    pub(super) fn is_lost(&self, name: &str, now: f64) -> bool {
        self.named.get(name).is_some_and(|&end| end <= now)
    }

    pub(super) fn note_approver(&mut self, name: &str) {
        self.named.entry(name.to_owned()).or_insert(HELD);
    }

    pub(super) fn set_end(&mut self, name: Option<&str>, end: f64) {
        match name {
            Some(name) => _ = self.named.insert(name.to_owned(), end),
            None => self.general = end,
        }
    }

    /// Withdraws the grants that have run out, and returns their names.
    pub(super) fn expire(&mut self, now: f64) -> Vec<Option<String>> {
        let named = self.named.iter_mut().map(|(name, end)| (Some(name), end));
        let mut lapsed = Vec::new();
        for (name, end) in named.chain([(None, &mut self.general)]).filter(|(_, end)| end.is_finite() && **end <= now) {
            *end = WITHDRAWN;
            lapsed.push(name.cloned());
        }
        lapsed
    }

    /// The authorities and approvers under which the step may go now.
    pub(super) fn permit(&self, rules: &Rules, planned: &Planned, now: f64) -> Result<Vec<String>, Refusal> {
        let step = &planned.step;
        let lacks = |reason| Err(Refusal { test: Criterion::Authority, reason });
        if self.general <= now {
            return lacks(format!("{step} cannot go: all authority is withdrawn"));
        }
        let mut names = Vec::new();
        for rule in rules.covering(&rules.authorities, step) {
            if self.is_lost(&rule.name, now) {
                return lacks(format!("{step} needs the authority `{}`, which is not held", rule.name));
            }
            names.push(rule.name.clone());
        }
        for rule in rules.covering(&rules.approvals, step) {
            let counts = |name: &&String| rule.terms.as_ref().is_none_or(|by| by == *name) && !self.is_lost(name, now);
            match planned.approvers.iter().find(counts) {
                Some(name) => names.push(name.clone()),
                None => return Err(Refusal { test: Criterion::Approval, reason: rule.request(step) }),
            }
        }
        Ok(names)
    }
}
