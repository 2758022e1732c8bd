//! Ways of getting memory, and hints about its use.
#![allow(unsafe_code)]

pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A large table comes straight from the system, so the threads that fill it share the cost of
/// mapping it. Look-ups jump about in the first `used` items, and with small pages would miss the TLB.
pub(crate) fn zeroed_table<T: bytemuck::Zeroable>(len: usize, used: usize) -> Box<[T]> {
    // SAFETY: `Zeroable` says that zeros are a valid `T`.
    let table: Box<[T]> = unsafe { Box::new_zeroed_slice(len).assume_init() };
    ask_for_huge_pages(&table[..used]);
    table
}

/// For those that lie wholly within `items`.
pub(crate) fn ask_for_huge_pages<T>(items: &[T]) {
    let skipped = items.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    #[cfg(target_os = "linux")]
    if let pages @ 1.. = size_of_val(items).saturating_sub(skipped) / HUGE_PAGE {
        let first = items.as_ptr().wrapping_byte_add(skipped).cast_mut().cast();
        // SAFETY: this advice changes no byte, and these pages lie within `items`.
        unsafe { libc::madvise(first, pages * HUGE_PAGE, libc::MADV_HUGEPAGE) };
    }
    let _ = skipped;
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
    let mut array = Vec::with_capacity(items.len());
    map_now(array.spare_capacity_mut());
    array.extend(items);
    array
}

/// Has Linux map `items`, which is about to be written. One call costs a third less than a fault for
/// each page. Other systems just take the faults.
#[inline]
pub(crate) fn map_now<T>(items: *const [T]) {
    const PAGE: usize = 4096;
    #[cfg(target_os = "linux")]
    if let bytes @ 0x4000.. = items.len() * size_of::<T>() {
        let into_page = items.addr() % PAGE;
        let first_page = items.wrapping_byte_sub(into_page).cast_mut().cast();
        // SAFETY: this advice changes no byte, whatever the pages hold. If the kernel is too old or
        // its pages are larger, the call fails and does nothing.
        unsafe { libc::madvise(first_page, into_page + bytes, libc::MADV_POPULATE_WRITE) };
    }
    let _ = (items, PAGE);
}
