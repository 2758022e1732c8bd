//! Ways of getting memory, and hints about its use.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU32;

/// A large table comes straight from the system, so the threads that fill it share the cost of
/// mapping it.
pub(crate) fn zeroed_atomics(len: usize) -> Box<[AtomicU32]> {
    // SAFETY: an `AtomicU32` has the bits of a `u32`, so zeros are a valid one.
    let table: Box<[AtomicU32]> = unsafe { Box::new_zeroed_slice(len).assume_init() };
    // Look-ups jump about in it, and with small pages each would miss the TLB.
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let skipped = table.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        if let pages @ 1.. = size_of_val(&*table).saturating_sub(skipped) / HUGE_PAGE {
            let first = table.as_ptr().wrapping_byte_add(skipped).cast_mut().cast();
            // SAFETY: this advice changes no byte, and these pages lie within the table.
            unsafe { libc::madvise(first, pages * HUGE_PAGE, libc::MADV_HUGEPAGE) };
        }
    }
    table
}

/// The threads to use where `wanted` are allowed, or with 0, one per core.
///
/// The allocator reserves address space for each thread. Under `ulimit -v` that would leave none for
/// the netlist, so all threads together may take a quarter of the limit.
pub(crate) fn usable_threads(wanted: usize) -> usize {
    let threads = match wanted {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        threads => threads,
    };
    #[cfg(target_os = "linux")]
    {
        /// glibc's arena, and the stack.
        const THREAD_BYTES: libc::rlim_t = 66 << 20;
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the call writes only to `limit`. If it fails, that stays infinite.
        unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
        threads.min(usize::try_from(1 + limit.rlim_cur / 4 / THREAD_BYTES).unwrap_or(usize::MAX))
    }
    #[cfg(not(target_os = "linux"))]
    threads
}

/// Starts to load `items[index]` into the cache. The index may be out of bounds.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it cannot fault on any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the instruction changes no register and no memory, and cannot fault on any address.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Collects `items`, whose number is known, into memory that is mapped in one go.
#[inline(always)]
pub(crate) fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let mut array = Vec::new();
    reserve(&mut array, items.len());
    array.extend(items);
    array
}

/// Makes room for `additional` items that are about to be written, and has Linux map it now. One
/// call costs a third less than a fault for each page. Other systems just take the faults.
#[inline]
pub(crate) fn reserve<T>(array: &mut Vec<T>, additional: usize) {
    array.reserve(additional);
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        let room = &mut array.spare_capacity_mut()[..additional];
        let into_page = room.as_ptr().addr() % PAGE;
        if size_of_val(room) >= 2 * PAGE {
            let first_page = room.as_mut_ptr().wrapping_byte_sub(into_page).cast();
            // SAFETY: this advice changes no byte, and each of these pages holds part of `room`. If
            // the kernel is too old or its pages are larger, the call fails and does nothing.
            unsafe {
                libc::madvise(first_page, into_page + size_of_val(room), libc::MADV_POPULATE_WRITE)
            };
        }
    }
}
