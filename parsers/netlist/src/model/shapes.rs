//! Shapes: a cell and its pins in order. A netlist of millions of instances has a few hundred.

use super::by_name::{hash_of, widen};
use super::{ShapeId, debug_as};
use bstr::{BStr, ByteSlice};
use hashbrown::{HashMap, HashTable};
use std::collections::VecDeque;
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

/// From this many pins on, an instance is changed in place and its pins are indexed by name.
pub(crate) const MANY_PINS: usize = 32;

/// Each distinct shape once, and then those that belong to one instance.
#[derive(Debug, Default)]
pub(crate) struct Shapes {
    /// The keys, end to end.
    text: Vec<u8>,
    words: Vec<Word>,
    /// The words of each shape.
    shapes: Vec<Range<usize>>,
    ids: HashTable<(ShapeId, u32)>,
    own: HashMap<ShapeId, OwnShape>,
}

/// A start in the text above a length, which the limit on tokens keeps within 24 bits.
#[derive(Clone, Copy, Debug)]
struct Word(u64);

impl Word {
    fn new(span: Range<usize>) -> Self {
        Self((span.start as u64) << 24 | span.len() as u64)
    }

    #[inline(always)]
    fn span(self) -> Range<usize> {
        let start = (self.0 >> 24) as usize;
        start..start + (self.0 % (1 << 24)) as usize
    }
}

/// A shape that changes with its one instance.
#[derive(Debug)]
struct OwnShape {
    /// For each pin, a number that it keeps when others go.
    serials: VecDeque<u32>,
    /// The words after its last that it may grow into.
    room: usize,
}

impl Shapes {
    pub fn len(&self) -> usize {
        self.shapes.len()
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
        let (first, mut next) = (self.words.len(), start);
        let ends = memchr::memchr_iter(b' ', key).map(|space| start + space + 1);
        self.words.extend(ends.map(|end| Word::new(std::mem::replace(&mut next, end)..end)));
        self.shapes.push(first..self.words.len());
        self.ids.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        id
    }

    #[inline]
    fn key(&self, id: ShapeId) -> &[u8] {
        let words = self.words(id);
        &self.text[self.words[words.start].span().start..self.words[words.end - 1].span().end]
    }

    /// The cell's word, then one for each pin.
    #[inline(always)]
    pub fn words(&self, id: ShapeId) -> Range<usize> {
        self.shapes[id.index()].clone()
    }

    /// The name in each word of all shapes, for tables that [`Self::words`] then indexes.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Option<&[u8]>> {
        (0..self.words.len()).map(|word| self.name(word))
    }

    #[inline(always)]
    pub fn name(&self, word: usize) -> Option<&[u8]> {
        let span = self.words[word].span();
        self.text.get(span.start + 1..span.end - 1)
    }

    #[inline(always)]
    pub fn get(&self, id: ShapeId) -> Shape<'_> {
        Shape { shapes: self, id }
    }
}

/// Shapes that belong to one instance.
impl Shapes {
    /// `id` if it is such a shape, or else one like it.
    pub(super) fn own(&mut self, id: ShapeId) -> ShapeId {
        if self.own.contains_key(&id) { id } else { self.duplicate(id) }
    }

    /// The shape for a copy of an instance.
    pub(super) fn for_copy(&mut self, id: ShapeId) -> ShapeId {
        if self.own.contains_key(&id) { self.duplicate(id) } else { id }
    }

    fn duplicate(&mut self, of: ShapeId) -> ShapeId {
        let (id, words, first) = (ShapeId(self.len() as u32), self.words(of), self.words.len());
        self.own.insert(id, OwnShape { serials: (0..words.len() as u32 - 1).collect(), room: 0 });
        self.words.extend_from_within(words);
        self.shapes.push(first..self.words.len());
        id
    }

    fn word(&mut self, pin: Option<&[u8]>) -> Word {
        let (mut key, start) = (ShapeKey::default(), self.text.len());
        key.push_pin(pin);
        self.text.extend(key.0);
        Word::new(start..self.text.len())
    }

    /// If it had to move for that, gives the room that it then had, with the new pin's.
    pub(super) fn push_pin(&mut self, id: ShapeId, pin: Option<&[u8]>) -> usize {
        let (word, words) = (self.word(pin), &mut self.shapes[id.index()]);
        let own = self.own.get_mut(&id).expect("it is its own");
        let added = if own.room == 0 { words.len() } else { 0 };
        if added > 0 {
            self.words.extend_from_within(words.clone());
            *words = self.words.len() - added..self.words.len();
            self.words.resize(words.end + added, word);
        }
        self.words[words.end] = word;
        (words.end, own.room) = (words.end + 1, own.room + added - 1);
        own.serials.push_back(own.serials.back().map_or(0, |last| last + 1));
        added
    }

    /// Says whether the pins before it moved up, and not those after it down.
    pub(super) fn remove_pin(&mut self, id: ShapeId, position: usize) -> bool {
        let (own, range) =
            (self.own.get_mut(&id).expect("it is its own"), &mut self.shapes[id.index()]);
        let (words, is_early) = (&mut self.words[range.clone()], position < own.serials.len() / 2);
        own.serials.remove(position);
        if is_early {
            words[..=position + 1].rotate_right(1);
            range.start += 1;
        } else {
            words[position + 1..].rotate_left(1);
            (range.end, own.room) = (range.end - 1, own.room + 1);
        }
        is_early
    }

    pub(super) fn rename_pin(&mut self, id: ShapeId, position: usize, name: &[u8]) {
        let at = self.words(id).start + 1 + position;
        self.words[at] = self.word(Some(name));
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
    /// The shape's id. Instances with equal cells and pins have equal ones, unless they have dozens
    /// of pins and edits have changed those.
    #[inline]
    pub fn id(self) -> ShapeId {
        self.id
    }

    /// Whether it has so many pins that edits may change those in place.
    pub fn may_change(self) -> bool {
        self.pins().len() >= MANY_PINS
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
        self.shapes.text[self.shapes.words[self.words().start].span().start] == PRIMITIVE
    }

    /// The [`Connection::pin`](crate::Connection::pin) of each connection.
    #[inline]
    pub fn pins(self) -> impl ExactSizeIterator<Item = Option<&'a BStr>> {
        self.pin_words().map(move |word| self.shapes.name(word).map(ByteSlice::as_bstr))
    }

    pub(crate) fn pin(self, position: usize) -> Option<&'a BStr> {
        self.shapes.name(self.pin_words().start + position).map(ByteSlice::as_bstr)
    }

    /// A number that a pin keeps when others go.
    #[inline]
    pub(crate) fn serial(self, position: usize) -> u32 {
        self.shapes.own.get(&self.id).map_or(position as u32, |own| own.serials[position])
    }

    pub(crate) fn position(self, serial: u32) -> usize {
        let own = self.shapes.own.get(&self.id);
        own.map_or(serial as usize, |own| own.serials.partition_point(|&other| other < serial))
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
