//! Choosing between two solutions.
