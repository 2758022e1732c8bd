//! The editor, and the checks that most edits share.

use super::error::{Edit, EditError};
use crate::diagnostic::quoted;
use crate::keywords::is_space;
use crate::{Backend, Instance, InstanceId, Module, ModuleId, Net, NetId, Netlist, limits};

/// Changes a netlist, with the checks that its own text allows. It costs nothing to make.
///
/// `CircuitEditor`, in `gatebench-circuit`, makes its edits through this one, and adds the checks
/// that need a cell library.
///
/// Names are plain, without the backslash of an escaped name. Values are Verilog text, such as
/// `bus[3]`, `1'b0` or `\a/b `, or the plain name of a net. The nets in them must exist.
///
/// The first edit of a module looks at all of it. Later ones take time for what they change.
///
/// # Errors
/// An edit that cannot be made rightly gives an [`EditError`] and changes nothing.
pub struct Editor<'a> {
    pub(super) netlist: &'a mut Netlist,
    pub(super) parser: &'a dyn Backend,
}

impl Netlist {
    /// An editor, which reads the text of values with `parser`.
    pub fn edit<'a>(&'a mut self, parser: &'a dyn Backend) -> Editor<'a> {
        Editor { netlist: self, parser }
    }

    /// A module that may be edited.
    #[doc(hidden)]
    pub fn editable(&self, id: ModuleId) -> Edit<Module<'_>> {
        let module = self.module(id).ok_or_else(|| EditError::removed("module"))?;
        if module.is_library() {
            return Err(EditError::in_module(module, "a library file is never edited"));
        }
        Ok(module)
    }

    #[doc(hidden)]
    pub fn editable_instance(&self, id: InstanceId) -> Edit<Instance<'_>> {
        let instance = self.instance(id).ok_or_else(|| EditError::removed("instance"))?;
        self.editable(id.module).map(|_| instance)
    }
}

impl Editor<'_> {
    /// The netlist as it now stands.
    pub fn netlist(&self) -> &Netlist {
        self.netlist
    }

    pub(super) fn module(&self, id: ModuleId) -> Edit<Module<'_>> {
        self.netlist.editable(id)
    }

    pub(super) fn instance(&self, id: InstanceId) -> Edit<Instance<'_>> {
        self.netlist.editable_instance(id)
    }

    pub(super) fn net(&self, id: NetId) -> Edit<Net<'_>> {
        self.netlist.net(id).ok_or_else(|| EditError::removed("net"))
    }

    pub(super) fn check_new_name(&self, module: ModuleId, name: &[u8]) -> Edit {
        let module = self.module(module)?;
        check_spelling(name)?;
        module.clash(name).map_or(Ok(()), |cause| Err(EditError::in_module(module, cause)))
    }
}

impl Module<'_> {
    /// Whether a new net or instance may have this name.
    pub fn is_free(self, name: &[u8]) -> bool {
        check_spelling(name).is_ok() && self.clash(name).is_none()
    }

    /// Nets, parameters, instances and what kept text declares share the names of a module.
    fn clash(self, name: &[u8]) -> Option<String> {
        let holder = match self.entry.scope.find(name) {
            Some(id) if self.entry.scope.net(id).is_some() => "a net",
            Some(_) => "a parameter or variable",
            None if self.find_instance(name).is_some() => "an instance",
            None => {
                let cause = self.hidden_word(name)?;
                return Some(format!("the name {} is taken: {cause}", quoted(name)));
            }
        };
        Some(format!("there is already {holder} named {}", quoted(name)))
    }
}

pub(super) fn check_spelling(name: &[u8]) -> Edit {
    let cause = match name {
        [] => "it is empty",
        _ if name.iter().any(|&byte| is_space(byte)) => "it holds white space",
        _ if name.len() > limits::TOKEN_BYTES => "it is too long",
        _ => return Ok(()),
    };
    Err(EditError::new(format!("{} cannot be a name: {cause}", quoted(name))))
}
