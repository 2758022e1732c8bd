//! What a pin or a port is connected to, in four bytes.

use super::tree::Tree;
use crate::pool::Pool;
use bytemuck::{Pod, Zeroable};
use bytes::BytesMut;
use std::ops::{Deref, DerefMut};

/// What a connection holds. Nets are ids in the module's scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Net(u32),
    /// A bit below [`Target::BITS`]. Any other select is an expression.
    Bit(u32, u16),
    Open,
    Expression(Tree),
}

impl Target {
    /// Digests depend on this value.
    pub const BITS: u16 = 10_000;

    #[inline(always)]
    pub fn map_net(self, map: impl FnOnce(u32) -> u32) -> Self {
        match self {
            Self::Net(net) => Self::Net(map(net)),
            Self::Bit(net, bit) => Self::Bit(map(net), bit),
            other => other,
        }
    }
}

/// All that a [`Link`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WideLink {
    pub target: Target,
    pub attributes: Option<Tree>,
    /// The symbol of a port's `.name`. An instance's pins are in its shape.
    pub port_name: Option<u32>,
}

impl From<Target> for WideLink {
    #[inline(always)]
    fn from(target: Target) -> Self {
        Self { target, attributes: None, port_name: None }
    }
}

/// A packed [`WideLink`]. Its leading ones say what the other bits are.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed)]
pub(crate) struct Link(u32);

/// The links of one segment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links(BytesMut);

impl Links {
    /// Links that are about to be overwritten.
    pub fn with_len(pool: &Pool, len: usize) -> Self {
        Self(pool.bytes(len * size_of::<Link>()))
    }

    pub fn push(&mut self, link: Link) {
        self.0.extend_from_slice(bytemuck::bytes_of(&link));
    }
}

impl Deref for Links {
    type Target = [Link];

    #[inline(always)]
    fn deref(&self) -> &[Link] {
        bytemuck::cast_slice(self.0.as_chunks::<4>().0)
    }
}

impl DerefMut for Links {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Link] {
        bytemuck::cast_slice_mut(self.0.as_chunks_mut::<4>().0)
    }
}

/// A bit of 10 bits, and a net of [`NEAR_NET_BITS`].
const NEAR_BIT: u32 = 0b10 << 30;
const NEAR_NET_BITS: u32 = 20;
/// The index of a node, or 0 for an open connection.
const TREE: u32 = 0b110 << 29;
const FAR_BIT: u32 = 0b1110 << 28;
const WIDE: u32 = 0b1111 << 28;

impl Link {
    /// Ids of nets leave the top bit clear.
    #[inline(always)]
    pub fn net(id: u32) -> Self {
        Self(id)
    }

    #[inline(always)]
    pub fn as_net(self) -> Option<u32> {
        (self.0 < NEAR_BIT).then_some(self.0)
    }
}

/// What the links of one segment have too few bits for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overflow {
    far_bits: Vec<(u32, u16)>,
    wide: Vec<WideLink>,
}

impl Overflow {
    #[inline(always)]
    pub fn pack(&mut self, link: WideLink) -> Link {
        let is_plain = link.attributes.is_none() && link.port_name.is_none();
        Link(match link.target {
            Target::Net(net) if is_plain => net,
            Target::Bit(net, bit) if is_plain && net >> NEAR_NET_BITS == 0 && bit < 1 << 10 => {
                NEAR_BIT | u32::from(bit) << NEAR_NET_BITS | net
            }
            Target::Bit(net, bit) if is_plain => FAR_BIT | pushed(&mut self.far_bits, (net, bit)),
            Target::Open if is_plain => TREE,
            Target::Expression(tree) if is_plain && tree.0.get() < FAR_BIT - TREE => {
                TREE | tree.0.get()
            }
            _ => WIDE | pushed(&mut self.wide, link),
        })
    }

    #[inline(always)]
    pub fn unpack(&self, Link(bits): Link) -> WideLink {
        match bits {
            ..NEAR_BIT => Target::Net(bits).into(),
            NEAR_BIT..TREE => {
                let bit = (bits - NEAR_BIT) >> NEAR_NET_BITS;
                Target::Bit(bits % (1 << NEAR_NET_BITS), bit as u16).into()
            }
            TREE => Target::Open.into(),
            _ if bits < FAR_BIT => Target::Expression(Tree::at((bits - TREE) as usize)).into(),
            _ if bits < WIDE => {
                let (net, bit) = self.far_bits[(bits - FAR_BIT) as usize];
                Target::Bit(net, bit).into()
            }
            _ => self.wide[(bits - WIDE) as usize],
        }
    }

    /// Whether no link has attributes or a port's name.
    #[inline(always)]
    pub fn has_only_targets(&self) -> bool {
        self.wide.is_empty()
    }

    pub fn shrink_to_fit(&mut self) {
        self.far_bits.shrink_to_fit();
        self.wide.shrink_to_fit();
    }
}

/// Each such entry stands for five bytes of text or more, so its index fits in 28 bits.
#[inline(always)]
fn pushed<T>(entries: &mut Vec<T>, entry: T) -> u32 {
    entries.push(entry);
    entries.len() as u32 - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_survive_packing_on_both_sides_of_each_bound() {
        let nets = [0, (1 << 20) - 1, 1 << 20, u32::MAX >> 1];
        let bits = nets.map(|net| [0, 1023, 1024, 9999].map(|bit| Target::Bit(net, bit)));
        let trees = [1, (1 << 29) - 1, 1 << 29].map(|node| Target::Expression(Tree::at(node)));
        let mut overflow = Overflow::default();
        for target in
            [&nets.map(Target::Net), bits.as_flattened(), &trees, &[Target::Open]].concat()
        {
            for (attributes, port_name) in
                [(None, None), (Some(Tree::at(3)), None), (None, Some(0))]
            {
                let wide = WideLink { target, attributes, port_name };
                let link = overflow.pack(wide);
                assert_eq!(overflow.unpack(link), wide);
            }
        }
    }
}
