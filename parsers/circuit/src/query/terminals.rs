//! The drivers and loads of one bit, as users see them.

use super::design::Query;
use super::frames::Occurrence;
use super::scope::{Found, Scope};
use super::trace::{Hit, Probe, Stop, Tracer};
use crate::PinDirection;
use crate::bits::constant_name;
use crate::constant::indexed;
use crate::error::{Place, Result};
use crate::link::{Circuit, Gap};
use bstr::BString;
use gatebench_netlist::{Instance, InstanceId, Module};

/// Something on a net: a pin of a leaf, a port of the top, a constant or an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terminal {
    /// The path of the pin or port. A constant is spelled out, and what has no name is in `<>`.
    pub path: BString,
    /// The cell, if it is a pin.
    pub cell: Option<BString>,
    /// The connection, if it is a pin.
    pub pin: Option<TerminalPin>,
    /// Where it stands.
    pub place: Place,
}

/// A connection of an instance, as the netlist has it and as edits name it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TerminalPin {
    /// The instance.
    pub instance: InstanceId,
    /// The same with its place in the hierarchy, for further questions.
    pub occurrence: Occurrence,
    /// The name of the pin, unless it is connected by position.
    pub name: Option<BString>,
    /// Its place in a list that goes by position, from 0.
    pub position: usize,
}

/// All that one bit is joined to. An inout pin is both a driver and a load.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Traced {
    /// The path of the bit that was asked about.
    pub path: BString,
    /// Outputs of leaves, inputs of the top, constants and the results of expressions.
    pub drivers: Vec<Terminal>,
    /// Inputs and power pins of leaves, outputs of the top and the operands of expressions.
    pub loads: Vec<Terminal>,
    /// Pins whose direction is not known, and kept text.
    pub unknown: Vec<Terminal>,
    /// What could hide further drivers or loads.
    pub gaps: Vec<Gap>,
}

/// A port without a name goes by its net.
pub fn port_name(scope: &Scope<'_>, position: usize, offset: u64) -> BString {
    let (port, (width, span)) = (scope.module.port(position), scope.port_extent(position));
    let index = span.map(|span| span.index(offset)).or((width > Some(1)).then_some(offset as i64));
    match (port.port_name(), port.expr().map(|expr| scope.at(expr, offset, None))) {
        (None, Some(Found::Net(bit))) => scope.bit_name(bit),
        (name, _) => indexed(name.unwrap_or_default(), index),
    }
}

impl Query<'_> {
    /// What drives a bit, and what it drives.
    ///
    /// # Errors
    /// Fails unless the probe names exactly one bit of a net or pin.
    pub fn net(&self, probe: Probe<'_>) -> Result<Traced> {
        let mut tracer = Tracer::new(*self, probe)?;
        tracer.run()?;
        let (mut traced, mut prefixes) = (Traced::default(), vec![None; tracer.frames.all.len()]);
        let occurrence = tracer.frames.occurrences();
        for &Hit { frame, stop, item, direction } in &tracer.hits {
            let scope = &tracer.frames.all[frame].scope;
            let place = Place::of_item(item, scope.module);
            let prefix = &**prefixes[frame].get_or_insert_with(|| tracer.frames.prefix(frame));
            let (mut cell, mut pin) = (None, None);
            let path = match stop {
                Stop::Pin { slot, element, offset } => {
                    let instance = slot.instance;
                    cell = Some(instance.cell().to_owned());
                    pin = Some(TerminalPin {
                        instance: instance.id(),
                        occurrence: occurrence(frame, instance, Some(element)),
                        name: instance.connection(slot.position).pin().map(|_| slot.label()),
                        position: slot.position,
                    });
                    slot.path_after(prefix, element, offset)
                }
                Stop::Port { position, offset } => port_name(scope, position, offset),
                Stop::Constant(digit) => constant_name(digit.into()).into(),
                Stop::Text => [prefix, &b"<kept text>"[..]].concat().into(),
                _ => {
                    let label = format!("<expression at line {}>", place.line);
                    [prefix, label.as_bytes()].concat().into()
                }
            };
            let terminal = Terminal { path, cell, pin, place };
            match direction {
                PinDirection::Output | PinDirection::ThreeState => traced.drivers.push(terminal),
                PinDirection::Input | PinDirection::Power => traced.loads.push(terminal),
                PinDirection::Unknown => traced.unknown.push(terminal),
                PinDirection::Inout => {
                    traced.drivers.push(terminal.clone());
                    traced.loads.push(terminal);
                }
            }
        }
        Ok(Traced { path: std::mem::take(&mut tracer.path), gaps: tracer.into_gaps(), ..traced })
    }
}

impl<'a> Circuit<'a> {
    fn query(&self) -> Query<'a> {
        let top = self.tops().next().filter(|_| self.is_top_chosen);
        Query::new(self.netlist, self.library, top.map(|top| &**top.name()))
    }

    /// [`Query::net`] for the bit that `path` names.
    ///
    /// # Errors
    /// Fails unless the path names exactly one bit of a net or pin.
    pub fn net(&self, path: impl AsRef<[u8]>) -> Result<Traced> {
        self.query().net(Probe::Path(path.as_ref()))
    }

    /// As [`Query::instance`].
    ///
    /// # Errors
    /// Fails if the path names no instance, more than one, or a single element of an array.
    pub fn instance(&self, path: impl AsRef<[u8]>) -> Result<Vec<(Module<'a>, Instance<'a>)>> {
        self.query().instance(path)
    }
}
