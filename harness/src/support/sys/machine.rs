//! Facts about the machine and this process.

use std::fs;
use std::path::Path;

use gatebench_worker::sys::{proc_bytes, proc_field};

pub fn cpu_model() -> String {
    // Arm kernels give a part number in place of a name.
    let field = |name| proc_field("/proc/cpuinfo", name);
    field("model name")
        .or_else(|| Some(format!("CPU {} {}", field("CPU implementer")?, field("CPU part")?)))
        .unwrap_or_else(|| "unknown CPU".to_owned())
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn kernel() -> String {
    let name = rustix::system::uname();
    format!("{} {}", name.sysname().to_string_lossy(), name.release().to_string_lossy())
}

pub fn total_memory() -> u64 {
    proc_bytes("/proc/meminfo", "MemTotal").unwrap_or(0)
}

/// What can be taken without swapping, or passing the limit of a container or batch job.
pub fn available_memory() -> u64 {
    let free = proc_bytes("/proc/meminfo", "MemAvailable").unwrap_or(u64::MAX);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let ours = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or("");
    let root = Path::new("/sys/fs/cgroup");
    let files = Path::new(ours).ancestors().map(|group| root.join(group).join("memory.max"));
    files
        .chain([root.join("memory/memory.limit_in_bytes")])
        .filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok())
        .fold(free, u64::min)
}
