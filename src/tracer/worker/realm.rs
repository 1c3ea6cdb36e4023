//! One set of globals, with the harness and a program in it.

use std::cell::Cell;

use rquickjs::context::EvalOptions;
use rquickjs::function::IntoArgs;
use rquickjs::{Atom, Context, Ctx, Filter, FromJs, Function, Module, Object, Persistent, Result, Runtime};

use super::{heap, libraries, math, prices, urls};
use crate::tracer::protocol::{Build, Script};
use crate::tracer::shims::{Native, bytecode};

const SANDBOX: &[u8] = bytecode!("sandbox");
const PARTS: [&[u8]; 3] = [bytecode!("events"), bytecode!("host"), bytecode!("modules")];
const PORTABILITY: &[u8] = bytecode!("portability");
const METER: &[u8] = bytecode!("meter");
const PRICES: &[u8] = bytecode!("prices");
const COMPARISONS: &[u8] = bytecode!("comparisons");
pub const SPY: &[u8] = bytecode!("spy");
pub const VALUES: &[u8] = bytecode!("values");
pub const ORACLE: &[u8] = bytecode!("oracle");

pub type Handle = Persistent<Object<'static>>;

pub struct Realm {
    sandbox: Handle,
    pub global: Handle,
    /// What `meter.js` or `comparisons.js` gives, in a build that has one.
    instrument: Option<Handle>,
    /// `Object.prototype`, and how many names it and the global object have together when nothing has been added.
    base: (Handle, usize),
    /// Whether code has run in it that may have left a trace.
    pub is_dirty: Cell<bool>,
    pub context: Context,
}

pub fn call<'js, R: FromJs<'js>>(object: &Object<'js>, method: &str, args: impl IntoArgs<'js>) -> Result<R> {
    object.get::<_, Function>(method)?.call(args)
}

/// The default export of a script of the harness.
pub fn harness<'js>(ctx: &Ctx<'js>, bytecode: &'static [u8]) -> Result<Function<'js>> {
    // SAFETY: `build.rs` wrote the bytes with this same engine, and they live as long as the process.
    let module = unsafe { Module::load(ctx.clone(), bytecode)? };
    module.eval()?.0.get("default")
}

pub fn explain(ctx: &Ctx, error: &rquickjs::Error) -> String {
    let thrown = ctx.catch();
    let message = thrown.as_exception().and_then(|exception| exception.message());
    format!("the tracer's engine cannot run it: {}", message.unwrap_or_else(|| error.to_string()))
}

fn count_names<'js>(objects: [&Object<'js>; 2]) -> usize {
    objects.iter().map(|object| object.own_keys::<Atom>(Filter::new().string().symbol()).len()).sum()
}

impl Realm {
    pub fn new(runtime: &Runtime, script: &Script, seed: u32) -> std::result::Result<Self, String> {
        let context = Context::full(runtime).map_err(|error| error.to_string())?;
        context.with(|ctx| Self::furnish(&ctx, context.clone(), script, seed).map_err(|error| explain(&ctx, &error)))
    }

    pub fn sandbox<'js>(&self, ctx: &Ctx<'js>) -> Result<Object<'js>> {
        self.sandbox.clone().restore(ctx)
    }

    pub fn instrument<'js>(&self, ctx: &Ctx<'js>) -> Result<Object<'js>> {
        self.instrument.clone().ok_or(rquickjs::Error::Unknown)?.restore(ctx)
    }

    /// Removes the globals that code has added. False if the realm cannot be made as new.
    pub fn tidy(&self) -> bool {
        let tidy = |ctx: Ctx| {
            let is_untouched = count_names([&ctx.globals(), &self.base.0.clone().restore(&ctx)?]) == self.base.1;
            if is_untouched { Ok(true) } else { call(&self.sandbox(&ctx)?, "tidy", ()) }
        };
        self.context.with(tidy).unwrap_or(false)
    }

    fn furnish<'js>(ctx: &Ctx<'js>, context: Context, script: &Script, seed: u32) -> Result<Self> {
        let [events, host, modules] = PARTS.map(|part| harness(ctx, part));
        let sandbox: Object =
            harness(ctx, SANDBOX)?.call((script.probes, seed, script.lacking.join(","), events?, host?, modules?))?;
        let tools: Object = harness(ctx, PORTABILITY)?.call((sandbox.clone(),))?;
        for shim in script.shims.iter() {
            let native = match shim.native {
                Native::Nothing => None,
                Native::Math => Some(math::functions(ctx)?),
                Native::Urls => Some(urls::parser(ctx)?),
            };
            harness(ctx, shim.bytecode)?.call::<_, ()>((sandbox.clone(), tools.clone(), native))?;
        }
        let instrument: Option<Object> = match script.build {
            Build::Metered => {
                let parts = (sandbox.clone(), heap::gauges(ctx)?, harness(ctx, PRICES)?, prices::tariff(ctx)?);
                Some(harness(ctx, METER)?.call(parts)?)
            }
            Build::Compared => Some(harness(ctx, COMPARISONS)?.call((sandbox.clone(),))?),
            Build::Plain | Build::Covered | Build::Placed => None,
        };
        let mut options = EvalOptions::default();
        options.strict = false;
        let link: Function = ctx.eval_with_options(script.text.replace('\0', "\\0"), options)?;
        call::<()>(
            &sandbox,
            "install",
            (link, script.libraries.as_str(), Function::new(ctx.clone(), libraries::compile)?),
        )?;
        let prototype: Object = ctx.globals().get::<_, Object>("Object")?.get("prototype")?;
        let names = count_names([&ctx.globals(), &prototype]);
        let [sandbox, global, prototype] = [sandbox, ctx.globals(), prototype].map(|it| Persistent::save(ctx, it));
        let instrument = instrument.map(|it| Persistent::save(ctx, it));
        Ok(Self { sandbox, global, instrument, base: (prototype, names), is_dirty: Cell::new(false), context })
    }
}
