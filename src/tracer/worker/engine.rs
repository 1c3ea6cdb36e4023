//! QuickJS with three realms: the candidate's, the reference's, and the oracle's, which judges the other two.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rquickjs::context::EvalOptions;
use rquickjs::function::IntoArgs;
use rquickjs::{Atom, Context, Ctx, Filter, FromJs, Function, Module, Object, Persistent, Runtime, WriteOptions};

use super::{heap, math, prices, urls};
use crate::tracer::protocol::{Ending, Mode, Observation, Probe, Script, Setup};
use crate::tracer::shims::Native;

const MEMORY_BYTES: usize = 256 << 20;
/// QuickJS turns its stack check off above 16 MiB.
const STACK_BYTES: usize = 15 << 20;
/// Fuel counts polls of the interrupt handler, which come every 10,000 jumps and calls.
const FUEL: u32 = 25;
const PATIENT_FUEL: u32 = 1000;
/// A measured call is stopped by its steps, and has fuel to spare for the counting.
const STEP_CAP: u32 = 300_000;

const SANDBOX: &str = include_str!("../harness/sandbox.js");
const MODULES: &str = include_str!("../harness/modules.js");
const PORTABILITY: &str = include_str!("../harness/portability.js");
const VALUES: &str = include_str!("../harness/values.js");
const ORACLE: &str = include_str!("../harness/oracle.js");
const METER: &str = include_str!("../harness/meter.js");

type Handle = Persistent<Object<'static>>;
type Result<T> = rquickjs::Result<T>;

struct Realm {
    sandbox: Handle,
    global: Handle,
    meter: Option<Handle>,
    /// `Object.prototype`, and how many names it and the global object have together when nothing has been added.
    base: (Handle, usize),
    /// Whether code has run in it that may have left a trace.
    is_dirty: Cell<bool>,
    context: Context,
}

/// Handles come before the runtime, because they must be dropped first.
pub struct Engine {
    oracle: Handle,
    subject: Realm,
    reference: Option<Realm>,
    home: Realm,
    fuel: Rc<Cell<u32>>,
    spoilt: Cell<bool>,
    runtime: Runtime,
}

fn call<'js, R: FromJs<'js>>(object: &Object<'js>, method: &str, args: impl IntoArgs<'js>) -> Result<R> {
    object.get::<_, Function>(method)?.call(args)
}

/// The bytecode of a script of the harness, which is compiled once per process.
fn compiled(ctx: &Ctx, text: &'static str) -> Result<&'static [u8]> {
    thread_local!(static COMPILED: RefCell<BTreeMap<usize, &'static [u8]>> = RefCell::default());
    let key = text.as_ptr() as usize;
    if let Some(bytes) = COMPILED.with_borrow(|compiled| compiled.get(&key).copied()) {
        return Ok(bytes);
    }
    let bytes = &*Module::declare(ctx.clone(), format!("harness{key}"), text)?.write(WriteOptions::default())?.leak();
    COMPILED.with_borrow_mut(|compiled| compiled.insert(key, bytes));
    Ok(bytes)
}

/// Does what every load needs, in the time before the first one. A failure is met again and reported there.
pub fn compile_harness() {
    let Ok(context) = Runtime::new().and_then(|runtime| Context::full(&runtime)) else { return };
    context.with(|ctx| {
        [SANDBOX, MODULES, PORTABILITY, VALUES, ORACLE].into_iter().for_each(|text| drop(compiled(&ctx, text)))
    });
}

/// The default export of a script of the harness.
fn harness<'js>(ctx: &Ctx<'js>, text: &'static str) -> Result<Function<'js>> {
    // SAFETY: this process wrote the bytes, from its own script, and they live as long as it does.
    let module = unsafe { Module::load(ctx.clone(), compiled(ctx, text)?)? };
    module.eval()?.0.get("default")
}

fn explain(ctx: &Ctx, error: &rquickjs::Error) -> String {
    let thrown = ctx.catch();
    let message = thrown.as_exception().and_then(|exception| exception.message());
    format!("the tracer's engine cannot run it: {}", message.unwrap_or_else(|| error.to_string()))
}

fn count_names<'js>(objects: [&Object<'js>; 2]) -> usize {
    objects.iter().map(|object| object.own_keys::<Atom>(Filter::new().string().symbol()).len()).sum()
}

impl Realm {
    fn new(runtime: &Runtime, script: &Script, seed: u32, metered: bool) -> std::result::Result<Self, String> {
        let context = Context::full(runtime).map_err(|error| error.to_string())?;
        context.with(|ctx| {
            Self::furnish(&ctx, context.clone(), script, seed, metered).map_err(|error| explain(&ctx, &error))
        })
    }

    /// Removes the globals that code has added. False if the realm cannot be made as new.
    fn tidy(&self) -> bool {
        let tidy = |ctx: Ctx| {
            let is_untouched = count_names([&ctx.globals(), &self.base.0.clone().restore(&ctx)?]) == self.base.1;
            if is_untouched { Ok(true) } else { call(&self.sandbox.clone().restore(&ctx)?, "tidy", ()) }
        };
        self.context.with(tidy).unwrap_or(false)
    }

    fn furnish<'js>(ctx: &Ctx<'js>, context: Context, script: &Script, seed: u32, metered: bool) -> Result<Self> {
        let sandbox: Object =
            harness(ctx, SANDBOX)?.call((script.probes, seed, script.lacking.join(","), harness(ctx, MODULES)?))?;
        let tools: Object = harness(ctx, PORTABILITY)?.call((sandbox.clone(),))?;
        for shim in script.shims.iter() {
            let native = match shim.native {
                Native::Nothing => None,
                Native::Math => Some(math::functions(ctx)?),
                Native::Urls => Some(urls::parser(ctx)?),
            };
            harness(ctx, shim.text)?.call::<_, ()>((sandbox.clone(), tools.clone(), native))?;
        }
        let mut meter = None;
        if metered {
            let collect = |ctx: Ctx<'js>| {
                ctx.run_gc();
                heap::in_use(&ctx)
            };
            let (live, peak) = (Function::new(ctx.clone(), heap::live)?, Function::new(ctx.clone(), heap::peak)?);
            let made: Object = harness(ctx, METER)?.call((
                sandbox.clone(),
                live,
                peak,
                Function::new(ctx.clone(), collect)?,
                prices::by_class(),
            ))?;
            meter = Some(Persistent::save(ctx, made));
        }
        let mut options = EvalOptions::default();
        options.strict = false;
        let link: Function = ctx.eval_with_options(script.text.replace('\0', "\\0"), options)?;
        call::<()>(&sandbox, "install", (link,))?;
        let prototype: Object = ctx.globals().get::<_, Object>("Object")?.get("prototype")?;
        let names = count_names([&ctx.globals(), &prototype]);
        let [sandbox, global, prototype] = [sandbox, ctx.globals(), prototype].map(|it| Persistent::save(ctx, it));
        Ok(Self { sandbox, global, meter, base: (prototype, names), is_dirty: Cell::new(false), context })
    }
}

impl Engine {
    pub fn new(setup: &Setup) -> std::result::Result<Self, String> {
        let runtime = if setup.metered { Runtime::new_with_alloc(heap::Counting) } else { Runtime::new() };
        let runtime = runtime.map_err(|error| error.to_string())?;
        runtime.set_memory_limit(MEMORY_BYTES);
        runtime.set_max_stack_size(STACK_BYTES);
        if setup.metered {
            runtime.set_gc_threshold(MEMORY_BYTES);
        }
        // A promise can swallow the interrupt, so an empty tank stays empty and is read from here.
        let fuel = Rc::new(Cell::new(PATIENT_FUEL));
        let tank = fuel.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || {
            tank.set(tank.get().saturating_sub(1));
            tank.get() == 0
        })));

        let home = Realm::new(&runtime, &setup.prelude, setup.seed, false)?;
        let reference =
            setup.reference.as_ref().map(|script| Realm::new(&runtime, script, setup.seed, false)).transpose()?;
        let subject = Realm::new(&runtime, &setup.subject, setup.seed, setup.metered)?;
        let oracle = home.context.with(|ctx| {
            let make = || {
                let sandbox = home.sandbox.clone().restore(&ctx)?;
                let loading: Object = call(&sandbox, "load", ())?;
                if loading.get::<_, String>("state")? == "threw" {
                    return Err(ctx.throw(loading.get("value")?));
                }
                let values: Object = harness(&ctx, VALUES)?.call(())?;
                let scope: Object = call(&sandbox, "scope", ())?;
                let build: Function = sandbox.get("build")?;
                let oracle: Object = harness(&ctx, ORACLE)?.call((values, scope, build, setup.spec.as_str()))?;
                Ok(Persistent::save(&ctx, oracle))
            };
            make().map_err(|error| format!("the prelude fails: {}", explain(&ctx, &error)))
        })?;
        let engine = Self { oracle, subject, reference, home, fuel, spoilt: Cell::new(false), runtime };
        engine
            .reference
            .iter()
            .try_for_each(|realm| engine.try_out(realm).map_err(|why| format!("the reference fails: {why}")))?;
        engine.try_out(&engine.subject)?;
        Ok(engine)
    }

    /// Introduces a new realm to the oracle, and checks that its code loads.
    fn try_out(&self, realm: &Realm) -> std::result::Result<(), String> {
        self.home.context.with(|ctx| {
            let load = || {
                let oracle = self.enrol(&ctx, realm)?;
                let loading = self.load(&ctx, realm)?;
                let is_sound = loading.get::<_, String>("state")? == "returned"
                    && loading.get::<_, Option<String>>("limit")?.is_none();
                if is_sound { Ok(None) } else { call(&oracle, "describe", (loading,)) }
            };
            match load() {
                Ok(trouble) => trouble.map_or(Ok(()), Err),
                Err(_) if self.fuel.get() == 0 => Err("it does not finish loading".into()),
                Err(error) => Err(explain(&ctx, &error)),
            }
        })
    }

    fn enrol<'js>(&self, ctx: &Ctx<'js>, realm: &Realm) -> Result<Object<'js>> {
        self.fuel.set(PATIENT_FUEL);
        let oracle = self.oracle.clone().restore(ctx)?;
        call::<()>(&oracle, "enrol", (realm.global.clone().restore(ctx)?,))?;
        Ok(oracle)
    }

    /// Whether jobs or damage are left over that only a new engine is rid of.
    pub fn is_spoilt(&self) -> bool {
        self.spoilt.get() || self.runtime.is_job_pending()
    }

    /// Makes each realm as it was before any code ran in it.
    fn freshen(&mut self, setup: &Setup) -> Option<()> {
        self.fuel.set(PATIENT_FUEL);
        for is_subject in [false, true] {
            let (realm, script) = match (is_subject, &mut self.reference, &setup.reference) {
                (true, ..) => (&mut self.subject, &setup.subject),
                (false, Some(realm), Some(script)) => (realm, script),
                _ => continue,
            };
            if realm.is_dirty.replace(false) && (script.patches_realm || !realm.tidy()) {
                *realm = Realm::new(&self.runtime, script, setup.seed, is_subject && setup.metered).ok()?;
                let realm = if is_subject { &self.subject } else { self.reference.as_ref()? };
                self.home.context.with(|ctx| self.enrol(&ctx, realm).map(drop)).ok()?;
            }
        }
        Some(())
    }

    fn load<'js>(&self, ctx: &Ctx<'js>, realm: &Realm) -> Result<Object<'js>> {
        self.fuel.set(PATIENT_FUEL);
        realm.is_dirty.set(true);
        let loading = call(&realm.sandbox.clone().restore(ctx)?, "load", ())?;
        ctx.drain_jobs().map_err(|_| rquickjs::Error::Exception)?;
        Ok(loading)
    }

    /// Makes one call, and runs its promises and timers until it settles or the fuel is gone.
    fn invoke<'js>(&self, ctx: &Ctx<'js>, realm: &Realm, args: &str, fuel: u32) -> Result<Object<'js>> {
        let sandbox = realm.sandbox.clone().restore(ctx)?;
        self.fuel.set(fuel);
        let settle = || {
            call::<()>(&sandbox, "start", (args,))?;
            loop {
                ctx.drain_jobs().map_err(|_| rquickjs::Error::Exception)?;
                if self.fuel.get() == 0 || !call::<bool>(&sandbox, "tick", ())? {
                    return Ok(());
                }
            }
        };
        let settled: Result<()> = settle();
        let ran_dry = self.fuel.replace(PATIENT_FUEL) == 0;
        if settled.is_err() {
            ctx.catch();
        }
        let record: Object = call(&sandbox, "current", ())?;
        if ran_dry {
            record.set("state", "pending")?;
        } else {
            settled?;
        }
        Ok(record)
    }

    /// The reply to one probe.
    pub fn run(&mut self, setup: &Setup, probe: &Probe) -> String {
        let reply = match probe {
            Probe::Call { args, row, patient } => self.freshen(setup).and_then(|()| {
                let fuel = if *patient { PATIENT_FUEL } else { FUEL };
                self.home.context.with(|ctx| self.observe(&ctx, args, *row, fuel).ok())
            }),
            Probe::Repeat { earlier, args } => self.repeat(setup, earlier, args),
            Probe::Measure { args, mode } => {
                self.freshen(setup).and_then(|()| self.home.context.with(|ctx| self.measure(&ctx, args, *mode).ok()))
            }
        };
        self.spoilt.set(reply.is_none());
        reply.unwrap_or_else(|| "{}".into())
    }

    fn observe(&self, ctx: &Ctx, args: &str, row: Option<usize>, fuel: u32) -> Result<String> {
        let ended = |observation: Observation| Ok(serde_json::to_string(&observation).unwrap_or_default());
        let oracle = self.oracle.clone().restore(ctx)?;
        self.fuel.set(FUEL);
        // A domain's regex may take for ever on a string that does not match.
        let mut is_admitted: bool =
            call(&oracle, "admit", (args, true)).inspect_err(|_| drop(ctx.catch())).unwrap_or(false);
        if !is_admitted && row.is_none() {
            return ended(Observation { ending: Ending::Refused, ..Observation::default() });
        }
        let mut reference = None;
        if let Some(realm) = &self.reference {
            self.load(ctx, realm)?;
            let record = self.invoke(ctx, realm, args, if row.is_some() { fuel } else { FUEL })?;
            if let Some(row) = row
                && let contradiction @ Some(_) = call(&oracle, "contradiction", (record.clone(), row))?
            {
                return ended(Observation { contradiction, ..Observation::default() });
            }
            match call(&oracle, "answers", (record.clone(),))? {
                true => reference = Some(record),
                false if row.is_some() => is_admitted = false,
                false => {
                    let is_slow = record.get::<_, String>("state")? == "pending" || record.get("starved")?;
                    return ended(Observation { ending: Ending::Unanswered, is_slow, ..Observation::default() });
                }
            }
        }
        self.load(ctx, &self.subject)?;
        let record = self.invoke(ctx, &self.subject, args, fuel)?;
        call(&oracle, "observe", (record, reference, is_admitted, row.map_or(-1, |row| row as i32)))
    }

    fn repeat(&mut self, setup: &Setup, earlier: &str, args: &str) -> Option<String> {
        self.freshen(setup)?;
        let fresh = self.home.context.with(|ctx| {
            self.load(&ctx, &self.subject)?;
            self.invoke(&ctx, &self.subject, args, FUEL).map(|record| Persistent::save(&ctx, record))
        });
        self.freshen(setup)?;
        let compare = |ctx: Ctx| {
            self.load(&ctx, &self.subject)?;
            let earlier = self.invoke(&ctx, &self.subject, earlier, FUEL)?;
            let later = self.invoke(&ctx, &self.subject, args, FUEL)?;
            call(&self.oracle.clone().restore(&ctx)?, "repeat", (fresh?.restore(&ctx)?, earlier, later))
        };
        self.home.context.with(compare).ok()
    }

    fn measure(&self, ctx: &Ctx, args: &str, mode: Mode) -> Result<String> {
        let meter = self.subject.meter.clone().ok_or(rquickjs::Error::Unknown)?.restore(ctx)?;
        // Sizes may go past the domain's lengths, so only `requires` is asked.
        if !call::<bool>(&self.oracle.clone().restore(ctx)?, "admit", (args, false))? {
            return Ok("{}".into());
        }
        call::<()>(&meter, "prepare", (mode == Mode::Watch, mode == Mode::Sample, STEP_CAP))?;
        self.load(ctx, &self.subject)?;
        let record = self.invoke(ctx, &self.subject, args, PATIENT_FUEL)?;
        call(&meter, "report", (record,))
    }
}
