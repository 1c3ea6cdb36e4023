//! What static analysis decides.
