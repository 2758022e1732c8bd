//! Adds, copies and removes modules.

use super::{Edit, EditError, Editor, check_spelling};
use crate::diagnostic::quoted;
use crate::{Module, ModuleId};

impl Editor<'_> {
    /// Adds an empty module after the others.
    pub fn add_module(&mut self, name: impl AsRef<[u8]>) -> Edit<ModuleId> {
        self.check_module_name(name.as_ref())?;
        let id = self.netlist.append_module(name.as_ref());
        // No type is taken for granted, so its ports state theirs.
        self.netlist.edit_index.add_module(None);
        Ok(id)
    }

    /// Adds a copy of a module as it now stands, right after it. No instance uses the copy yet.
    pub fn copy_module(&mut self, id: ModuleId, name: impl AsRef<[u8]>) -> Edit<ModuleId> {
        let implicit_type = self.module(id)?.index().implicit_type;
        self.check_module_name(name.as_ref())?;
        let copy = self.netlist.append_copy(id, name.as_ref());
        self.netlist.edit_index.add_module(implicit_type);
        self.netlist.forget_defparams();
        Ok(copy)
    }

    /// Removes a module that has no instances.
    pub fn remove_module(&mut self, id: ModuleId) -> Edit {
        let module = self.module(id)?;
        let name = module.name();
        let is_shadowed = self.netlist.find_module(name).is_some_and(|first| first.id() != id);
        let uses_it = |other: &Module<'_>| {
            other.cells().contains(name) || other.mentions().in_kept_text(name)
        };
        let user =
            self.netlist.modules().filter(|other| other.id() != id && !is_shadowed).find(uses_it);
        if let Some(user) = user {
            return Err(EditError::in_module(
                module,
                format!("cannot remove it: {} uses it", quoted(user.name())),
            ));
        }
        self.netlist.bury_module(id);
        Ok(())
    }

    fn check_module_name(&self, name: &[u8]) -> Edit {
        check_spelling(name)?;
        match self.netlist.find_module(name) {
            Some(other) => {
                Err(EditError::in_module(other, "there is already a module of that name".into()))
            }
            None => Ok(()),
        }
    }
}
