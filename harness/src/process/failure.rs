//! Turning the way a tool ended into a status and a cause.

use anyhow::Result;
use bytesize::ByteSize;

use super::{Ending, Finished, Invocation, run_limited};
use crate::store::{Limits, Status, without_folders};

const TAIL_LINES: usize = 12;
const LINE_CHARS: usize = 240;
/// What a Rust program exits with after a panic.
const PANIC: i32 = 101;
/// What a shell or the loader exits with when it cannot find a program or a library, and then says.
const NOT_FOUND: i32 = 127;
const NOT_FOUND_WORDS: [&str; 2] = [": not found", "command not found"];
const NO_FILE_WORDS: &str = ": No such file or directory";
/// What a shell says when a signal ends its child. It then exits with 128 plus the signal.
const SIGNAL_WORDS: [(i32, &str); 7] = [
    (libc::SIGILL, "Illegal instruction"),
    (libc::SIGABRT, "Aborted"),
    (libc::SIGBUS, "Bus error"),
    (libc::SIGFPE, "Floating point exception"),
    (libc::SIGKILL, "Killed"),
    (libc::SIGSEGV, "Segmentation fault"),
    (libc::SIGTERM, "Terminated"),
];
const DISK_FULL_WORDS: [&str; 2] = ["No space left on device", "Disk quota exceeded"];

/// Why there is no sample. Its texts hold no absolute paths, so they may be stored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{status}: {cause}")]
pub struct Failure {
    pub status: Status,
    pub cause: String,
    pub stderr_tail: Option<String>,
    /// The tool is not installed, as against installed and broken.
    pub is_absent: bool,
}

impl Failure {
    pub fn new(status: Status, cause: impl AsRef<str>) -> Self {
        Self { status, cause: without_folders(cause.as_ref()), stderr_tail: None, is_absent: false }
    }

    /// A failure that the exit status does not show, explained by the command's output.
    pub fn told_by(status: Status, finished: &Finished) -> Self {
        let lines = error_lines(finished);
        let cause = complaint(&lines).unwrap_or_default();
        Self { status, cause, stderr_tail: shown_tail(&lines), is_absent: false }
    }

    pub fn blames_a_full_disk(&self) -> bool {
        let output = self.stderr_tail.as_deref().unwrap_or_default();
        DISK_FULL_WORDS.iter().any(|words| output.contains(words))
    }

    /// `None` if the command succeeded.
    pub fn of(finished: &Finished, limits: &Limits) -> Option<Self> {
        let lines = error_lines(finished);
        let explained = |ending: String| match complaint(&lines) {
            Some(line) => format!("{ending}: {line}"),
            None => ending,
        };
        let (status, cause) = match finished.ending {
            Ending::Exited(0) => return None,
            Ending::Exited(code) => {
                (meaning_of(code, &lines), explained(format!("exit status {code}")))
            }
            Ending::Signalled(libc::SIGKILL) => {
                let why =
                    "killed by SIGKILL, perhaps by the kernel or a batch system for want of memory";
                (Status::Crashed, why.to_owned())
            }
            Ending::Signalled(signal) => {
                let name = signal_hook::low_level::signal_name(signal);
                let name = name.map_or_else(|| format!("signal {signal}"), str::to_owned);
                (Status::Crashed, explained(format!("killed by {name}")))
            }
            Ending::Timeout => {
                (Status::Timeout, format!("still running after {} s", limits.timeout_seconds))
            }
            Ending::MemoryLimit => {
                let limit = ByteSize(limits.memory_bytes).display().si();
                (Status::MemoryLimit, format!("used more than {limit}"))
            }
            Ending::NotStarted(ref why) => (Status::Unavailable, format!("cannot start: {why}")),
            Ending::Interrupted => (Status::Crashed, "interrupted".to_owned()),
        };
        Some(Self { status, cause, stderr_tail: shown_tail(&lines), is_absent: false })
    }
}

/// Like [`run_limited`], but any ending other than success is the inner error.
pub fn run_checked(invocation: &Invocation, limits: &Limits) -> Result<Result<Finished, Failure>> {
    let finished = run_limited(invocation, limits)?;
    Ok(Failure::of(&finished, limits).map_or(Ok(finished), Err))
}

/// An exit status alone proves nothing: some tools exit with their number of errors.
fn meaning_of(code: i32, lines: &[&str]) -> Status {
    let says = |words: &str| tail(lines).iter().any(|line| line.contains(words));
    let panicked = code == PANIC && lines.iter().any(|line| line.contains(" panicked at "));
    let ends_with_no_file = lines.last().is_some_and(|line| line.ends_with(NO_FILE_WORDS));
    if panicked || SIGNAL_WORDS.iter().any(|&(signal, words)| code == 128 + signal && says(words)) {
        Status::Crashed
    } else if code == NOT_FOUND && (ends_with_no_file || NOT_FOUND_WORDS.into_iter().any(says)) {
        Status::Unavailable
    } else {
        Status::Refused
    }
}

fn error_lines(finished: &Finished) -> Vec<&str> {
    // Many EDA tools print their errors on standard output.
    let silent = finished.stderr.trim().is_empty();
    let output = if silent { &finished.stdout } else { &finished.stderr };
    output.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

fn tail<'a>(lines: &'a [&str]) -> &'a [&'a str] {
    &lines[lines.len().saturating_sub(TAIL_LINES)..]
}

fn shown_tail(lines: &[&str]) -> Option<String> {
    let shown: Vec<String> = tail(lines).iter().map(|line| sanitised(line)).collect();
    (!shown.is_empty()).then(|| shown.join("\n"))
}

/// A tool's escape codes must not reach the terminal of whoever reads the report.
fn sanitised(line: &str) -> String {
    let line = without_folders(line);
    line.chars().take(LINE_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The line that most likely says what went wrong.
fn complaint(lines: &[&str]) -> Option<String> {
    // A panic's message follows its place, and a backtrace may push both out of the tail.
    let panic = lines.windows(2).find_map(|pair| {
        let place = pair[0].split_once(" panicked at ")?.1.strip_suffix(':')?;
        Some(format!("panicked at {place}: {}", pair[1]))
    });
    let is_error =
        |line: &str| line.to_lowercase().contains("error:") || line.starts_with("%Error");
    let error = || tail(lines).iter().find(|line| is_error(line));
    let line = panic.as_deref().or_else(|| error().or(lines.last()).copied())?;
    Some(sanitised(line.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_explained_by_its_message() {
        let panic = ["thread 'main' (7) panicked at src/a.rs:3:5:", "no such net"];
        let note = "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace";
        for after in [&[note][..], &["   0: std::io::error::Error::new"; 40]] {
            let cause = complaint(&[&panic, after].concat());
            assert_eq!(cause.unwrap(), "panicked at src/a.rs:3:5: no such net");
        }
    }
}
