//! The instruction sets that hot loops are compiled for, and the one place that detects them.
#![allow(unsafe_code)]

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cpu {
    /// With VBMI2, which leaves out the first AVX-512 servers: those slow down for wide vectors.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    /// With the bit instructions of the same generation.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// The vectors of 64-bit Arm.
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
    /// What every CPU of the target has.
    #[default]
    Scalar,
}

/// Proves that the CPU has what `compiled_for!(avx512, ...)` uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx512(());

/// Proves that the CPU has what `compiled_for!(avx2, ...)` uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx2(());

/// Proves that the CPU has NEON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neon(());

/// Compiles a function for an instruction set. [`Cpu::named`] must detect each feature named here.
#[doc(hidden)]
#[macro_export]
macro_rules! compiled_for {
    (avx512, $function:item) => {
        $crate::compiled_for! {
            avx2,
            #[target_feature(enable = "avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,avx512vpopcntdq,gfni")]
            $function
        }
    };
    (avx2, $function:item) => {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[inline(never)]
        $function
    };
}

impl Cpu {
    /// Of all architectures, from the fastest to the slowest.
    pub const NAMES: [&str; 4] = ["avx512", "avx2", "neon", "scalar"];

    /// The instruction set of this name, if this CPU has it.
    pub fn named(name: &str) -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        macro_rules! has {
            ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
        }
        match name {
            #[cfg(target_arch = "x86_64")]
            "avx512" => (Self::named("avx2").is_some()
                && has!("avx512bw", "avx512dq", "avx512vl", "avx512vbmi", "avx512vbmi2")
                && has!("avx512vpopcntdq", "gfni"))
            .then_some(Self::Avx512(Avx512(()))),
            #[cfg(target_arch = "x86_64")]
            "avx2" => {
                has!("avx2", "bmi1", "bmi2", "lzcnt", "popcnt").then_some(Self::Avx2(Avx2(())))
            }
            #[cfg(target_arch = "aarch64")]
            "neon" => {
                std::arch::is_aarch64_feature_detected!("neon").then_some(Self::Neon(Neon(())))
            }
            "scalar" => Some(Self::Scalar),
            _ => None,
        }
    }

    /// The fastest that this CPU has.
    pub fn best() -> Self {
        Self::NAMES.into_iter().find_map(Self::named).unwrap_or_default()
    }

    /// One of [`Self::NAMES`].
    pub fn name(self) -> &'static str {
        let mut names = Self::NAMES.into_iter();
        names.find(|name| Self::named(name) == Some(self)).expect("each has a name")
    }

    /// Calls `work` in a function of its own, which is compiled for this instruction set and has the
    /// registers to itself. So `work` and its callees should be `inline(always)`.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        compiled_for! { avx512, fn with_avx512<R>(work: impl FnOnce() -> R) -> R { work() } }
        compiled_for! { avx2, fn with_avx2<R>(work: impl FnOnce() -> R) -> R { work() } }
        #[inline(never)]
        fn plain<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        match self {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the variant's value proves the features that the function is compiled for.
            Self::Avx512(_) => unsafe { with_avx512(work) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Self::Avx2(_) => unsafe { with_avx2(work) },
            _ => plain(work),
        }
    }
}
