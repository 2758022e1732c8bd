//! The netlist, and the views through which it is read.

mod declaration;
mod expr;
mod instance;
mod item;
mod module;
pub(crate) mod names;
mod operator;
mod pins;
pub(crate) mod segment;

pub use declaration::{DataType, Declaration, DeclarationKind, Direction};
pub use expr::{Expr, ExprKind, NamedValue, Range};
pub use instance::{Connection, Instance};
pub use item::{Assignment, Item, Text, TextKind};
pub use module::{Module, Net};
pub use operator::Operator;
pub use pins::{Pin, PinIndex};

pub(crate) use expr::{bit_digits, children};
pub(crate) use module::{ModuleEntry, RunIndex, Scope};

use crate::Diagnostic;
use segment::{RunKind, Segment};

/// A design: its modules, and the directives and primitives between them.
#[derive(Default)]
pub struct Netlist {
    pub(crate) segments: Vec<Segment>,
    pub(crate) modules: Vec<ModuleEntry>,
    /// What stands outside modules, in order.
    pub(crate) top_level: Vec<TopLevel>,
    pub(crate) warnings: Vec<Diagnostic>,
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
                let context = Context { segment, scope: Scope::empty() };
                Item::Text(Text::new(context, segment.runs[at.run as usize].entries.start))
            }
        })
    }

    /// What reading had to warn of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Counts the netlist's contents, without visiting each instance.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts { modules: self.modules.len() as u64, ..Counts::default() };
        counts.nets = self.modules.iter().map(|module| module.scope.net_count() as u64).sum();
        for segment in &self.segments {
            counts.ports += segment.ports.len() as u64;
            counts.instances += segment.instances.len() as u64;
            counts.connections += segment.links.len() as u64;
            let assigns = segment.runs.iter().filter(|run| run.kind == RunKind::Assigns);
            counts.assigns += assigns.map(|run| run.entries.len() as u64).sum::<u64>();
            let opaque = segment.texts.iter().filter(|text| text.kind != TextKind::Directive);
            counts.opaque += opaque.count() as u64;
        }
        counts
    }

    /// The place of one of this netlist's segments.
    pub(crate) fn index_of(&self, segment: &Segment) -> usize {
        self.segments.element_offset(segment).expect("the segment is one of this netlist's")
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
    pub segment: &'a Segment,
    pub scope: &'a Scope,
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
