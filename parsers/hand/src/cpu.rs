//! The table of CPU variants, and the choice among them.

use crate::scan::{self, Scanner};

/// Gives a variant's scanner, if this CPU can run it.
type Detect = fn() -> Option<Scanner>;

/// A variant for another architecture is listed, but never supported.
macro_rules! only_on {
    ($architecture:literal, $detect:path) => {
        || {
            #[cfg(target_arch = $architecture)]
            return $detect();
            #[cfg(not(target_arch = $architecture))]
            None
        }
    };
}

/// The best comes first, and the last runs everywhere.
const VARIANTS: &[(&str, Detect)] = &[
    ("avx512", only_on!("x86_64", scan::avx512::detect)),
    ("avx2", only_on!("x86_64", scan::avx2::detect)),
    ("neon", only_on!("aarch64", scan::neon::detect)),
    ("scalar", scan::scalar::detect),
];

/// One build of the scanner, for one instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CpuVariant {
    /// The name that [`Hand::with_cpu`](crate::Hand::with_cpu) takes.
    pub name: &'static str,
    /// Whether this CPU can run it.
    pub supported: bool,
}

/// Every CPU variant, from the fastest to the slowest.
pub fn cpu_variants() -> impl Iterator<Item = CpuVariant> {
    VARIANTS.iter().map(|&(name, detect)| CpuVariant { name, supported: detect().is_some() })
}

/// Why a CPU variant cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CpuError {
    /// No variant has this name.
    #[error("there is no CPU variant '{0}'; this CPU can run {list}", list = supported_names())]
    Unknown(String),
    /// This CPU lacks the variant's instructions.
    #[error("the CPU variant '{0}' is not supported here; this CPU can run {list}", list = supported_names())]
    Unsupported(String),
}

fn supported_names() -> String {
    let names = cpu_variants().filter(|variant| variant.supported).map(|variant| variant.name);
    names.collect::<Vec<_>>().join(", ")
}

pub(crate) fn select(wanted: &str) -> Result<(&'static str, Scanner), CpuError> {
    let found = VARIANTS.iter().find(|(name, _)| *name == wanted);
    let (name, detect) = found.ok_or_else(|| CpuError::Unknown(wanted.into()))?;
    Ok((name, detect().ok_or_else(|| CpuError::Unsupported(wanted.into()))?))
}

pub(crate) fn best() -> (&'static str, Scanner) {
    let mut supported = VARIANTS.iter().filter_map(|&(name, detect)| Some((name, detect()?)));
    supported.next().expect("the scalar variant runs everywhere")
}
