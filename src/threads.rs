//! The threads on which all parsing and analysis runs.

use std::sync::LazyLock;

/// Together with the limits in `syntax`, this keeps every recursive walk of a tree safe.
const STACK_BYTES: usize = 256 << 20;

static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("the system refused to start a thread")
});

/// Runs `job`, and the parallel iterators within it, on threads with large stacks.
pub fn run<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    POOL.install(job)
}
