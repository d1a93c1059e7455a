//! Text to trees that remember their place.

mod token;
mod tree;

pub(crate) use tree::{Items, Node, Tree, fold_case};

/// No PDDL text may be longer than this.
pub(crate) const MAX_TEXT_BYTES: usize = 128 << 20;

/// Parentheses nest no deeper than this, so that later passes can recurse on a small stack.
const MAX_NESTING: usize = 256;
