//! What a comparison of two netlists answers.

use crate::error::Place;
use crate::link::Gap;
use bstr::BString;
use std::collections::BTreeMap;
use std::fmt;

/// The kinds of difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// A module or primitive is on one side only, or a primitive changed.
    Module,
    /// A port is on one side only, or its direction, range or place changed.
    Port,
    /// An instance is on one side only.
    Instance,
    /// An instance has another cell.
    Cell,
    /// A parameter or delay has another value.
    Parameter,
    /// A pin or port is joined to other pins.
    Connection,
    /// Something without a name differs: a gate, an `assign`, a type of net or kept text.
    Logic,
}

impl DifferenceKind {
    /// The word for it in reports, such as `connection`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Port => "port",
            Self::Instance => "instance",
            Self::Cell => "cell",
            Self::Parameter => "parameter",
            Self::Connection => "connection",
            Self::Logic => "logic",
        }
    }
}

/// What a difference is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// A module, a primitive or an encrypted region, as a whole.
    Module,
    /// A port.
    Port,
    /// A parameter of a module, or a parameter, delay or strength of an instance.
    Parameter,
    /// An instance that has a name.
    Instance,
    /// Pins and ports, which [`Difference::pins`] lists.
    Pin,
    /// An instance that has no name.
    Gate,
    /// Operators, or a select, call or hierarchical name that is not worked out.
    Expression,
    /// An `assign` that is more than another name for a net.
    Assign,
    /// The type, delay or declaration of a net.
    Net,
    /// Text that the reader keeps and does not parse.
    KeptText,
    /// A `defparam` that is not applied.
    Defparam,
}

impl Subject {
    /// The word for it in reports, such as `kept-text`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Port => "port",
            Self::Parameter => "parameter",
            Self::Instance => "instance",
            Self::Pin => "pin",
            Self::Gate => "gate",
            Self::Expression => "expression",
            Self::Assign => "assign",
            Self::Net => "net",
            Self::KeptText => "kept-text",
            Self::Defparam => "defparam",
        }
    }
}

/// One way in which two netlists differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Difference {
    /// Its kind.
    pub kind: DifferenceKind,
    /// What it is about.
    pub subject: Subject,
    /// Whether the circuits are shown to differ here. If not, they are only not shown to be the
    /// same, and the message says why.
    pub is_shown: bool,
    /// The module that it stands in.
    pub module: BString,
    /// The old name of that module, if it was copied or renamed.
    pub old_module: Option<BString>,
    /// What differs, by its name in that module: `U7`, `U7/A` or `data[3]`.
    pub name: BString,
    /// All the pins and ports that moved together. The first is `name`.
    pub pins: Vec<BString>,
    /// The net or constant that they were on, and the one that they are on now. Open pins have none.
    pub nets: [Option<BString>; 2],
    /// The old and the new cell of an instance that was added, removed or given another cell.
    pub cells: [Option<BString>; 2],
    /// How it differs, as words that go on from the name.
    pub message: String,
    /// Where it stands in the old netlist, if it does.
    pub old: Option<Place>,
    /// Where it stands in the new netlist, if it does.
    pub new: Option<Place>,
}

impl Difference {
    /// A difference that is shown, about the usual subject of its kind.
    pub(crate) fn new(
        kind: DifferenceKind,
        module: &[u8],
        name: &[u8],
        [old, new]: [Option<Place>; 2],
        message: impl Into<String>,
    ) -> Self {
        let subject = match kind {
            DifferenceKind::Module => Subject::Module,
            DifferenceKind::Port => Subject::Port,
            DifferenceKind::Instance | DifferenceKind::Cell => Subject::Instance,
            DifferenceKind::Parameter => Subject::Parameter,
            DifferenceKind::Connection => Subject::Pin,
            DifferenceKind::Logic => Subject::Expression,
        };
        Self {
            kind,
            subject,
            is_shown: true,
            module: module.into(),
            old_module: None,
            name: name.into(),
            pins: Vec::new(),
            nets: [None, None],
            cells: [None, None],
            message: message.into(),
            old,
            new,
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.new.iter().chain(&self.old).take(1).try_for_each(|place| write!(f, "{place}: "))?;
        write!(f, "{}: {}", self.kind.name(), self.name)?;
        if self.subject != Subject::Module {
            write!(f, " in {}", self.module)?;
        }
        self.old_module.iter().try_for_each(|old| write!(f, " (formerly {old})"))?;
        write!(f, " {}", self.message)
    }
}

/// The three answers that a comparison can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict<'c> {
    /// The netlists are shown to be the same circuit.
    Same,
    /// They are shown to differ, first of all in this.
    Different(&'c Difference),
    /// Neither is shown, first of all for this reason.
    NotShown(&'c Difference),
}

impl Verdict<'_> {
    /// The word for it in reports, such as `not-shown`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Different(_) => "different",
            Self::NotShown(_) => "not-shown",
        }
    }
}

/// How many instances were added, removed or changed in one way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellTotal {
    /// As [`Difference::cells`].
    pub cells: [Option<BString>; 2],
    /// An instance counts once, however often its module is instantiated.
    pub count: usize,
}

impl fmt::Display for CellTotal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cells {
            [Some(old), Some(new)] => write!(f, "{} {old} became {new}", self.count),
            [Some(old), None] => write!(f, "{} {old} removed", self.count),
            [None, new] => write!(f, "{} {} added", self.count, new.clone().unwrap_or_default()),
        }
    }
}

/// What a comparison found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Compared {
    /// The differences, by kind and with connections first. There are none only if the netlists
    /// are shown to be the same circuit.
    pub differences: Vec<Difference>,
    /// What was compared as text or on an assumption, and not as a circuit.
    pub gaps: Vec<Gap>,
}

impl Compared {
    /// The answer.
    pub fn verdict(&self) -> Verdict<'_> {
        match self.differences.iter().find(|difference| difference.is_shown) {
            Some(shown) => Verdict::Different(shown),
            None => self.differences.first().map_or(Verdict::Same, Verdict::NotShown),
        }
    }

    /// The differences of instances, summed up by cell, the commonest first.
    pub fn cell_totals(&self) -> Vec<CellTotal> {
        let mut counts = BTreeMap::new();
        for difference in self.differences.iter().filter(|it| it.cells != [None, None]) {
            *counts.entry(&difference.cells).or_insert(0) += 1;
        }
        let total = |(cells, count): (&[_; 2], _)| CellTotal { cells: cells.clone(), count };
        let mut totals: Vec<_> = counts.into_iter().map(total).collect();
        totals.sort_by_key(|total| std::cmp::Reverse(total.count));
        totals
    }
}

/// Something that counts in a comparison, but that many tools cannot write back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// Which side of an `assign` drives the other. Without it, an `assign` just joins two nets.
    AssignDirection,
    /// The delays of `assign`s and nets, and the paths and checks of `specify` blocks.
    Delay,
    /// The order of the ports and parameters of a top module.
    PortOrder,
    /// Which of several `supply0` or `supply1` nets a pin is on.
    SupplyName,
    /// `` `unconnected_drive ``.
    UnconnectedDrive,
}
