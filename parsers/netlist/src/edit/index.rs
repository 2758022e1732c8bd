//! What edits need to know of a netlist. Each part is gathered when it is first asked for.

use super::defparams::Defparams;
use super::mentions::{Mentions, References};
use super::uses::{Cells, Users, Uses};
use crate::{DataType, Module, ModuleId, Netlist};
use std::sync::OnceLock;

#[derive(Default)]
pub(crate) struct Index {
    /// One for each module, in the order of their ids.
    modules: OnceLock<Vec<ModuleIndex>>,
    references: OnceLock<References>,
    pub(super) defparams: OnceLock<Defparams>,
}

#[derive(Default)]
pub(super) struct ModuleIndex {
    /// What `` `default_nettype `` gives to implicit nets. It is absent under `none`.
    pub implicit_type: Option<DataType>,
    pub mentions: OnceLock<Box<Mentions>>,
    pub uses: OnceLock<Box<Uses>>,
    pub users: OnceLock<Box<Users>>,
    pub cells: OnceLock<Box<Cells>>,
}

impl Index {
    /// The module's part, if anything has been gathered.
    pub(super) fn module_mut(&mut self, id: ModuleId) -> Option<&mut ModuleIndex> {
        Some(&mut self.modules.get_mut()?[id.index()])
    }

    pub(super) fn add_module(&mut self, implicit_type: Option<DataType>) {
        if let Some(modules) = self.modules.get_mut() {
            modules.push(ModuleIndex { implicit_type, ..ModuleIndex::default() });
        }
    }
}

impl Netlist {
    pub(super) fn references(&self) -> &References {
        self.edit_index.references.get_or_init(|| References::of(self))
    }

    pub(super) fn defparams(&self) -> &Defparams {
        self.edit_index.defparams.get_or_init(|| Defparams::of(self))
    }
}

impl<'a> Module<'a> {
    pub(super) fn index(self) -> &'a ModuleIndex {
        let gather = || {
            let mut modules = Vec::new();
            modules.resize_with(self.netlist.module_bound(), ModuleIndex::default);
            for (module, implicit_type) in super::nets::implicit_types(self.netlist) {
                modules[module.index()].implicit_type = implicit_type;
            }
            modules
        };
        &self.netlist.edit_index.modules.get_or_init(gather)[self.id().index()]
    }

    pub(super) fn mentions(self) -> &'a Mentions {
        self.index().mentions.get_or_init(|| Mentions::of(self).into())
    }

    pub(super) fn uses(self) -> &'a Uses {
        self.index().uses.get_or_init(|| Uses::of(self).into())
    }

    pub(super) fn users(self) -> &'a Users {
        self.index().users.get_or_init(|| Users::of(self).into())
    }

    pub(super) fn cells(self) -> &'a Cells {
        self.index().cells.get_or_init(|| Cells::of(self).into())
    }
}
