//! The editor, and how it chooses instances.

use crate::error::Result;
use crate::{Library, Query};
use bstr::BString;
use gatebench_netlist::{
    Backend, Editor, Glob, Instance, InstanceId, Matches, Module, ModuleId, NamedValue, Netlist,
    Removal,
};
use hashbrown::HashSet;
use std::ops::{Deref, DerefMut};

/// Changes a netlist, with all the checks that its hierarchy and its cells allow.
///
/// It costs nothing to make, since the netlist keeps the indexes. The edits that need no cells are those
/// of the [`Editor`] that it dereferences to. An edit is made rightly, or is refused and changes nothing.
pub struct CircuitEditor<'a> {
    pub(super) editor: Editor<'a>,
    pub(super) library: &'a Library,
    top: Option<&'a [u8]>,
    kept: Vec<BString>,
    /// The leaves that were kept under the names that they had before flattening.
    pub(super) kept_leaves: HashSet<InstanceId>,
    /// Each module that this editor copied, with its copy.
    pub(super) copies: Vec<[ModuleId; 2]>,
}

/// The instances that some patterns choose.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Without those that are kept.
    pub matches: Matches,
    /// Those that match, but that [`CircuitEditor::keep`] protects.
    pub kept: Vec<InstanceId>,
}

impl<'a> Deref for CircuitEditor<'a> {
    type Target = Editor<'a>;

    fn deref(&self) -> &Editor<'a> {
        &self.editor
    }
}

impl DerefMut for CircuitEditor<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.editor
    }
}

impl<'a> CircuitEditor<'a> {
    /// `library` and `top` are those of [`Query::new`], and `parser` that of [`Netlist::edit`].
    pub fn new(
        netlist: &'a mut Netlist,
        library: &'a Library,
        top: Option<&'a [u8]>,
        parser: &'a dyn Backend,
    ) -> Self {
        let (kept, kept_leaves, copies) = Default::default();
        Self { editor: netlist.edit(parser), library, top, kept, kept_leaves, copies }
    }

    /// For questions about the netlist as it now stands.
    pub fn query(&self) -> Query<'_> {
        Query::new(self.netlist(), self.library, self.top)
    }

    /// Protects the instances whose name or cell matches this [`Glob`], from [`Self::select`],
    /// [`Self::remove_matching_pins`] and [`Self::remove_dead`].
    pub fn keep(&mut self, pattern: impl AsRef<[u8]>) {
        self.kept.push(pattern.as_ref().into());
    }

    /// The instances that match, outside library files.
    pub fn select(&self, patterns: &Removal) -> Selection {
        let (mut matches, mut kept) = (self.netlist().search(patterns), Vec::new());
        if !self.kept.is_empty() {
            let is_kept = |id: &mut _| self.is_kept(self.netlist().former_instance(*id));
            kept.extend(matches.instances.extract_if(.., is_kept));
        }
        Selection { matches, kept }
    }

    pub(super) fn is_kept(&self, instance: Instance<'_>) -> bool {
        if self.kept.is_empty() {
            return false;
        }
        let netlist = self.netlist();
        let original =
            netlist.find_module(instance.cell()).and_then(|it| netlist.module(it.original()));
        let names =
            [instance.name(), instance.cell(), original.map_or(instance.cell(), Module::name)];
        self.kept.iter().any(|pattern| names.iter().any(|name| Glob(pattern).matches(name)))
            || self.kept_leaves.contains(&instance.id())
    }

    pub(super) fn instance(&self, id: InstanceId) -> Result<Instance<'_>> {
        Ok(self.netlist().editable_instance(id)?)
    }
}

/// Whether it has a `dont_touch` or `keep` attribute, or the module that holds it has.
pub fn is_dont_touch(instance: Instance<'_>) -> bool {
    instance.attributes().chain(instance.module().attributes()).any(NamedValue::protects)
}

/// Whether `module` is used by such an instance, at any depth.
pub(super) fn is_within_dont_touch(module: Module<'_>) -> bool {
    let (mut waiting, mut seen) = (vec![module], HashSet::new());
    while let Some(module) = waiting.pop() {
        for instance in module.instantiations() {
            if is_dont_touch(instance) {
                return true;
            }
            waiting.extend(Some(instance.module()).filter(|it| seen.insert(it.id())));
        }
    }
    false
}
