//! What one bit touches in its own module.

use super::design::Query;
use super::scope::{Found, NetBit, Piece, Scope, indices};
use super::slots::PinSlot;
use crate::constant::{ONE, ZERO};
use crate::limits;
use gatebench_netlist::{DataType, Item, PinKey, Site};
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Contact<'a> {
    Port {
        position: usize,
        offset: u64,
    },
    Pin {
        slot: PinSlot<'a>,
        element: u64,
        offset: u64,
    },
    /// What stands across an `assign`, or a supply's constant.
    Across {
        other: Found<'a>,
        item: Item<'a>,
        is_source: bool,
    },
    /// Operators read it.
    Operand(Site<'a>),
    /// It stands in something that is not understood.
    Vague(Item<'a>),
    Text,
}

pub fn item_of<'a>(scope: &Scope<'a>, site: Site<'a>) -> Item<'a> {
    match site {
        Site::Pin(instance, _) => Item::Instance(instance),
        Site::Port(_) => Item::Module(scope.module),
        Site::Assignment { item, .. } => item,
    }
}

fn is_same(first: Site<'_>, second: Site<'_>) -> bool {
    use Item::{Assign, Declaration};
    match (first, second) {
        (Site::Pin(one, at), Site::Pin(other, other_at)) => {
            (one.id(), at) == (other.id(), other_at)
        }
        (Site::Assignment { item: one, .. }, Site::Assignment { item: other, .. }) => {
            match (one, other) {
                (Assign(one), Assign(other)) => one.id() == other.id(),
                (Declaration(one), Declaration(other)) => one.net() == other.net(),
                _ => false,
            }
        }
        _ => false,
    }
}

impl<'a> Query<'a> {
    pub(crate) fn contacts(
        &self,
        scope: &Scope<'a>,
        bit: NetBit<'a>,
        visit: &mut dyn FnMut(Contact<'a>),
    ) {
        let (module, NetBit { net, offset }) = (scope.module, bit);
        for declaration in module.declarations_of(net) {
            let digit = match declaration.data_type() {
                Some(DataType::Supply0) => ZERO,
                Some(DataType::Supply1) => ONE,
                _ => continue,
            };
            let item = Item::Declaration(declaration);
            visit(Contact::Across { other: Found::Constant(digit), item, is_source: true });
            break;
        }
        let index = scope.spans(net).and_then(|spans| indices(&spans, offset).first().copied());
        let is_one_unsigned_bit =
            module.is_scalar_wire(net) && !module.declarations_of(net).any(|it| it.is_signed());
        let mut last = None;
        for used in module.uses_of(net, index) {
            // The commonest use needs no look at an expression, or at its sign.
            if let Site::Pin(instance, position) = used.site
                && is_one_unsigned_bit
                && let Some((_, None)) = instance.connection(position).as_net()
            {
                pin_bits(self.slot_at(scope, instance, position), 0..1, visit);
                continue;
            }
            let (piece, expr, starts) = scope.around(used.expr, used.place);
            let mut is_new =
                || last.replace(used.site).is_none_or(|last| !is_same(last, used.site));
            let is_read = || {
                scope.operands(expr).iter().any(|(it, bits)| *it == net && bits.contains(&offset))
            };
            match piece {
                Piece::Net(other, bits) if other == net && bits.contains(&offset) => {
                    let is_sign = offset + 1 == bits.end && scope.is_signed(used.expr);
                    for first in starts.into_iter().map(|start| start + offset - bits.start) {
                        let end = if is_sign { u64::MAX } else { first + 1 };
                        self.cross(scope, used.site, first..end, visit);
                    }
                }
                Piece::Logic if !matches!(used.site, Site::Assignment { is_target: true, .. }) => {
                    let operand = (is_new() && is_read()).then_some(Contact::Operand(used.site));
                    operand.into_iter().for_each(&mut *visit);
                }
                Piece::Logic | Piece::Vague if is_new() => {
                    visit(Contact::Vague(item_of(scope, used.site)))
                }
                _ => {}
            }
        }
        for instance in module.wildcard_instances().filter(|it| it.find_pin(net.name()).is_none()) {
            let slot = self.slot(scope, instance, PinKey::Name(net.name()));
            slot.into_iter().for_each(|slot| pin_bits(slot, offset..offset + 1, visit));
        }
        if module.text_reaches(net.name()) {
            visit(Contact::Text);
        }
    }

    /// What these bits of a connection, a port or a side lead to.
    pub(crate) fn cross(
        &self,
        scope: &Scope<'a>,
        site: Site<'a>,
        positions: Range<u64>,
        visit: &mut dyn FnMut(Contact<'a>),
    ) {
        let within = |width: Option<u64>| {
            positions.start..positions.end.min(width.unwrap_or(0).max(positions.start + 1))
        };
        match site {
            Site::Pin(instance, position) => {
                pin_bits(self.slot_at(scope, instance, position), positions, visit)
            }
            Site::Port(position) => within(scope.port_extent(position).0)
                .for_each(|offset| visit(Contact::Port { position, offset })),
            Site::Assignment { item, sides: [target, value], is_target } => {
                let width = scope.width(target);
                for position in within(width) {
                    let other = match is_target {
                        true => scope.at(value, position, Some(width.unwrap_or(0))),
                        false => scope.at(target, position, None),
                    };
                    visit(Contact::Across { other, item, is_source: is_target });
                }
            }
        }
    }
}

fn pin_bits<'a>(slot: PinSlot<'a>, positions: Range<u64>, visit: &mut dyn FnMut(Contact<'a>)) {
    let elements = slot.elements().min(limits::WIDTH as u64);
    let width = slot.width.max(slot.stride * elements);
    for position in positions.start..positions.end.min(width) {
        match position.checked_div(slot.stride) {
            Some(element) => visit(Contact::Pin { slot, element, offset: position % slot.stride }),
            None => (0..elements)
                .for_each(|element| visit(Contact::Pin { slot, element, offset: position })),
        }
    }
}
