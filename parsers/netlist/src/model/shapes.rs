//! Shapes: a cell and its pins in order. A netlist of millions of instances has a few hundred.

use super::by_name::{hash_of, widen};
use super::{ShapeId, debug_as};
use bstr::{BStr, ByteSlice};
use hashbrown::HashTable;
use std::ops::Range;

const CELL: u8 = b'c';
const PRIMITIVE: u8 = b'g';

/// A shape as words that each end in a space, which no name holds: the cell after a letter for its
/// kind, then `.PIN` for a named connection, `.` for `.*`, and nothing for one by position.
#[derive(Default)]
pub(crate) struct ShapeKey(Vec<u8>);

impl ShapeKey {
    #[inline(always)]
    pub fn begin(&mut self, cell: &[u8], is_primitive: bool) {
        self.0.clear();
        self.0.push(if is_primitive { PRIMITIVE } else { CELL });
        self.0.extend_from_slice(cell);
        self.0.push(b' ');
    }

    #[inline(always)]
    pub fn push_pin(&mut self, pin: Option<&[u8]>) {
        if let Some(pin) = pin {
            self.0.push(b'.');
            self.0.extend_from_slice(pin);
        }
        self.0.push(b' ');
    }
}

/// Each distinct shape, once.
#[derive(Debug)]
pub(crate) struct Shapes {
    /// The keys, end to end.
    text: Vec<u8>,
    /// Where each word starts, and where the last one ends.
    word_bounds: Vec<usize>,
    /// The first word of each shape, and then the number of words.
    shape_bounds: Vec<usize>,
    ids: HashTable<(ShapeId, u32)>,
}

impl Default for Shapes {
    fn default() -> Self {
        let ids = HashTable::new();
        Self { text: Vec::new(), word_bounds: vec![0], shape_bounds: vec![0], ids }
    }
}

impl Shapes {
    pub fn len(&self) -> usize {
        self.shape_bounds.len() - 1
    }

    #[inline]
    pub fn intern(&mut self, key: &ShapeKey) -> ShapeId {
        self.intern_text(&key.0)
    }

    /// The id here of a shape of another table.
    pub fn adopt(&mut self, other: &Self, id: ShapeId) -> ShapeId {
        self.intern_text(other.key(id))
    }

    fn intern_text(&mut self, key: &[u8]) -> ShapeId {
        let hash = hash_of(key);
        let is_same = |&(id, other): &(ShapeId, u32)| other == hash && self.key(id) == key;
        if let Some(&(id, _)) = self.ids.find(widen(hash), is_same) {
            return id;
        }
        let (id, start) = (ShapeId(self.len() as u32), self.text.len());
        self.text.extend_from_slice(key);
        self.word_bounds.extend(memchr::memchr_iter(b' ', key).map(|space| start + space + 1));
        self.shape_bounds.push(self.word_bounds.len() - 1);
        self.ids.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        id
    }

    #[inline]
    fn key(&self, id: ShapeId) -> &[u8] {
        let words = self.words(id);
        &self.text[self.word_bounds[words.start]..self.word_bounds[words.end]]
    }

    /// The cell's word, then one for each pin.
    #[inline(always)]
    pub fn words(&self, id: ShapeId) -> Range<usize> {
        self.shape_bounds[id.index()]..self.shape_bounds[id.index() + 1]
    }

    /// The name in each word of all shapes, for tables that [`Self::words`] then indexes.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Option<&[u8]>> {
        (0..self.word_bounds.len() - 1).map(|word| self.name(word))
    }

    #[inline(always)]
    pub fn name(&self, word: usize) -> Option<&[u8]> {
        self.text.get(self.word_bounds[word] + 1..self.word_bounds[word + 1] - 1)
    }

    #[inline(always)]
    pub fn get(&self, id: ShapeId) -> Shape<'_> {
        Shape { shapes: self, id }
    }
}

/// A cell and the pins that an instance connects, in their order.
///
/// What is worked out for a shape, such as the directions of its pins, holds for all its instances.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    shapes: &'a Shapes,
    id: ShapeId,
}

impl<'a> Shape<'a> {
    /// The shape's id. Instances with equal cells and pins have equal ones.
    #[inline]
    pub fn id(self) -> ShapeId {
        self.id
    }

    /// The shape's place in [`Netlist::shapes`](crate::Netlist::shapes).
    #[inline]
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// The name of the cell or module, or the keyword of the gate.
    #[inline]
    pub fn cell(self) -> &'a BStr {
        self.shapes.name(self.words().start).unwrap_or_default().as_bstr()
    }

    /// Whether the cell is a built-in gate or switch, such as `nand`.
    #[inline]
    pub fn is_primitive(self) -> bool {
        self.shapes.text[self.shapes.word_bounds[self.words().start]] == PRIMITIVE
    }

    /// The [`Connection::pin`](crate::Connection::pin) of each connection.
    #[inline]
    pub fn pins(self) -> impl ExactSizeIterator<Item = Option<&'a BStr>> {
        self.pin_words().map(move |word| self.shapes.name(word).map(ByteSlice::as_bstr))
    }

    #[inline(always)]
    pub(crate) fn words(self) -> Range<usize> {
        self.shapes.words(self.id)
    }

    #[inline(always)]
    pub(crate) fn pin_words(self) -> Range<usize> {
        let words = self.words();
        words.start + 1..words.end
    }
}

debug_as!(Shape, cell);
