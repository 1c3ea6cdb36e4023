//! Runs a test program in an engine of its own.

use std::cell::RefCell;
use std::rc::Rc;

use rquickjs::{Ctx, Function, Object, Result};

use super::allowance::{Allowance, full_time};
use super::machine::Machine;
use super::realm::{Realm, VALUES, call, explain, harness};
use super::{DEADLINE, PATIENT_TIME, time_used};
use crate::base::threads::lock;
use crate::tracer::protocol::{Effort, TestEvent, TestSetup};
use crate::tracer::shims::bytecode;

pub fn run(setup: &TestSetup) -> std::result::Result<Vec<TestEvent>, String> {
    let machine = Machine::new(true, false).map_err(|error| error.to_string())?;
    let realm = Realm::new(&machine.runtime, &setup.script, setup.seed)?;
    let events = Rc::new(RefCell::new(Vec::new()));
    realm.context.with(|ctx| drive(&ctx, &machine, &realm, setup, events.clone()).map_err(|it| explain(&ctx, &it)))?;
    events.take().into_iter().collect::<serde_json::Result<_>>().map_err(|error| error.to_string())
}

type Events = Rc<RefCell<Vec<serde_json::Result<TestEvent>>>>;

fn drive<'js>(ctx: &Ctx<'js>, machine: &Machine, realm: &Realm, setup: &TestSetup, events: Events) -> Result<()> {
    let time = if setup.effort == Effort::Full { full_time(setup.limits) } else { PATIENT_TIME };
    let pump = machine.pump(setup.steps);
    let refuel = move || {
        pump();
        *lock(&DEADLINE) = Some(time_used() + time);
    };
    refuel();
    let host = Object::new(ctx.clone())?;
    let tell = move |event: String| events.borrow_mut().push(serde_json::from_str(&event));
    host.set("tell", Function::new(ctx.clone(), tell)?)?;
    host.set("refuel", Function::new(ctx.clone(), refuel)?)?;
    host.set("values", Function::new(ctx.clone(), |ctx: Ctx<'js>| harness(&ctx, VALUES)?.call::<_, Object>(()))?)?;
    let settings = serde_json::to_string(&setup.run).unwrap_or_default();
    let parts = (realm.sandbox(ctx)?, host, settings, harness(ctx, bytecode!("watch"))?, realm.instrument(ctx).ok());
    let run: Object = harness(ctx, bytecode!("tests"))?.call(parts)?;
    let allowance = Allowance { steps: setup.steps, ..Allowance::of_row(setup.effort, 0, setup.limits) };
    machine.settle(&run, allowance, || call(&run, "start", ())).map(drop)
}
