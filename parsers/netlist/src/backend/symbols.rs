//! The literals of a chunk, and the names that are neither nets nor in shapes.

use super::lexical::tokens;
use crate::cpu::Cpu;
use crate::model::bit_digits;
use crate::model::names::{Name, Names};
use crate::pool::Pool;

/// Only so many of the latest symbols can be found again. One that stands twice costs a few bytes,
/// and a table that never grows is quicker, whatever names collide in it.
const REMEMBERED: usize = 1024;
const SLOTS: usize = 4 * REMEMBERED;
const PROBES: usize = 8;

#[derive(Default)]
pub(crate) struct Symbols {
    /// Long ones point into the chunk.
    names: Vec<Name>,
    /// 0, or one more than a symbol's remainder by [`REMEMBERED`].
    slots: Vec<u16>,
    /// By value, 0 or one more than the number's symbol.
    small_numbers: Vec<u32>,
    /// The numbers that have white space or comments in them.
    spaced: Vec<u32>,
}

impl Symbols {
    pub fn reset(&mut self) {
        if !self.names.is_empty() {
            self.slots.clear();
        }
        self.names.clear();
        self.slots.resize(SLOTS + PROBES, 0);
        self.small_numbers.clear();
        self.spaced.clear();
    }

    pub fn get<'a>(&'a self, symbol: u32, text: &'a [u8]) -> &'a [u8] {
        self.names[symbol as usize].bytes(text)
    }

    #[inline(always)]
    pub fn intern(&mut self, name: Name, text: &[u8]) -> u32 {
        let (count, first) = (self.names.len(), name.quick_hash(text) as usize % SLOTS);
        for slot in &mut self.slots[first..first + PROBES] {
            let Some(remainder) = slot.checked_sub(1) else {
                *slot = (count % REMEMBERED + 1) as u16;
                break;
            };
            let symbol = count - count % REMEMBERED + usize::from(remainder);
            if name.is_same(self.names[symbol], text) {
                return symbol as u32;
            }
        }
        self.push(name)
    }

    /// [`Self::intern`], for a number as it is spelled.
    #[inline(always)]
    pub fn intern_number(&mut self, name: Name, text: &[u8]) -> u32 {
        let (next, symbol) = (self.names.len() as u32, self.intern(name, text));
        if symbol == next && has_gap(name.bytes(text)) {
            self.spaced.push(symbol);
        }
        symbol
    }

    /// The symbol of a number below 10,000.
    #[inline(always)]
    pub fn small_number(&mut self, value: u16) -> u32 {
        match self.small_numbers.get(usize::from(value)) {
            Some(&known @ 1..) => known - 1,
            _ => self.add_small_number(value),
        }
    }

    #[cold]
    fn add_small_number(&mut self, value: u16) -> u32 {
        let symbol = self.push(Name::of(bit_digits(value)));
        self.small_numbers.resize(self.small_numbers.len().max(usize::from(value) + 1), 0);
        self.small_numbers[usize::from(value)] = symbol + 1;
        symbol
    }

    #[inline(always)]
    fn push(&mut self, name: Name) -> u32 {
        self.names.push(name);
        if self.names.len().is_multiple_of(REMEMBERED) {
            self.slots.fill(0);
        }
        self.names.len() as u32 - 1
    }

    /// A copy that needs the chunk no more, and in which no number has spaces.
    pub fn stored(&self, text: &[u8], pool: &Pool, cpu: Cpu) -> Names {
        let mut stored = Names::of(&self.names, text, pool, cpu);
        for &symbol in &self.spaced {
            let spelled = self.get(symbol, text);
            let digits = tokens(spelled, 0).flat_map(|token| &spelled[token]);
            let digits: Vec<u8> = digits.copied().collect();
            stored.set(symbol, Name::of(&digits), &digits);
        }
        stored
    }
}

/// Whether a number has white space or a comment in it.
#[inline(always)]
fn has_gap(number: &[u8]) -> bool {
    number.iter().fold(false, |found, &byte| found | (byte <= b' ') | (byte == b'/'))
}
