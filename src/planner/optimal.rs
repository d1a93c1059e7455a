//! Finds a plan that is proved best.

use super::Outcome;
use super::call::{Call, Halt};
use crate::base::Error;
use crate::ground::Grounding;

pub(super) fn solve(_: &mut Call, _: &mut Grounding) -> Result<Outcome, Halt> {
    Err(Error::input("optimal planning is not available yet").into())
}
