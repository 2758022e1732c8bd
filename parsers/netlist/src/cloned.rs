//! Runs the reader's tightest loops with the instructions of this CPU.
#![allow(unsafe_code)]

/// Calls `work` in a function of its own, where it has the registers to itself. That is compiled for
/// AVX2 as well, so `work` and its callees should be `inline(always)`.
#[inline(always)]
pub(crate) fn cloned<R>(work: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn plain<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        #[target_feature(enable = "avx512bw,avx512dq,avx512vl,avx512vbmi2,avx512vpopcntdq,bmi1,bmi2,popcnt")]
        fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        if is_x86_feature_detected!("avx512vbmi2") {
            return unsafe { with_avx512(work) };
        }
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: this CPU has the features that `with_avx2` is compiled for.
            return unsafe { with_avx2(work) };
        }
    }
    plain(work)
}
