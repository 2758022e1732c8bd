//! A compact model of gate-level Verilog netlists, with its preprocessor and writer.
//!
//! [`read`] turns [`Source`]s into a [`Netlist`] with the help of a [`Backend`], which lives in a
//! crate of its own: `gatebench-hand` is the fast one. Everything else here is a cheap, copyable
//! view into that netlist. Names are byte strings, without the backslash of an escaped name.

mod array;
#[doc(hidden)]
pub mod backend;
#[doc(hidden)]
pub mod cpu;
mod design;
mod diagnostic;
mod digest;
mod edit;
mod index;
mod keywords;
mod limits;
mod memory;
mod model;
mod outline;
mod output;
mod pool;
mod read;
mod unpack;
mod write;

pub use backend::Backend;
pub use bstr::{BStr, BString};
pub use design::{Design, RelativeTo};
pub use diagnostic::Diagnostic;
pub use digest::{Difference, Digest};
#[doc(hidden)]
pub use edit::{AssignmentSketch, Buffer, InstanceSketch, NetSketch, Value};
pub use edit::{EditError, Editor, Glob, Matches, PinKey, Removal, Removed, Wires};
pub use index::{NetUse, Site};
pub use model::indexes::Root;
#[doc(hidden)]
pub use model::indexes::{Part, Parts};
pub use model::{
    Assignment, Connection, Counts, DataType, Declaration, DeclarationKind, Direction, EntryId,
    Expr, ExprKind, Instance, InstanceId, Item, Module, ModuleId, NamedValue, Net, NetId, Netlist,
    Operator, Pin, PinIndex, Range, Shape, ShapeId, Text, TextKind,
};
pub use output::{Drafts, OutputFile};
pub use read::{Options, Source, read};
pub use unpack::Unpacked;
pub use write::Style;
