//! Text to trees that remember their place.
