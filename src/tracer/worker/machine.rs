//! A QuickJS runtime that stops code at its allowance, and runs promise jobs and callbacks in Node's order.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::atomic::Ordering;

use rquickjs::{Ctx, Object, Persistent, Result, Runtime, Value, qjs};

use super::allowance::Allowance;
use super::heap;
use super::realm::call;

/// The engine polls its interrupt handler after this many jumps and calls.
const STEPS_PER_POLL: u64 = 10_000;

type Kept = Persistent<Value<'static>>;

#[derive(Default)]
struct Gauges {
    /// The polls that are left. A promise can swallow the interrupt, so an empty tank stays empty and is read from here.
    fuel: Cell<u64>,
    polls: Cell<u64>,
    /// Is told the steps so far at each poll, and says whether to go on.
    observer: OnceCell<Box<dyn Fn(u64) -> bool>>,
    /// The promises that were rejected with no handler and still have none, and their reasons.
    rejected: RefCell<Vec<(Kept, Kept)>>,
}

pub struct Machine {
    gauges: Rc<Gauges>,
    /// The bytes that the programs take once they are loaded.
    pub base: Cell<usize>,
    pub runtime: Runtime,
}

impl Machine {
    /// With `holds_garbage`, cycles are collected only when the meter asks.
    pub fn new(counts_bytes: bool, holds_garbage: bool) -> Result<Self> {
        let runtime = if counts_bytes { Runtime::new_with_alloc(heap::Counting) } else { Runtime::new() }?;
        runtime.set_memory_limit(Allowance::PATIENT.memory);
        runtime.set_max_stack_size(Allowance::PATIENT.stack);
        if holds_garbage {
            runtime.set_gc_threshold(Allowance::PATIENT.memory);
        }
        let gauges =
            Rc::new(Gauges { fuel: Cell::new(Allowance::PATIENT.steps / STEPS_PER_POLL), ..Gauges::default() });
        let (polled, tracked) = (gauges.clone(), gauges.clone());
        runtime.set_interrupt_handler(Some(Box::new(move || {
            polled.polls.update(|polls| polls + 1);
            let goes_on = polled.observer.get().is_none_or(|observe| observe(polled.polls.get() * STEPS_PER_POLL));
            polled.fuel.update(|fuel| if goes_on { fuel.saturating_sub(1) } else { 0 });
            polled.fuel.get() == 0
        })));
        runtime.set_host_promise_rejection_tracker(Some(Box::new(move |ctx, promise, reason, is_handled| {
            let (mut rejected, promise) = (tracked.rejected.borrow_mut(), Persistent::save(&ctx, promise));
            match is_handled {
                true => _ = rejected.iter().rposition(|(other, _)| *other == promise).map(|at| rejected.remove(at)),
                false => rejected.push((promise, Persistent::save(&ctx, reason))),
            }
        })));
        Ok(Self { gauges, base: Cell::new(0), runtime })
    }

    pub fn allow(&self, ctx: &Ctx, allowance: Allowance) {
        self.gauges.fuel.set(allowance.steps / STEPS_PER_POLL + 1);
        heap::LARGEST_BUFFER.store(allowance.buffer, Ordering::Relaxed);
        // SAFETY: the context is live, and these only store a number. `Runtime` would wait for the lock that it holds.
        unsafe {
            let runtime = qjs::JS_GetRuntime(ctx.as_raw().as_ptr());
            qjs::JS_SetMemoryLimit(runtime, allowance.memory.saturating_add(self.base.get()) as _);
            qjs::JS_SetMaxStackSize(runtime, allowance.stack as _);
        }
    }

    pub fn refuel(&self) {
        self.gauges.fuel.set(Allowance::PATIENT.steps / STEPS_PER_POLL);
    }

    /// A function that fills the tank with some steps, unless it has run dry.
    pub fn pump(&self) -> impl Fn(u64) + 'static {
        let gauges = self.gauges.clone();
        move |steps| gauges.fuel.update(|fuel| if fuel == 0 { 0 } else { steps / STEPS_PER_POLL + 1 })
    }

    pub fn observe(&self, observer: impl Fn(u64) -> bool + 'static) {
        let _ = self.gauges.observer.set(Box::new(observer));
    }

    /// The steps that were taken since this was last asked.
    pub fn take_steps(&self) -> u64 {
        self.gauges.polls.take() * STEPS_PER_POLL
    }

    /// Does `begin`, and then all that the sandbox's call is waiting for. Gives the record of that call.
    pub fn settle<'js>(
        &self,
        sandbox: &Object<'js>,
        allowance: Allowance,
        begin: impl FnOnce() -> Result<()>,
    ) -> Result<Object<'js>> {
        let ctx = sandbox.ctx();
        self.gauges.rejected.take();
        self.allow(ctx, allowance);
        let settled = begin().and_then(|()| self.run_callbacks(sandbox));
        let ran_dry = self.gauges.fuel.get() == 0;
        // What is judged may hold all the memory that it was allowed.
        self.allow(
            ctx,
            Allowance { memory: allowance.memory.saturating_add(Allowance::PATIENT.memory), ..Allowance::PATIENT },
        );
        self.gauges.rejected.take();
        let thrown = settled.is_err().then(|| ctx.catch());
        match thrown {
            _ if ran_dry => call(sandbox, "runDry", ())?,
            // No `catch` sees that memory has run out.
            Some(thrown) if call(sandbox, "starves", (thrown.clone(),))? => {}
            _ => settled?,
        }
        call(sandbox, "current", ())
    }

    fn run_callbacks(&self, sandbox: &Object) -> Result<()> {
        let (ctx, has_fuel) = (sandbox.ctx(), || self.gauges.fuel.get() > 0);
        while has_fuel() {
            if let Err(failed) = ctx.drain_jobs() {
                let error = failed.into_value(ctx)?;
                if has_fuel() {
                    call::<()>(sandbox, "crash", (error,))?;
                }
                continue;
            }
            let first = self.gauges.rejected.borrow().first().cloned();
            if let Some((promise, reason)) = first
                && call::<bool>(sandbox, "reject", (reason.restore(ctx)?,))?
            {
                self.gauges.rejected.borrow_mut().retain(|(other, _)| *other != promise);
            } else if !call::<bool>(sandbox, "turn", ())? {
                break;
            }
        }
        Ok(())
    }
}

impl Drop for Machine {
    /// The runtime holds the gauges, and must outlive the values in them.
    fn drop(&mut self) {
        self.gauges.rejected.take();
    }
}
