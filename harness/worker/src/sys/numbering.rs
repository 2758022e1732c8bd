//! Keeps pprof from merging samples.
//!
//! pprof takes two stacks for one if they pass through the same real functions, and keeps the
//! addresses of the first alone. All of a function's time would fall on one line. So its handler is
//! called through a chain of functions that spells the sample's number, and no two stacks match.
//! That rests on how pprof works inside, so `Cargo.toml` pins its version.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{io, mem, ptr};

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
type Digit = fn(usize, &dyn Fn());

/// How the name of the handler's frame ends. Next come the kernel's trampoline, and then the
/// interrupted instruction.
pub const SIGNAL_HANDLER: &str = "::number_the_sample";

static PPROF: OnceLock<Handler> = OnceLock::new();
static SAMPLES: AtomicUsize = AtomicUsize::new(0);
static DIGITS: [Digit; 8] = [
    digit::<0>, digit::<1>, digit::<2>, digit::<3>, digit::<4>, digit::<5>, digit::<6>, digit::<7>,
];

/// Steps in front of the handler for SIGPROF that pprof has just installed.
pub fn number_samples() -> io::Result<()> {
    // SAFETY: `sigaction` is plain data, and both calls get valid pointers or null. A handler that
    // was installed with `SA_SIGINFO` has the type `Handler`, as ours has.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGPROF, ptr::null(), &mut action);
        if action.sa_flags & libc::SA_SIGINFO == 0 || action.sa_sigaction <= libc::SIG_IGN {
            return Err(io::Error::other("pprof has installed no handler"));
        }
        PPROF.get_or_init(|| mem::transmute::<usize, Handler>(action.sa_sigaction));
        action.sa_sigaction = number_the_sample as Handler as usize;
        if libc::sigaction(libc::SIGPROF, &action, ptr::null_mut()) != 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

extern "C" fn number_the_sample(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    if let Some(pprof) = PPROF.get() {
        spell(SAMPLES.fetch_add(1, Relaxed), &|| pprof(signal, info, context));
    }
    black_box(signal);
}

fn spell(number: usize, then: &dyn Fn()) {
    match number {
        0 => then(),
        _ => DIGITS[number % DIGITS.len()](number / DIGITS.len(), then),
    }
}

#[inline(never)]
fn digit<const VALUE: u8>(rest: usize, then: &dyn Fn()) {
    spell(rest, then);
    // Keeps this frame on the stack, and this function distinct from the other digits.
    black_box(VALUE);
}
