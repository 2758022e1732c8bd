//! The steps that change headers and whole modules. Like those of `changes`, they check nothing.

use super::link::Target;
use super::names::Name;
use super::segment::{DeclarationDetail, Header, Run, RunKind, Segment};
use super::{
    Module, ModuleEdits, ModuleEntry, ModuleId, NetId, Netlist, RunIndex, Scope, TopLevel,
};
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
        ];
        let [header, end] = [0, 1].map(|run| RunIndex { segment: segment.number, run });
        self.segments.push(segment);
        let id = ModuleId(self.modules.len() as u32);
        self.push_module(ModuleEntry::new(header, end, Scope::new(id)), self.top_level.len());
        id
    }

    /// The copy has clones of the module's segments, so its entries have the indices of the original's.
    pub(crate) fn append_copy(&mut self, of: ModuleId, name: &[u8]) -> ModuleId {
        let (id, first) = (ModuleId(self.modules.len() as u32), self.segments.len() as u32);
        let from = &self.modules[of.index()];
        let numbers = (from.header.segment..=from.end.segment).chain(from.side);
        let clones: Vec<Segment> = (numbers.zip(first..))
            .map(|(old, number)| Segment {
                number,
                source: None,
                ..self.segments[old as usize].clone()
            })
            .collect();
        let moved =
            |at: RunIndex| RunIndex { segment: at.segment - from.header.segment + first, ..at };
        let mut scope = from.scope.clone();
        scope.module = id;
        let mut edits = from.edits.clone().unwrap_or_default();
        let original = *edits.original.get_or_insert(of);
        edits.copies.clear();
        let entry = ModuleEntry {
            side: from.side.map(|_| first + clones.len() as u32 - 1),
            edits: Some(edits),
            is_library: from.is_library,
            ..ModuleEntry::new(moved(from.header), moved(from.end), scope)
        };
        self.segments.extend(clones);
        let (segment, header) = header_of(&mut self.segments, entry.header);
        segment.headers[header].name = segment.symbols.push(Name::of(name), name);

        let copies = &mut self.module_edits(original).copies;
        let before = copies.last().unwrap_or(&original).index();
        copies.push(id);
        let is_before =
            |item: &TopLevel| matches!(*item, TopLevel::Module(index) if index == before);
        let place = self.top_level.iter().rposition(is_before).expect("a module keeps its place");
        self.push_module(entry, place + 1);
        id
    }

    fn push_module(&mut self, entry: ModuleEntry, place: usize) {
        let id = entry.scope.module;
        self.is_edited = true;
        self.top_level.insert(place, TopLevel::Module(id.index()));
        self.modules.push(entry);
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
    }

    /// Declares a port at the end of an ANSI header.
    pub(crate) fn append_header_declaration(&mut self, net: NetId, detail: DeclarationDetail) {
        let index = self.side_segment(net.module).push_declarator(net.index, detail);
        self.module_edits(net.module).header_declarators.push(index);
    }

    pub(crate) fn append_port(&mut self, net: NetId) {
        let (segment, header) = self.free_ports(net.module);
        segment.ports.push(segment.overflow.pack(Target::Net(net.index).into()));
        segment.headers[header].ports.end += 1;
    }

    pub(crate) fn remove_port(&mut self, module: ModuleId, position: usize) {
        let (segment, header) = self.free_ports(module);
        let ports = &mut segment.headers[header].ports;
        segment.ports.remove(ports.start as usize + position);
        ports.end -= 1;
        // `()` has no port, so one empty one cannot be written.
        if let [only] = segment.ports[ports.start as usize..]
            && segment.overflow.unpack(only) == Target::Open.into()
        {
            segment.ports.pop();
            ports.end -= 1;
        }
    }

    /// Has the module's ports stand last in their segment, apart from those that were read.
    fn free_ports(&mut self, module: ModuleId) -> (&mut Segment, usize) {
        self.module_edits(module);
        let entry = &mut self.modules[module.index()];
        let (segment, header) = header_of(&mut self.segments, entry.header);
        let ports = &mut segment.headers[header].ports;
        let read_ports = &mut entry.edits.get_or_insert_default().read_ports;
        if read_ports.is_none() || ports.end as usize != segment.ports.len() {
            read_ports.get_or_insert(ports.clone());
            let start = segment.ports.len() as u32;
            segment.ports.extend_from_within(ports.start as usize..ports.end as usize);
            *ports = start..segment.ports.len() as u32;
        }
        (segment, header)
    }
}

fn header_of(segments: &mut [Segment], at: RunIndex) -> (&mut Segment, usize) {
    let segment = &mut segments[at.segment as usize];
    let header = segment.runs[at.run as usize].entries.start as usize;
    (segment, header)
}
