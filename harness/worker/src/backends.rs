//! The one table of our backends. The harness, its tests and the fuzzer all go by it.

use anyhow::{Context, Result};
use gatebench_netlist::{Backend, Diagnostic, Netlist, Options, Source};

pub struct BackendEntry {
    pub name: &'static str,
    /// Takes the CPU variant that was asked for, if one was.
    build: fn(Option<&str>) -> Result<Built>,
    /// Its CPU variants, each with whether this machine can run it.
    pub variants: fn() -> Vec<(&'static str, bool)>,
}

pub struct Built {
    pub backend: Box<dyn Backend>,
    /// The variant in use, for a backend that has variants.
    pub cpu: Option<&'static str>,
}

/// Fastest first.
pub const BACKENDS: &[BackendEntry] = &[
    #[cfg(feature = "hand")]
    BackendEntry {
        name: "hand",
        build: |cpu| {
            use gatebench_hand::Hand;
            let hand = cpu.map_or_else(|| Ok(Hand::default()), Hand::with_cpu)?;
            Ok(Built { cpu: Some(hand.cpu()), backend: Box::new(hand) })
        },
        variants: || gatebench_hand::cpu_variants().map(|cpu| (cpu.name, cpu.supported)).collect(),
    },
    #[cfg(feature = "lalr")]
    BackendEntry::portable::<gatebench_lalr::Lalr>("lalr"),
    #[cfg(feature = "regex")]
    BackendEntry::portable::<gatebench_regex::Regex>("regex"),
];

impl BackendEntry {
    /// A backend that is the same on every CPU.
    pub const fn portable<B: Backend + Default + 'static>(name: &'static str) -> Self {
        let build = |_: Option<&str>| Ok(Built { backend: Box::new(B::default()), cpu: None });
        Self { name, build, variants: Vec::new }
    }
}

/// The backend of this name, for the CPU variant `cpu` or else the best one.
pub fn build(name: &str, cpu: Option<&str>) -> Result<Built> {
    let entry = BACKENDS.iter().find(|entry| entry.name == name);
    (entry.with_context(|| format!("there is no backend `{name}`"))?.build)(cpu)
}

/// Reads a netlist that is going to be checked. In tests, the backend may lie.
#[inline(always)]
pub fn read(
    backend: &dyn Backend,
    sources: &[Source],
    options: &Options,
) -> Result<Netlist, Diagnostic> {
    #[cfg(feature = "lies")]
    let sources =
        &Vec::from_iter(sources.iter().map(|it| crate::lies::as_seen_by(backend.name(), it)));
    gatebench_netlist::read(backend, sources, options)
}

/// Each backend once for each CPU variant that this machine can run, under that variant's name.
pub fn all_runnable() -> Vec<(&'static str, Box<dyn Backend>)> {
    let mut all = Vec::new();
    for entry in BACKENDS {
        let runnable = (entry.variants)().into_iter().filter(|&(_, supported)| supported);
        let mut cpus: Vec<_> = runnable.map(|(name, _)| Some(name)).collect();
        cpus.resize(cpus.len().max(1), None);
        for cpu in cpus {
            let built = (entry.build)(cpu).expect("the variant is supported");
            all.push((cpu.unwrap_or(entry.name), built.backend));
        }
    }
    all
}
