//! The threads on which all parsing and analysis runs.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};

use rayon::prelude::*;

/// Together with the limits in `syntax`, this keeps every recursive walk of a tree safe.
const STACK_BYTES: usize = 256 << 20;

static LIMIT: OnceLock<usize> = OnceLock::new();
static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new()
        .num_threads(LIMIT.get().copied().unwrap_or(0))
        .stack_size(STACK_BYTES)
        .build()
        .expect("the system refused to start a thread")
});

/// Sets the number of threads. It has no effect once they have started.
pub fn limit(count: usize) {
    LIMIT.get_or_init(|| count);
}

/// Runs `job`, and the parallel iterators within it, on threads with large stacks.
pub fn run<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    if rayon::current_thread_index().is_none() || POOL.current_thread_index().is_some() {
        return POOL.install(job);
    }
    // A worker of the caller's own pool would take on more calls while it waits, until its stack overflowed.
    std::thread::scope(|scope| scope.spawn(|| POOL.install(job)).join()).unwrap_or_else(|panic| resume_unwind(panic))
}

/// Maps items on all threads, and keeps their order. A large item that came last would keep the others waiting.
pub fn largest_first<T: Sync, R: Send>(
    items: &[T],
    size: impl Fn(&T) -> u64 + Sync,
    job: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let mut queue: Vec<_> = items.par_iter().map(|item| Reverse(size(item))).zip(0..items.len()).collect();
    queue.sort_unstable();
    let mut done: Vec<_> = queue.into_iter().par_bridge().map(|(_, at)| (at, job(&items[at]))).collect();
    done.sort_by_cached_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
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
    use rayon::prelude::*;

    #[test]
    fn calls_from_another_pool_do_not_pile_up_on_one_stack() {
        thread_local!(static DEPTH: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
        let depth_of_call = |_| {
            let outer = DEPTH.replace(DEPTH.get() + 1);
            super::run(|| std::thread::sleep(std::time::Duration::from_millis(1)));
            DEPTH.replace(outer)
        };
        assert_eq!((0..20).into_par_iter().map(depth_of_call).max(), Some(1));
    }

    #[test]
    fn a_panic_becomes_a_reason() {
        assert!(super::guarded::<()>(|| panic!("out of {}", "range")).unwrap_err().contains("out of range"));
    }
}
