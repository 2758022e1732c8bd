//! Gives each name in a draft its id in its module.
//!
//! Threads look names up side by side, also within one flat module. Only adding a name has to wait
//! for the chunks before, so that ids come out the same however the threads are timed.

use super::turnstile::{Ticket, Turnstile};
use crate::backend::draft::{Draft, NameCounts, recycle};
use crate::model::Scope;
use crate::model::names::{ABSENT, Name, NameTable};
use std::sync::{Arc, RwLock};

const UNPOISONED: &str = "no thread has panicked";

/// The stretch of a chunk that belongs to one module.
pub(super) struct Part {
    pub module: usize,
    /// Whether it holds the module's `endmodule`.
    pub closes: bool,
    /// Absent if the whole module is in this chunk.
    pub share: Option<Share>,
}

/// The names of a module that spans chunks. The turnstile guards its list of non-nets.
pub(super) struct SharedScope {
    table: Arc<RwLock<NameTable>>,
    turnstile: Turnstile<Vec<u32>>,
}

/// One chunk's access to a [`SharedScope`].
pub(super) struct Share {
    table: Arc<RwLock<NameTable>>,
    ticket: Ticket<Vec<u32>>,
}

impl Default for SharedScope {
    fn default() -> Self {
        Self { table: Arc::default(), turnstile: Turnstile::new(Vec::new()) }
    }
}

impl SharedScope {
    pub fn share(&mut self) -> Share {
        Share { table: self.table.clone(), ticket: self.turnstile.ticket() }
    }
}

/// The ids of the last draft's names.
#[derive(Default)]
pub(super) struct Resolver {
    pub declared: Vec<u32>,
    pub uses: Vec<u32>,
}

impl Resolver {
    /// Resolves the names of `draft`, and gives the scope of each module that it closes.
    #[inline(never)]
    pub fn resolve(&mut self, draft: &Draft, text: &[u8], parts: Vec<Part>) -> Vec<(usize, Scope)> {
        for (ids, names) in [(&mut self.declared, &draft.declared), (&mut self.uses, &draft.uses)] {
            recycle(ids);
            ids.resize(names.len(), 0);
        }
        let mut closed = Vec::new();
        // The last part goes first, since the next chunk may be waiting for it.
        for (index, part) in parts.into_iter().enumerate().rev() {
            let from = index.checked_sub(1).map_or(NameCounts::default(), |i| draft.module_ends[i]);
            let to = draft.module_ends.get(index).copied().unwrap_or(draft.name_counts());
            let mut names = PartNames {
                text,
                declared: &draft.declared[from.declared..to.declared],
                declared_ids: &mut self.declared[from.declared..to.declared],
                uses: &draft.uses[from.uses..to.uses],
                use_ids: &mut self.uses[from.uses..to.uses],
                non_nets: &draft.non_nets[from.non_nets..to.non_nets],
                first_declarator: from.declared,
            };
            let scope = match &part.share {
                Some(share) => names.resolve_shared(share, part.closes),
                None => Some(names.resolve_alone()),
            };
            closed.extend(scope.map(|scope| (part.module, scope)));
        }
        closed
    }
}

struct PartNames<'a> {
    text: &'a [u8],
    declared: &'a [Name],
    declared_ids: &'a mut [u32],
    uses: &'a [Name],
    use_ids: &'a mut [u32],
    non_nets: &'a [u32],
    first_declarator: usize,
}

impl PartNames<'_> {
    fn resolve_alone(&mut self) -> Scope {
        let (mut table, mut non_nets) = (NameTable::default(), Vec::new());
        self.declare(&mut table, &mut non_nets);
        table.intern_all(self.uses, self.text, self.use_ids);
        close(&mut table, &mut non_nets)
    }

    fn resolve_shared(&mut self, share: &Share, closes: bool) -> Option<Scope> {
        let write = || share.table.write().expect(UNPOISONED);
        if !self.declared.is_empty() {
            share.ticket.in_turn(|non_nets| self.declare(&mut write(), non_nets));
        }
        share.table.read().expect(UNPOISONED).find_all(self.uses, self.text, self.use_ids);
        if self.use_ids.contains(&ABSENT) {
            let absent = self.uses.iter().zip(&*self.use_ids).filter(|(_, id)| **id == ABSENT);
            let absent: Vec<Name> = absent.map(|(name, _)| *name).collect();
            let mut ids = vec![0; absent.len()];
            share.ticket.in_turn(|_| write().intern_all(&absent, self.text, &mut ids));
            for (id, found) in self.use_ids.iter_mut().filter(|id| **id == ABSENT).zip(ids) {
                *id = found;
            }
        }
        closes.then(|| share.ticket.in_turn(|non_nets| close(&mut write(), non_nets)))
    }

    fn declare(&mut self, table: &mut NameTable, non_nets: &mut Vec<u32>) {
        table.reserve(self.declared.len());
        table.intern_all(self.declared, self.text, self.declared_ids);
        let id = |&declarator: &u32| self.declared_ids[declarator as usize - self.first_declarator];
        non_nets.extend(self.non_nets.iter().map(id));
    }
}

fn close(table: &mut NameTable, non_nets: &mut Vec<u32>) -> Scope {
    non_nets.sort_unstable();
    non_nets.dedup();
    Scope { names: table.take_names(), non_nets: std::mem::take(non_nets) }
}
