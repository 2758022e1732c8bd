//! Gives each name in a draft its id in its module.

use super::serial_time;
use super::shared_scope::{Closed, Share, Table};
use crate::ModuleId;
use crate::backend::draft::Draft;
use crate::cpu::Cpu;
use crate::model::Scope;
use crate::model::names::{ABSENT, Name, NameTable, Names};
use crate::pool::Pool;

/// So few declarations and uses are compared with each other sooner than a table is made.
const FEW_NAMES: usize = 32;

/// The stretch of a chunk that belongs to one module.
pub(super) struct Part {
    pub module: ModuleId,
    /// Whether it holds the module's `endmodule`.
    pub closes: bool,
    /// Absent if the whole module is in this chunk.
    pub share: Option<Share>,
}

/// The ids of the last draft's names.
#[derive(Default)]
pub(super) struct Resolver {
    pub declared: Vec<u32>,
    pub uses: Vec<u32>,
    non_nets: Vec<u32>,
}

impl Resolver {
    /// Resolves the names of `draft`, and adds the scope of each module that it closes to `closed`.
    #[inline(never)]
    pub fn resolve(
        &mut self,
        draft: &Draft,
        text: &[u8],
        parts: Vec<Part>,
        closed: &mut Vec<Scope>,
        (pool, cpu): (&Pool, Cpu),
    ) {
        for (ids, names) in [(&mut self.declared, &draft.declared), (&mut self.uses, &draft.uses)] {
            ids.resize(names.len(), 0);
            ids.shrink_to(4 * names.len().max(1 << 14));
        }
        // The last part goes first, since the next chunk may be waiting for it.
        for (index, part) in parts.into_iter().enumerate().rev() {
            let (from, to) = draft.names_of_part(index);
            self.non_nets.clear();
            let non_nets = draft.non_nets[from.non_nets..to.non_nets].iter();
            self.non_nets.extend(non_nets.map(|declarator| declarator - from.declared as u32));
            let mut names = PartNames {
                text,
                pool,
                cpu,
                declared: &draft.declared[from.declared..to.declared],
                first_declared: 0,
                uses: &draft.uses[from.uses..to.uses],
                use_ids: &mut self.uses[from.uses..to.uses],
                non_nets: &self.non_nets,
            };
            let all = match part.share {
                Some(mut share) if share.is_first() => {
                    share.start(names.resolve_alone(), names.non_nets);
                    None
                }
                Some(mut share) => {
                    names.resolve_shared(&mut share);
                    part.closes.then(|| share.close(pool))
                }
                None if names.declared.len() + names.uses.len() <= FEW_NAMES => {
                    Some(names.resolve_few())
                }
                None => {
                    let NameTable { names: all, repeats, .. } = names.resolve_alone();
                    Some(Closed { names: all, repeats, non_nets: names.non_nets.to_vec() })
                }
            };
            let ids = self.declared[from.declared..to.declared].iter_mut();
            ids.zip(names.first_declared..).for_each(|(id, next)| *id = next);
            closed.extend(all.map(|Closed { names, mut repeats, non_nets }| {
                Scope::of(part.module, names, &mut repeats, non_nets.into_iter())
            }));
        }
    }
}

struct PartNames<'a> {
    text: &'a [u8],
    pool: &'a Pool,
    cpu: Cpu,
    /// These get consecutive ids, from `first_declared` on.
    declared: &'a [Name],
    first_declared: u32,
    uses: &'a [Name],
    use_ids: &'a mut [u32],
    /// Indices of `declared`.
    non_nets: &'a [u32],
}

impl PartNames<'_> {
    fn resolve_few(&mut self) -> Closed {
        let (mut all, mut count) = ([Name::default(); FEW_NAMES], self.declared.len());
        all[..count].copy_from_slice(self.declared);
        let find =
            |among: &[Name], name: Name| among.iter().position(|&it| name.is_same(it, self.text));
        let repeat = |id| Some((id as u32, find(&all[..id], all[id])? as u32));
        let repeats = (1..count).filter_map(repeat).collect();
        for (&name, id) in self.uses.iter().zip(&mut *self.use_ids) {
            *id = find(&all[..count], name).unwrap_or_else(|| {
                (all[count], count) = (name, count + 1);
                count - 1
            }) as u32;
        }
        let names = Names::of(&all[..count], self.text, self.pool, self.cpu);
        Closed { names, repeats, non_nets: self.non_nets.to_vec() }
    }

    fn resolve_alone(&mut self) -> NameTable {
        let mut table =
            NameTable::of(Names::of(self.declared, self.text, self.pool, self.cpu), self.cpu);
        table.intern_all(self.uses, self.text, self.use_ids);
        table.names.shrink_to_fit();
        table
    }

    /// Most chunks only declare names, or only use declared ones, and then do next to nothing in turn.
    fn resolve_shared(&mut self, share: &mut Share) {
        let names = Names::of(self.declared, self.text, self.pool, self.cpu);
        let mut found_all = self.uses.is_empty();
        if !found_all && share.names_before(self.pool) > self.declared.len() {
            found_all = share.table(self.declared.len(), self.pool).find_all(
                self.uses,
                self.text,
                self.use_ids,
            );
        } else {
            self.use_ids.fill(ABSENT);
        }
        if !self.declared.is_empty() {
            self.first_declared = share.add(names, self.non_nets);
        }
        if !found_all {
            share.wait_for_turn();
            let table = share.table(0, self.pool);
            serial_time::count(|| self.resolve_absent(&table, share));
        }
    }

    fn resolve_absent(&mut self, table: &Table, share: &mut Share) {
        let absent = self.uses.iter().zip(&*self.use_ids).filter(|(_, id)| **id == ABSENT);
        let absent: Vec<Name> = absent.map(|(name, _)| *name).collect();
        let mut ids = vec![0; absent.len()];
        if !table.find_all(&absent, self.text, &mut ids) {
            let mut implicit = NameTable::default();
            let new = absent.iter().zip(&mut ids).filter(|(_, id)| **id == ABSENT);
            let new: Vec<_> =
                new.map(|(&name, id)| (id, implicit.intern(name, self.text))).collect();
            implicit.names.shrink_to_fit();
            let first = share.add(implicit.names, &[]);
            new.into_iter().for_each(|(id, index)| *id = first + index);
        }
        for (id, found) in self.use_ids.iter_mut().filter(|id| **id == ABSENT).zip(ids) {
            *id = found;
        }
    }
}
