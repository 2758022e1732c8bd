//! What is on each bit of a unit, as tracing keeps it.

use super::{Bit, Wiring};
use gatebench_netlist::InstanceId;
use hashbrown::HashMap;

#[derive(Clone, Copy)]
pub enum Attachment {
    Pin { instance: InstanceId, element: u32, slot: u32, offset: u32 },
    Port { port: u32, offset: u32 },
    Logic { index: u32, is_output: bool },
    Constant(Bit),
}

/// What is on each class of bits in one unit.
pub struct Index<'a> {
    pub wiring: Wiring<'a>,
    /// Sorted by class.
    pub attachments: Vec<(Bit, Attachment)>,
    /// The bit on each bit of a port of a module's instance, by element, port and offset.
    pub outside: HashMap<(InstanceId, u32, u32, u32), Bit>,
}
