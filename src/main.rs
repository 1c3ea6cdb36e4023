#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    bbcheck::run()
}

/// Takes the place of the C library's, so that `**` rounds in the tracer as on Node. No script can replace an operator.
#[cfg(unix)]
// SAFETY: it has the signature and the meaning of the C function.
#[unsafe(no_mangle)]
extern "C" fn pow(x: f64, y: f64) -> f64 {
    bbcheck::pow(x, y)
}
