//! Runs the tightest loops with the instructions of this CPU.
#![allow(unsafe_code)]

/// Calls `work` in a function of its own, where it has the registers to itself. That is compiled for
/// AVX2 and AVX-512 as well, so `work` and its callees should be `inline(always)`.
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

        #[target_feature(
            enable = "avx512bw,avx512dq,avx512vl,avx512vbmi2,avx512vpopcntdq,bmi1,bmi2,popcnt"
        )]
        fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        static LEVEL: std::sync::LazyLock<(bool, bool)> = std::sync::LazyLock::new(|| {
            let has_avx2 = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("popcnt");
            // VBMI2 leaves out the first AVX-512 servers, which slow down for wide vectors.
            let has_avx512 = is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vl")
                && is_x86_feature_detected!("avx512vbmi2")
                && is_x86_feature_detected!("avx512vpopcntdq");
            (has_avx2, has_avx512)
        });

        match *LEVEL {
            // SAFETY: this CPU has the features that `with_avx512` is compiled for.
            (true, true) => return unsafe { with_avx512(work) },
            // SAFETY: this CPU has the features that `with_avx2` is compiled for.
            (true, false) => return unsafe { with_avx2(work) },
            (false, _) => {}
        }
    }
    plain(work)
}
