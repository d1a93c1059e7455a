//! The native half of the Python package. It passes JSON documents up to the typed classes in `replan/`.

mod convert;
mod monitor;
mod path;
mod planner;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        monitor::Monitor,
        path::{Graph, Grid},
        planner::{Planner, Snapshot, parse_plan},
        work::Canceller,
    };
}
