//! Fields of the files in `/proc`.

use std::fs;

/// This process's peak resident memory. Unlike `ru_maxrss`, it owes nothing to the parent.
pub fn own_peak_rss() -> Option<u64> {
    proc_bytes("/proc/self/status", "VmHWM")
}

pub fn proc_bytes(file: &str, name: &str) -> Option<u64> {
    Some(proc_field(file, name)?.strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}

pub fn proc_field(file: &str, name: &str) -> Option<String> {
    let text = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&text);
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim().to_owned())
}
