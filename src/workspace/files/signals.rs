//! Holds Ctrl-C and its like back for the moment in which a file is half written.

/// Runs `job` to its end, and only then heeds a signal that came meanwhile.
#[cfg(unix)]
pub fn deferred<T>(job: impl FnOnce() -> T) -> T {
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

    static PENDING: AtomicI32 = AtomicI32::new(0);
    static TURN: Mutex<()> = Mutex::new(());
    extern "C" fn note(signal: libc::c_int) {
        PENDING.store(signal, SeqCst);
    }

    let _turn = crate::base::threads::lock(&TURN);
    let handler = note as extern "C" fn(libc::c_int) as libc::sighandler_t;
    // SAFETY: the handler only stores to an atomic, and each signal gets back the handler that it had.
    let swap = |signal, handler| (signal, unsafe { libc::signal(signal, handler) });
    let before = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGXFSZ].map(|signal| swap(signal, handler));
    let result = job();
    before.into_iter().for_each(|(signal, handler)| _ = swap(signal, handler));
    if let signal @ 1.. = PENDING.swap(0, SeqCst) {
        // SAFETY: it takes no pointer.
        unsafe { libc::raise(signal) };
    }
    result
}

#[cfg(not(unix))]
pub fn deferred<T>(job: impl FnOnce() -> T) -> T {
    job()
}
