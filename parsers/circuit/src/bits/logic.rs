//! What joins bits and is neither wiring nor an instance: operators, and whatever is not understood.

use super::Bit;
use gatebench_netlist::{ExprKind, Item};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicKind {
    /// It loads its inputs and drives its outputs.
    Operators,
    /// The same, but it may let go of its outputs.
    ThreeState,
    /// It may drive or load any of its bits.
    Vague,
    /// Kept text, which may drive or load the nets that it names. A net is an input of the first only.
    Text,
    /// A type of net that has a value without a driver.
    Pull,
    /// A type of net that resolves several drivers.
    Wired,
}

#[derive(Clone, Copy)]
pub enum Postfix<'a> {
    /// The next `len` inputs, and one more that widens them.
    Operand { len: usize, is_signed: bool },
    /// With the number of its operands.
    Operator(ExprKind<'a>, usize),
}

pub struct Logic<'a> {
    pub kind: LogicKind,
    /// Equal for equal functions of the inputs, whatever their nets are called.
    pub label: u64,
    pub inputs: Vec<Bit>,
    pub outputs: Range<Bit>,
    /// Its expression, if it is one.
    pub postfix: Vec<Postfix<'a>>,
    /// What it stands in.
    pub item: Item<'a>,
}
