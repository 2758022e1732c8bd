//! Starting, watching, reaping and killing a tree of processes.
#![allow(unsafe_code)]

use std::collections::{HashMap, HashSet};
use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{self, ExitStatus};
use std::{mem, ptr};

use gatebench_worker::sys::{RunQueue, Scheduled};
use gatebench_worker::sys::{proc_bytes, proc_field};
use rustix::process::{Pid, Signal};

/// A path to the running program that stays true when a new build replaces its file.
pub fn own_executable() -> PathBuf {
    format!("/proc/{}/exe", process::id()).into()
}

/// Starts `argv` in a process group of its own, with no input, and returns its process id.
/// It dies if the calling thread does.
///
/// A child's `ru_maxrss` starts at the memory that it had before `exec`. With `vfork`, that is the
/// parent's peak. With `fork` it is the parent's written pages and the code that the child runs,
/// which the kernel may map megabytes at a time. So the child runs this one function and libc,
/// where `Command` would take it through several parts of the binary.
pub fn fork_and_exec(argv: &[OsString]) -> io::Result<i32> {
    let words = argv.iter().map(|word| CString::new(word.as_bytes()));
    let words = words.collect::<Result<Vec<_>, _>>()?;
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([ptr::null()]).collect();
    let program = words.first().ok_or(io::ErrorKind::InvalidInput)?.as_ptr();
    let null_device = File::open("/dev/null")?;
    let (mut errors, error_sink) = io::pipe()?;
    let (arguments, input, sink) =
        (pointers.as_ptr(), null_device.as_raw_fd(), error_sink.as_raw_fd());

    // SAFETY: the child neither allocates, locks nor returns. Its pointers are to strings, and to a
    // null-terminated list of them, that live until this function ends.
    let pid = unsafe {
        let pid = libc::fork();
        if pid == 0 {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            libc::setpgid(0, 0);
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::dup2(input, libc::STDIN_FILENO);
            libc::execvp(program, arguments);
            libc::write(sink, libc::__errno_location().cast(), size_of::<i32>());
            libc::_exit(1);
        }
        pid
    };
    if pid < 0 {
        return Err(io::Error::last_os_error());
    }
    // A successful `exec` closes the pipe without a word.
    drop(error_sink);
    let mut code = [0; size_of::<i32>()];
    match errors.read_exact(&mut code) {
        Ok(()) => Err(io::Error::from_raw_os_error(i32::from_ne_bytes(code))),
        Err(_) => Ok(pid),
    }
}

/// A child that has ended, with what it and the children that it waited for have used.
pub struct Reaped {
    pub pid: i32,
    pub status: ExitStatus,
    pub peak_rss_bytes: u64,
    pub cpu_seconds: f64,
    pub page_faults: u64,
    /// Of its first thread. The wait includes ours, before we could see its end.
    scheduled: Option<Scheduled>,
}

/// Waits for any child. `None` once there are no more.
pub fn reap() -> Option<Reaped> {
    let own_queue = RunQueue::of_this_thread();
    let own_wait = || Some(own_queue.as_ref()?.read()?.queued);
    let before = own_wait();
    // SAFETY: both hold only integers and pointers, for which zero is valid.
    let (mut ended, mut usage): (libc::siginfo_t, libc::rusage) = unsafe { mem::zeroed() };
    // The child stays a zombie for now, since its wait for a CPU vanishes with it.
    // SAFETY: the pointer is to a local that outlives the call.
    while unsafe { libc::waitid(libc::P_ALL, 0, &mut ended, libc::WEXITED | libc::WNOWAIT) } != 0 {
        if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return None;
        }
    }
    // SAFETY: `waitid` has succeeded, and so has filled in this field.
    let (pid, mut status) = (unsafe { ended.si_pid() }, 0);
    let scheduled = RunQueue::of(format!("/proc/{pid}")).and_then(|queue| {
        let own = queue.read()?;
        Some(Scheduled { queued: own.queued + own_wait()? - before?, ..own })
    });
    // SAFETY: both pointers are to locals that outlive the call. A zombie cannot block it.
    unsafe { libc::wait4(pid, &mut status, 0, &mut usage) };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Some(Reaped {
        pid,
        status: ExitStatus::from_raw(status),
        peak_rss_bytes: usage.ru_maxrss as u64 * 1024,
        cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        page_faults: (usage.ru_minflt + usage.ru_majflt) as u64,
        scheduled,
    })
}

/// The descendants of this process, even those that leave their group or lose their parent.
pub struct Descendants {
    /// Whether each process on the machine is one. Each is looked at once, which keeps a scan cheap.
    known: HashMap<i32, bool>,
    /// Their threads at the latest inspection.
    live: Vec<i32>,
    /// Each thread as it was last seen.
    threads: HashMap<i32, Scheduled>,
}

impl Descendants {
    /// Call this before starting the first child.
    pub fn track() -> io::Result<Self> {
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        let known = all_pids().into_iter().map(|pid| (pid, false)).collect();
        Ok(Self { known, live: Vec::new(), threads: HashMap::new() })
    }

    /// Finds their threads, and returns the memory of them all.
    pub fn inspect(&mut self) -> u64 {
        let pids = self.scan();
        self.live =
            pids.iter().flat_map(|pid| numbered_entries(&format!("/proc/{pid}/task"))).collect();
        self.read_thread_times();
        pids.iter().filter_map(|pid| proc_bytes(&format!("/proc/{pid}/status"), "VmRSS")).sum()
    }

    /// Notes how long each known thread has run and waited, which costs far less than finding them.
    pub fn read_thread_times(&mut self) {
        let read = |&id| Some((id, RunQueue::of(format!("/proc/{id}"))?.read()?));
        self.threads.extend(self.live.iter().filter_map(read));
    }

    pub fn has_several_threads(&self) -> bool {
        self.live.len() > 1
    }

    /// Every thread, now that `last` has ended. All but its first lack what came after they were
    /// last seen.
    pub fn threads(&mut self, last: &Reaped) -> Option<Vec<Scheduled>> {
        self.threads.insert(last.pid, last.scheduled?);
        Some(self.threads.values().copied().collect())
    }

    pub fn kill(&mut self) {
        let mut pids = self.scan();
        // Parents first, as far as ids tell, so that no shell lives to report its child's death.
        pids.sort_unstable();
        for pid in pids.into_iter().filter_map(Pid::from_raw) {
            // It may have ended by itself since the scan.
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
    }

    fn scan(&mut self) -> Vec<i32> {
        let alive = all_pids();
        self.known.retain(|pid, _| alive.contains(pid));
        alive.into_iter().filter(|&pid| self.includes(pid) == Some(true)).collect()
    }

    /// `None` if the process or an ancestor has just ended; the next scan will tell.
    fn includes(&mut self, pid: i32) -> Option<bool> {
        if let Some(&known) = self.known.get(&pid) {
            return Some(known);
        }
        let parent = parent_of(pid)?;
        let included = parent as u32 == process::id() || (parent != 0 && self.includes(parent)?);
        self.known.insert(pid, included);
        Some(included)
    }
}

fn all_pids() -> HashSet<i32> {
    numbered_entries("/proc")
}

fn numbered_entries(folder: &str) -> HashSet<i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

fn parent_of(pid: i32) -> Option<i32> {
    proc_field(&format!("/proc/{pid}/status"), "PPid")?.parse().ok()
}
