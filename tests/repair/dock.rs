//! A crane that unloads crates while a dock is open, and a plan for it.

use crate::common::{Run, Scratch, replan};
use serde_json::Value;

pub const DOMAIN: &str = "
(define (domain dock) (:requirements :typing :durative-actions :fluents :timed-initial-literals :adl)
  (:types crate) (:constants Spare - crate)
  (:predicates (open) (free) (ordered ?c - crate) (landed ?c - crate) (cold ?c - crate) (chilled ?c - crate))
  (:functions (spent) (fee))
  (:durative-action Unload :parameters (?c - crate) :duration (= ?duration 10)
    :condition (and (at start (free)) (at start (ordered ?c)) (over all (open)))
    :effect (and (at start (not (free))) (at end (free)) (at end (landed ?c)) (at end (increase (spent) (fee)))
                 (when (at start (cold ?c)) (at end (chilled ?c)))))
  (:durative-action Drag :parameters (?c - crate) :duration (= ?duration 100)
    :condition (at start (ordered ?c)) :effect (and (at end (landed ?c)) (at end (increase (spent) 9)))))";

pub const PROBLEM: &str = "
(define (problem day) (:domain dock) (:objects T-1 T-2 T-3 =T4 - crate)
  (:init (free) (ordered t-1) (ordered t-2) (ordered t-3) (cold t-2) (= (spent) 0) (= (fee) 2)
         (at 100 (open)) (at 140 (not (open))) (at 200 (open)) (at 240 (not (open))))
  (:goal (forall (?c - crate) (imply (ordered ?c) (landed ?c)))))";

pub const PLAN: &str = "101: (unload t-1) [10]\n112: (unload t-2) [10]\n123: (unload t-3) [10]\n";

pub struct Dock {
    pub scratch: Scratch,
    pub domain: String,
    pub problem: String,
    pub plan: String,
}

impl Dock {
    pub fn new() -> Self {
        Self::with(PROBLEM, PLAN)
    }

    pub fn with(problem: &str, plan: &str) -> Self {
        let scratch = Scratch::new();
        let (domain, problem) = (scratch.file("domain.pddl", DOMAIN), scratch.file("problem.pddl", problem));
        Self { plan: scratch.file("old.plan", plan), scratch, domain, problem }
    }

    pub fn repair(&self, flags: &[&str]) -> Run {
        replan(&[&["repair", &self.domain, &self.problem, &self.plan], flags].concat())
    }

    pub fn json(&self, flags: &[&str]) -> Value {
        self.repair(&[flags, &["--format", "json"]].concat()).json()
    }

    pub fn refuses(&self, flags: &[&str], words: &str) {
        let run = self.repair(flags);
        assert!(run.code == 2 && run.stderr.contains(words), "{} {}", run.code, run.stderr);
    }

    pub fn validate(&self) -> Run {
        replan(&["validate", &self.domain, &self.problem, &self.plan])
    }
}

pub fn starts(answer: &Value) -> Vec<f64> {
    let steps = answer["steps"].as_array().unwrap_or_else(|| panic!("{answer}"));
    steps.iter().map(|step| step["time"].as_f64().unwrap()).collect()
}
