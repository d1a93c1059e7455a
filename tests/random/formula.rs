//! Random conditions, effects and initial states over one fixed vocabulary.

use super::{OBJECTS, Text, atoms, fluents, pick};
use fastrand::Rng;
use std::ops::RangeInclusive;

/// Which features a task uses. Leaving some out reaches the code that only simpler tasks take.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub nested: bool,
    pub conditional: bool,
    pub derived: bool,
    pub numeric: bool,
}

impl Dialect {
    pub const ALL: Self = Self { nested: true, conditional: true, derived: true, numeric: true };

    pub fn random(rng: &mut Rng) -> Self {
        Self { nested: rng.bool(), conditional: rng.bool(), derived: rng.u8(..5) < 2, numeric: rng.u8(..5) < 2 }
    }
}

/// Each reads only itself, positively, and those before it.
const DERIVED: [&str; 3] = ["near", "linked", "safe"];

pub struct Formulas<'r> {
    pub rng: &'r mut Rng,
    pub dialect: Dialect,
    /// Whether any effect may be an update, so that one event can have several that clash.
    pub loose_updates: bool,
    variables: Vec<String>,
    /// How many of the derived predicates may be read.
    derived: usize,
}

impl<'r> Formulas<'r> {
    pub fn new(rng: &'r mut Rng, dialect: Dialect) -> Self {
        Self {
            rng,
            dialect,
            loose_updates: dialect.numeric,
            variables: Vec::new(),
            derived: if dialect.derived { DERIVED.len() } else { 0 },
        }
    }

    /// Declares one more variable while `body` runs.
    pub fn with_variable(&mut self, body: impl FnOnce(&mut Self, String) -> String) -> String {
        let name = format!("?v{}", self.variables.len());
        let declaration = format!("{name} - {}", pick(self.rng, &["thing", "thing", "thing", "thing", "small", "big"]));
        self.variables.push(name);
        let text = body(self, declaration);
        self.variables.pop();
        text
    }

    /// Calls `body` with the parameter list of an action.
    pub fn with_parameters(&mut self, body: impl FnOnce(&mut Self, String) -> String) -> String {
        self.with_variable(|this, x| this.with_variable(|this, y| body(this, format!(":parameters ({x} {y})"))))
    }

    pub fn term(&mut self) -> String {
        match self.variables.len() {
            0 => pick(self.rng, &OBJECTS).into(),
            _ if self.rng.u8(..8) == 0 => "k".into(),
            count => self.variables[self.rng.usize(..count)].clone(),
        }
    }

    fn changeable(&mut self) -> String {
        match self.rng.u8(..10) {
            0..4 => format!("(p {})", self.term()),
            4..7 => format!("(q {})", self.term()),
            7 => format!("(e {} {})", self.term(), self.term()),
            _ => pick(self.rng, &["(r)", "(s)"]).into(),
        }
    }

    fn fluent(&mut self) -> String {
        if self.rng.bool() { "(m)".into() } else { format!("(n {})", self.term()) }
    }

    fn expression(&mut self, depth: u8) -> String {
        match self.rng.u8(..if depth == 0 { 6 } else { 8 }) {
            0..3 => pick(self.rng, &["0", "1", "1", "2", "3", "0.5"]).into(),
            3..5 => self.fluent(),
            5 => format!("(w {})", self.term()),
            _ => {
                let operator = pick(self.rng, &["+", "-", "*", "/"]);
                format!("({operator} {} {})", self.expression(depth - 1), self.expression(depth - 1))
            }
        }
    }

    fn literal(&mut self) -> String {
        let atom = match self.rng.u8(..14) {
            0 => format!("(road {} {})", self.term(), self.term()),
            1 => format!("(= {} {})", self.term(), self.term()),
            2..6 if self.derived > 0 => {
                format!("({} {} {})", pick(self.rng, &DERIVED[..self.derived]), self.term(), self.term())
            }
            6..10 if self.dialect.numeric => {
                let comparator = pick(self.rng, &["<", "<=", "=", ">=", ">"]);
                format!("({comparator} {} {})", self.fluent(), self.expression(1))
            }
            _ => self.changeable(),
        };
        if self.rng.u8(..3) == 0 { format!("(not {atom})") } else { atom }
    }

    pub fn condition(&mut self, depth: u8) -> String {
        if depth == 0 || !self.dialect.nested || self.rng.bool() {
            return self.literal();
        }
        match pick(self.rng, &["and", "or", "or", "imply", "not", "exists", "forall"]) {
            "not" => format!("(not {})", self.condition(depth - 1)),
            word @ ("exists" | "forall") => {
                self.with_variable(|this, variable| format!("({word} ({variable}) {})", this.condition(depth - 1)))
            }
            word => format!("({word} {} {})", self.condition(depth - 1), self.condition(depth - 1)),
        }
    }

    pub fn several(&mut self, count: RangeInclusive<u8>, part: impl Fn(&mut Self) -> String) -> String {
        let parts: Vec<String> = (0..self.rng.u8(count)).map(|_| part(self)).collect();
        format!("(and {})", parts.join(" "))
    }

    pub fn conjunction(&mut self, count: RangeInclusive<u8>) -> String {
        self.several(count, |this| this.condition(3))
    }

    pub fn update(&mut self) -> String {
        let updates = ["increase", "increase", "decrease", "assign", "assign", "assign", "scale-up", "scale-down"];
        format!("({} {} {})", pick(self.rng, &updates), self.fluent(), self.expression(1))
    }

    pub fn effect(&mut self, depth: u8) -> String {
        match self.rng.u8(..12) {
            0..3 if depth > 0 && self.dialect.conditional => {
                format!("(when {} {})", self.condition(1), self.several(1..=2, |this| this.effect(depth - 1)))
            }
            3 if depth > 0 && self.dialect.conditional => {
                self.with_variable(|this, variable| format!("(forall ({variable}) {})", this.effect(depth - 1)))
            }
            4..7 if self.loose_updates => self.update(),
            _ if self.rng.u8(..5) < 2 => format!("(not {})", self.changeable()),
            _ => self.changeable(),
        }
    }

    /// Defines the derived predicates, with a recursive rule for about half of them.
    fn axioms(&mut self) -> String {
        let mut rules = Vec::new();
        self.variables = vec!["?v0".into(), "?v1".into()];
        for (index, name) in DERIVED.iter().enumerate() {
            self.derived = index;
            let mut rule = |body| rules.push(format!("(:derived ({name} ?v0 ?v1 - thing) {body})"));
            rule(self.conjunction(1..=2));
            let link = pick(self.rng, &["(road ?v0 ?z)", "(e ?v0 ?z)", "(and (p ?z) (not (q ?v0)))"]);
            match self.rng.u8(..5) {
                0 | 1 => rule(format!("(exists (?z - thing) (and {link} ({name} ?z ?v1)))")),
                2 => rule(format!("(forall (?z - thing) (imply {link} ({name} ?z ?v1)))")),
                _ => {}
            }
        }
        rules.join("\n  ")
    }

    /// Puts a domain and a problem around some actions. `more_init` joins the random initial state.
    pub fn task(mut self, actions: &[String], more_init: &str, metric: &str) -> Text {
        let goal = self.conjunction(1..=3);
        let mut init: Vec<String> = atoms().into_iter().filter(|_| self.rng.u8(..5) < 2).collect();
        for fluent in fluents() {
            let value = pick(self.rng, &["0", "1", "1", "2", "3", "0.5"]);
            init.extend((self.rng.u8(..8) > 0).then(|| format!("(= {fluent} {value})")));
        }
        let domain = format!(
            "(define (domain random)
  (:requirements :adl :derived-predicates :fluents :action-costs :durative-actions :duration-inequalities
                 :timed-initial-literals)
  (:types small big - thing)
  (:constants k - small)
  (:predicates (p ?x - thing) (q ?x - thing) (e ?x ?y - thing) (road ?x ?y - thing) (r) (s)
               (near ?x ?y - thing) (linked ?x ?y - thing) (safe ?x ?y - thing))
  (:functions (n ?x - thing) (w ?x - thing) (m) (total-cost))
  {}
  {})",
            self.axioms(),
            actions.join("\n  ")
        );
        let problem = format!(
            "(define (problem random) (:domain random) (:objects a - small b - big)
  (:init {} {more_init})
  (:goal {goal}) {metric})",
            init.join(" ")
        );
        Text { domain, problem }
    }
}
