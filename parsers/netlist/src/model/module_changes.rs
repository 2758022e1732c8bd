//! The steps that change headers and whole modules. Like those of `changes`, they check nothing.

use super::link::{Target, WideLink};
use super::names::Name;
use super::segment::{DeclarationDetail, Header, Run, RunKind, Segment};
use super::{
    EntryId, Module, ModuleEdits, ModuleEntry, ModuleId, NetId, Netlist, RunIndex, Scope, TopLevel,
};
use std::collections::VecDeque;
use std::path::Path;

impl Netlist {
    pub(crate) fn module_edits(&mut self, id: ModuleId) -> &mut ModuleEdits {
        self.is_edited = true;
        self.modules[id.index()].edits.get_or_insert_default()
    }

    pub(crate) fn append_module(&mut self, name: &[u8]) -> ModuleId {
        let mut segment = Segment::empty(self.segments.len() as u32);
        segment.headers.push(Header {
            name: segment.symbols.push(Name::of(name), name),
            attributes: None,
            ports: 0..0,
            declarators: 0..0,
            file: Path::new("").into(),
            line: 0,
            column: 0,
        });
        segment.runs = vec![
            Run { kind: RunKind::Header, entries: 0..1 },
            Run { kind: RunKind::EndModule, entries: 0..0 },
        ]
        .into();
        let [header, end] = [0, 1].map(|run| RunIndex { segment: segment.number, run });
        self.segments.push(segment);
        let id = ModuleId(self.modules.len() as u32);
        self.top_level.push(TopLevel::Module(id.index()));
        self.push_module(ModuleEntry::new(header, end, Scope::new(id)));
        id
    }

    /// The copy shares what was read, and has its own clone of what edits have done so far.
    pub(crate) fn append_copy(&mut self, of: ModuleId, name: &[u8]) -> ModuleId {
        let (id, from) = (ModuleId(self.modules.len() as u32), &mut self.modules[of.index()]);
        let copies = from.edits.as_mut().map(|edits| std::mem::take(&mut edits.copies));
        let mut edits = from.edits.clone().unwrap_or_default();
        from.edits.iter_mut().zip(copies).for_each(|(own, copies)| own.copies = copies);
        let original = *edits.original.get_or_insert(of);
        edits.name = Some(name.into());
        let mut entry = ModuleEntry::new(from.header, from.end, from.scope.clone());
        (entry.scope.module, entry.edits) = (id, Some(edits));
        if let Some(side) = from.side {
            let mut side = self.segments[side as usize].clone();
            side.number = self.segments.len() as u32;
            side.instances.shape_ids.iter_mut().for_each(|id| *id = self.shapes.for_copy(*id));
            entry.side = Some(side.number);
            self.segments.push(side);
        }
        self.module_edits(original).copies.push(id);
        self.push_module(entry);
        id
    }

    fn push_module(&mut self, entry: ModuleEntry) {
        let id = entry.scope.module;
        self.is_edited = true;
        self.modules.push(entry);
        self.index_module(id, true);
    }

    pub(crate) fn set_module_name(&mut self, id: ModuleId, name: &[u8]) {
        self.index_module(id, false);
        self.module_edits(id).name = Some(name.into());
        self.index_module(id, true);
    }

    pub(crate) fn bury_module(&mut self, id: ModuleId) {
        self.index_module(id, false);
        self.module_edits(id).is_removed = true;
        self.removed_modules += 1;
    }

    fn index_module(&mut self, id: ModuleId, is_present: bool) {
        let mut index = std::mem::take(&mut self.modules_by_name);
        let name_of = |id: ModuleId| &**Module::new(self, &self.modules[id.index()]).name();
        if is_present {
            index.insert(id, name_of)
        } else {
            index.remove(id, name_of)
        }
        self.modules_by_name = index;
        let key = [self.any_module(id).original(), id];
        if let Some(all) = self.indexes.modules.get_mut() {
            if is_present {
                all.insert(key)
            } else {
                all.remove(&key)
            };
        }
    }

    /// Declares a port at the end of an ANSI header.
    pub(crate) fn append_header_declaration(
        &mut self,
        net: NetId,
        detail: DeclarationDetail,
    ) -> EntryId {
        let side = self.side_segment(net.module);
        let (segment, index) = (side.number, side.push_declarator(net.index, detail));
        self.module_edits(net.module).header_declarators.push(index);
        EntryId { module: net.module, segment, index }
    }

    /// Gives its serial number.
    pub(crate) fn append_port(&mut self, net: NetId) -> u32 {
        let read = self.any_module(net.module).header().1.ports.len() as u32;
        let ports = self.edited_ports(net.module);
        let serial = ports.back().map_or(read, |last| read.max(last.0 + 1));
        ports.push_back((serial, Target::Net(net.index).into()));
        serial
    }

    pub(crate) fn bury_port(&mut self, module: ModuleId, position: usize) {
        let ports = self.edited_ports(module);
        ports.remove(position);
        // `()` has no port, so one empty one cannot be written.
        if ports.len() == 1 && ports[0].1 == Target::Open.into() {
            ports.clear();
        }
    }

    fn edited_ports(&mut self, id: ModuleId) -> &mut VecDeque<(u32, WideLink)> {
        if self.module_edits(id).ports.is_none() {
            let read = (0..).zip(self.any_module(id).ports().map(|port| port.wide)).collect();
            self.module_edits(id).ports = Some(read);
        }
        self.module_edits(id).ports.get_or_insert_default()
    }
}
