//! The one table of our backends. A new one is its crate and a line here.

use gatebench_hand::Hand;
use gatebench_lalr::Lalr;
use gatebench_netlist::Backend;
use gatebench_regex::Regex;

use crate::errors::UsageError;
use crate::suggest;

pub struct Entry {
    pub name: &'static str,
    /// Takes the CPU variant that was asked for, if one was.
    build: fn(Option<&str>) -> Result<Built, UsageError>,
}

pub struct Built {
    pub backend: Box<dyn Backend>,
    /// The variant in use, for a backend that has variants.
    pub cpu: Option<&'static str>,
}

/// Fastest first.
pub const BACKENDS: &[Entry] = &[
    Entry { name: "hand", build: hand },
    Entry { name: "lalr", build: portable::<Lalr> },
    Entry { name: "regex", build: portable::<Regex> },
];

/// The backend of this name, for the CPU variant `cpu` or else the best one.
pub fn build(name: &str, cpu: Option<&str>) -> Result<Built, UsageError> {
    let entry = BACKENDS.iter().find(|entry| entry.name == name).ok_or_else(|| {
        let names: Vec<&str> = BACKENDS.iter().map(|entry| entry.name).collect();
        UsageError(suggest::unknown("backend", name, &names))
    })?;
    (entry.build)(cpu)
}

fn hand(cpu: Option<&str>) -> Result<Built, UsageError> {
    let hand = cpu.map_or_else(|| Ok(Hand::default()), Hand::with_cpu);
    let hand = hand.map_err(|error| UsageError(error.to_string()))?;
    Ok(Built { cpu: Some(hand.cpu()), backend: Box::new(hand) })
}

/// A backend that is the same on every CPU.
fn portable<B: Backend + Default + 'static>(_cpu: Option<&str>) -> Result<Built, UsageError> {
    Ok(Built { backend: Box::new(B::default()), cpu: None })
}
