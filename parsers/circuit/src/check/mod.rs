//! Structural faults.

mod declarations;
mod design;
mod drivers;
mod far_names;
mod findings;
mod instances;
mod loops;
mod notes;
mod power;

pub use findings::{Checked, Finding, FindingKind, NetBit};
