//! The heap of one parse, through our allocator.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::peak::Peak;
use super::symbols::{Symbols, profiled_call};
use super::trace::Trace;
use crate::sys::{self, HeapChange};

static LIVE_HEAP: Mutex<Option<LiveHeap>> = Mutex::new(None);

thread_local! {
    /// What the recording itself allocates is not recorded.
    static IS_RECORDING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
struct LiveHeap {
    /// The number of each stack of return addresses.
    sites: HashMap<Vec<usize>, usize>,
    /// The site and size of the block at each address.
    blocks: HashMap<usize, (usize, u64)>,
    peak: Peak,
}

/// The stacks that had allocated what was live when `parse` held the most.
pub fn weigh<T>(mut parse: impl FnMut() -> Result<T>) -> Result<Vec<Trace>> {
    sys::watch_heap(record);
    with_live_heap(|heap| *heap = Some(LiveHeap::default()));
    let parsed = profiled_call(&mut parse);
    let LiveHeap { sites, peak, .. } = with_live_heap(Option::take).flatten().unwrap_or_default();
    parsed?;
    let stacks: HashMap<usize, Vec<usize>> =
        sites.into_iter().map(|(stack, site)| (site, stack)).collect();
    let mut symbols = Symbols::default();
    let traces = peak.sites().map(|(site, held)| Trace {
        frames: symbols.within_parse(&stacks[&site]),
        weight: held.bytes,
        allocations: held.allocations,
    });
    Ok(traces.collect())
}

fn record(change: HeapChange) {
    with_live_heap(|heap| {
        let Some(LiveHeap { sites, blocks, peak }) = heap else { return };
        match change {
            HeapChange::Allocated { address, bytes } => {
                let next = sites.len();
                let site = *sites.entry(return_addresses()).or_insert(next);
                blocks.insert(address, (site, bytes as u64));
                peak.allocate(site, bytes as u64);
            }
            HeapChange::Freeing { address } => {
                if let Some((site, bytes)) = blocks.remove(&address) {
                    peak.free(site, bytes);
                }
            }
        }
    });
}

/// `None` if this thread is already recording.
fn with_live_heap<T>(work: impl FnOnce(&mut Option<LiveHeap>) -> T) -> Option<T> {
    if IS_RECORDING.replace(true) {
        return None;
    }
    let result = work(&mut LIVE_HEAP.lock().unwrap_or_else(PoisonError::into_inner));
    IS_RECORDING.set(false);
    Some(result)
}

fn return_addresses() -> Vec<usize> {
    let mut addresses = Vec::with_capacity(32);
    backtrace::trace(|frame| {
        addresses.extend(Some(frame.ip() as usize).filter(|&address| address != 0));
        true
    });
    addresses
}
