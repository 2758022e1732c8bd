//! The names that one module declares or connects.

use super::ModuleId;
use super::bits::Bits;
use super::by_name::ByName;
use super::names::Names;
use super::segment::ModuleChanges;
use std::sync::LazyLock;

#[derive(Clone, Debug)]
pub(crate) struct Scope {
    pub module: ModuleId,
    pub names: Names,
    /// Parameters, variables, second declarations of a name, and `removed`.
    pub(super) non_nets: Bits,
    /// Nets that an edit took out. Their declarations go with them.
    pub(super) removed: Bits,
    pub(super) by_name: ByName<u32>,
    /// The id of the first net that an edit added.
    pub first_added: u32,
    pub changes: Option<Box<ModuleChanges>>,
}

impl Scope {
    pub fn new(module: ModuleId) -> Self {
        let (names, non_nets, removed, by_name) = Default::default();
        Self { module, names, non_nets, removed, by_name, first_added: u32::MAX, changes: None }
    }

    /// `repeats` pairs each id whose name a lower id has too with such an id.
    pub fn of(
        module: ModuleId,
        names: Names,
        repeats: &mut [(u32, u32)],
        non_nets: impl Iterator<Item = u32>,
    ) -> Self {
        let mut scope = Self { names, ..Self::new(module) };
        repeats.sort_unstable();
        for &(repeat, earlier) in &*repeats {
            scope.names.make_alias(repeat, scope.names.original(earlier));
            scope.non_nets.insert(repeat);
        }
        non_nets.for_each(|id| scope.non_nets.insert(scope.names.original(id)));
        scope
    }

    /// The scope of what stands outside modules.
    pub fn empty() -> &'static Self {
        static EMPTY: LazyLock<Scope> = LazyLock::new(|| Scope::new(ModuleId(u32::MAX)));
        &EMPTY
    }

    pub fn net_count(&self) -> usize {
        self.names.count() - self.non_nets.count()
    }

    #[inline]
    pub fn is_removed(&self, id: u32) -> bool {
        self.removed.contains(id)
    }

    pub fn has_removed(&self) -> bool {
        !self.removed.is_empty()
    }

    /// The id of a net, a parameter or a variable.
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        let is_live = |&id: &u32| self.names.original(id) == id && !self.is_removed(id);
        self.by_name.find(name, || self.names.ids().filter(is_live), |id| self.names.get(id))
    }
}
