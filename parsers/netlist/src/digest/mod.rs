//! A fingerprint of what a netlist means, and the first place where two netlists differ.
//!
//! Both rest on one sequence of parts, each with a canonical encoding, so they always agree.

mod difference;
mod encoder;
mod kept_text;
mod parts;

pub use difference::Difference;

use crate::{Item, Netlist, Text};
use encoder::Encoder;
use parts::{Record, parts, parts_after_header};
use std::fmt;
use xxhash_rust::xxh3::Xxh3;

/// Encoded bytes that are hashed at once, while they are still in the first-level cache.
const BLOCK_BYTES: usize = 16 << 10;

/// A 128-bit fingerprint of a netlist, shown in hex. It guards against accidents, not forgery.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest(u128);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}

impl Text<'_> {
    /// Its tokens, without layout, comments and needless escapes.
    #[doc(hidden)]
    pub fn canonical(self) -> Vec<u8> {
        kept_text::canonical(self)
    }
}

impl Netlist {
    /// A fingerprint of everything that the netlist means, in order: names, ranges, net types,
    /// connections, parameters, attributes and kept text.
    ///
    /// Layout, comments, line numbers, the grouping of declarations, redundant parentheses and
    /// needless escapes do not change it.
    pub fn digest(&self) -> Digest {
        digest_of(parts(self), &mut Encoder::new(self))
    }

    /// The digest of each module by itself.
    #[doc(hidden)]
    pub fn module_digests(&self) -> Vec<Digest> {
        let mut encoder = Encoder::new(self);
        let parts = |module| {
            [Record::Item(Item::Module(module))].into_iter().chain(parts_after_header(module))
        };
        self.modules().map(|module| digest_of(parts(module), &mut encoder)).collect()
    }
}

fn digest_of<'a>(parts: impl Iterator<Item = Record<'a>>, encoder: &mut Encoder<'a>) -> Digest {
    let mut hasher = Xxh3::new();
    parts.for_each(|part| {
        encoder.part(part);
        if encoder.bytes.len() >= BLOCK_BYTES {
            hasher.update(&encoder.bytes);
            encoder.bytes.clear();
        }
    });
    hasher.update(&encoder.bytes);
    encoder.bytes.clear();
    Digest(hasher.digest128())
}
