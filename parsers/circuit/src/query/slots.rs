//! The pins of an instance: their directions and widths, and how an array shares out its connections.

use super::design::{CellViews, Query};
use super::scope::{Found, Scope};
use crate::cells::terminal_direction;
use crate::constant::Span;
use crate::link::{element_name, is_supply};
use crate::{CellPin, PinDirection};
use bstr::{BStr, BString};
use gatebench_netlist::{Connection, Expr, Instance, Module, Net, PinKey, Site};
use std::borrow::Cow;

/// What is known of a pin from its cell alone.
#[derive(Clone, Copy)]
pub struct Formal<'a> {
    pub name: Option<&'a BStr>,
    pub direction: PinDirection,
    /// Its place among the ports of the cell's module.
    pub port: Option<usize>,
    pub liberty: Option<&'a CellPin>,
}

/// A connection, or a pin that `.*` connects.
#[derive(Clone, Copy)]
pub struct PinSlot<'a> {
    pub instance: Instance<'a>,
    pub callee: CellViews<'a>,
    pub formal: Formal<'a>,
    pub position: usize,
    pub expr: Option<Expr<'a>>,
    pub width: u64,
    pub span: Option<Span>,
    pub array: Option<Span>,
    /// The bits from one element's share of the connection to the next one's, or 0 if each has all.
    pub stride: u64,
}

pub fn port_direction(module: Module<'_>, port: Connection<'_>) -> PinDirection {
    PinDirection::of_port(port.nets().map(|net| module.direction_of(net)))
}

impl<'a> Scope<'a> {
    /// The width of a port and, if it is a whole bus, its range.
    pub fn port_extent(&self, position: usize) -> (Option<u64>, Option<Span>) {
        let port = self.module.port(position);
        let spans = port.whole_net().and_then(|net| self.spans(net)).filter(|it| it.len() == 1);
        (port.expr().and_then(|expr| self.width(expr)), spans.map(|spans| spans[0]))
    }
}

impl<'a> CellViews<'a> {
    /// The pin that `instance` connects by this name or, without one, at this position.
    pub fn formal(
        self,
        instance: Instance<'a>,
        name: Option<&'a BStr>,
        position: usize,
    ) -> Formal<'a> {
        let port = self.module.and_then(|module| match name {
            Some(name) => module.find_port(name),
            None => (position < module.ports().len()).then_some(position),
        });
        let of_module = self.module.zip(port).map(|(module, port)| (module, module.port(port)));
        let name = name.or_else(|| of_module?.1.port_name());
        let liberty = self.cell.zip(name).and_then(|(cell, name)| cell.pin(name));
        let direction = match (liberty, of_module) {
            (Some(pin), _) => pin.direction(),
            (_, Some((module, port))) => port_direction(module, port),
            _ if self.is_gate && name.is_none() => {
                terminal_direction(instance.cell(), position, instance.connections().len())
            }
            _ => PinDirection::Unknown,
        };
        Formal { name, direction, port, liberty }
    }

    /// The names of the pins that it is known to have.
    pub fn pin_names(self) -> Vec<&'a BStr> {
        match (self.module, self.cell) {
            (Some(module), _) => module.ports().filter_map(Connection::port_name).collect(),
            (_, cell) => cell.iter().flat_map(|cell| cell.pins()).map(CellPin::name).collect(),
        }
    }
}

impl<'a> Query<'a> {
    pub(crate) fn slot_at(
        &self,
        scope: &Scope<'a>,
        instance: Instance<'a>,
        position: usize,
    ) -> PinSlot<'a> {
        let (connection, callee) = (instance.connection(position), self.callee(instance));
        let formal = callee.formal(instance, connection.pin(), position);
        PinSlot::new(scope, instance, callee, formal, position, connection.expr())
    }

    /// What the connection at `position` does to its net.
    pub(crate) fn direction(&self, instance: Instance<'a>, position: usize) -> PinDirection {
        let name = instance.connection(position).pin();
        self.callee(instance).formal(instance, name, position).direction
    }

    /// The pin, if the instance connects it. One that goes by position is found by its name too.
    pub(crate) fn slot(
        &self,
        scope: &Scope<'a>,
        instance: Instance<'a>,
        key: PinKey<'_>,
    ) -> Option<PinSlot<'a>> {
        let (callee, count) = (self.callee(instance), instance.connections().len());
        let position = match (key, instance.shape().pins().next()?) {
            (PinKey::Position(position), None) => position,
            (PinKey::Name(name), None) => callee.module?.find_port(name)?,
            (PinKey::Position(_) | PinKey::Name([]), Some(_)) => return None,
            (PinKey::Name(name), Some(_)) => match instance.find_pin(name) {
                Some(position) => position,
                None => {
                    let (position, net) = (instance.find_pin(b"")?, scope.module.find_net(name)?);
                    let formal = callee.formal(instance, Some(net.name()), position);
                    let expr = Some(Expr::of_net(scope.module, net));
                    let is_there =
                        formal.port.is_some() || formal.liberty.is_some() || !callee.is_known();
                    return is_there
                        .then(|| PinSlot::new(scope, instance, callee, formal, position, expr));
                }
            },
        };
        (position < count).then(|| self.slot_at(scope, instance, position))
    }

    /// The pin that leads to a port of the instance's module.
    pub(crate) fn slot_of_port(
        &self,
        scope: &Scope<'a>,
        instance: Instance<'a>,
        child: Module<'a>,
        port: usize,
    ) -> Option<PinSlot<'a>> {
        let key = match instance.shape().pins().next()? {
            Some(_) => PinKey::Name(child.port(port).port_name()?),
            None => PinKey::Position(port),
        };
        self.slot(scope, instance, key).filter(|slot| slot.formal.port == Some(port))
    }

    /// All the pins that it connects.
    pub(crate) fn slots(&self, scope: &Scope<'a>, instance: Instance<'a>) -> Vec<PinSlot<'a>> {
        let listed = instance.connections().enumerate().filter(|(_, pin)| !pin.is_wildcard());
        let mut slots: Vec<_> = listed.map(|(at, _)| self.slot_at(scope, instance, at)).collect();
        if slots.len() < instance.connections().len() {
            let names = self.callee(instance).pin_names().into_iter();
            let implied = names.filter(|name| instance.find_pin(name).is_none());
            slots.extend(implied.filter_map(|name| self.slot(scope, instance, PinKey::Name(name))));
        }
        slots
    }

    /// Whether it is a supply, or feeds a known power pin. A pin that a Liberty cell lacks is then a
    /// power pin too, as well pins often are.
    pub(crate) fn is_power_net(&self, module: Module<'a>, net: Net<'a>) -> bool {
        let is_power_pin = |site| match site {
            Site::Pin(instance, position) => {
                let both =
                    self.library.cell(instance.cell()).zip(instance.connection(position).pin());
                both.and_then(|(cell, name)| cell.pin(name)).is_some_and(CellPin::is_power)
            }
            _ => false,
        };
        module.declarations_of(net).any(is_supply)
            || module.uses_of(net, None).any(|used| is_power_pin(used.site))
    }
}

impl<'a> PinSlot<'a> {
    fn new(
        scope: &Scope<'a>,
        instance: Instance<'a>,
        callee: CellViews<'a>,
        formal: Formal<'a>,
        position: usize,
        expr: Option<Expr<'a>>,
    ) -> Self {
        let (stated, mut span) = match (formal.liberty, callee.module.zip(formal.port)) {
            (Some(pin), _) => (pin.width().map(|width| width as u64), pin.span),
            (_, Some((module, port))) => match module.port(port).as_net() {
                Some((net, None)) if module.is_scalar_wire(net) => (Some(1), None),
                _ => scope.enter(instance, module).port_extent(port),
            },
            _ => (callee.is_gate.then_some(1), None),
        };
        let array = scope.array(instance);
        let elements = array.map_or(1, Span::len);
        let given =
            expr.filter(|_| stated.is_none() || elements > 1).and_then(|it| scope.width(it));
        // Without the cell, a connection is taken to be shared out if it can be.
        let share = given.filter(|given| given % elements == 0).map(|given| given / elements);
        let width = stated.or(share).or(given).unwrap_or(1);
        if stated.is_none() && width > 1 {
            span = Some(Span { left: width as i64 - 1, right: 0 });
        }
        let stride = if elements > 1 && share == Some(width) { width } else { 0 };
        Self { instance, callee, formal, position, expr, width, span, array, stride }
    }

    pub fn elements(&self) -> u64 {
        self.array.map_or(1, Span::len)
    }

    /// What one of its bits does to its net.
    pub fn direction(&self, offset: u64) -> PinDirection {
        let bit = self.formal.liberty.and_then(|pin| pin.bits().get(offset as usize));
        bit.map_or(self.formal.direction, |bit| bit.direction())
    }

    /// What is connected to one bit of one element.
    pub fn outside(&self, scope: &Scope<'a>, element: u64, offset: u64) -> Found<'a> {
        let read = (self.direction(offset) == PinDirection::Input).then_some(self.width);
        self.expr
            .map_or(Found::Nothing, |expr| scope.at(expr, element * self.stride + offset, read))
    }

    /// Its name, or else its position.
    pub fn label(&self) -> BString {
        self.formal.name.map_or_else(|| self.position.to_string().into(), BStr::to_owned)
    }

    /// `instance/pin`, with an index after each if it needs one.
    pub fn path(&self, element: u64, offset: u64) -> BString {
        self.path_after(b"", element, offset)
    }

    /// The same, after the path of its module.
    pub fn path_after(&self, prefix: &[u8], element: u64, offset: u64) -> BString {
        let instance = element_name(self.instance, self.array.map(|span| span.index(element)));
        let label = self.formal.name.map_or_else(|| Cow::Owned(self.label()), Cow::Borrowed);
        let index = self.span.map(|span| format!("[{}]", span.index(offset))).unwrap_or_default();
        [prefix, &instance, b"/", &label, index.as_bytes()].concat().into()
    }
}
