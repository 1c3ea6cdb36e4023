//! How much fuel, stack and memory a call gets.

use std::time::Duration;

use crate::spec::RowLimits;
use crate::tracer::protocol::Effort;

/// QuickJS turns its stack check off above 16 MiB. This holds about twice the calls that Node's stack does.
const STACK_BYTES: usize = 15 << 20;
/// This holds about as many.
pub const NODE_STACK_BYTES: usize = 13 << 19;
/// The jumps and calls that Node makes in a second, on the simplest of loops.
const NODE_STEPS: f64 = 2e9;
/// QuickJS takes up to this many times the room of V8 for the same values.
const ROOM_FACTOR: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Allowance {
    /// Jumps and calls.
    pub steps: u64,
    pub stack: usize,
    pub memory: usize,
    /// The most that one `ArrayBuffer` may take.
    pub buffer: usize,
}

impl Allowance {
    pub const BRIEF: Self = Self { steps: 20_000, stack: 1 << 20, memory: 2 << 20, buffer: usize::MAX };
    pub const USUAL: Self = Self { steps: 250_000, stack: STACK_BYTES, memory: 24 << 20, buffer: usize::MAX };
    pub const PATIENT: Self = Self { steps: 10_000_000, stack: STACK_BYTES, memory: 256 << 20, buffer: usize::MAX };
    pub const LONG_LOAD: Self = Self { steps: 100_000_000, ..Self::PATIENT };

    /// A long input takes steps to read, so the usual fuel grows with `length`, that of its text.
    pub fn of(effort: Effort, length: usize) -> Self {
        match effort {
            Effort::Brief => Self::BRIEF,
            Effort::Usual => Self { steps: Self::USUAL.steps + 40 * length as u64, ..Self::USUAL },
            Effort::Patient => Self::PATIENT,
            Effort::Full => Self { steps: full_steps(RowLimits::default()) as u64, memory: 500 << 20, ..Self::PATIENT },
        }
    }

    pub fn of_row(effort: Effort, length: usize, limits: RowLimits) -> Self {
        let (own, steps) = (Self::of(effort, length), full_steps(limits) as u64);
        let memory = limits.megabytes.map(|megabytes| (megabytes * ROOM_FACTOR * 1e6) as usize);
        let own = Self { buffer: limits.megabytes.map_or(usize::MAX, |megabytes| (megabytes * 1e6) as usize), ..own };
        match effort {
            Effort::Full => Self { steps, memory: memory.unwrap_or(own.memory), ..own },
            _ => Self { steps: own.steps.min(steps), memory: own.memory.min(memory.unwrap_or(usize::MAX)), ..own },
        }
    }
}

pub fn full_steps(limits: RowLimits) -> f64 {
    NODE_STEPS * limits.seconds.unwrap_or(1.0)
}

/// About twice what QuickJS takes for those steps.
pub fn full_time(limits: RowLimits) -> Duration {
    Duration::from_secs_f64((60.0 * limits.seconds.unwrap_or(1.0)).clamp(10.0, 1e6))
}
