//! This process's threads, as a sampling profiler sees them.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::os::unix::fs::FileExt;
use std::time::Duration;
use std::{fs, io, mem, ptr};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Thread(libc::pid_t);

impl Thread {
    pub fn current() -> Self {
        // glibc has a function for it only from 2.30 on.
        // SAFETY: the call has no arguments and cannot fail.
        Self(unsafe { libc::syscall(libc::SYS_gettid) } as libc::pid_t)
    }

    pub fn all() -> io::Result<Vec<Self>> {
        let tasks = fs::read_dir("/proc/self/task")?;
        Ok(tasks
            .filter_map(|task| task.ok()?.file_name().to_str()?.parse().ok().map(Self))
            .collect())
    }

    /// `None` once the thread has ended.
    pub fn cpu_time(self) -> Option<Duration> {
        // The kernel's id for a thread's scheduler clock, which `pthread_getcpuclockid` also builds.
        read_clock(!self.0 << 3 | 6)
    }

    /// Whether it is on a CPU or waiting for one, and not asleep.
    pub fn is_running(self) -> bool {
        let status =
            fs::read_to_string(format!("/proc/self/task/{}/stat", self.0)).unwrap_or_default();
        status.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('R'))
    }

    /// Sends it SIGPROF, unless it has ended.
    pub fn interrupt_for_sample(self) {
        // SAFETY: the call takes integers only, and reaches no other process.
        unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), self.0, libc::SIGPROF) };
    }
}

/// The CPU time of all threads, ended ones too.
pub fn process_cpu_time() -> Duration {
    read_clock(libc::CLOCK_PROCESS_CPUTIME_ID).unwrap_or_default()
}

/// Stops the interval timer that raises SIGPROF at the kernel's tick.
pub fn stop_profiling_timer() {
    let never = libc::timeval { tv_sec: 0, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: never, it_value: never };
    // SAFETY: the new value is valid for the call, and the old one may be null.
    unsafe {
        libc::syscall(libc::SYS_setitimer, libc::ITIMER_PROF, &timer, ptr::null_mut::<c_void>())
    };
}

/// The file name of the executable or library that holds a code address.
pub fn library_at(address: usize) -> Option<String> {
    // SAFETY: `Dl_info` is plain data. `dladdr` only looks the address up, and on success the name is
    // null or a C string that lives as long as the library, which we never unload.
    let path = unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        let found =
            libc::dladdr(address as *const c_void, &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| CStr::from_ptr(info.dli_fname).to_string_lossy())?
    };
    path.rsplit('/').next().map(String::from)
}

/// Whether the instruction before a code address enters the kernel.
pub fn follows_system_call(address: usize) -> bool {
    const SYSCALL: &[u8] = &[0x0f, 0x05];
    const SVC: &[u8] = &[0x01, 0x00, 0x00, 0xd4];
    let mut code = [0; 4];
    let start = address.saturating_sub(code.len()) as u64;
    let read =
        fs::File::open("/proc/self/mem").and_then(|memory| memory.read_exact_at(&mut code, start));
    read.is_ok() && code.ends_with(if cfg!(target_arch = "aarch64") { SVC } else { SYSCALL })
}

fn read_clock(clock: libc::clockid_t) -> Option<Duration> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writing, and an unknown clock is only an error.
    let known = unsafe { libc::clock_gettime(clock, &mut time) } == 0;
    known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
