//! Hardware counters, through `perf_event_open(2)`.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;

const TYPE_HARDWARE: u32 = 0;
const HARDWARE_EVENTS: [(&str, u64); 4] =
    [("cycles", 0), ("instructions", 1), ("cache-misses", 3), ("branch-misses", 5)];

const DISABLED: u64 = 1 << 0;
const INHERIT: u64 = 1 << 1;
const EXCLUDE_KERNEL: u64 = 1 << 5;
const EXCLUDE_HYPERVISOR: u64 = 1 << 6;
const ENABLE_ON_EXEC: u64 = 1 << 12;
const READ_TIME_ENABLED_AND_RUNNING: u64 = 0b11;
const CLOSE_ON_EXEC: libc::c_ulong = 1 << 3;

/// The first version of `perf_event_attr`, which every kernel accepts.
#[derive(Default)]
#[repr(C)]
struct Attributes {
    kind: u32,
    size: u32,
    event: u64,
    sampling: [u64; 2],
    read_format: u64,
    flags: u64,
    unused: [u64; 2],
}

/// Counts, in user space, the programs that this thread starts from now on.
pub struct Counters(Vec<(&'static str, File)>);

impl Counters {
    /// Opens those that the kernel offers: none in most virtual machines.
    pub fn open() -> Self {
        let opened = |&(name, event)| Some((name, open(TYPE_HARDWARE, event)?));
        Self(HARDWARE_EVENTS.iter().filter_map(opened).collect())
    }

    pub fn read(self) -> BTreeMap<String, u64> {
        self.0.into_iter().filter_map(|(name, file)| Some((name.to_owned(), read(file)?))).collect()
    }
}

fn open(kind: u32, event: u64) -> Option<File> {
    let attributes = Attributes {
        kind,
        size: size_of::<Attributes>() as u32,
        event,
        read_format: READ_TIME_ENABLED_AND_RUNNING,
        flags: DISABLED | INHERIT | EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR | ENABLE_ON_EXEC,
        ..Attributes::default()
    };
    let (this_thread, any_cpu, no_group) = (0, -1, -1);
    let call = libc::SYS_perf_event_open;
    // SAFETY: the kernel reads `size` bytes of `attributes`, which outlives the call.
    let descriptor = unsafe {
        libc::syscall(call, &raw const attributes, this_thread, any_cpu, no_group, CLOSE_ON_EXEC)
    };
    // SAFETY: a result that is not negative is a new descriptor, which nothing else owns.
    (descriptor >= 0).then(|| unsafe { File::from_raw_fd(descriptor as i32) })
}

fn read(mut file: File) -> Option<u64> {
    let mut words = [[0; 8]; 3];
    file.read_exact(words.as_flattened_mut()).ok()?;
    let [count, enabled, running] = words.map(|word| u128::from(u64::from_ne_bytes(word)));
    // When events outnumber the registers, each is counted for a share of the time.
    (count * enabled).checked_div(running)?.try_into().ok()
}

#[cfg(test)]
mod tests {
    /// Few test machines have hardware counters, but a software one takes the same path.
    #[test]
    #[ignore = "needs a kernel that allows perf_event_open"]
    fn a_counter_follows_a_child() {
        let (software, page_faults) = (1, 2);
        let counter = super::open(software, page_faults).unwrap();
        duct::cmd!("true").run().unwrap();
        assert!((10..1000).contains(&super::read(counter).unwrap()));
    }
}
