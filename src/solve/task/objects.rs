//! The objects that operators and facts name.

use super::ids::Fact;

/// Objects are numbered as in the model. Both tables go by origins, so they serve a restricted task too.
pub(crate) trait ObjectTables {
    /// The arguments of the action that an operator of this origin is, starts or ends. None for a timed change.
    fn of_origin(&self, origin: u32) -> &[u32];

    /// The arguments of the atom that a fact asserts or denies. None for a comparison, or a fact of our own making.
    fn of_fact(&self, fact: Fact) -> &[u32];
}
