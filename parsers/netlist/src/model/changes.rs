//! The steps that edits are made of. They keep ids and indexes right, and check nothing else.
//!
//! What was read never changes. A removed entry gets a tombstone. What is new goes to its module's
//! side segment, as does the new form of a changed entry, to which the old one then points.

use super::link::WideLink;
use super::names::Name;
use super::segment::{
    AssignmentEntry, Changes, DeclarationDetail, InstanceDetail, Run, RunKind, Segment, tagged,
};
use super::{EntryId, InstanceId, ModuleId, NetId, Netlist, ShapeId};

/// An instance for a side segment. Its trees are in that segment, and its shape has a pin for each
/// link.
pub(crate) struct NewInstance<'a> {
    pub name: &'a [u8],
    pub shape: ShapeId,
    pub links: &'a [WideLink],
    pub detail: InstanceDetail,
}

impl Netlist {
    /// The module's side segment, in which the symbols and nodes of new entries belong.
    pub(crate) fn side_segment(&mut self, module: ModuleId) -> &mut Segment {
        self.is_edited = true;
        let number = *self.modules[module.index()].side.get_or_insert_with(|| {
            self.segments.push(Segment::empty(self.segments.len() as u32));
            self.segments.len() as u32 - 1
        });
        &mut self.segments[number as usize]
    }

    fn changes(&mut self, module: ModuleId, segment: u32) -> &mut Changes {
        self.is_edited = true;
        let entry = &mut self.modules[module.index()];
        let all = entry.scope.changes.get_or_insert_default();
        all.first = entry.header.segment;
        if entry.side == Some(segment) {
            return all.side.get_or_insert_default();
        }
        let place = (segment - all.first) as usize;
        all.read.resize(all.read.len().max(place + 1), None);
        all.read[place].get_or_insert_default()
    }

    /// Adds an instance at the end of the module.
    pub(crate) fn append_instance(&mut self, module: ModuleId, new: NewInstance<'_>) -> InstanceId {
        let side = self.side_segment(module);
        let id = InstanceId { module, segment: side.number, index: side.push_instance(new) };
        side.extend_runs(RunKind::Instances, id.index);
        self.index_instance(id, true);
        id
    }

    /// Gives an instance a new form. Its id, its place and its line stay.
    pub(crate) fn replace_instance(&mut self, id: InstanceId, new: NewInstance<'_>) {
        let is_renamed = self.instance_name(id) != new.name;
        if is_renamed {
            self.index_instance(id, false);
        }
        let index = self.side_segment(id.module).push_instance(new);
        self.changes(id.module, id.segment).replaced_instances.insert(id.index, index);
        if is_renamed {
            self.index_instance(id, true);
        }
    }

    pub(crate) fn bury_instance(&mut self, id: InstanceId) {
        self.index_instance(id, false);
        self.changes(id.module, id.segment).removed_instances.insert(id.index);
    }

    fn index_instance(&mut self, id: InstanceId, is_present: bool) {
        let mut index = std::mem::take(&mut self.modules[id.module.index()].instances_by_name);
        let name_of = |id| self.instance_name(id);
        if is_present {
            index.insert(id, name_of)
        } else {
            index.remove(id, name_of)
        }
        self.modules[id.module.index()].instances_by_name = index;
    }

    /// Adds a declaration of one name, which stands right after the module's header.
    pub(crate) fn append_declaration(&mut self, net: NetId, detail: DeclarationDetail) -> EntryId {
        let side = self.side_segment(net.module);
        let index = side.push_declarator(net.index, detail);
        side.extend_runs(RunKind::Declarations, index);
        EntryId { module: net.module, segment: side.number, index }
    }

    pub(crate) fn bury_declaration(&mut self, id: EntryId) {
        self.changes(id.module, id.segment).removed_declarators.insert(id.index);
    }

    /// Adds an `assign` or a `defparam` at the end of the module.
    pub(crate) fn append_assignment(
        &mut self,
        module: ModuleId,
        kind: RunKind,
        new: AssignmentEntry,
    ) -> EntryId {
        let side = self.side_segment(module);
        let id = EntryId { module, segment: side.number, index: side.assignments.len() as u32 };
        side.assignments.push(new);
        side.extend_runs(kind, id.index);
        id
    }

    /// The trees of `new` are in the side segment.
    pub(crate) fn replace_assignment(&mut self, id: EntryId, new: AssignmentEntry) {
        let all = &mut self.side_segment(id.module).assignments;
        let index = all.len() as u32;
        all.push(new);
        self.changes(id.module, id.segment).replaced_assignments.insert(id.index, index);
    }

    pub(crate) fn bury_assignment(&mut self, id: EntryId) {
        self.changes(id.module, id.segment).removed_assignments.insert(id.index);
    }

    /// Adds an implicit net. Its name must be new, not empty, and without white space.
    pub(crate) fn append_net(&mut self, module: ModuleId, name: &[u8]) -> NetId {
        self.is_edited = true;
        let scope = &mut self.modules[module.index()].scope;
        let index = scope.names.push(Name::of(name), name);
        scope.first_added = scope.first_added.min(index);
        scope.by_name.insert(index, |id| scope.names.get(id));
        NetId { module, index }
    }

    /// Renames a net wherever it is declared or connected.
    pub(crate) fn set_net_name(&mut self, net: NetId, name: &[u8]) {
        let scope = &self.modules[net.module.index()].scope;
        let first = (net.index < scope.first_added).then(|| scope.names.get(net.index).into());
        if let Some(first) = first {
            self.module_edits(net.module).first_names.entry(net.index).or_insert(first);
        }
        let scope = &mut self.modules[net.module.index()].scope;
        scope.by_name.remove(net.index, |id| scope.names.get(id));
        scope.names.set(net.index, Name::of(name), name);
        scope.by_name.insert(net.index, |id| scope.names.get(id));
    }

    /// Takes out a net that nothing names any more, and its declarations.
    pub(crate) fn bury_net(&mut self, net: NetId) {
        self.is_edited = true;
        let scope = &mut self.modules[net.module.index()].scope;
        scope.by_name.remove(net.index, |id| scope.names.get(id));
        scope.non_nets.insert(net.index);
        scope.removed.insert(net.index);
    }
}

impl Segment {
    pub(super) fn push_declarator(&mut self, name: u32, detail: DeclarationDetail) -> u32 {
        let declarators = &mut self.declarators;
        if declarators.details.last() != Some(&detail) {
            declarators.details.push(detail);
        }
        declarators.names.push(name);
        declarators.tags.push(tagged(declarators.details.len() as u32 - 1, false));
        declarators.names.len() - 1
    }

    fn push_instance(
        &mut self,
        NewInstance { name, shape, links, detail }: NewInstance<'_>,
    ) -> u32 {
        let instances = &mut self.instances;
        instances.name_starts.push(instances.names.len() as u32);
        instances.names.extend_from_slice(name);
        instances.link_starts.push(self.links.len() as u32);
        links.iter().for_each(|&link| self.links.push(self.overflow.pack(link)));
        instances.shapes.push(instances.shape_ids.len() as u32);
        instances.shape_ids.push(shape);
        let is_plain = detail == InstanceDetail::default();
        instances.details.extend((!is_plain).then_some(detail));
        instances
            .tags
            .push(tagged(if is_plain { 0 } else { instances.details.len() as u32 }, false));
        instances.len() - 1
    }

    fn extend_runs(&mut self, kind: RunKind, index: u32) {
        match self.runs.last_mut() {
            Some(run) if run.kind == kind && run.entries.end == index => run.entries.end += 1,
            _ => self.runs.push(Run { kind, entries: index..index + 1 }),
        }
    }
}
