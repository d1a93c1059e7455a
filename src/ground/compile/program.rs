//! The input of the compiler: operators over literals, with a start and a goal.

use crate::ground::atoms::{Clauses, Literal};
use crate::task::Expr;
use std::ops::Range;

#[derive(Clone, Debug)]
pub(in crate::ground) struct Operator {
    pub(in crate::ground) clauses: Range<u32>,
    pub(in crate::ground) schema: u32,
    /// What it adds to `(total-time)`.
    pub(in crate::ground) time: f64,
}

pub(in crate::ground) struct Program<'c> {
    pub(in crate::ground) clauses: &'c Clauses,
    pub(in crate::ground) operators: Vec<Operator>,
    /// The basic atoms that are true at first.
    pub(in crate::ground) init: Vec<Literal>,
    pub(in crate::ground) values: Vec<f64>,
    pub(in crate::ground) goal: Vec<Literal>,
    /// While the first literal is true, the others must be.
    pub(in crate::ground) invariants: Vec<(Literal, Vec<Literal>)>,
    /// To be minimised.
    pub(in crate::ground) metric: Expr,
    /// Whether to keep the operators and facts that cannot help towards the goal.
    pub(in crate::ground) keep_irrelevant: bool,
}
