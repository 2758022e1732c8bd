//! Running any command under the limits.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gatebench_worker::protocol::Job;

use super::{Ending, ResourceUsage, interrupt};
use crate::store::Limits;
use crate::support::errors::Interrupted;
use crate::support::sys;

/// How much of each output stream is kept, however much a tool prints.
const KEPT_BYTES: usize = 64 << 10;
const INTERRUPT_POLL: Duration = Duration::from_millis(50);
const TOO_LONG: &str =
    "its arguments are too many for Linux; `{input-list}` passes files in a list";

/// A command to run. A profiler may put its own words in front of `argv`.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub argv: Vec<OsString>,
    /// Added to this process's environment. A later value replaces an earlier one.
    pub env: Vec<(String, OsString)>,
    /// Taken out of this process's environment, before `env` is added.
    pub env_remove: Vec<OsString>,
    /// The working folder, if not ours.
    pub folder: Option<PathBuf>,
    /// A file that takes all of the standard output, of which otherwise only the end is kept.
    pub stdout_to: Option<PathBuf>,
    /// Sees more of how long its children and threads wait for a CPU, at some cost to its speed.
    pub watch_closely: bool,
}

impl Invocation {
    pub fn new(argv: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { argv: argv.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Has `executable`, or else this gatebench, do `task` for `job`.
    pub fn of_worker(
        executable: Option<&Path>,
        job: &Job,
        task: impl IntoIterator<Item = OsString>,
    ) -> Self {
        let executable = executable.map_or_else(sys::own_executable, Path::to_owned);
        Self::new([executable.into()].into_iter().chain(job.arguments(task)))
    }
}

impl From<&Command> for Invocation {
    fn from(command: &Command) -> Self {
        let mut invocation =
            Self::new([command.get_program()].into_iter().chain(command.get_args()));
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => invocation.env.push((name.to_string_lossy().into(), value.into())),
                None => invocation.env_remove.push(name.into()),
            }
        }
        Self { folder: command.get_current_dir().map(Path::to_owned), ..invocation }
    }
}

/// A command that has ended, with all its descendants.
#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub usage: ResourceUsage,
    /// The end of its standard output.
    pub stdout: String,
    /// The end of its error output.
    pub stderr: String,
}

/// Runs a command to its end or to a limit. Whatever the command does is an `Ok`; an error is a
/// fault of ours, or [`Interrupted`].
pub fn run_limited(invocation: &Invocation, limits: &Limits) -> Result<Finished> {
    let _deferral = interrupt::defer()?;
    interrupt::check()?;
    let (socket, their_socket) = UnixStream::pair()?;
    let ((stdout, their_stdout), (stderr, their_stderr)) = (io::pipe()?, io::pipe()?);
    let their_stdout = match &invocation.stdout_to {
        Some(path) => {
            drop(their_stdout);
            File::create(path).with_context(|| format!("cannot write {}", path.display()))?.into()
        }
        None => OwnedFd::from(their_stdout),
    };
    // The expression owns the far ends, so it must be gone before we wait for them to close.
    let started = launcher(invocation, limits)
        .stdin_file(their_socket)
        .stdout_file(their_stdout)
        .stderr_file(their_stderr)
        .start();
    let launcher = match started {
        Err(error) if error.kind() == ErrorKind::ArgumentListTooLong => {
            let ending = Ending::NotStarted(TOO_LONG.to_owned());
            let (usage, stdout, stderr) = Default::default();
            return Ok(Finished { ending, usage, stdout, stderr });
        }
        started => started.context("cannot start the launcher")?,
    };
    let (stdout, stderr) = (thread::spawn(|| tail(stdout)), thread::spawn(|| tail(stderr)));
    let account = read_account(socket)?;
    let status = launcher.wait()?.status;
    interrupt::check()?;
    ensure!(status.success(), "the launcher failed ({status})");
    let (ending, usage) = serde_json::from_slice(&account)?;
    ensure!(ending != Ending::Interrupted, Interrupted);
    let text = |reader: thread::JoinHandle<_>| reader.join().expect("reading does not panic");
    Ok(Finished { ending, usage, stdout: text(stdout)?, stderr: text(stderr)? })
}

fn launcher(invocation: &Invocation, limits: &Limits) -> duct::Expression {
    let (timeout, memory) = (limits.timeout_seconds.to_string(), limits.memory_bytes.to_string());
    let closely = invocation.watch_closely.to_string();
    let args = ["launch", &timeout, &memory, &closely, "--"].map(OsString::from);
    let mut launcher = duct::cmd(sys::own_executable(), args.iter().chain(&invocation.argv));
    // Of two settings of one variable, duct keeps the earlier.
    for (name, value) in invocation.env.iter().rev() {
        launcher = launcher.env(name, value);
    }
    launcher = invocation.env_remove.iter().fold(launcher, |all, name| all.env_remove(name));
    if let Some(folder) = &invocation.folder {
        launcher = launcher.dir(folder);
    }
    // In a group of its own, it outlives a kill of our group, and can clean up.
    launcher.unchecked().before_spawn(|command| {
        command.process_group(0);
        Ok(())
    })
}

fn read_account(mut socket: UnixStream) -> io::Result<Vec<u8>> {
    socket.set_read_timeout(Some(INTERRUPT_POLL))?;
    let mut account = Vec::new();
    loop {
        match socket.read_to_end(&mut account) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                if interrupt::check().is_err() {
                    socket.shutdown(Shutdown::Write)?;
                }
            }
            done => return done.map(|_| account),
        }
    }
}

fn tail(mut stream: impl Read) -> io::Result<String> {
    let mut kept = Vec::new();
    while stream.by_ref().take(KEPT_BYTES as u64).read_to_end(&mut kept)? > 0 {
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
    }
    Ok(String::from_utf8_lossy(&kept).into_owned())
}
