//! Edits. Each one checks all that it needs first, so one that is refused changes nothing.
//!
//! What the checks need to know is gathered once, in an [`Index`], and edits keep it up to date.

mod bypass;
mod defparams;
mod error;
mod index;
mod instances;
mod mentions;
mod modules;
mod nets;
mod parameters;
mod ports;
mod removal;
mod sketch;
mod uses;
mod value;

pub use error::EditError;
pub(crate) use index::Index;
pub use removal::{Removed, Wires};

use crate::diagnostic::quoted;
use crate::keywords::is_space;
use crate::{Backend, Instance, InstanceId, Module, ModuleId, Net, NetId, Netlist, limits};

type Edit<T = ()> = Result<T, EditError>;

/// Changes a netlist. It costs nothing to make, so one may be made for each edit.
///
/// Names are plain, without the backslash of an escaped name. Values are Verilog text, such as
/// `bus[3]`, `1'b0` or `\a/b `, and the nets in them must exist.
///
/// The first edit of a module looks at all of it. After that an edit takes time in proportion to what
/// it changes, except that one of a port looks at every module that may use the port.
///
/// # Errors
/// An edit that cannot be made rightly gives an [`EditError`] and changes nothing.
pub struct Editor<'a> {
    netlist: &'a mut Netlist,
    parser: &'a dyn Backend,
}

/// One of an instance's connections or parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinKey<'a> {
    /// The name after the dot.
    Name(&'a [u8]),
    /// The place in a list that goes by position, from 0.
    Position(usize),
}

impl<'a> From<&'a str> for PinKey<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name.as_bytes())
    }
}

impl From<usize> for PinKey<'_> {
    fn from(position: usize) -> Self {
        Self::Position(position)
    }
}

impl std::fmt::Display for PinKey<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Name(name) => f.write_str(&quoted(name)),
            Self::Position(position) => write!(f, "at position {position}"),
        }
    }
}

impl Netlist {
    /// An editor, which reads the text of values with `parser`.
    pub fn edit<'a>(&'a mut self, parser: &'a dyn Backend) -> Editor<'a> {
        Editor { netlist: self, parser }
    }
}

impl Editor<'_> {
    /// The netlist as it now stands.
    pub fn netlist(&self) -> &Netlist {
        self.netlist
    }

    fn module(&self, id: ModuleId) -> Edit<Module<'_>> {
        self.netlist.module(id).ok_or_else(|| EditError::removed("module"))
    }

    fn instance(&self, id: InstanceId) -> Edit<Instance<'_>> {
        self.netlist.instance(id).ok_or_else(|| EditError::removed("instance"))
    }

    fn net(&self, id: NetId) -> Edit<Net<'_>> {
        self.netlist.net(id).ok_or_else(|| EditError::removed("net"))
    }

    /// Nets, parameters, instances and what kept text declares share the names of a module.
    fn check_new_name(&self, module: ModuleId, name: &[u8]) -> Edit {
        let module = self.module(module)?;
        check_spelling(name)?;
        let holder = match module.entry.scope.find(name) {
            Some(id) if module.entry.scope.net(id).is_some() => "a net",
            Some(_) => "a parameter or variable",
            None if module.find_instance(name).is_some() => "an instance",
            None if module.mentions().in_kept_text(name) => "kept text with a word",
            None => return Ok(()),
        };
        Err(EditError::in_module(
            module,
            format!("there is already {holder} named {}", quoted(name)),
        ))
    }
}

fn check_spelling(name: &[u8]) -> Edit {
    let cause = match name {
        [] => "it is empty",
        _ if name.iter().any(|&byte| is_space(byte)) => "it holds white space",
        _ if name.len() > limits::TOKEN_BYTES => "it is too long",
        _ => return Ok(()),
    };
    Err(EditError::new(format!("{} cannot be a name: {cause}", quoted(name))))
}
