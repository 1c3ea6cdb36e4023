//! The process in which candidates run. It holds an engine with no host I/O, and ends itself if that hangs.

mod engine;
mod heap;
mod math;
mod prices;
mod urls;

use std::io::{BufRead, Write};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use engine::Engine;

use super::protocol::{Probe, Request, Setup};
use crate::base::threads::lock;

/// The argument that turns the binary into a worker.
pub const COMMAND: &str = "__worker";
/// The exit status of a worker that has sent every reply up to the probe on which it hung.
pub const TIMED_OUT: u8 = 3;
/// Well above the engine's own stack limit, which some of its built-ins overshoot.
const STACK_BYTES: usize = 128 << 20;
/// Fuel stops nearly everything long before these, which are for built-ins that never look up.
const WALL_TIME: Duration = Duration::from_secs(3);
const PATIENT_WALL_TIME: Duration = Duration::from_secs(10);

static DEADLINE: Mutex<Option<Instant>> = Mutex::new(None);
/// Replies go out together, since waking the reader costs as much as a small probe.
static UNSENT: Mutex<String> = Mutex::new(String::new());

/// Answers requests until standard input closes.
pub fn serve() -> ExitCode {
    let Ok(_) = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        let served = std::panic::catch_unwind(answer_requests);
        std::process::exit(i32::from(!matches!(served, Ok(Ok(())))))
    }) else {
        return ExitCode::FAILURE;
    };
    loop {
        std::thread::sleep(Duration::from_millis(100));
        if DEADLINE.lock().is_ok_and(|deadline| deadline.is_some_and(|deadline| Instant::now() > deadline)) {
            let _ = send_replies();
            return ExitCode::from(TIMED_OUT);
        }
    }
}

fn reply(text: &str) {
    lock(&UNSENT).extend([text, "\n"]);
}

fn send_replies() -> std::io::Result<()> {
    std::io::stdout().write_all(std::mem::take(&mut *lock(&UNSENT)).as_bytes())
}

fn within<T>(limit: Duration, job: impl FnOnce() -> T) -> T {
    let set = |deadline| DEADLINE.lock().into_iter().for_each(|mut slot| *slot = deadline);
    set(Some(Instant::now() + limit));
    let result = job();
    set(None);
    result
}

fn answer_requests() -> std::io::Result<()> {
    engine::compile_harness();
    let mut loaded: Option<(Box<Setup>, Engine)> = None;
    for line in std::io::stdin().lock().lines() {
        match serde_json::from_str(&line?)? {
            Request::Load(setup) => {
                drop(loaded.take());
                let engine = within(WALL_TIME, || Engine::new(&setup));
                reply(&serde_json::to_string(&engine.as_ref().err())?);
                loaded = engine.ok().map(|engine| (setup, engine));
            }
            Request::Run { probes, time_left } => {
                let start = Instant::now();
                let (setup, engine) = loaded.as_mut().ok_or(std::io::ErrorKind::InvalidInput)?;
                for probe in &probes {
                    if start.elapsed() >= time_left {
                        reply("{}");
                        continue;
                    }
                    let is_patient = matches!(probe, Probe::Call { patient: true, .. });
                    let limit = if is_patient { PATIENT_WALL_TIME } else { WALL_TIME };
                    reply(&within(limit.min(time_left.saturating_sub(start.elapsed())), || engine.run(setup, probe)));
                    if engine.is_spoilt() {
                        *engine = within(WALL_TIME, || Engine::new(setup)).map_err(std::io::Error::other)?;
                    }
                }
            }
        }
        send_replies()?;
    }
    Ok(())
}
