//! The bits on the pins of an instance.

use super::{Bit, FIRST_NET_BIT, Lowerer, OPEN, OWN_WIDTH, Run, Size, Wiring};
use crate::PinDirection;
use crate::constant::Span;
use crate::error::Result;
use crate::link::{Binding, Circuit, Slot, element_name};
use bstr::BString;
use gatebench_netlist::{Instance, Item};

/// Lowers the instances of a unit, one at a time. Two of these that take the same instances in the
/// same order give the results of logic the same bits.
pub struct Pins<'u, 'a> {
    circuit: &'u Circuit<'a>,
    unit: usize,
    has_arrays: bool,
    pub lowerer: Lowerer<'u, 'a>,
    runs: Vec<Run>,
    scalars: Vec<Bit>,
}

/// The instance that was lowered last.
#[derive(Clone, Copy)]
pub struct Lowered<'u, 'a> {
    pub instance: Instance<'a>,
    pub binding: &'u Binding<'a>,
    /// The unit of the module that it instantiates.
    pub callee: Option<usize>,
    pub array: Option<Span>,
    /// The instances that it stands for, numbered from the right end of its range.
    pub elements: usize,
}

/// One pin of one element.
#[derive(Clone, Copy)]
pub struct PinBits<'b, 'a> {
    pub slot: Slot<'a>,
    /// What is connected, which may be too wide or too narrow.
    pub bits: &'b [Bit],
    pub size: Size,
    extension: Bit,
}

impl<'u, 'a> Pins<'u, 'a> {
    pub fn new(circuit: &'u Circuit<'a>, unit: usize, wiring: &'u Wiring<'a>) -> Self {
        let lowerer = Lowerer::new(&circuit.units[unit], &wiring.layout, wiring.end);
        let has_arrays = circuit.definition_of(unit).has_arrays;
        Self { circuit, unit, has_arrays, lowerer, runs: Vec::new(), scalars: Vec::new() }
    }

    /// A short cut for the commonest instances: leaves with at most one bit of a net on each pin.
    /// It gives a bit for each slot, and makes no logic. Arrays are left to [`Self::lower`].
    #[inline(always)]
    pub fn scalars(&mut self, instance: Instance<'a>) -> Option<(&'u Binding<'a>, &[Bit])> {
        let binding = self.circuit.binding(instance);
        if !binding.is_scalar || self.has_arrays && instance.range().is_some() {
            return None;
        }
        self.scalars.clear();
        for connection in instance.connections() {
            let bit = self.lowerer.single_bit(connection);
            self.scalars.push(bit.or_else(|| connection.expr().is_none().then_some(OPEN))?);
        }
        Some((binding, &self.scalars))
    }

    pub fn lower(&mut self, instance: Instance<'a>) -> Result<Lowered<'u, 'a>> {
        let (binding, lowerer) = (self.circuit.binding(instance), &mut self.lowerer);
        lowerer.item = Item::Instance(instance);
        lowerer.bits.clear();
        self.runs.clear();
        let array = lowerer.unit.array(instance);
        let elements = array.map_or(Ok(1), |span| lowerer.within_limit(span.len() as usize))?;
        let callee =
            binding.callee.module().map(|it| self.circuit.unit_of(self.unit, instance, it));
        let listed = instance.connections().filter(|connection| !connection.is_wildcard());
        for (connection, &slot) in listed.zip(&binding.slots) {
            let width =
                if elements > 1 { OWN_WIDTH } else { sized(self.circuit, callee, slot).width };
            self.runs.push(lowerer.connection(connection, width)?);
        }
        for slot in &binding.slots[self.runs.len()..] {
            let net = slot.key.name().and_then(|name| lowerer.unit.module.find_net(name));
            self.runs.push(net.map_or(lowerer.nothing(), |net| lowerer.net(net)));
        }
        Ok(Lowered { instance, binding, callee, array, elements })
    }

    #[inline(always)]
    pub fn pin(&self, lowered: &Lowered<'u, 'a>, slot: usize, element: usize) -> PinBits<'_, 'a> {
        let run = self.runs[slot];
        let slot = sized(self.circuit, lowered.callee, lowered.binding.slots[slot]);
        let mut bits = &self.lowerer.bits[run.start..][..run.len];
        if lowered.elements > 1 {
            // Without the cell, a connection is taken to be shared out if it can be.
            let share = if run.size == Size::Exact { run.len / lowered.elements } else { 0 };
            let each = slot.width.unwrap_or(share);
            if each * lowered.elements == run.len {
                bits = &bits[element * each..][..each];
            }
        }
        PinBits { slot, bits, size: run.size, extension: run.extension }
    }

    /// Each pin of one element.
    pub fn all(
        &self,
        lowered: &Lowered<'u, 'a>,
        element: usize,
    ) -> impl Iterator<Item = PinBits<'_, 'a>> {
        (0..self.runs.len()).map(move |slot| self.pin(lowered, slot, element))
    }
}

/// `slot` with the width that the parameters of the unit `callee` give it.
#[inline(always)]
fn sized<'a>(circuit: &Circuit<'a>, callee: Option<usize>, mut slot: Slot<'a>) -> Slot<'a> {
    if let (Some(unit), Some(port)) = (callee, slot.port)
        && unit >= circuit.definitions.len()
    {
        let pin = &circuit.interface(unit).pins()[port];
        (slot.width, slot.span) = (pin.width, pin.span);
    }
    slot
}

impl Lowered<'_, '_> {
    pub fn name(&self, element: usize) -> BString {
        element_name(self.instance, self.array.map(|span| span.index(element as u64))).into_owned()
    }
}

impl PinBits<'_, '_> {
    #[inline]
    pub fn width(&self) -> usize {
        self.slot.width.map_or(self.bits.len(), |width| width.min(crate::limits::WIDTH))
    }

    /// An output drives all of its connection, even the bits past its own width.
    pub fn driven_width(&self) -> usize {
        let may_drive = self.size == Size::Exact && self.slot.direction != PinDirection::Input;
        if may_drive { self.bits.len() } else { 0 }
    }

    #[inline]
    pub fn bit(&self, offset: usize) -> Bit {
        self.bits.get(offset).copied().unwrap_or_else(|| {
            let is_value = self.slot.direction == PinDirection::Input
                || self.size != Size::Exact
                || self.bits.iter().all(|&bit| bit < FIRST_NET_BIT);
            if is_value { self.extension } else { OPEN }
        })
    }

    /// As [`Slot::path`]. A wide connection shows that the pin of an unknown cell is a bus.
    pub fn path(&self, instance: &[u8], offset: usize) -> BString {
        let is_bus = self.slot.width.is_none() && self.size == Size::Exact && self.bits.len() > 1;
        let implied = is_bus.then_some(Span { left: self.bits.len() as i64 - 1, right: 0 });
        Slot { span: self.slot.span.or(implied), ..self.slot }.path(instance, offset)
    }
}
