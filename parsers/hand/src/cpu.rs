//! The CPU variants as users see them.

use gatebench_netlist::cpu::Cpu;

/// One build of the reader, for one instruction set.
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
    Cpu::NAMES.into_iter().map(|name| CpuVariant { name, supported: Cpu::named(name).is_some() })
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

pub(crate) fn select(name: &str) -> Result<Cpu, CpuError> {
    let error = if Cpu::NAMES.contains(&name) { CpuError::Unsupported } else { CpuError::Unknown };
    Cpu::named(name).ok_or_else(|| error(name.into()))
}
