//! Takes from the worker all that running a candidate does not need, in case one breaks out of the engine.
//!
//! A kernel may lack either mechanism. The engine has no way to the system in any case, so the worker then goes on.

/// Denies all files and TCP to this thread and to those that it starts.
#[cfg(target_os = "linux")]
pub fn deny_files() {
    use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr};
    let ruleset = Ruleset::default().handle_access(AccessFs::from_all(ABI::V5));
    let _ = ruleset.and_then(|it| it.handle_access(AccessNet::from_all(ABI::V5))?.create()?.restrict_self());
}

/// Leaves every thread its pipes, memory, clocks and a way to end. Any other system call fails.
#[cfg(target_os = "linux")]
pub fn deny_system_calls() {
    let _ = filter().map(|filter| seccompiler::apply_filter_all_threads(&filter));
}

#[cfg(target_os = "linux")]
fn filter() -> Option<seccompiler::BpfProgram> {
    use libc::*;
    use seccompiler::{SeccompAction, SeccompFilter};
    #[rustfmt::skip]
    let allowed = [
        SYS_read, SYS_write, SYS_writev, SYS_close, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk,
        SYS_futex, SYS_sched_yield, SYS_clock_gettime, SYS_gettimeofday, SYS_clock_nanosleep, SYS_nanosleep,
        SYS_restart_syscall, SYS_getrandom, SYS_sigaltstack, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn,
        SYS_getpid, SYS_gettid, SYS_exit, SYS_exit_group,
    ];
    let rules = allowed.into_iter().map(|call| (call as _, Vec::new())).collect();
    let machine = std::env::consts::ARCH.try_into().ok()?;
    SeccompFilter::new(rules, SeccompAction::Errno(EPERM as u32), SeccompAction::Allow, machine).ok()?.try_into().ok()
}

#[cfg(not(target_os = "linux"))]
pub fn deny_files() {}

#[cfg(not(target_os = "linux"))]
pub fn deny_system_calls() {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn the_filter_denies_files_sockets_and_programs() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let attempts = || {
            [
                std::fs::File::open(file.path()).is_ok(),
                std::os::unix::net::UnixStream::pair().is_ok(),
                std::process::Command::new("true").status().is_ok(),
            ]
        };
        assert_eq!(attempts(), [true; 3]);
        let confined = || seccompiler::apply_filter(&super::filter().unwrap()).map(|()| attempts()).unwrap();
        assert_eq!(std::thread::scope(|scope| scope.spawn(confined).join().unwrap()), [false; 3]);
    }
}
