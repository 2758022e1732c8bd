//! Patches for declarations, `assign`s and `defparam`s.

use super::planner::{Planned, Planner};
use super::splicer::PatchKind;
use crate::model::Context;
use crate::model::segment::RunKind;
use crate::outline::{List, Span, atoms, declared_name, sides};
use crate::write::changed::{has_changed, may_have_changed};
use crate::{Assignment, Declaration, Expr};
use std::ops::Range;

impl<'a> Planner<'a, '_> {
    /// A long list of wires may go on in the first of the runs that follow, and so on.
    pub fn declaration(
        &mut self,
        context: Context<'a>,
        span: &Span,
        indices: Range<u32>,
        following: &[(Context<'a>, usize)],
    ) -> Planned {
        let mut goes_on = true;
        let later = following.iter().map_while(|&(context, run)| {
            let run = &context.segment.runs[run];
            let continues = |index: &u32| {
                run.kind == RunKind::Declarations && context.segment.declarators.continues(*index)
            };
            let end = run.entries.clone().take_while(continues).last().filter(|_| goes_on)? + 1;
            goes_on = end == run.entries.end;
            Some((context, run.entries.start..end))
        });
        let later: Vec<_> = later.collect();
        let pieces = || [(context, indices.clone())].into_iter().chain(later.iter().cloned());
        let is_changed = |(context, indices): (Context<'_>, _)| {
            may_have_changed(context, RunKind::Declarations)
                && has_changed(context, RunKind::Declarations, indices)
        };
        if !pieces().any(is_changed) {
            return Ok(());
        }
        let live = |(context, indices): (Context<'a>, Range<u32>)| {
            indices.map(move |index| Declaration::live(context, index).is_some())
        };
        if !pieces().flat_map(live).any(|stays| stays) {
            return self.delete(span, PatchKind::DeleteStatement);
        }
        let kept: Vec<bool> = pieces().flat_map(live).collect();
        let mut list = List::of_statement(self.text, span);
        list.entries[0].start = declared_name(self.text, &list.entries[0]).start;
        for (entry, _) in list.entries.iter().zip(&kept).filter(|(_, stays)| **stays) {
            self.rename_declarator(context, entry)?;
        }
        self.edit_list(&list, &kept, &[])
    }

    /// Its dimensions hold no nets.
    pub fn rename_declarator(&mut self, context: Context<'a>, entry: &Span) -> Planned {
        if self.renames(context).is_empty() {
            return Ok(());
        }
        self.rename_in(context, &declared_name(self.text, entry))?;
        let equals = atoms(self.text, entry.clone()).find(|atom| self.text[atom.start] == b'=');
        equals.map_or(Ok(()), |equals| self.rename_in(context, &(equals.end..entry.end)))
    }

    pub fn assignments(
        &mut self,
        context: Context<'a>,
        kind: RunKind,
        span: &Span,
        indices: Range<u32>,
    ) -> Planned {
        let live: Vec<_> = indices.map(|index| Assignment::live(context, index)).collect();
        if live.iter().all(Option::is_none) {
            return self.delete(span, PatchKind::DeleteStatement);
        }
        let mut list = List::of_statement(self.text, span);
        list.entries[0].start = sides(self.text, &list.entries[0])[0].start;
        for (entry, now) in
            list.entries.iter().zip(&live).filter_map(|(entry, now)| Some((entry, (*now)?)))
        {
            let first = Assignment::as_read(context, now.id().index);
            let exprs = [(first.target(), now.target()), (first.value(), now.value())];
            for (side, (old, new)) in sides(self.text, entry).iter().zip(exprs) {
                let [old, new] = [old, new].map(Expr::to_verilog);
                if old != new {
                    self.replace(side, &new)?;
                } else if kind == RunKind::Assigns {
                    self.rename_in(context, side)?;
                }
            }
        }
        self.edit_list(&list, &live.iter().map(Option::is_some).collect::<Vec<_>>(), &[])
    }
}
