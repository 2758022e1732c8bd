//! Patches for instantiations: only the cell, name, parameters and pins that changed.

use super::layout::PinLayout;
use super::planner::{Planned, Planner};
use super::splicer::PatchKind;
use crate::model::Context;
use crate::outline::{InstanceParts, List, Span, atoms};
use crate::write::printer::Printer;
use crate::write::spelling::spelled;
use crate::{BString, Connection, Expr, Instance};
use hashbrown::HashSet;
use std::ops::Range;

/// A connection or a parameter, with the present names of its nets.
#[derive(PartialEq)]
struct PrintedEntry<'a> {
    name: Option<&'a [u8]>,
    value: BString,
    attributes: Vec<u8>,
}

fn entry<'a>(name: Option<&'a crate::BStr>, value: Option<Expr<'a>>) -> PrintedEntry<'a> {
    let value = value.map(Expr::to_verilog).unwrap_or_default();
    PrintedEntry { name: name.map(|name| &**name), value, attributes: Vec::new() }
}

fn pins<'a>(instance: Instance<'a>) -> Vec<PrintedEntry<'a>> {
    let of_pin = |pin: Connection<'a>| {
        let attributes = Printer::fragment(pin.context, |it| it.attributes(pin.wide.attributes));
        PrintedEntry { attributes, ..entry(pin.pin(), pin.expr()) }
    };
    instance.connections().map(of_pin).collect()
}

fn parameters(instance: Instance<'_>) -> Vec<PrintedEntry<'_>> {
    instance.parameters().map(|parameter| entry(parameter.name, parameter.value)).collect()
}

impl<'a> Planner<'a, '_> {
    pub fn instantiation(
        &mut self,
        context: Context<'a>,
        span: &Span,
        indices: Range<u32>,
    ) -> Planned {
        if indices.clone().all(|index| Instance::live(context, index).is_none()) {
            return self.delete(span, PatchKind::DeleteStatement);
        }
        let live: Vec<_> = indices.clone().map(|index| Instance::live(context, index)).collect();
        let read: Vec<_> = indices.map(|index| Instance::as_read(context, index)).collect();
        let mut list = List::of_statement(self.text, span);
        let parts = list.entries.iter().zip(&read);
        let parts: Vec<_> = parts
            .map(|(entry, read)| InstanceParts::of(self.text, entry, !read.name().is_empty()))
            .collect();
        list.entries[0].start = parts[0].name.start;
        let kept: Vec<bool> = live.iter().map(Option::is_some).collect();
        self.edit_list(&list, &kept, &[])?;

        let head = |it: Instance<'_>| Printer::fragment(it.context, |out| out.instance_head(it));
        let mut previous: Option<(usize, Instance<'a>)> = None;
        for (index, new) in live.into_iter().enumerate() {
            let Some(new) = new else { continue };
            let InstanceParts { name, connections, .. } = &parts[index];
            match previous.replace((index, new)) {
                None => self.head(context, span.start, &parts[0], read[0], new)?,
                // An instance whose cell or parameters part from its neighbour's needs a statement of its own.
                Some((before, other)) if head(other) != head(new) => {
                    self.replace(&(list.commas[before]..list.commas[before] + 1), b";")?;
                    self.insert(name.start, &head(new))?;
                }
                Some(_) => {}
            }
            if new.name() != read[index].name() {
                self.replace(name, &spelled(new.name()))?;
            }
            self.entries(context, connections, &pins(read[index]), &pins(new), true)?;
        }
        Ok(())
    }

    fn head(
        &mut self,
        context: Context<'a>,
        start: usize,
        parts: &InstanceParts,
        read: Instance<'a>,
        new: Instance<'a>,
    ) -> Planned {
        let cell = parts.cell.as_ref().expect("the first entry has the cell");
        let [old_attributes, new_attributes] = [read, new].map(|it| {
            Printer::fragment(it.context, |out| out.attributes(it.detail().modifiers.attributes))
        });
        self.replace_attributes(start..cell.start, &old_attributes, &new_attributes)?;
        if new.cell() != read.cell() {
            self.replace(cell, &spelled(new.cell()))?;
        }
        let (old_values, new_values) = (parameters(read), parameters(new));
        let group = parts.parameters.clone().and_then(|all| atoms(self.text, all).nth(1));
        let whole = || {
            Printer::fragment(new.context, |out| out.parameters(new.detail().modifiers.parameters))
        };
        match (&parts.parameters, group.filter(|group| self.text[group.start] == b'(')) {
            _ if old_values == new_values => Ok(()),
            (Some(all), _) if new_values.is_empty() => self.delete(all, PatchKind::Delete),
            (_, Some(group)) => self.entries(context, &group, &old_values, &new_values, false),
            (Some(all), None) => self.replace(all, whole().trim_ascii_start()),
            (None, _) => {
                let last = atoms(self.text, cell.start..parts.name.start).last();
                self.insert(last.map_or(cell.end, |last| last.end), &whole())
            }
        }
    }

    /// Edits change, rename and remove entries, and add them at the end. Any other difference comes
    /// out as entries that go and come.
    fn entries(
        &mut self,
        context: Context<'a>,
        group: &Span,
        old: &[PrintedEntry<'_>],
        new: &[PrintedEntry<'_>],
        has_nets: bool,
    ) -> Planned {
        let list = List::in_brackets(self.text, group);
        let names = |entries: &[PrintedEntry<'_>]| -> HashSet<Vec<u8>> {
            entries.iter().filter_map(|entry| Some(entry.name?.to_vec())).collect()
        };
        let (mut known, mut rest, mut kept) = (None, new, Vec::new());
        for (span, old_entry) in list.entries.iter().zip(old) {
            let is_successor = |next: &&PrintedEntry<'_>| match (old_entry.name, next.name) {
                _ if old_entry.attributes != next.attributes => false,
                (was, is) if was == is => true,
                (Some(was), Some(is)) => {
                    let (before, after) = known.get_or_insert_with(|| (names(old), names(new)));
                    !after.contains(was) && !before.contains(is) && old_entry.value == next.value
                }
                _ => false,
            };
            let successor = rest.first().filter(is_successor);
            kept.push(successor.is_some());
            if let Some(successor) = successor {
                self.entry(context, span, old_entry, successor, has_nets)?;
                rest = &rest[1..];
            }
        }
        let layout = PinLayout::of(self.text, &list);
        let added: Vec<_> = rest
            .iter()
            .map(|entry| [&entry.attributes[..], &layout.entry(entry.name, &entry.value)].concat())
            .collect();
        self.edit_list(&list, &kept, &added)
    }

    fn entry(
        &mut self,
        context: Context<'a>,
        span: &Span,
        old: &PrintedEntry<'_>,
        new: &PrintedEntry<'_>,
        has_nets: bool,
    ) -> Planned {
        let (text, has_renames) = (self.text, has_nets && !self.renames(context).is_empty());
        if old.name.is_some_and(<[u8]>::is_empty) || (old == new && !has_renames) {
            return Ok(());
        }
        let is_attributes = |atom: &Span| text[atom.start..].starts_with(b"(*");
        let parts: Vec<Span> = atoms(text, span.clone()).skip_while(is_attributes).collect();
        let value = match (new.name, &parts[..]) {
            (None, _) => parts.first().map_or(span.end, |first| first.start)..span.end,
            (Some(name), [_, pin, group]) => {
                if old.name != new.name {
                    self.replace(pin, &spelled(name))?;
                }
                let inside = List::in_brackets(text, group);
                inside.entries.first().cloned().unwrap_or(inside.inside.start..inside.inside.start)
            }
            // `.a` stands for `.a(a)` only while both names hold.
            (Some(name), [_, pin]) if old.name != new.name || new.value != spelled(name) => {
                return self.replace(pin, &PinLayout::default().entry(new.name, &new.value)[1..]);
            }
            _ => return Ok(()),
        };
        match old.value == new.value {
            true if has_renames => self.rename_in(context, &value),
            true => Ok(()),
            false => self.replace(&value, &new.value),
        }
    }
}
