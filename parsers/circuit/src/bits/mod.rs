//! A module bit by bit: numbers for the bits of its nets, and which of them are joined.

mod classes;
mod connect;
mod gates;
mod interface;
mod layout;
mod logic;
mod lower;
mod operators;
mod pins;
mod wiring;

pub use classes::Classes;
pub use gates::{Gate, Gates};
pub use interface::may_let_go;
pub use layout::Layout;
pub use logic::{Logic, LogicKind, Postfix};
pub use lower::{BadSelect, Lowerer, OWN_WIDTH, Run, Size};
pub use operators::result_width;
pub use pins::{Lowered, PinBits, Pins};
pub use wiring::{AssignInfo, Assigned, Joins, Wiring};

/// One bit in one unit. First come the constants, then the nets, then the results of logic.
pub type Bit = u32;

/// No connection, or the constant `z`.
pub const OPEN: Bit = crate::constant::OPEN as Bit;
pub const ZERO: Bit = crate::constant::ZERO as Bit;
/// Each bit below this one is a set of the digits 0, 1 and x.
pub const FIRST_NET_BIT: Bit = 8;

pub fn constant_name(bit: Bit) -> &'static str {
    match bit as u8 {
        crate::constant::OPEN => "open",
        crate::constant::ZERO => "1'b0",
        crate::constant::ONE => "1'b1",
        crate::constant::UNKNOWN => "1'bx",
        _ => "several constants",
    }
}

/// The entry of `bit`, for a table that does not know how many results of logic will come.
#[inline]
pub fn entry<T: Clone>(table: &mut Vec<T>, bit: Bit, blank: T) -> &mut T {
    if table.len() <= bit as usize {
        table.resize(bit as usize + 1, blank);
    }
    &mut table[bit as usize]
}
