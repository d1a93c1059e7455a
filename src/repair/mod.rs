//! Mends a broken plan, and compares the repair with planning afresh.
