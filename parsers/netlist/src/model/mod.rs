//! The netlist, and the views through which it is read.

pub(crate) mod bits;
pub(crate) mod changes;
pub(crate) mod column;
mod declaration;
mod expr;
mod ids;
mod instance;
mod item;
pub(crate) mod link;
mod lookup;
mod module;
pub(crate) mod module_changes;
pub(crate) mod names;
mod operator;
mod pins;
pub(crate) mod places;
mod scope;
pub(crate) mod segment;
pub(crate) mod shapes;

pub use declaration::{DataType, Declaration, DeclarationKind, Direction};
pub use expr::{Expr, ExprKind, NamedValue, Range};
pub use ids::{InstanceId, ModuleId, NetId, ShapeId};
pub use instance::{Connection, Instance};
pub use item::{Assignment, Item, Text, TextKind};
pub use module::{Module, Net};
pub use operator::Operator;
pub use pins::{Pin, PinIndex};
pub use shapes::Shape;

pub(crate) use expr::{Stored, bit_digits, children};
pub(crate) use module::{ModuleEntry, RunIndex};
pub(crate) use scope::Scope;

use crate::{Diagnostic, Options, Source};
use lookup::ByName;
use segment::{RunKind, Segment};
use shapes::Shapes;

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
        let mut live = self.top_level.iter().filter_map(|item| match *item {
            TopLevel::Module(index) => self.module(ModuleId(index as u32)),
            TopLevel::Text(_) => None,
        });
        let count = self.modules.len() - self.removed_modules;
        (0..count).map(move |_| live.next().expect("they are counted"))
    }

    /// A number above the [`ModuleId::index`] of every module, for arrays over modules.
    pub fn module_bound(&self) -> usize {
        self.modules.len()
    }

    /// What stands outside modules: each [`Item::Module`] and [`Item::Text`], in order.
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.top_level.iter().filter_map(|item| match *item {
            TopLevel::Module(index) => self.module(ModuleId(index as u32)).map(Item::Module),
            TopLevel::Text(at) => {
                let segment = &self.segments[at.segment as usize];
                let context = Context { netlist: self, segment, scope: Scope::empty() };
                Some(Item::Text(Text::new(context, segment.runs[at.run as usize].entries.start)))
            }
        })
    }

    /// The sources that were given, then the files that were found in library folders.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &std::path::Path> {
        self.sources.iter().map(|source| &*source.name)
    }

    /// The number of each run of a segment that was read, in the context of its module if it has one.
    pub(crate) fn runs_of(&self, index: usize) -> impl Iterator<Item = (Context<'_>, usize)> {
        let (segment, modules) = (&self.segments[index], &self.modules);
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

/// What a view needs to turn indices into names.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub netlist: &'a Netlist,
    pub segment: &'a Segment,
    pub scope: &'a Scope,
}

impl<'a> Context<'a> {
    pub fn module(self) -> Module<'a> {
        Module::new(self.netlist, &self.netlist.modules[self.scope.module.index()])
    }
}

/// Makes a view's `Debug` show what one of its methods gives, and not the whole netlist behind it.
macro_rules! debug_as {
    ($view:ident, $method:ident) => {
        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($view)).field(&self.$method()).finish()
            }
        }
    };
}
use debug_as;
