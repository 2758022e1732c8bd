//! Structural faults.

mod declarations;
mod design;
mod drivers;
mod findings;
mod hierarchical_names;
mod instances;
mod loops;
mod notes;
mod power;

pub use findings::{Checked, Finding, FindingKind};
