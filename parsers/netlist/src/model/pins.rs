//! The pins on each net of a module.

use super::{Connection, Instance, InstanceId, Module, Net, debug_as};

/// An instance's connection to a net.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Pin<'a> {
    /// The instance that the pin belongs to.
    pub instance: Instance<'a>,
    /// The pin's name, and the expression that names the net.
    pub connection: Connection<'a>,
}

/// The pins on each net of one module, as [`Module::pin_index`] gives them.
pub struct PinIndex<'a> {
    module: Module<'a>,
    /// For each id in the module's scope, where its pins start; then where the last one's end.
    starts: Vec<usize>,
    pins: Vec<PinEntry>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct PinEntry {
    segment: u32,
    instance: u32,
    position: u32,
}

impl<'a> Module<'a> {
    /// Indexes the module's connections by net. That visits them all, so keep the index.
    pub fn pin_index(self) -> PinIndex<'a> {
        let mut starts = vec![0; self.net_bound() + 1];
        self.for_each_pin(|net, _| starts[net + 1] += 1);
        (1..starts.len()).for_each(|net| starts[net] += starts[net - 1]);
        let mut pins = vec![PinEntry::default(); starts[starts.len() - 1]];
        let mut next = starts.clone();
        self.for_each_pin(|net, pin| {
            pins[next[net]] = pin;
            next[net] += 1;
        });
        PinIndex { module: self, starts, pins }
    }

    fn for_each_pin(self, mut visit: impl FnMut(usize, PinEntry)) {
        self.instances().for_each(|instance| {
            let InstanceId { segment, index, .. } = instance.id();
            for (position, connection) in (0..).zip(instance.connections()) {
                let pin = PinEntry { segment, instance: index, position };
                connection.nets().for_each(|net| visit(net.id as usize, pin));
            }
        });
    }
}

impl<'a> PinIndex<'a> {
    /// The module that is indexed.
    pub fn module(&self) -> Module<'a> {
        self.module
    }

    /// Each connection that names `net` or a part of it, once and in order. A net of another module
    /// has none.
    pub fn on(&self, net: Net<'a>) -> impl Iterator<Item = Pin<'a>> {
        let (id, scope) = (net.id as usize, &self.module.entry.scope);
        let is_ours = std::ptr::eq(net.scope, scope);
        let pins = if is_ours { &self.pins[self.starts[id]..self.starts[id + 1]] } else { &[] };
        pins.chunk_by(PartialEq::eq).map(|same| same[0]).filter_map(move |pin| {
            let instance = Instance::live(self.module.context(pin.segment), pin.instance)?;
            Some(Pin { instance, connection: instance.connection(pin.position as usize) })
        })
    }
}

debug_as!(PinIndex, module);
