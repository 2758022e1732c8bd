//! What a netlist holds. Users see it through the views, which stand in files of their own.

use super::by_name::ByName;
use super::segment::{Header, Segment};
use super::shapes::Shapes;
use super::{InstanceId, ModuleId, Scope};
use crate::cpu::Cpu;
use crate::{Diagnostic, Options, Source};
use hashbrown::HashMap;
use std::ops::Range;
use std::path::Path;

/// A design: its modules, and the directives and primitives between them.
#[derive(Default)]
pub struct Netlist {
    /// Those that were read, in order, and then those that edits made.
    pub(crate) segments: Vec<Segment>,
    pub(crate) shapes: Shapes,
    pub(crate) modules: Vec<ModuleEntry>,
    /// What stands outside modules, in order.
    pub(crate) top_level: Vec<TopLevel>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// What it was read from, and how.
    pub(crate) sources: Vec<Source>,
    pub(crate) options: Options,
    pub(crate) cpu: Cpu,
    /// Of the text that the preprocessor took out.
    pub(crate) removed_hash: u64,
    pub(crate) is_edited: bool,
    pub(crate) removed_modules: usize,
    pub(crate) edit_index: crate::edit::Index,
    pub(crate) modules_by_name: ByName<ModuleId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TopLevel {
    Module(usize),
    Text(RunIndex),
}

/// The place of a run in a netlist.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RunIndex {
    pub segment: u32,
    pub run: u32,
}

#[derive(Debug)]
pub(crate) struct ModuleEntry {
    pub header: RunIndex,
    pub end: RunIndex,
    /// The segment that holds what edits added.
    pub side: Option<u32>,
    pub scope: Scope,
    pub instances_by_name: ByName<InstanceId>,
    pub is_library: bool,
    pub edits: Option<Box<ModuleEdits>>,
}

impl ModuleEntry {
    pub fn new(header: RunIndex, end: RunIndex, scope: Scope) -> Self {
        Self {
            header,
            end,
            side: None,
            scope,
            instances_by_name: ByName::default(),
            is_library: false,
            edits: None,
        }
    }

    #[inline]
    pub fn is_removed(&self) -> bool {
        self.edits.as_ref().is_some_and(|edits| edits.is_removed)
    }
}

/// What edits did to a module, apart from its items.
#[derive(Clone, Debug, Default)]
pub(crate) struct ModuleEdits {
    pub is_removed: bool,
    /// For a copy, the module whose text it has. That is never a copy itself.
    pub original: Option<ModuleId>,
    pub copies: Vec<ModuleId>,
    /// For each net that was read and then renamed, the name that the text gives it.
    pub first_names: HashMap<u32, Box<[u8]>>,
    /// The header's ports as they were read, once they have changed.
    pub read_ports: Option<Range<u32>>,
    /// The declarators of the side segment that stand in the header.
    pub header_declarators: Vec<u32>,
}

/// What a view needs to turn indices into names.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub netlist: &'a Netlist,
    pub segment: &'a Segment,
    pub scope: &'a Scope,
}

impl<'a> Context<'a> {
    /// The module's header, and the context of the segment that holds it.
    pub fn header(self) -> (Self, &'a Header) {
        let at = self.netlist.modules[self.scope.module.index()].header;
        let segment = &self.netlist.segments[at.segment as usize];
        let run = &segment.runs[at.run as usize];
        (Self { segment, ..self }, &segment.headers[run.entries.start as usize])
    }

    /// The file of the module's header, which stands for that of what edits added.
    pub fn file(self) -> &'a Path {
        &self.header().1.file
    }
}
