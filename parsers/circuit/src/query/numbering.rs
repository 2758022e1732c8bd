//! A number for each bit of a module, for the jobs that look at all of it.

use super::scope::{NetBit, Scope, bit_count};
use crate::constant::Span;
use crate::error::{Error, Result};
use crate::limits;
use gatebench_netlist::{Connection, Expr, Net};
use hashbrown::HashMap;
use std::ops::Range;

pub struct Numbering {
    /// For each net its first bit, and then the end. A net of unknown range has one bit.
    starts: Vec<u32>,
    buses: HashMap<usize, Span>,
}

impl Numbering {
    pub fn new(scope: &Scope<'_>, first: u32) -> Result<Self> {
        let (module, mut end) = (scope.module, u64::from(first));
        let most = limits::WIDTH + limits::BITS_PER_NET * module.net_bound();
        let (mut starts, mut buses) = (Vec::with_capacity(module.net_bound() + 1), HashMap::new());
        starts.push(first);
        for index in 0..module.net_bound() {
            let spans = module.net_at(index).and_then(|net| scope.spans(net)).unwrap_or_default();
            if let [span] = spans[..] {
                buses.insert(index, span);
            }
            end += bit_count(&spans);
            if end - u64::from(first) > most as u64 || end > u64::from(u32::MAX / 2) {
                return Err(Error::too_many_bits(module, most));
            }
            starts.push(end as u32);
        }
        Ok(Self { starts, buses })
    }

    pub fn end(&self) -> u32 {
        self.starts[self.starts.len() - 1]
    }

    #[inline]
    pub fn all(&self, net: Net<'_>) -> Range<u32> {
        self.starts[net.index()]..self.starts[net.index() + 1]
    }

    pub fn of(&self, bit: NetBit<'_>) -> u32 {
        self.starts[bit.net.index()] + bit.offset as u32
    }

    pub fn some(&self, net: Net<'_>, bits: Range<u64>) -> Range<u32> {
        self.of(NetBit { net, offset: bits.start })..self.of(NetBit { net, offset: bits.end })
    }

    /// All the bits that an expression may read.
    pub fn operands<'a>(
        &self,
        scope: &Scope<'a>,
        expr: Expr<'a>,
    ) -> impl Iterator<Item = Range<u32>> {
        scope.operands(expr).into_iter().map(|(net, bits)| self.some(net, bits))
    }

    /// A short cut for the commonest connections: a whole net, or one bit of a bus.
    #[inline]
    pub fn plain(&self, connection: Connection<'_>) -> Option<Range<u32>> {
        let (net, index) = connection.as_net()?;
        let Some(index) = index else { return Some(self.all(net)) };
        let bit = self.all(net).start + self.buses.get(&net.index())?.offset(index.into())? as u32;
        Some(bit..bit + 1)
    }
}
