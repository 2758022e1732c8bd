//! Following a tree of processes with ptrace, to learn which files they read and run.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::{fs, io};

use libc::{c_int, c_long, pid_t, sock_filter};

/// Only these calls stop a process, so that the others cost nothing.
const OPENS: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_open,
    libc::SYS_openat,
    libc::SYS_openat2,
];
const OPTIONS: c_int = libc::PTRACE_O_EXITKILL
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_TRACESYSGOOD
    | libc::PTRACE_O_TRACEVFORK;
const CALL_RETURNED: c_int = libc::SIGTRAP | 0x80;

/// Paths are as the kernel resolved them.
#[derive(Debug, Default)]
pub struct Used {
    pub executed: BTreeSet<PathBuf>,
    /// Opened, and not for writing.
    pub read: BTreeSet<PathBuf>,
}

/// Runs the command to its end. The caller must have no other children.
pub fn trace_files(mut command: Command) -> io::Result<Used> {
    let filter = filter();
    // SAFETY: the closure makes only system calls, with pointers to what it owns.
    unsafe {
        command.pre_exec(move || {
            let (len, filter) = (filter.len() as u16, filter.as_ptr().cast_mut());
            let program = libc::sock_fprog { len, filter };
            let mode = c_long::from(libc::SECCOMP_MODE_FILTER);
            let has_failed = ptrace(libc::PTRACE_TRACEME as _, 0, 0) != 0
                || libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64) != 0
                || libc::prctl(libc::PR_SET_SECCOMP, mode, &raw const program) != 0;
            if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
        });
    }
    let root = command.spawn()?.id() as pid_t;
    let (mut used, mut has_started) = (Used::default(), false);
    loop {
        let (pid, status) = wait()?;
        if !libc::WIFSTOPPED(status) {
            if pid == root {
                return Ok(used);
            }
            continue;
        }
        let (mut resume, mut signal) = (libc::PTRACE_CONT, 0);
        let is_first = !std::mem::replace(&mut has_started, true);
        if is_first && ptrace(libc::PTRACE_SETOPTIONS as _, pid, OPTIONS) != 0 {
            return Err(io::Error::last_os_error());
        }
        match (libc::WSTOPSIG(status), status >> 16) {
            (_, event) if is_first || event == libc::PTRACE_EVENT_EXEC => {
                used.executed.extend(fs::read_link(format!("/proc/{pid}/exe")));
            }
            (_, libc::PTRACE_EVENT_SECCOMP) => resume = libc::PTRACE_SYSCALL,
            (CALL_RETURNED, _) => used.read.extend(open_for_reading(pid)),
            // Each new child starts with a stop.
            (libc::SIGSTOP, _) | (_, 1..) => {}
            (other, _) => signal = other,
        }
        // It fails only if the process has just been killed.
        ptrace(resume as _, pid, signal);
    }
}

/// A seccomp program that hands each of [`OPENS`] to the tracer.
fn filter() -> Vec<sock_filter> {
    let step = |code: u32, skip: u8, k: u32| sock_filter { code: code as u16, jt: 0, jf: skip, k };
    let mut program = vec![step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for &call in OPENS {
        program.push(step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, call as u32));
        program.push(step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_TRACE));
    }
    program.push(step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW));
    program
}

/// Asking `/proc` spares us each architecture's registers.
fn open_for_reading(pid: pid_t) -> impl Iterator<Item = PathBuf> {
    let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    descriptors
        .filter(|link| link.metadata().is_ok_and(|link| link.mode() & libc::S_IWUSR == 0))
        .filter_map(|link| fs::read_link(link.path()).ok())
}

fn ptrace(request: c_long, pid: pid_t, data: c_int) -> c_long {
    // SAFETY: none of the requests in this file takes a pointer.
    unsafe { libc::ptrace(request as _, pid, 0_usize, data as usize) }
}

fn wait() -> io::Result<(pid_t, c_int)> {
    let mut status = 0;
    // SAFETY: the pointer is to a local that outlives the call.
    match unsafe { libc::waitpid(-1, &mut status, libc::__WALL) } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok((pid, status)),
    }
}
