//! The system allocator, with a count of the calls that ask it for memory, and a hook for a profiler.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// Each thread counts in a cache line of its own, with no locked instruction. Threads take the
/// lines in rotation, so a count can be lost only between threads that started this far apart.
const LINES: usize = 1024;

#[repr(align(64))]
struct CacheLine(AtomicU64);

static COUNTS: [CacheLine; LINES] = [const { CacheLine(AtomicU64::new(0)) }; LINES];
static THREADS: AtomicUsize = AtomicUsize::new(0);
static WATCHER: OnceLock<fn(HeapChange)> = OnceLock::new();

thread_local! {
    static OWN_LINE: Cell<Option<&'static CacheLine>> = const { Cell::new(None) };
}

/// How often any thread has asked for memory so far.
pub fn allocations() -> u64 {
    COUNTS.iter().map(|line| line.0.load(Relaxed)).sum()
}

pub enum HeapChange {
    Allocated {
        address: usize,
        bytes: usize,
    },
    /// Told beforehand, since another thread may be given the address at once.
    Freeing {
        address: usize,
    },
}

/// From now on, tells `watcher` of every change. It must not panic, and hears of its own
/// allocations too. Until then the hook costs one predicted branch.
pub fn watch_heap(watcher: fn(HeapChange)) {
    WATCHER.get_or_init(|| watcher);
}

#[inline(always)]
fn allocated(block: *mut u8, bytes: usize) -> *mut u8 {
    count();
    if let Some(watcher) = WATCHER.get().filter(|_| !block.is_null()) {
        watcher(HeapChange::Allocated { address: block.addr(), bytes });
    }
    block
}

#[inline(always)]
fn freeing(block: *mut u8) {
    if let Some(watcher) = WATCHER.get() {
        watcher(HeapChange::Freeing { address: block.addr() });
    }
}

#[inline(always)]
fn count() {
    let CacheLine(count) = OWN_LINE.get().unwrap_or_else(take_line);
    count.store(count.load(Relaxed) + 1, Relaxed);
}

#[cold]
fn take_line() -> &'static CacheLine {
    let line = &COUNTS[THREADS.fetch_add(1, Relaxed) % LINES];
    OWN_LINE.set(Some(line));
    line
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged, and neither counting nor a watcher unwinds.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        allocated(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        allocated(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        freeing(pointer);
        // SAFETY: as in `alloc`, and `pointer` came from `System`.
        allocated(unsafe { System.realloc(pointer, layout, new_size) }, new_size)
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        freeing(pointer);
        // SAFETY: as in `realloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}
