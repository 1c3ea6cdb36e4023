//! Runs a test program in an engine of its own.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rquickjs::function::Rest;
use rquickjs::{Ctx, Function, Object, Result};

use super::allowance::{Allowance, NODE_STACK_BYTES, full_time};
use super::machine::Machine;
use super::realm::{Realm, VALUES, call, explain, harness};
use super::{DEADLINE, reply, send_replies, snapshots, time_used};
use crate::base::threads::lock;
use crate::tracer::protocol::{Effort, TestEvent, TestReply, TestSetup};
use crate::tracer::shims::bytecode;

const PARTS: [&[u8]; 4] = [bytecode!("watch"), bytecode!("test-report"), bytecode!("test-globals"), bytecode!("newer")];
/// Most runs are over before they hold this many bytes, and so never stop to collect garbage.
const FIRST_COLLECTION: usize = 16 << 20;
/// The steps after which a candidate that has not come back to the tests is called slow.
const LONG_STRETCH: u64 = 1_000_000;

pub fn run(setup: &TestSetup) -> std::result::Result<Vec<TestEvent>, String> {
    let machine = Machine::new(true, false).map_err(|error| error.to_string())?;
    machine.runtime.set_gc_threshold(FIRST_COLLECTION);
    // Neither that garbage nor the runner counts against `limits`.
    machine.base.set(FIRST_COLLECTION);
    let realm = Realm::new(&machine.runtime, &setup.script, setup.seed)?;
    let events = Rc::new(RefCell::new(Vec::new()));
    realm.context.with(|ctx| drive(&ctx, &machine, &realm, setup, events.clone()).map_err(|it| explain(&ctx, &it)))?;
    events.take().into_iter().collect::<serde_json::Result<_>>().map_err(|error| error.to_string())
}

type Events = Rc<RefCell<Vec<serde_json::Result<TestEvent>>>>;

fn drive<'js>(ctx: &Ctx<'js>, machine: &Machine, realm: &Realm, setup: &TestSetup, events: Events) -> Result<()> {
    let (pump, limits, steps) = (machine.pump(), setup.limits, setup.steps);
    let refuel = move |has_failed: bool| {
        pump(if has_failed { steps.min(Allowance::LONG_LOAD.steps) } else { steps });
        *lock(&DEADLINE) = Some(time_used() + full_time(limits));
    };
    refuel(false);
    let ticks = Rc::new(Cell::new(0));
    machine.observe(observer(ticks.clone(), setup.stops_at));
    let host = Object::new(ctx.clone())?;
    let tell = move |event: String| events.borrow_mut().push(serde_json::from_str(&event));
    host.set("tell", Function::new(ctx.clone(), tell)?)?;
    host.set("tick", Function::new(ctx.clone(), move || ticks.update(|count| count + 1))?)?;
    host.set("snapshots", snapshots::functions(ctx)?)?;
    host.set("time", Function::new(ctx.clone(), || time_used().as_millis() as f64)?)?;
    host.set("refuel", Function::new(ctx.clone(), refuel)?)?;
    host.set("values", Function::new(ctx.clone(), |ctx: Ctx<'js>| harness(&ctx, VALUES)?.call::<_, Object>(()))?)?;
    let settings = serde_json::to_string(&setup.run).unwrap_or_default();
    let scripts = PARTS.into_iter().map(|part| harness(ctx, part)).collect::<Result<Vec<_>>>()?;
    let parts = (realm.sandbox(ctx)?, host, settings, realm.instrument(ctx).ok(), Rest(scripts));
    let run: Object = harness(ctx, bytecode!("tests"))?.call(parts)?;
    let full = Allowance::of_row(Effort::Full, 0, setup.limits);
    let stack = if setup.has_whole_stack { full.stack } else { NODE_STACK_BYTES };
    let allowance = Allowance { steps: setup.steps, stack, ..full };
    machine.settle(&run, allowance, || call(&run, "start", ())).map(drop)
}

/// Reports a long stretch between two ticks of the tests while it goes on, or stops there. To look into one takes a
/// slower run up to that point, so it also has to be several times as long as all before it.
fn observer(ticks: Rc<Cell<u64>>, stops_at: Option<u64>) -> impl Fn(u64) -> bool {
    // The tick, and the steps at which its stretch is long.
    let stretch = Cell::new((0, LONG_STRETCH));
    move |steps| {
        let (tick, long) = stretch.get();
        if tick != ticks.get() {
            stretch.set((ticks.get(), LONG_STRETCH + 5 * steps));
        } else if steps >= long {
            stretch.set((tick, u64::MAX));
            if stops_at.is_none() {
                reply(&serde_json::to_string(&TestReply::Slow { ticks: tick, steps }).unwrap_or_default());
            }
            return stops_at != Some(tick) && send_replies().is_ok();
        }
        true
    }
}
