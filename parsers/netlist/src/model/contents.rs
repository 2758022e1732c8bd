//! The top level of a netlist, and the counts of all that it holds.

use super::segment::{RunKind, Segment};
use super::{
    Context, Item, Module, ModuleEntry, Netlist, Scope, Shape, ShapeId, Text, TextKind, TopLevel,
};
use crate::Diagnostic;

/// How much of everything a netlist holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Module definitions.
    pub modules: u64,
    /// Entries in module headers.
    pub ports: u64,
    /// Cell, module and gate instances. An instance array counts once.
    pub instances: u64,
    /// Entries in connection lists, empty ones included.
    pub connections: u64,
    /// Each `lhs = rhs` of an `assign`.
    pub assigns: u64,
    /// Distinct net names per module, declared or implicit. A bus counts once.
    pub nets: u64,
    /// Items kept as text, other than directives.
    pub opaque: u64,
}

impl Netlist {
    /// The modules, in the order of their definitions.
    pub fn modules(&self) -> impl ExactSizeIterator<Item = Module<'_>> {
        let mut live = self
            .items()
            .filter_map(|item| if let Item::Module(it) = item { Some(it) } else { None });
        let count = self.modules.len() - self.removed_modules;
        (0..count).map(move |_| live.next().expect("they are counted"))
    }

    /// A number above the [`ModuleId::index`](crate::ModuleId::index) of every module, for arrays over modules.
    pub fn module_bound(&self) -> usize {
        self.modules.len()
    }

    /// What stands outside modules: each [`Item::Module`] and [`Item::Text`], in order.
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.top_level_items().flat_map(|item| {
            let module = if let Item::Module(module) = item { Some(module.id()) } else { None };
            let modules = module.into_iter().flat_map(|id| self.with_copies(id));
            modules.map(Item::Module).chain(module.is_none().then_some(item))
        })
    }

    /// With the modules that edits removed, and without those that they added.
    pub(crate) fn items_as_read(&self) -> impl Iterator<Item = Item<'_>> {
        let count = self.read_modules().len();
        self.top_level_items()
            .filter(move |it| !matches!(it, Item::Module(it) if it.id().index() >= count))
    }

    pub(crate) fn read_modules(&self) -> &[ModuleEntry] {
        let is_read = |entry: &ModuleEntry| {
            self.segments[entry.header.segment as usize].source.is_some()
                && entry.edits.as_ref().is_none_or(|edits| edits.original.is_none())
        };
        &self.modules[..self.modules.partition_point(is_read)]
    }

    fn top_level_items(&self) -> impl Iterator<Item = Item<'_>> {
        self.top_level.iter().map(|item| match *item {
            TopLevel::Module(index) => Item::Module(Module::new(self, &self.modules[index])),
            TopLevel::Text(at) => {
                let segment = &self.segments[at.segment as usize];
                let context = Context { netlist: self, segment, scope: Scope::empty() };
                Item::Text(Text::new(context, segment.runs[at.run as usize].entries.start))
            }
        })
    }

    /// The sources that were given, then the files that were found in library folders.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &std::path::Path> {
        self.sources.iter().map(|source| &*source.name)
    }

    /// The files that `` `include `` opened, each once.
    pub fn included_files(&self) -> &[std::path::PathBuf] {
        &self.includes
    }

    /// The number of each run of a segment that was read, in the context of its module if it has one.
    pub(crate) fn runs_of(&self, index: usize) -> impl Iterator<Item = (Context<'_>, usize)> {
        let (segment, modules) = (&self.segments[index], self.read_modules());
        let mut module = modules.partition_point(|module| (module.end.segment as usize) < index);
        segment.runs.iter().enumerate().map(move |(number, run)| {
            let entry = modules.get(module).filter(|entry| {
                (entry.header.segment as usize, entry.header.run as usize) <= (index, number)
            });
            module += usize::from(run.kind == RunKind::EndModule);
            (
                Context {
                    netlist: self,
                    segment,
                    scope: entry.map_or(Scope::empty(), |entry| &entry.scope),
                },
                number,
            )
        })
    }

    /// The shape of every instance, once. After edits, some may have no instance left.
    pub fn shapes(&self) -> impl ExactSizeIterator<Item = Shape<'_>> {
        (0..self.shapes.len() as u32).map(|id| self.shapes.get(ShapeId(id)))
    }

    /// What reading had to warn of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Counts the netlist's contents. Only an edited netlist has its instances visited for that.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts { modules: self.modules().len() as u64, ..Counts::default() };
        counts.nets = self.modules().map(|module| module.entry.scope.net_count() as u64).sum();
        if self.is_edited {
            self.items().for_each(|item| counts.add(item));
        } else {
            self.segments.iter().for_each(|segment| counts.add_all(segment));
        }
        counts
    }
}

/// All but modules and nets.
impl Counts {
    fn add(&mut self, item: Item<'_>) {
        match item {
            Item::Instance(instance) => {
                self.instances += 1;
                self.connections += instance.connections().len() as u64;
            }
            Item::Assign(_) => self.assigns += 1,
            Item::Text(text) => self.opaque += u64::from(text.kind() != TextKind::Directive),
            Item::Module(module) => {
                self.ports += module.ports().len() as u64;
                module.items().for_each(|item| self.add(item));
            }
            _ => {}
        }
    }

    fn add_all(&mut self, segment: &Segment) {
        self.ports += segment.ports.len() as u64;
        let opaque = segment.texts.iter().filter(|text| text.kind != TextKind::Directive);
        self.opaque += opaque.count() as u64;
        self.instances += u64::from(segment.instances.len());
        self.connections += segment.connections;
        let assigns = segment.runs.iter().filter(|run| run.kind == RunKind::Assigns);
        self.assigns += assigns.map(|run| run.entries.len() as u64).sum::<u64>();
    }
}

impl std::fmt::Debug for Netlist {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Netlist").field(&self.counts()).finish()
    }
}
