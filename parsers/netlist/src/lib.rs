//! A compact model of gate-level Verilog netlists, with its preprocessor and writer.
//!
//! [`read`] turns [`Source`]s into a [`Netlist`] with the help of a [`Backend`], which lives in a
//! crate of its own: `gatebench-hand` is the fast one. Everything else here is a cheap, copyable
//! view into that netlist. Names are byte strings, without the backslash of an escaped name.

#[doc(hidden)]
pub mod backend;
#[doc(hidden)]
pub mod cpu;
mod design;
mod diagnostic;
mod digest;
mod edit;
mod keywords;
mod limits;
mod memory;
mod model;
mod outline;
mod output;
mod pool;
mod read;
mod remove;
mod unpack;
mod write;

pub use backend::Backend;
pub use bstr::{BStr, BString};
pub use design::{Design, RelativeTo};
pub use diagnostic::Diagnostic;
pub use digest::{Difference, Digest};
pub use edit::{EditError, Editor, PinKey, Removed, Wires};
pub use model::{
    Assignment, Connection, Counts, DataType, Declaration, DeclarationKind, Direction, Expr,
    ExprKind, Instance, InstanceId, Item, Module, ModuleId, NamedValue, Net, NetId, Netlist,
    Operator, Pin, PinIndex, Range, Shape, ShapeId, Text, TextKind,
};
pub use output::OutputFile;
pub use read::{Options, Source, read};
pub use remove::Removal;
pub use unpack::Unpacked;
pub use write::Style;
