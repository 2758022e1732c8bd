//! The netlist, and the views through which it is read.

pub(crate) mod bits;
mod by_name;
pub(crate) mod changes;
pub(crate) mod column;
mod contents;
mod debug;
mod declaration;
mod expr;
mod ids;
pub(crate) mod indexes;
mod instance;
mod item;
mod kinds;
pub(crate) mod link;
mod lookup;
mod module;
pub(crate) mod module_changes;
pub(crate) mod names;
mod net;
mod netlist;
mod operator;
mod pin_changes;
mod pins;
pub(crate) mod places;
pub(crate) mod pragmas;
mod scope;
pub(crate) mod segment;
pub(crate) mod shapes;
mod tree;
pub(crate) mod user_table;

pub use contents::Counts;
pub use declaration::Declaration;
pub use expr::{Expr, ExprKind, NamedValue, Range};
pub use ids::{EntryId, InstanceId, ModuleId, NetId, ShapeId};
pub use instance::{Connection, Instance};
pub use item::{Assignment, Item, Text};
pub use kinds::{DataType, DeclarationKind, Direction, TextKind};
pub use module::Module;
pub use net::Net;
pub use netlist::Netlist;
pub use operator::Operator;
pub use pins::{Pin, PinIndex};
pub use shapes::Shape;

pub(crate) use expr::{Stored, bit_digits, children};
pub(crate) use netlist::{Context, ModuleEdits, ModuleEntry, RunIndex, TopLevel};
pub(crate) use scope::Scope;

pub(crate) use debug::debug_as;
