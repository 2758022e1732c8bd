//! The Boolean functions of Liberty cells.

use super::truth_table::TruthTable;
use crate::limits;
use bstr::{BStr, BString, ByteSlice};

/// What a function reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    /// A pin's place in its cell, and a bit's offset from the right end of the pin.
    Pin(usize, usize),
    /// The place of a [`Storage`] in its cell.
    State(usize),
}

/// One stored bit of a flip-flop, a latch or a state table.
#[derive(Clone, Debug)]
pub struct Storage {
    /// Equal for bits that respond alike to equal controls.
    pub kind: u64,
    /// The kind of its inverse, which takes the inverse data and swaps clear and preset.
    pub inverse_kind: Option<u64>,
    /// The clock, data, clear, preset and second clock; or the inputs of a state table.
    pub controls: Vec<Function>,
}

/// A Boolean function of a cell's pins and stored bits.
#[derive(Clone, Debug)]
pub struct Function {
    text: BString,
    names: Vec<BString>,
    pub(crate) operands: Vec<Operand>,
    table: TruthTable,
}

/// One step of a function in postfix order.
#[derive(Clone)]
pub enum FunctionStep {
    Read(BString, Operand),
    Constant(bool),
    Not,
    And,
    Or,
    Xor,
}

impl Function {
    /// The function as the library writes it.
    pub fn text(&self) -> &BStr {
        self.text.as_bstr()
    }

    /// The pins and stored bits that have an effect on it, sorted by name.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = &BStr> {
        self.names.iter().map(|name| name.as_bstr())
    }

    /// Its table over [`Function::inputs`], which does not depend on how it is written.
    pub fn table(&self) -> &TruthTable {
        &self.table
    }

    /// Its value, if it has no input.
    pub fn constant(&self) -> Option<bool> {
        self.operands.is_empty().then(|| self.table.row(0))
    }

    /// Gives nothing if the steps read too many operands.
    pub(crate) fn new(text: &[u8], steps: &[FunctionStep]) -> Option<Self> {
        let read = |step: &FunctionStep| match step {
            FunctionStep::Read(name, operand) => Some((name.clone(), *operand)),
            _ => None,
        };
        let mut inputs: Vec<(BString, Operand)> = steps.iter().filter_map(read).collect();
        inputs.sort_unstable();
        inputs.dedup();
        if inputs.len() > TruthTable::MAX_INPUTS {
            return None;
        }
        let place = |operand: &Operand| inputs.iter().position(|input| input.1 == *operand);
        let mut stack: Vec<bool> = Vec::new();
        let value = |row: usize| {
            for step in steps {
                let mut pop = || stack.pop().expect("the parser gives each operator its operands");
                let value = match step {
                    FunctionStep::Read(_, operand) => {
                        place(operand).is_some_and(|i| row >> i & 1 == 1)
                    }
                    FunctionStep::Constant(value) => *value,
                    FunctionStep::Not => !pop(),
                    FunctionStep::And => pop() & pop(),
                    FunctionStep::Or => pop() | pop(),
                    FunctionStep::Xor => pop() ^ pop(),
                };
                stack.push(value);
            }
            stack.pop() == Some(true)
        };
        let (table, kept) = TruthTable::from_fn(inputs.len(), value).reduced();
        let (names, operands) = kept.iter().map(|&input| inputs[input].clone()).unzip();
        Some(Self { text: text.into(), names, operands, table })
    }
}

/// The steps of `text`, if all of it is understood. `resolve` gives those that a name stands for.
pub fn parse(
    text: &[u8],
    resolve: &dyn Fn(&BStr) -> Option<Vec<FunctionStep>>,
) -> Option<Vec<FunctionStep>> {
    let mut parser = Parser { rest: text, resolve, steps: Vec::new() };
    parser.sum(limits::CONSTANT_DEPTH)?;
    parser.take(b";");
    parser.rest.trim_ascii().is_empty().then_some(parser.steps)
}

struct Parser<'t> {
    rest: &'t [u8],
    resolve: &'t dyn Fn(&BStr) -> Option<Vec<FunctionStep>>,
    steps: Vec<FunctionStep>,
}

impl Parser<'_> {
    fn take(&mut self, signs: &[u8]) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.split_first().filter(|(sign, _)| signs.contains(sign)).is_some_and(|(_, rest)| {
            self.rest = rest;
            true
        })
    }

    fn sum(&mut self, depth: usize) -> Option<()> {
        self.product(depth)?;
        while self.take(b"+|") {
            self.product(depth)?;
            self.steps.push(FunctionStep::Or);
        }
        Some(())
    }

    fn product(&mut self, depth: usize) -> Option<()> {
        let mut has_xor = self.parity(depth)?;
        loop {
            let is_implied = !self.take(b"*&");
            if is_implied && matches!(self.rest.first(), None | Some(b'+' | b'|' | b')' | b';')) {
                return Some(());
            }
            let had_xor = std::mem::replace(&mut has_xor, self.parity(depth)?);
            // Tools disagree on whether `A B ^ C` is `(A B) ^ C`.
            if is_implied && (had_xor || has_xor) {
                return None;
            }
            self.steps.push(FunctionStep::And);
        }
    }

    /// Tells whether there was a `^`.
    fn parity(&mut self, depth: usize) -> Option<bool> {
        self.term(depth)?;
        let before = self.steps.len();
        while self.take(b"^") {
            self.term(depth)?;
            self.steps.push(FunctionStep::Xor);
        }
        Some(self.steps.len() > before)
    }

    fn term(&mut self, depth: usize) -> Option<()> {
        let depth = depth.checked_sub(1).filter(|_| self.steps.len() < limits::FUNCTION_STEPS)?;
        if self.take(b"!") {
            self.term(depth)?;
            self.steps.push(FunctionStep::Not);
        } else if self.take(b"(") {
            self.sum(depth)?;
            self.take(b")").then_some(())?;
        } else {
            let length = self.rest.find_byteset(b" \t\r\n()!'^*&+|;").unwrap_or(self.rest.len());
            let (name, rest) = self.rest.split_at(length);
            self.rest = rest;
            match name {
                b"0" | b"1" => self.steps.push(FunctionStep::Constant(name == b"1")),
                // A name that starts with a digit stands in escaped quotes.
                _ => self.steps.extend((self.resolve)(name.replace("\\\"", "").as_bstr())?),
            }
        }
        while self.take(b"'") {
            self.steps.push(FunctionStep::Not);
        }
        Some(())
    }
}
