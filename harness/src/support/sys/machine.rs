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
    group_limits(Path::new("/sys/fs/cgroup"), &groups).fold(free, u64::min)
}

/// The memory limits of our control groups and of those above them, in version 1 and 2.
fn group_limits<'a>(root: &'a Path, groups: &'a str) -> impl Iterator<Item = u64> + 'a {
    let ours = groups.lines().filter_map(move |line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let has_memory = controllers.split(',').any(|name| name == "memory");
        let file = if has_memory { "memory.limit_in_bytes" } else { "memory.max" };
        (has_memory || controllers.is_empty()).then(|| (root.join(controllers), group, file))
    });
    ours.flat_map(|(mount, group, file)| {
        let files = Path::new(group).ancestors().map(move |group| mount.join(group).join(file));
        files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok())
    })
}

/// Whether this process was started with `signal` ignored.
pub fn is_ignored(signal: i32) -> bool {
    let mask = proc_field("/proc/self/status", "SigIgn");
    let mask = mask.and_then(|mask| u64::from_str_radix(&mask, 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_of_a_batch_job_is_seen_in_both_versions() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/lsf/job.7/memory.limit_in_bytes", "4000\n"),
            ("memory/lsf/job.8/memory.limit_in_bytes", "1\n"),
            ("slurm/memory.max", "5000\n"),
            ("slurm/job/memory.max", "max\n"),
        ] {
            let file = root.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, limit).unwrap();
        }
        let least = |groups| group_limits(root.path(), groups).min();
        assert_eq!(least("5:cpu,cpuacct:/slurm\n4:memory:/lsf/job.7/step\n0::/\n"), Some(4000));
        assert_eq!(least("0::/slurm/job\n"), Some(5000));
        assert_eq!(least("0::/\n"), None);
    }
}
