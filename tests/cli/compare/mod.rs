//! `compare` and `audit`.
