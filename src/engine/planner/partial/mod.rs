//! Plans for as many goals as can be met, by their priorities: oversubscription planning (Smith 2004).

mod selection;
mod solve;

pub(crate) use selection::Partial;
