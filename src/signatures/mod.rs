//! Text signatures over logs and sources.
