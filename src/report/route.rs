//! A map and its routes as SVG.
