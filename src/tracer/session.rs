//! The tracer's end of a worker: starts it, talks to it, and replaces it when it dies.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, Once};
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;

use super::protocol::{Loading, Probe, Request, Script, Setup, Spent, TestEvent, TestReply, TestSetup};
use super::worker;
use crate::base::threads::lock;

/// After this many deaths of its worker, a candidate gets no more time.
const MAX_CRASHES: usize = 2;
/// A worker that holds more is not used again, so that a long run stays in constant memory.
const MOST_LIBRARY_BYTES: usize = 32 << 20;
pub const ABANDONED: &str = "it crashes the tracer's engine, or uses up its time";

/// Workers that are between candidates. Each ends by itself when this process does, as its input then closes.
static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

struct Worker {
    program: PathBuf,
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    /// The keys of the libraries that it has, and their size together.
    libraries: (FxHashSet<String>, usize),
}

impl Worker {
    fn start(program: &Path) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg(worker::COMMAND).env_clear().env("TZ", "UTC");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (requests, replies) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            program: program.to_owned(),
            child,
            requests,
            replies: BufReader::new(replies),
            libraries: Default::default(),
        })
    }

    /// An idle worker or else a new one, which has been sent a request about these scripts.
    fn asked(program: &Path, scripts: &[&Script], request: &Request) -> Result<Self, String> {
        let ask = |mut worker: Self| {
            for (key, text) in scripts.iter().flat_map(|script| &script.texts) {
                if worker.libraries.0.insert(key.clone()) {
                    worker.libraries.1 += text.len();
                    worker.send(&Request::Learn { key: key.clone(), text: text.to_string() }).ok()?;
                }
            }
            worker.send(request).ok().map(|()| worker)
        };
        let idle = lock(&IDLE).pop_if(|worker| worker.program == program);
        idle.and_then(ask).map_or_else(
            || {
                let started = Self::start(program).map_err(|error| format!("cannot start a worker: {error}"))?;
                ask(started).ok_or_else(|| "cannot talk to a worker".to_owned())
            },
            Ok,
        )
    }

    fn release(self) {
        if self.libraries.1 <= MOST_LIBRARY_BYTES {
            lock(&IDLE).push(self);
        }
    }

    fn send(&mut self, request: &Request) -> io::Result<()> {
        self.requests.write_all((serde_json::to_string(request)? + "\n").as_bytes())
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        self.replies.read_until(b'\n', &mut line)?;
        if line.ends_with(b"\n") { Ok(line) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// Call this once its output has ended.
    fn has_timed_out(mut self) -> bool {
        self.child.wait().is_ok_and(|status| status.code() == Some(worker::TIMED_OUT.into()))
    }

    /// `None` if it has died instead.
    fn hear_of_load(&mut self) -> Option<Result<Loading, String>> {
        serde_json::from_slice(&self.receive().ok()?).ok()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It may be dead already, and either way it has to be reaped.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Starts workers for the first search and its meter, so that they get ready while static analysis runs.
pub fn start_early(program: &Path) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let program = program.to_owned();
        std::thread::spawn(move || lock(&IDLE).extend((0..2).flat_map(|_| Worker::start(&program))));
    });
}

/// `is_hopeless` is asked whenever the candidate is slow, and the run is then stopped there. The error says why there was
/// no run, or why it has no end.
pub fn run_tests(
    program: &Path,
    setup: &TestSetup,
    is_hopeless: &mut dyn FnMut(u64, u64) -> bool,
) -> Result<Vec<TestEvent>, String> {
    let mut worker = Worker::asked(program, &[&setup.script], &Request::Test(Box::new(setup.clone())))?;
    loop {
        match serde_json::from_slice(&worker.receive().map_err(|_| ABANDONED)?).map_err(|error| error.to_string())? {
            TestReply::Slow { ticks, steps } if is_hopeless(ticks, steps) => {
                drop(worker);
                return run_tests(program, &TestSetup { stops_at: Some(ticks), ..setup.clone() }, is_hopeless);
            }
            TestReply::Slow { .. } => {}
            TestReply::Done(events) => {
                worker.release();
                return events;
            }
        }
    }
}

/// One program loaded in a worker.
pub struct Session {
    program: PathBuf,
    setup: Setup,
    worker: Option<Worker>,
    /// A worker whose reply to the load has yet to be read. It is ended if that is never wanted.
    asked: Option<Result<Worker, String>>,
    crashes: usize,
    pub loading: Loading,
    /// Of the processor's time.
    pub time_left: Duration,
    /// How many jumps and calls its probes have taken.
    pub steps: u64,
}

impl Session {
    /// Has a worker begin to load. `time_left` is for all probes together.
    pub fn begin(program: &Path, setup: Setup, time_left: Duration) -> Self {
        let (program, loading) = (program.to_owned(), Loading::default());
        let mut session = Self { program, setup, worker: None, asked: None, crashes: 0, loading, time_left, steps: 0 };
        session.asked = Some(session.ask());
        session
    }

    /// The error says why the code cannot be traced, through no fault of its own.
    pub fn loaded(mut self) -> Result<Self, String> {
        self.loading = self.revive()?;
        Ok(self)
    }

    fn ask(&self) -> Result<Worker, String> {
        let Setup { prelude, reference, subject, .. } = &self.setup;
        let scripts = Vec::from_iter(reference.iter().chain([prelude, subject]));
        Worker::asked(&self.program, &scripts, &Request::Load(Box::new(self.setup.clone())))
    }

    fn revive(&mut self) -> Result<Loading, String> {
        let mut worker = self.asked.take().unwrap_or_else(|| self.ask())?;
        let Some(loading) = worker.hear_of_load() else { return Ok(Loading::default()) };
        self.worker = Some(worker);
        loading
    }

    /// Whether the code has cost so many workers, or so much time, that it is run no more.
    pub fn is_abandoned(&self) -> bool {
        self.crashes >= MAX_CRASHES || self.time_left.is_zero()
    }

    /// A reply for each probe. One that hangs or crashes the worker gets the default.
    pub fn run<Reply: DeserializeOwned + Default>(&mut self, probes: &[Probe]) -> Vec<Reply> {
        self.run_until(probes, false)
    }

    /// With `stops_if_slow`, the calls after one that runs out of fuel, stack or memory are skipped.
    pub fn run_until<Reply: DeserializeOwned + Default>(
        &mut self,
        probes: &[Probe],
        stops_if_slow: bool,
    ) -> Vec<Reply> {
        let mut replies = Vec::with_capacity(probes.len());
        let mut at_once = probes.len();
        while replies.len() < probes.len() {
            let next = &probes[replies.len()..probes.len().min(replies.len() + at_once)];
            if self.is_abandoned() || (self.worker.is_none() && !self.revive().is_ok_and(|it| it.can_be_called())) {
                self.crashes = MAX_CRASHES;
                replies.resize_with(probes.len(), Reply::default);
            } else if self.exchange(next, stops_if_slow, &mut replies).is_err() {
                let has_timed_out = self.worker.take().is_some_and(Worker::has_timed_out);
                if has_timed_out || next.len() == 1 {
                    self.crashes += 1;
                    replies.push(Reply::default());
                } else {
                    // A crash loses the replies before it, so it is pinned on a probe by sending each alone.
                    at_once = 1;
                }
            }
        }
        replies
    }

    pub fn run_one<Reply: DeserializeOwned + Default>(&mut self, probe: Probe) -> Reply {
        self.run(&[probe]).pop().unwrap_or_default()
    }

    fn exchange<Reply: DeserializeOwned + Default>(
        &mut self,
        probes: &[Probe],
        stops_if_slow: bool,
        replies: &mut Vec<Reply>,
    ) -> io::Result<()> {
        let worker = self.worker.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        worker.send(&Request::Run { probes: probes.to_vec(), time_left: self.time_left, stops_if_slow })?;
        for _ in probes {
            replies.push(serde_json::from_slice(&worker.receive()?).unwrap_or_default());
        }
        let spent: Spent = worker.receive().and_then(|line| Ok(serde_json::from_slice(&line)?)).unwrap_or_default();
        (self.time_left, self.steps) = (self.time_left.saturating_sub(spent.time), self.steps + spent.steps);
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.worker.take().into_iter().for_each(Worker::release);
    }
}
