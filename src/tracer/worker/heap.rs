//! An allocator for the engine that counts live bytes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::{Ctx, Function, Object, qjs};

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
/// The most that one zeroed block may take. Only an `ArrayBuffer` asks for a large one, and it is as large on Node.
pub static LARGEST_BUFFER: AtomicUsize = AtomicUsize::new(usize::MAX);

/// The `Heap` of `types.d.ts`.
pub fn gauges<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
    let collect = |ctx: Ctx<'js>| {
        ctx.run_gc();
        in_use(&ctx)
    };
    let gauges = Object::new(ctx.clone())?;
    gauges.set("live", Function::new(ctx.clone(), live)?)?;
    gauges.set("peak", Function::new(ctx.clone(), peak)?)?;
    gauges.set("used", Function::new(ctx.clone(), |ctx: Ctx<'js>| in_use(&ctx))?)?;
    gauges.set("collect", Function::new(ctx.clone(), collect)?)?;
    Ok(gauges)
}

fn live() -> f64 {
    LIVE.load(Relaxed) as f64
}

/// The most that was live since the last call.
fn peak() -> f64 {
    PEAK.swap(LIVE.load(Relaxed), Relaxed) as f64
}

/// The bytes that the engine has in use. Unlike the counts above, it leaves out free room in its arenas, but it is slow.
pub fn in_use(ctx: &Ctx) -> f64 {
    // SAFETY: the context is live, and the engine fills in the whole record, for which zeroes are valid too.
    unsafe {
        let mut usage: qjs::JSMemoryUsage = std::mem::zeroed();
        qjs::JS_ComputeMemoryUsage(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), &mut usage);
        usage.malloc_size as f64
    }
}

pub struct Counting;

/// # Safety
/// `block` is null or came from `RustAllocator`.
unsafe fn size_of_block(block: *mut u8) -> usize {
    if block.is_null() { 0 } else { unsafe { RustAllocator::usable_size(block) } }
}

/// # Safety
/// As for [`size_of_block`].
unsafe fn counted(block: *mut u8) -> *mut u8 {
    let size = unsafe { size_of_block(block) };
    PEAK.fetch_max(LIVE.fetch_add(size, Relaxed) + size, Relaxed);
    block
}

// SAFETY: every call is refused or goes to `RustAllocator` unchanged, and only its blocks are measured.
unsafe impl Allocator for Counting {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        unsafe { counted(RustAllocator.alloc(size)) }
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        if count.saturating_mul(size) > LARGEST_BUFFER.load(Relaxed) {
            return std::ptr::null_mut();
        }
        unsafe { counted(RustAllocator.calloc(count, size)) }
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        unsafe {
            LIVE.fetch_sub(size_of_block(block), Relaxed);
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        unsafe {
            let before = size_of_block(block);
            let moved = RustAllocator.realloc(block, size);
            if !moved.is_null() {
                LIVE.fetch_sub(before, Relaxed);
            }
            counted(moved)
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        unsafe { size_of_block(block) }
    }
}
