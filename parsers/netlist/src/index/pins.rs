//! Pins and ports by name, however many there are.

use crate::model::shapes::MANY_PINS;
use crate::{BStr, Connection, Instance, Module, Net};
use std::sync::PoisonError;

impl Instance<'_> {
    /// Whether it is a built-in or user-defined primitive.
    pub(super) fn is_gate(self) -> bool {
        self.is_primitive() || self.context.netlist.is_primitive(self.cell())
    }

    /// Whether it has connections, and they go by position.
    pub fn is_positional(self) -> bool {
        self.shape().pins().next() == Some(None)
    }

    /// Whether it has a `.*`.
    pub fn has_wildcard(self) -> bool {
        self.find_pin(b"").is_some()
    }

    /// The position of the connection with this name. That of `.*` is empty.
    pub fn find_pin(self, name: &[u8]) -> Option<usize> {
        let shape = self.shape();
        if shape.pins().len() < MANY_PINS {
            return shape.pins().position(|pin| pin.is_some_and(|pin| pin == name));
        }
        let all = self.context.netlist.indexes.pin_serials.lock();
        let mut all = all.unwrap_or_else(PoisonError::into_inner);
        let serials = all.entry(shape.id()).or_insert_with(|| {
            let pins: Vec<_> = shape.pins().enumerate().collect();
            // Of two pins with one name, the first counts.
            let named = pins.into_iter().rev().filter_map(|(at, pin)| Some((at, pin?)));
            named.map(|(at, pin)| (pin.to_vec(), shape.serial(at))).collect()
        });
        serials.get(name).map(|&serial| shape.position(serial))
    }
}

impl<'a> Connection<'a> {
    /// The net, if all of one net is connected and nothing else.
    #[inline]
    pub fn whole_net(self) -> Option<Net<'a>> {
        self.as_net().filter(|(_, bit)| bit.is_none()).map(|(net, _)| net)
    }

    /// For a port, the name by which instances connect it, if it has one.
    pub fn port_name(self) -> Option<&'a BStr> {
        self.pin().or_else(|| self.whole_net().map(Net::name))
    }
}

impl<'a> Module<'a> {
    pub(super) fn name_of_port(self, serial: u32) -> &'a [u8] {
        self.port_by_serial(serial).and_then(Connection::port_name).map_or(&[], |name| name)
    }

    /// Whether instances connect the ports of both by the same names, in the same order.
    pub fn has_same_ports(self, other: Module<'_>) -> bool {
        self.ports().map(Connection::port_name).eq(other.ports().map(Connection::port_name))
    }

    /// The position of the first port that instances connect by this name.
    pub fn find_port(self, name: &[u8]) -> Option<usize> {
        let all = || (0..self.ports().len()).map(|position| self.port_serial(position));
        self.port_position(self.indexes().ports.find(name, all, |it| self.name_of_port(it))?)
    }
}
