//! `scan` and signatures.
