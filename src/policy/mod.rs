//! Rules on what may be done, and on whose authority.
