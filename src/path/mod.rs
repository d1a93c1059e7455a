//! Incremental shortest paths on grids and graphs.
