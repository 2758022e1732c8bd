//! The process that deletes our temporary files and folders if we cannot.
//!
//! We name each one over a pipe, and again when we have dealt with it. However we end, even by
//! SIGKILL, the pipe closes, and the janitor deletes what is left. Child processes end the same way:
//! see `process::launcher`.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{self, BufRead, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::sys;

const WATCH: u8 = b'+';
const FORGET: u8 = b'-';
/// A tool may still write into its folder for a moment, until its launcher has killed it.
const ATTEMPTS: usize = 100;
const PAUSE: Duration = Duration::from_millis(50);

static JANITOR: Mutex<Option<Child>> = Mutex::new(None);

/// While this lives, its path is deleted if the process ends.
#[derive(Debug)]
pub struct Watched(PathBuf);

/// Call this before `path` is made, so that there is no moment at which it would be left.
pub fn watch(path: &Path) -> io::Result<Watched> {
    let path = path::absolute(path)?;
    // A unit test's executable cannot be the janitor.
    if !cfg!(test) {
        let mut janitor = JANITOR.lock().expect("no holder panics");
        if janitor.is_none() {
            *janitor = Some(start()?);
        }
    }
    tell(WATCH, &path);
    Ok(Watched(path))
}

impl Watched {
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        tell(FORGET, &self.0);
    }
}

/// Has the janitor do its work, and waits for it. Call this last.
pub fn dismiss() {
    if let Some(mut janitor) = JANITOR.lock().expect("no holder panics").take() {
        let _ = janitor.wait();
    }
}

fn start() -> io::Result<Child> {
    // In a group of its own, it outlives a kill of ours. It shares our error stream, so that whoever
    // reads that to its end finds everything tidy.
    let mut janitor = Command::new(sys::own_executable());
    janitor.arg("clean-up").stdin(Stdio::piped()).stdout(Stdio::null()).process_group(0).spawn()
}

fn tell(what: u8, path: &Path) {
    let mut janitor = JANITOR.lock().expect("no holder panics");
    if let Some(pipe) = janitor.as_mut().and_then(|janitor| janitor.stdin.as_mut()) {
        // Without a janitor, we still tidy up after ourselves.
        let _ = pipe.write_all(&[&[what], path.as_os_str().as_bytes(), &[0]].concat());
    }
}

/// The janitor's side: `gatebench clean-up`.
pub fn run() -> Result<ExitCode> {
    // A batch system signals all of a job's processes at once.
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let (mut pipe, mut message, mut left) = (io::stdin().lock(), Vec::new(), HashSet::new());
    while pipe.read_until(0, &mut message)? > 0 {
        // A message that was cut short would name some folder above its path.
        match &message[..] {
            [WATCH, path @ .., 0] => left.insert(path.to_owned()),
            [FORGET, path @ .., 0] => left.remove(path),
            _ => break,
        };
        message.clear();
    }
    for _ in 0..ATTEMPTS {
        left.retain(|path| !delete(Path::new(OsStr::from_bytes(path))));
        if left.is_empty() {
            break;
        }
        thread::sleep(PAUSE);
    }
    Ok(ExitCode::SUCCESS)
}

/// Whether there is no use in trying again.
fn delete(path: &Path) -> bool {
    let deleted = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    !deleted.is_err_and(|error| error.kind() == io::ErrorKind::DirectoryNotEmpty)
}
