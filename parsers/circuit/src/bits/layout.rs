//! Where the bits of each net lie among the bits of its unit.

use super::{Bit, FIRST_NET_BIT, constant_name};
use crate::constant::{Span, indexed};
use crate::error::{Error, Place, Result};
use crate::link::{Contents, Unit};
use crate::{fingerprint, limits};
use bstr::BString;
use gatebench_netlist::{DataType, Declaration, Item, Module, Net};
use hashbrown::HashMap;

/// The ranges of a net: those of an array first, and that of a bus last.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Extent {
    pub spans: Vec<Span>,
    /// How many of `spans` are those of an array.
    pub dimensions: usize,
    pub width: u32,
    pub is_signed: bool,
    /// Whether the net has one bit that stands for all: a memory, a real number, or a net with a
    /// range that could not be worked out.
    pub is_unknown: bool,
    /// For an array of variables that kept text names, the fingerprint of its ranges.
    memory: Option<u64>,
}

#[derive(Clone, Copy, Default)]
struct Placement {
    /// The least significant bit.
    start: Bit,
    extent: u32,
}

pub struct Layout<'a> {
    module: Module<'a>,
    entries: Vec<Placement>,
    /// Each extent once. The first is that of a scalar.
    extents: Vec<Extent>,
    end: Bit,
}

impl<'a> Layout<'a> {
    pub fn new(unit: &Unit<'a>, contents: &Contents<'a>) -> Result<Self> {
        let module = unit.module;
        let mut entries = vec![Placement::default(); module.net_bound()];
        let mut extents = vec![Extent { width: 1, ..Extent::default() }];
        let (mut indices, mut extent) = (HashMap::new(), Extent::default());
        contents.declarations.iter().try_for_each(|&declaration| {
            let Some(net) = declaration.net() else { return Ok(()) };
            if !measure(unit, declaration, &mut extent) {
                return Ok(());
            }
            if extent.dimensions > 0 && !extent.is_unknown && contents.is_memory(declaration) {
                let memory = Some(fingerprint(&extent));
                extent = Extent { width: 1, is_unknown: true, memory, ..Extent::default() };
            }
            if extent.width as usize > limits::WIDTH {
                let message = format!("{} has more than {} bits", net.name(), limits::WIDTH);
                let place = Place::of_item(Item::Declaration(declaration), module);
                return Err(Error::at(place, message));
            }
            // A port may be declared again as a wire. The first range holds, and either sign.
            let entry = &mut entries[net.index()];
            if entry.extent != 0 {
                let first = &extents[entry.extent as usize];
                let is_signed = extent.is_signed || first.is_signed;
                if !first.spans.is_empty() || first.is_unknown {
                    extent.clone_from(first);
                }
                extent.is_signed = is_signed;
            }
            entry.extent = *indices.entry_ref(&extent).or_insert_with(|| {
                extents.push(extent.clone());
                extents.len() as u32 - 1
            });
            Ok(())
        })?;
        let most =
            (limits::WIDTH + limits::BITS_PER_NET * entries.len()).min(Bit::MAX as usize / 2);
        let mut end = FIRST_NET_BIT;
        for entry in &mut entries {
            entry.start = end;
            end += extents[entry.extent as usize].width;
            if end as usize > most {
                return Err(Error::too_many_bits(module, most));
            }
        }
        Ok(Self { module, entries, extents, end })
    }

    /// The bit after those of the last net.
    pub fn end(&self) -> Bit {
        self.end
    }

    pub fn has_unknown_range(&self) -> bool {
        self.extents.iter().any(|extent| extent.is_unknown && extent.memory.is_none())
    }

    /// The least significant bit of `net`, and its ranges.
    #[inline]
    pub fn of(&self, net: Net<'a>) -> (Bit, &Extent) {
        let entry = self.entries[net.index()];
        (entry.start, &self.extents[entry.extent as usize])
    }

    pub fn bits(&self, net: Net<'a>) -> std::ops::Range<Bit> {
        let (start, extent) = self.of(net);
        start..start + extent.width
    }

    /// The range of a bus.
    pub fn span(&self, net: Net<'a>) -> Option<Span> {
        if let [span] = self.of(net).1.spans[..] { Some(span) } else { None }
    }

    /// The net that `bit` belongs to, and the indices that select it.
    pub fn locate(&self, bit: Bit) -> Option<(Net<'a>, Vec<i64>)> {
        let after = self.entries.partition_point(|entry| entry.start <= bit);
        let net = self.module.net_at(after.checked_sub(1)?).filter(|_| bit < self.end)?;
        let (start, extent) = self.of(net);
        let mut offset = u64::from(bit - start);
        let index = |span: &Span| {
            let index = span.index(offset % span.len());
            offset /= span.len();
            index
        };
        let mut indices: Vec<i64> = extent.spans.iter().rev().map(index).collect();
        indices.reverse();
        Some((net, indices))
    }

    pub fn name(&self, bit: Bit) -> BString {
        match self.locate(bit) {
            Some((net, indices)) => indexed(net.name(), indices),
            None if bit < FIRST_NET_BIT => constant_name(bit).into(),
            None => "an expression".into(),
        }
    }
}

/// Fills `extent`, and tells whether the net is anything but an unsigned scalar.
#[inline]
fn measure(unit: &Unit<'_>, declaration: Declaration<'_>, extent: &mut Extent) -> bool {
    let implied = match declaration.data_type() {
        Some(DataType::Integer) => Some(31),
        Some(DataType::Time | DataType::Real | DataType::Realtime) => Some(63),
        _ => None,
    };
    let mut ranges = declaration.dimensions().chain(declaration.range()).peekable();
    if ranges.peek().is_none() && implied.is_none() && !declaration.is_signed() {
        return false;
    }
    extent.spans.clear();
    (extent.dimensions, extent.memory) = (declaration.dimensions().count(), None);
    extent.is_signed = declaration.is_signed() || implied == Some(31);
    extent.is_unknown = !ranges
        .all(|range| unit.parameters.span(range).map(|span| extent.spans.push(span)).is_some());
    extent.is_unknown |=
        matches!(declaration.data_type(), Some(DataType::Real | DataType::Realtime));
    extent.spans.extend(implied.map(|left| Span { left, right: 0 }));
    if extent.is_unknown {
        extent.spans.clear();
    }
    let width = extent.spans.iter().fold(1u64, |width, span| width.saturating_mul(span.len()));
    extent.width = width.try_into().unwrap_or(u32::MAX);
    true
}
