//! Walks over lifted formulas.

use crate::model::Condition;

/// Visits each atom, equality and comparison.
pub(super) fn for_each_leaf<'c>(condition: &'c Condition, visit: &mut impl FnMut(&'c Condition)) {
    match condition {
        Condition::Not(inner) | Condition::Exists(_, inner) | Condition::Forall(_, inner) => {
            for_each_leaf(inner, visit)
        }
        Condition::And(parts) | Condition::Or(parts) => parts.iter().for_each(|part| for_each_leaf(part, visit)),
        leaf => visit(leaf),
    }
}
