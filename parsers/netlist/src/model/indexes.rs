//! What edits and questions need to know of a netlist. `index` gathers each part when it is first
//! asked for, and from then on each edit keeps it up to date.

use super::by_name::ByName;
use super::ids::EntryId;
use super::user_table::UserTable;
use super::{DataType, InstanceId, ModuleId, ShapeId};
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) type NameSet = HashSet<Box<[u8]>>;
pub(crate) type NameMap<T> = HashMap<Vec<u8>, T>;

#[derive(Default)]
pub(crate) struct NetlistIndexes {
    pub hierarchy: OnceLock<Hierarchy>,
    pub references: OnceLock<References>,
    pub untaken: OnceLock<Untaken>,
    /// The `defparam`s that reach further than an instance beside them, by each name on their path.
    pub far_defparams: OnceLock<NameMap<Vec<EntryId>>>,
    /// For each module that was read.
    pub directives: OnceLock<Vec<Directives>>,
    /// For shapes of many pins, the serial number of each.
    pub pin_serials: Mutex<HashMap<ShapeId, NameMap<u32>>>,
    pub parts: Mutex<HashMap<TreeKey, Arc<Parts>>>,
    /// Each module after its original, which is the order of the text.
    pub modules: OnceLock<BTreeSet<[ModuleId; 2]>>,
    /// The modules that have lost an instance.
    pub abandoned: HashSet<ModuleId>,
}

/// A module, a segment, the root of a tree there, and a number for the values of parameters.
pub(crate) type TreeKey = (ModuleId, u32, u32, u64);

/// What a concatenation is made of, through all its braces. It is empty if a width is not known.
#[derive(Default)]
pub struct Parts {
    /// From the least significant. A replicated part stands here several times.
    pub by_start: Vec<Part>,
    /// The same, sorted.
    pub by_place: Vec<Part>,
}

/// A stretch of the bits of a concatenation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    /// The [`Expr::place`](crate::Expr::place) of what stands there.
    pub place: u32,
    /// Its least significant bit.
    pub start: u64,
    /// The bit after its last.
    pub end: u64,
}

#[derive(Default)]
pub(crate) struct ModuleIndexes {
    pub summary: OnceLock<Summary>,
    pub nets: OnceLock<Box<NetFacts>>,
    pub users: OnceLock<Box<UserTable>>,
    pub instances: OnceLock<BTreeSet<InstanceId>>,
    pub mentions: OnceLock<Box<Mentions>>,
    /// `defparam instance.name`, by instance.
    pub defparams: OnceLock<Box<NameMap<Vec<EntryId>>>>,
    /// The serial numbers of the ports.
    pub ports: ByName<u32>,
    pub longest_name: OnceLock<usize>,
}

/// Which module instantiates which. The modules of libraries are left out.
#[derive(Default)]
pub(crate) struct Hierarchy {
    /// Each module with each of its instances, and the same the other way round.
    pub instances: BTreeSet<(ModuleId, InstanceId)>,
    pub children: BTreeSet<(InstanceId, ModuleId)>,
    /// For each module a number above those of the modules that instantiate it. One that is absent has 0.
    pub depths: HashMap<ModuleId, i64>,
    /// How many instances of a module connect by position or by `.*`.
    pub unnamed: HashMap<ModuleId, u32>,
    /// How many instances each other cell has.
    pub leaves: NameMap<u32>,
    /// The modules without instances.
    pub roots: BTreeSet<(Root, ModuleId)>,
}

/// The kinds of module that nothing instantiates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    /// It has a body, and never had an instance.
    Top,
    /// It only declares.
    Stub,
    /// It has a body, and edits took its last instance.
    Orphan,
}

/// The parts of hierarchical names, and the words that may be cells in kept text.
#[derive(Default)]
pub(crate) struct References {
    /// The names after dots.
    pub members: NameSet,
    /// The names on both sides of dots, outside `defparam`s.
    pub steps: NameSet,
    /// The modules that were read with such names.
    pub holders: HashSet<ModuleId>,
    /// Each word of a `generate` region, with the modules that were read with it.
    pub generated: NameMap<Vec<ModuleId>>,
    /// The user-defined primitives, each with whether it holds a state.
    pub primitives: NameMap<bool>,
    pub has_wildcards: bool,
}

/// The words in the `ifdef` branches that were not taken.
#[derive(Default)]
pub(crate) struct Untaken {
    /// By the module that was read with them.
    pub words: HashMap<ModuleId, NameSet>,
    pub pins: HashMap<ModuleId, NameSet>,
    /// Those of the pins that stand outside any instance of their branch.
    pub lone_pins: HashMap<ModuleId, NameSet>,
    /// The words that may be cells, inside modules or outside.
    pub cells: NameMap<Vec<Option<ModuleId>>>,
    /// The names on both sides of dots.
    pub steps: NameSet,
    /// The words of the branches that were taken instead.
    pub taken: NameSet,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Directives {
    /// What `` `default_nettype `` gives to implicit nets. It is absent under `none`.
    pub implicit_type: Option<DataType>,
    pub in_cell_define: bool,
    /// Whether `` `unconnected_drive `` is in force.
    pub pulls_open_inputs: bool,
    /// A hash of the words of `` `timescale ``.
    pub timescale: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Summary {
    /// Instances and `assign`s.
    pub statements: u32,
    /// Whether it has an initialiser, or kept text that does something.
    pub has_other_logic: bool,
    /// Whether it is a library's model of a cell.
    pub is_model: bool,
    pub has_far_defparams: bool,
    /// A bit for each kind of kept text.
    pub text_kinds: u16,
    pub parameters: Box<[EntryId]>,
}

/// By the ids of a module's scope.
#[derive(Default)]
pub(crate) struct NetFacts {
    /// How often ports, pins, `assign`s and initialisers name it.
    pub counts: Vec<u32>,
    pub facts: Vec<u8>,
    /// The segment and index of each declaration that says more than `wire`, after its net.
    pub declarations: BTreeSet<(u32, u32, u32)>,
}

/// What one module may name where edits cannot follow.
#[derive(Default)]
pub(crate) struct Mentions {
    /// Each word of kept text, with whether it stands in more than timing.
    pub kept_words: NameMap<bool>,
    /// Whether kept text is encrypted or holds a `.*`, and so may name anything.
    pub reaches_all: bool,
    /// The instances with a `.*`.
    pub wildcards: Vec<InstanceId>,
    /// The ports of the modules that those connect.
    pub implied_nets: NameSet,
    pub implies_unknown_nets: bool,
}
