//! Ctrl-C, SIGTERM and SIGHUP. They end the process at once, except while there is something to save.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::support::errors::Interrupted;
use crate::support::sys;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// How many [`Deferral`]s are alive. `None` until the handlers are installed.
static DEFERRALS: Mutex<Option<usize>> = Mutex::new(None);

/// While one lives, Ctrl-C only makes [`check`] fail.
pub struct Deferral(());

/// From now on the signals end the process with the status 130.
pub fn install() -> io::Result<()> {
    defer().map(drop)
}

pub fn defer() -> io::Result<Deferral> {
    let mut deferrals = DEFERRALS.lock().expect("no holder panics");
    if deferrals.is_none() {
        // Under `nohup` it must stay ignored.
        let hang_up = (!sys::is_ignored(SIGHUP)).then_some(SIGHUP);
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
            flag::register_conditional_shutdown(signal, 130, Arc::clone(&AT_ONCE))?;
            flag::register(signal, Arc::clone(&REQUESTED))?;
        }
    }
    *deferrals.get_or_insert(0) += 1;
    AT_ONCE.store(false, SeqCst);
    Ok(Deferral(()))
}

pub fn check() -> Result<(), Interrupted> {
    if REQUESTED.load(SeqCst) { Err(Interrupted) } else { Ok(()) }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        if let Some(deferrals) = DEFERRALS.lock().expect("no holder panics").as_mut() {
            *deferrals -= 1;
            AT_ONCE.store(*deferrals == 0, SeqCst);
        }
    }
}
