//! What a netlist holds. Users see it through the views, which stand in files of their own.

use super::by_name::ByName;
use super::indexes::{ModuleIndexes, NetlistIndexes};
use super::link::WideLink;
use super::pragmas::Pragmas;
use super::segment::{Changes, Header, Segment, Tree};
use super::shapes::Shapes;
use super::{InstanceId, ModuleId, Scope};
use crate::cpu::Cpu;
use crate::{Diagnostic, Options, Source};
use hashbrown::HashMap;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A design: its modules, and the directives and primitives between them.
#[derive(Default)]
pub struct Netlist {
    /// Those that were read, in order, and then those that edits made.
    pub(crate) segments: Vec<Segment>,
    pub(crate) shapes: Shapes,
    pub(crate) modules: Vec<ModuleEntry>,
    /// What stands outside modules, in order. A copy of a module has no place of its own here.
    pub(crate) top_level: Vec<TopLevel>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// What it was read from, and how.
    pub(crate) sources: Vec<Source>,
    pub(crate) includes: Vec<std::path::PathBuf>,
    pub(crate) options: Options,
    pub(crate) cpu: Cpu,
    /// Of the text that the preprocessor took out.
    pub(crate) removed_hash: u64,
    /// Whether an `ifdef` branch was not taken.
    pub(crate) has_untaken: bool,
    /// The working folder at that time.
    pub(crate) folder: PathBuf,
    pub(crate) is_edited: bool,
    pub(crate) removed_modules: usize,
    pub(crate) indexes: NetlistIndexes,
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

pub(crate) struct ModuleEntry {
    pub header: RunIndex,
    pub end: RunIndex,
    /// The segment that holds what edits added.
    pub side: Option<u32>,
    pub scope: Scope,
    pub instances_by_name: ByName<InstanceId>,
    pub is_library: bool,
    pub edits: Option<Box<ModuleEdits>>,
    pub indexes: OnceLock<Box<ModuleIndexes>>,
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
            indexes: OnceLock::new(),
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
    /// What takes the place of each part of the header. The attributes are in the side segment.
    pub name: Option<Box<[u8]>>,
    pub attributes: Option<Option<Tree>>,
    /// Each with its serial number, which for one that was read is the position that it had.
    pub ports: Option<VecDeque<(u32, WideLink)>>,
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
    /// What edits of the module did to the entries of the segment.
    #[inline(always)]
    pub fn changes(self) -> Option<&'a Changes> {
        self.scope.changes.as_ref()?.of(self.segment)
    }

    /// The context of the module's side segment, which it must have.
    pub fn side(self) -> Self {
        let side = self.netlist.modules[self.scope.module.index()].side.expect("it was edited");
        Self { segment: &self.netlist.segments[side as usize], ..self }
    }

    /// The module's header, and the context of the segment that holds it.
    pub fn header(self) -> (Self, &'a Header) {
        let at = self.netlist.modules[self.scope.module.index()].header;
        let segment = &self.netlist.segments[at.segment as usize];
        let run = &segment.runs[at.run as usize];
        (Self { segment, ..self }, &segment.headers[run.entries.start as usize])
    }

    /// The comments that tools act on in one run of the segment.
    pub fn pragmas(self, run: usize) -> &'a [Pragmas] {
        let all = &self.segment.pragmas[..];
        let [start, end] =
            [run, run + 1].map(|run| all.partition_point(|one| (one.run as usize) < run));
        &all[start..end]
    }

    /// The file of the module's header, which stands for that of what edits added.
    pub fn file(self) -> &'a Path {
        &self.header().1.file
    }
}
