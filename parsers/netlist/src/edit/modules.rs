//! Adds, copies, renames and removes modules.

use super::editor::{Editor, check_spelling};
use super::error::{Edit, EditError};
use super::sketch::InstanceSketch;
use crate::diagnostic::quoted;
use crate::index::{Change, Defparam};
use crate::{EntryId, Module, ModuleId};

impl Editor<'_> {
    /// Adds an empty module after the others. It may define a cell that is in use.
    pub fn add_module(&mut self, name: impl AsRef<[u8]>) -> Edit<ModuleId> {
        self.check_module_name(name.as_ref())?;
        if self.netlist.uses_leaf(name.as_ref()) {
            self.netlist.indexes.hierarchy.take();
        }
        let id = self.netlist.append_module(name.as_ref());
        self.netlist.review_root(id);
        Ok(id)
    }

    /// Adds a copy of a module as it now stands, right after it. No instance uses the copy yet.
    pub fn copy_module(&mut self, id: ModuleId, name: impl AsRef<[u8]>) -> Edit<ModuleId> {
        self.check_copy(id)?;
        self.check_unused_name(name.as_ref())?;
        let old = self.module(id)?.name().to_vec();
        let copy = self.netlist.append_copy(id, name.as_ref());
        self.netlist.track_contents(copy, Change::Comes);
        self.netlist.review_root(copy);
        let defparams = self.netlist.any_module(copy).defparams();
        let defparams: Vec<_> =
            defparams.map(|it| (it.id(), starts_with_module(it, &old))).collect();
        for (defparam, names_module) in defparams {
            self.netlist.track_defparam(defparam);
            self.netlist.rename_steps(&[(defparam, 0)][..names_module.into()], name.as_ref());
        }
        Ok(copy)
    }

    /// Refuses what [`Self::copy_module`] would under any name, and changes nothing.
    pub fn check_copy(&self, id: ModuleId) -> Edit {
        let module = self.module(id)?;
        if self.paths_from(module)?.iter().any(|path| path.0.module != id) {
            let cause = "cannot copy it: a defparam in another module starts with its name";
            return Err(EditError::in_module(module, cause));
        }
        Ok(())
    }

    /// Renames a module, also in its instances and in the `defparam`s that start with its name.
    pub fn rename_module(&mut self, id: ModuleId, name: impl AsRef<[u8]>) -> Edit {
        let (module, name) = (self.module(id)?, name.as_ref());
        if module.name() == name {
            return Ok(());
        }
        self.check_unused_name(name)?;
        if let Some(cause) = module.hidden_instance() {
            return Err(EditError::in_module(module, format!("cannot rename it: {cause}")));
        }
        let (old, paths) = (module.name().to_vec(), self.paths_from(module)?);
        let instances = module.instantiations().map(|it| self.instance(it.id()).map(|it| it.id()));
        let instances = instances.collect::<Edit<Vec<_>>>()?;
        // It knows modules by id, so it holds again once all is renamed.
        let hierarchy = self.netlist.indexes.hierarchy.take();
        self.netlist.set_module_name(id, name);
        for id in instances {
            let mut sketch = InstanceSketch::of(self.instance(id)?);
            sketch.cell = name.into();
            sketch.replace(self.netlist, id);
        }
        self.netlist.rename_steps(&paths, name);
        self.netlist.indexes.hierarchy = hierarchy.unwrap_or_default().into();
        self.review_roots(id, &old);
        Ok(())
    }

    /// Removes a module that has no instances.
    pub fn remove_module(&mut self, id: ModuleId) -> Edit {
        self.remove_modules(&[id])
    }

    /// Removes modules that have no instances but in each other.
    pub fn remove_modules(&mut self, ids: &[ModuleId]) -> Edit {
        let going: std::collections::BTreeSet<_> = ids.iter().copied().collect();
        for &id in ids {
            let module = self.module(id)?;
            let is_linked = self.netlist.find_module(module.name()).map(Module::id) == Some(id);
            if is_linked && self.netlist.is_step(module.name()) {
                let cause = "cannot remove it: a hierarchical name may start with its name";
                return Err(EditError::in_module(module, cause));
            }
            let holders = module.instantiations().map(|instance| instance.module());
            let hidden = module.hidden_holders().filter(|_| is_linked);
            let mut users = holders.map(Some).chain(hidden);
            if let Some(user) = users.find(|it| it.is_none_or(|it| !going.contains(&it.id()))) {
                let untaken = "an `ifdef branch that is not taken".into();
                let user = user.map_or(untaken, |it| quoted(it.name()));
                return Err(EditError::in_module(
                    module,
                    format!("cannot remove it: {user} uses it"),
                ));
            }
        }
        going.iter().for_each(|&id| self.netlist.track_contents(id, Change::Goes));
        for id in going {
            let name = self.module(id)?.name().to_vec();
            self.netlist.bury_module(id);
            self.review_roots(id, &name);
            self.netlist.forget_references(id, |_| true);
        }
        Ok(())
    }

    /// A second definition takes over a name that the first gives up.
    fn review_roots(&mut self, id: ModuleId, old_name: &[u8]) {
        let heir = self.netlist.find_module(old_name).map(Module::id);
        heir.into_iter().chain([id]).for_each(|id| self.netlist.review_root(id));
    }

    /// The `defparam`s that start with the module's name. No edit can follow other such names.
    fn paths_from(&self, module: Module<'_>) -> Edit<Vec<(EntryId, usize)>> {
        if self.netlist.is_step(module.name()) {
            return Err(EditError::in_module(
                module,
                "a hierarchical name may start with its name",
            ));
        }
        let starts =
            |it: &Defparam<'_>| it.step == 0 && starts_with_module(it.assignment, module.name());
        let all = self.netlist.far_defparams(module.name()).into_iter().filter(starts);
        Ok(all.map(|defparam| (defparam.assignment.id(), 0)).collect())
    }

    fn check_unused_name(&self, name: &[u8]) -> Edit {
        self.check_module_name(name)?;
        match self.netlist.uses_leaf(name) {
            true => Err(EditError::new(format!("{} is the name of a cell in use", quoted(name)))),
            false => Ok(()),
        }
    }

    fn check_module_name(&self, name: &[u8]) -> Edit {
        check_spelling(name)?;
        if self.netlist.is_primitive(name) {
            return Err(EditError::new(format!("{} is the name of a primitive", quoted(name))));
        }
        let refuse = |other| EditError::in_module(other, "there is already a module of that name");
        self.netlist.find_module(name).map(refuse).map_or(Ok(()), Err)
    }
}

fn starts_with_module(defparam: crate::Assignment<'_>, module: &[u8]) -> bool {
    matches!(defparam.path()[..], [first, _, ..] if first == module)
        && defparam.context.module().find_instance(module).is_none()
}
