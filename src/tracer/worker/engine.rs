//! Answers probes with three realms: the candidate's, the reference's, and the oracle's, which judges the other two.

use std::cell::Cell;

use rquickjs::{Ctx, Function, Object, Persistent, Result, Value};

use super::allowance::Allowance;
use super::heap;
use super::machine::Machine;
use super::realm::{Handle, ORACLE, Realm, SPY, VALUES, call, explain, harness};
use crate::tracer::protocol::{Build, Effort, Ending, Loading, Mode, Observation, Probe, Script, Setup};

/// A logged event takes the harness about this many steps.
const STEPS_PER_EVENT: u64 = 40;
/// How many events are logged for their operands.
const OPERAND_EVENTS: u32 = 2000;

/// Handles come before the runtime, because they must be dropped first.
pub struct Engine {
    oracle: Handle,
    subject: Realm,
    reference: Option<Realm>,
    home: Realm,
    spoilt: Cell<bool>,
    /// Whether a call has run out of fuel, stack or memory.
    slow: Cell<bool>,
    machine: Machine,
}

fn is_exhausted(record: &Object) -> Result<bool> {
    Ok(record.get("ranDry")? || record.get::<_, Option<String>>("starved")?.is_some())
}

impl Engine {
    /// There is no engine for a subject that cannot be compiled. The error is for what is not the subject's doing.
    pub fn new(setup: &Setup) -> std::result::Result<(Option<Self>, Loading), String> {
        let is_metered = setup.subject.build == Build::Metered;
        let machine = Machine::new(is_metered || setup.limits.megabytes.is_some(), is_metered)
            .map_err(|error| error.to_string())?;
        let realm = |script| Realm::new(&machine.runtime, script, setup.seed);
        let home = realm(&setup.prelude)?;
        let reference = setup.reference.as_ref().map(realm).transpose()?;
        let subject = match realm(&setup.subject) {
            Ok(subject) => subject,
            Err(detail) => return Ok((None, Loading { ending: Ending::Limited, detail, statement: None })),
        };
        let oracle = home.context.with(|ctx| {
            let make = || {
                let sandbox = home.sandbox(&ctx)?;
                let loading: Object = call(&sandbox, "load", ())?;
                if loading.get::<_, String>("state")? == "threw" {
                    return Err(ctx.throw(loading.get("value")?));
                }
                let values: Object = harness(&ctx, VALUES)?.call(())?;
                let oracle: Object = harness(&ctx, ORACLE)?.call((values, sandbox, setup.spec.as_str()))?;
                Ok(Persistent::save(&ctx, oracle))
            };
            make().map_err(|error| format!("the prelude fails: {}", explain(&ctx, &error)))
        })?;
        let (spoilt, slow) = Default::default();
        let engine = Self { oracle, subject, reference, home, spoilt, slow, machine };
        let allowance = if setup.is_only_loaded { Allowance::LONG_LOAD } else { Allowance::PATIENT };
        let loading = engine.try_out(&engine.subject, &setup.subject, allowance)?;
        if let Some((realm, script)) = engine.reference.as_ref().zip(setup.reference.as_ref()) {
            let own = engine.try_out(realm, script, Allowance::PATIENT)?;
            if own.ending != Ending::Returned && loading.can_be_called() {
                return Err(format!("the reference fails: {}", own.trouble()));
            }
        }
        engine.machine.base.set(2 * engine.home.context.with(|ctx| heap::in_use(&ctx)) as usize);
        Ok((Some(engine), loading))
    }

    /// Introduces a new realm to the oracle, and loads its code. To log comparisons is to expect that it may not end.
    fn try_out(&self, realm: &Realm, script: &Script, allowance: Allowance) -> std::result::Result<Loading, String> {
        self.enrol(realm, script).map_err(|error| error.to_string())?;
        if script.build == Build::Compared {
            return Ok(Loading { ending: Ending::Returned, ..Loading::default() });
        }
        self.home.context.with(|ctx| {
            let load = || {
                let text: String = call(&self.oracle(&ctx)?, "loaded", (self.load_within(&ctx, realm, allowance)?,))?;
                let statement = usize::try_from(realm.sandbox(&ctx)?.get::<_, i32>("statement")?).ok();
                Ok(Loading { statement, ..serde_json::from_str(&text).unwrap_or_default() })
            };
            load().map_err(|error| explain(&ctx, &error))
        })
    }

    fn oracle<'js>(&self, ctx: &Ctx<'js>) -> Result<Object<'js>> {
        self.oracle.clone().restore(ctx)
    }

    fn enrol(&self, realm: &Realm, script: &Script) -> Result<()> {
        self.machine.refuel();
        realm.context.with(|ctx| {
            let oracle = self.oracle(&ctx)?;
            if script.spies {
                let parts = (realm.sandbox(&ctx)?, oracle.get::<_, Function>("adopt")?, script.ignored.join(","));
                harness(&ctx, SPY)?.call::<_, ()>(parts)?;
            }
            call(&oracle, "enrol", (realm.global.clone().restore(&ctx)?,))
        })
    }

    /// Whether jobs or damage are left over that only a new engine is rid of.
    pub fn is_spoilt(&self) -> bool {
        self.spoilt.get() || self.machine.runtime.is_job_pending()
    }

    pub fn take_steps(&self) -> u64 {
        self.machine.take_steps()
    }

    pub fn take_slowness(&self) -> bool {
        self.slow.take()
    }

    /// Makes each realm as it was before any code ran in it.
    fn freshen(&mut self, setup: &Setup) -> Option<()> {
        self.machine.refuel();
        for is_subject in [false, true] {
            let (realm, script) = match (is_subject, &mut self.reference, &setup.reference) {
                (true, ..) => (&mut self.subject, &setup.subject),
                (false, Some(realm), Some(script)) => (realm, script),
                _ => continue,
            };
            if realm.is_dirty.replace(false) && (script.patches_realm || !realm.tidy()) {
                *realm = Realm::new(&self.machine.runtime, script, setup.seed).ok()?;
                self.enrol(if is_subject { &self.subject } else { self.reference.as_ref()? }, script).ok()?;
            }
        }
        Some(())
    }

    fn load<'js>(&self, ctx: &Ctx<'js>, realm: &Realm) -> Result<Object<'js>> {
        self.load_within(ctx, realm, Allowance::PATIENT)
    }

    fn load_within<'js>(&self, ctx: &Ctx<'js>, realm: &Realm, allowance: Allowance) -> Result<Object<'js>> {
        realm.is_dirty.set(true);
        let sandbox = realm.sandbox(ctx)?;
        self.machine.settle(&sandbox, allowance, || call::<Value>(&sandbox, "load", ()).map(drop))
    }

    /// Makes one call, and runs its promises and timers until it settles or its allowance is gone.
    fn invoke<'js>(&self, ctx: &Ctx<'js>, realm: &Realm, args: &str, allowance: Allowance) -> Result<Object<'js>> {
        let sandbox = realm.sandbox(ctx)?;
        self.machine.settle(&sandbox, allowance, || call(&sandbox, "start", (args,)))
    }

    /// The reply to one probe.
    pub fn run(&mut self, setup: &Setup, probe: &Probe) -> String {
        let reply = match probe {
            Probe::Repeat { earlier, args, overlaps } => self.repeat(setup, earlier, args, *overlaps),
            _ => self.freshen(setup).and_then(|()| self.home.context.with(|ctx| self.answer(&ctx, setup, probe).ok())),
        };
        self.spoilt.set(reply.is_none());
        reply.unwrap_or_else(|| "{}".into())
    }

    fn answer(&self, ctx: &Ctx, setup: &Setup, probe: &Probe) -> Result<String> {
        match probe {
            Probe::Call { args, row, effort } => self.observe(ctx, setup, args, *row, *effort),
            Probe::Measure { args, mode, steps } => self.measure(ctx, args, *mode, *steps),
            Probe::Operands { args } => self.operands(ctx, args),
            Probe::Progress { args, events } => self.progress(ctx, args.as_deref(), *events),
            Probe::Repeat { .. } => Err(rquickjs::Error::Unknown),
        }
    }

    fn observe(&self, ctx: &Ctx, setup: &Setup, args: &str, row: Option<usize>, effort: Effort) -> Result<String> {
        let ended = |observation: Observation| Ok(serde_json::to_string(&observation).unwrap_or_default());
        let (oracle, usual) = (self.oracle(ctx)?, Allowance::of(Effort::Usual, args.len()));
        self.machine.allow(ctx, usual);
        // A domain's regex may take for ever on a string that does not match.
        let mut is_admitted: bool =
            call(&oracle, "admit", (args, true)).inspect_err(|_| drop(ctx.catch())).unwrap_or(false);
        if !is_admitted && row.is_none() {
            return ended(Observation { ending: Ending::Refused, ..Observation::default() });
        }
        let mut reference = None;
        if let Some(realm) = &self.reference {
            self.load(ctx, realm)?;
            let is_patient = row.is_some() && matches!(effort, Effort::Patient | Effort::Full);
            let record = self.invoke(ctx, realm, args, if is_patient { Allowance::PATIENT } else { usual })?;
            if let Some(row) = row
                && let contradiction @ Some(_) = call(&oracle, "contradiction", (record.clone(), row))?
            {
                return ended(Observation { contradiction, ..Observation::default() });
            }
            match call(&oracle, "answers", (record.clone(),))? {
                true => reference = Some(record),
                false if row.is_some() => is_admitted = false,
                false => {
                    let (is_slow, limit) = (is_exhausted(&record)?, record.get("limit")?);
                    return ended(Observation { ending: Ending::Unanswered, is_slow, limit, ..Observation::default() });
                }
            }
        }
        self.load(ctx, &self.subject)?;
        let (allowance, milliseconds) = match row {
            Some(_) => (Allowance::of_row(effort, args.len(), setup.limits), setup.limits.seconds.map(|it| 1e3 * it)),
            None => (Allowance::of(effort, args.len()), None),
        };
        let sandbox = self.subject.sandbox(ctx)?;
        let record = self.machine.settle(&sandbox, allowance, || call(&sandbox, "start", (args, (), milliseconds)))?;
        self.slow.set(is_exhausted(&record)?);
        let row = row.map_or(-1, |row| row as i32);
        let observe = || call(&oracle, "observe", (record.clone(), reference.clone(), is_admitted, row));
        if setup.subject.spies && !self.slow.get() {
            // A call that is made late is an effect too.
            for realm in self.reference.iter().chain([&self.subject]) {
                self.crashes_later(&realm.sandbox(ctx)?)?;
            }
        }
        // The outcome is taken before any later callback can change it.
        let seen = observe()?;
        if self.slow.get() || !self.crashes_later(&sandbox)? {
            return Ok(seen);
        }
        let is_shared = |realm: &Realm| self.crashes_later(&realm.sandbox(ctx)?);
        if self.reference.as_ref().map(is_shared).transpose()? == Some(true) { Ok(seen) } else { observe() }
    }

    /// Whether a callback that a call has left behind ends the process.
    fn crashes_later(&self, sandbox: &Object) -> Result<bool> {
        if !call::<bool>(sandbox, "linger", ())? {
            return Ok(false);
        }
        let record = self.machine.settle(sandbox, Allowance::USUAL, || Ok(()))?;
        let is_ended =
            record.get::<_, String>("state")? == "exited" || record.get::<_, Value>("unhandled")?.is_object();
        Ok(is_ended && record.get::<_, Option<String>>("limit")?.is_none())
    }

    /// With `overlaps`, the two calls begin together, and it is the first that is held against a lone one.
    fn repeat(&mut self, setup: &Setup, earlier: &str, args: &str, overlaps: bool) -> Option<String> {
        let usual = Allowance::USUAL;
        self.freshen(setup)?;
        let fresh = self.home.context.with(|ctx| {
            self.load(&ctx, &self.subject)?;
            self.invoke(&ctx, &self.subject, args, usual).map(|record| Persistent::save(&ctx, record))
        });
        self.freshen(setup)?;
        let compare = |ctx: Ctx| {
            self.load(&ctx, &self.subject)?;
            let sandbox = self.subject.sandbox(&ctx)?;
            let (other, own) = match overlaps {
                true => {
                    let other = self.machine.settle(&sandbox, usual, || call(&sandbox, "start", (earlier, args)))?;
                    (other, call(&sandbox, "overlapped", ())?)
                }
                false => {
                    (self.invoke(&ctx, &self.subject, earlier, usual)?, self.invoke(&ctx, &self.subject, args, usual)?)
                }
            };
            call(&self.oracle(&ctx)?, "repeat", (fresh?.restore(&ctx)?, other, own))
        };
        self.home.context.with(compare).ok()
    }

    fn measure(&self, ctx: &Ctx, args: &str, mode: Mode, steps: u32) -> Result<String> {
        let meter = self.subject.instrument(ctx)?;
        // Sizes may go past the domain's lengths, so only `requires` is asked.
        if !call::<bool>(&self.oracle(ctx)?, "admit", (args, false))? {
            return Ok("{}".into());
        }
        call::<()>(&meter, "prepare", (format!("{mode:?}"), steps))?;
        self.load(ctx, &self.subject)?;
        // A measured call is stopped by its steps, and has fuel to spare for the counting.
        let record = self.invoke(ctx, &self.subject, args, Allowance::PATIENT)?;
        call(&meter, "report", (record,))
    }

    fn operands(&self, ctx: &Ctx, args: &str) -> Result<String> {
        let of = |realm: &Realm| {
            let log = realm.instrument(ctx)?;
            self.load(ctx, realm)?;
            call::<()>(&log, "prepare", (OPERAND_EVENTS,))?;
            self.invoke(ctx, realm, args, Allowance::USUAL)?;
            call::<String>(&log, "operands", ())
        };
        let lists: Vec<String> = self.reference.iter().chain([&self.subject]).map(of).collect::<Result<_>>()?;
        Ok(format!("[{}]", lists.join(",")))
    }

    fn progress(&self, ctx: &Ctx, args: Option<&str>, events: u32) -> Result<String> {
        let (log, steps) = (self.subject.instrument(ctx)?, STEPS_PER_EVENT * u64::from(events));
        let allowance = Allowance { steps, memory: 3 * Allowance::USUAL.memory, ..Allowance::USUAL };
        if args.is_some() {
            self.load(ctx, &self.subject)?;
        }
        call::<()>(&log, "prepare", (events,))?;
        let record = match args {
            Some(args) => self.invoke(ctx, &self.subject, args, allowance)?,
            None => self.load_within(ctx, &self.subject, allowance)?,
        };
        call(&log, "progress", (record,))
    }
}
