//! Where a statement stands among those of its module.

use super::users::User;
use crate::model::segment::RunKind;
use crate::{Module, Net};

impl<'a> Module<'a> {
    /// The segment and the run that an entry was read in. What the header holds or an edit added has none.
    pub(super) fn run_of(self, kind: RunKind, segment: u32, index: u32) -> Option<(u32, u32)> {
        let home = Some(self.context(segment).segment).filter(|home| home.source.is_some())?;
        let first = if segment == self.entry.header.segment { self.entry.header.run } else { 0 };
        let runs = (first..).zip(&home.runs[first as usize..]);
        let mut own = runs.take_while(|(_, run)| run.kind != RunKind::EndModule);
        Some((segment, own.find(|(_, run)| run.kind == kind && run.entries.contains(&index))?.0))
    }

    /// Whether a declaration of `net` follows `user`. Edits declare first, and add statements last.
    pub(crate) fn declares_after(self, net: Net<'a>, user: User) -> bool {
        let of_user = || match user {
            User::Instance(id) => self.run_of(RunKind::Instances, id.segment, id.index),
            User::Assign(id) => self.run_of(RunKind::Assigns, id.segment, id.index),
            User::Port(..) | User::Initialiser(_) => None,
        };
        let ids = self.declarations_of(net).map(|declaration| declaration.id());
        let last = ids.filter_map(|id| self.run_of(RunKind::Declarations, id.segment, id.index));
        last.max().is_some_and(|last| of_user().is_some_and(|user| user < last))
    }
}
