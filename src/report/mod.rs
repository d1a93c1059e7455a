//! Drawings of plans, routes and results as DOT, SVG and HTML.

mod plan;
mod route;

pub use plan::*;
pub use route::*;
