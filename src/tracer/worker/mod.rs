//! The process in which candidates run. It holds an engine with no host I/O, and ends itself if that hangs.

mod allowance;
mod confinement;
mod engine;
mod heap;
mod libraries;
mod machine;
mod math;
mod prices;
mod realm;
mod snapshots;
mod tests;
mod urls;

use std::io::{BufRead, Write};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Duration;

pub use allowance::{full_steps, full_time};
use engine::Engine;
pub use math::pow;

use super::protocol::{Effort, Ending, Observation, Probe, Request, Setup, Spent, TestReply};
use crate::base::threads::lock;

/// The argument that turns the binary into a worker.
pub const COMMAND: &str = "__worker";
/// The exit status of a worker that has sent every reply up to the probe on which it hung.
pub const TIMED_OUT: u8 = 3;
/// Well above the engine's own stack limit, which some of its built-ins overshoot.
const STACK_BYTES: usize = 128 << 20;
/// Fuel stops nearly everything long before these, which are for built-ins that never look up.
const TIME: Duration = Duration::from_secs(3);
const PATIENT_TIME: Duration = Duration::from_secs(10);

static DEADLINE: Mutex<Option<Duration>> = Mutex::new(None);
/// Replies go out together, since waking the reader costs as much as a small probe.
static UNSENT: Mutex<String> = Mutex::new(String::new());

/// Answers requests until standard input closes.
pub fn serve() -> ExitCode {
    confinement::deny_files();
    let Ok(_) = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        confinement::deny_system_calls();
        let served = std::panic::catch_unwind(answer_requests);
        std::process::exit(i32::from(!matches!(served, Ok(Ok(())))))
    }) else {
        return ExitCode::FAILURE;
    };
    loop {
        std::thread::sleep(Duration::from_millis(100));
        if lock(&DEADLINE).is_some_and(|deadline| time_used() > deadline) {
            let _ = send_replies();
            return ExitCode::from(TIMED_OUT);
        }
    }
}

/// The processor's time, which other programs do not add to. A candidate has nothing else to wait for.
#[cfg(unix)]
fn time_used() -> Duration {
    // SAFETY: zeroes are a valid time, and the call only fills it in.
    let time = unsafe {
        let mut time = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
fn time_used() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

fn reply(text: &str) {
    lock(&UNSENT).extend([text, "\n"]);
}

fn send_replies() -> std::io::Result<()> {
    std::io::stdout().write_all(std::mem::take(&mut *lock(&UNSENT)).as_bytes())
}

fn until<T>(deadline: Duration, job: impl FnOnce() -> T) -> T {
    *lock(&DEADLINE) = Some(deadline);
    let result = job();
    *lock(&DEADLINE) = None;
    result
}

fn answer_requests() -> std::io::Result<()> {
    let mut loaded: Option<(Box<Setup>, Engine)> = None;
    for line in std::io::stdin().lock().lines() {
        match serde_json::from_str(&line?)? {
            Request::Learn { key, text } => libraries::learn(key, text),
            Request::Test(setup) => {
                drop(loaded.take());
                let events = until(time_used() + TIME, || tests::run(&setup));
                reply(&serde_json::to_string(&TestReply::Done(events))?);
            }
            Request::Load(setup) => {
                drop(loaded.take());
                let engine =
                    until(time_used() + if setup.is_only_loaded { PATIENT_TIME } else { TIME }, || Engine::new(&setup));
                reply(&serde_json::to_string(&engine.as_ref().map(|(_, loading)| loading))?);
                loaded = engine.ok().and_then(|(engine, _)| Some((setup, engine?)));
            }
            Request::Run { probes, time_left, stops_if_slow } => {
                let (setup, engine) = loaded.as_mut().ok_or(std::io::ErrorKind::InvalidInput)?;
                run(setup, engine, &probes, time_left, stops_if_slow)?;
            }
        }
        send_replies()?;
    }
    Ok(())
}

fn run(
    setup: &Setup,
    engine: &mut Engine,
    probes: &[Probe],
    time: Duration,
    stops_if_slow: bool,
) -> std::io::Result<()> {
    let (start, mut steps, mut is_stopped) = (time_used(), 0, false);
    for probe in probes {
        let now = time_used();
        if is_stopped {
            reply(&serde_json::to_string(&Observation { ending: Ending::Skipped, ..Observation::default() })?);
        } else if now >= start + time {
            reply("{}");
        } else {
            let limit = match probe {
                Probe::Call { effort: Effort::Full, .. } => time,
                Probe::Call { effort: Effort::Patient, .. } => PATIENT_TIME,
                _ => TIME,
            };
            reply(&until((now + limit).min(start + time), || engine.run(setup, probe)));
            steps += engine.take_steps();
            is_stopped = engine.take_slowness() && stops_if_slow;
            if engine.is_spoilt() {
                let (renewed, _) = until(time_used() + TIME, || Engine::new(setup)).map_err(std::io::Error::other)?;
                *engine = renewed.ok_or(std::io::ErrorKind::InvalidInput)?;
            }
        }
    }
    reply(&serde_json::to_string(&Spent { time: time_used() - start, steps })?);
    Ok(())
}
