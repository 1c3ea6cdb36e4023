//! The threads on which all parsing and analysis runs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, Mutex, MutexGuard};

/// Together with the limits in `syntax`, this keeps every recursive walk of a tree safe.
const STACK_BYTES: usize = 256 << 20;

static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("the system refused to start a thread")
});

/// Runs `job`, and the parallel iterators within it, on threads with large stacks.
pub fn run<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    POOL.install(job)
}

/// A bug in the analysis costs one candidate its verdict, and no more.
pub fn guarded<T>(job: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(job)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("the analysis failed, which is a bug in bbcheck ({})", message.unwrap_or("no message"))
    })
}

/// A panic in the analysis is caught and reported, so what a lock guards is still needed after one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_reason() {
        assert!(super::guarded::<()>(|| panic!("out of {}", "range")).unwrap_err().contains("out of range"));
    }
}
