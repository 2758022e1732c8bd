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

pub(crate) use expr::{bit_digits, children};
pub(crate) use module::{ModuleEntry, RunIndex};
pub(crate) use scope::Scope;

use crate::{Diagnostic, Options, Source};
use lookup::ByName;
use segment::{RunKind, Segment};
use shapes::Shapes;

/// A design: its modules, and the directives and primitives between them.
#[derive(Default)]
pub struct Netlist {
    /// Those that were read, in order, and then the side segments.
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
        self.modules.iter().map(|entry| Module::new(self, entry))
    }

    /// What stands outside modules: each [`Item::Module`] and [`Item::Text`], in order.
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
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

    /// What reading had to warn of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Counts the netlist's contents. Only an edited netlist has its instances visited for that.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts { modules: self.modules.len() as u64, ..Counts::default() };
        counts.nets = self.modules.iter().map(|module| module.scope.net_count() as u64).sum();
        for segment in &self.segments {
            counts.ports += segment.ports.len() as u64;
            let opaque = segment.texts.iter().filter(|text| text.kind != TextKind::Directive);
            counts.opaque += opaque.count() as u64;
        }
        if self.is_edited {
            self.modules().flat_map(Module::items).for_each(|item| counts.add(item));
        } else {
            self.segments.iter().for_each(|segment| counts.add_all(segment));
        }
        counts
    }
}

/// Instances, connections and `assign`s.
impl Counts {
    fn add(&mut self, item: Item<'_>) {
        match item {
            Item::Instance(instance) => {
                self.instances += 1;
                self.connections += instance.connections().len() as u64;
            }
            Item::Assign(_) => self.assigns += 1,
            _ => {}
        }
    }

    fn add_all(&mut self, segment: &Segment) {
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
