//! Boolean functions of a few inputs.

/// The value of a function for each setting of its inputs. In row `r`, input `i` is bit `i` of `r`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TruthTable {
    inputs: usize,
    words: Box<[u64]>,
}

impl TruthTable {
    /// The most inputs that a table has. A wider function counts as unknown.
    pub const MAX_INPUTS: usize = 12;

    pub(crate) fn from_fn(inputs: usize, mut value: impl FnMut(usize) -> bool) -> Self {
        let mut words = vec![0; (1usize << inputs).div_ceil(64)];
        (0..1 << inputs).for_each(|row| words[row / 64] |= u64::from(value(row)) << (row % 64));
        Self { inputs, words: words.into() }
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The value of each row, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = bool> {
        (0..1 << self.inputs).map(|row| self.row(row))
    }

    pub(crate) fn row(&self, row: usize) -> bool {
        self.words[row / 64] >> (row % 64) & 1 == 1
    }

    /// The same function of `inputs` other inputs. `source` gives the value of an input of this
    /// table in a row of the new one.
    pub(crate) fn rewired(&self, inputs: usize, source: impl Fn(usize, usize) -> bool) -> Self {
        Self::from_fn(inputs, |row| {
            self.row((0..self.inputs).map(|input| usize::from(source(input, row)) << input).sum())
        })
    }

    /// The table without the inputs that have no effect, and the inputs that stay.
    pub(crate) fn reduced(&self) -> (Self, Vec<usize>) {
        let matters = |&input: &usize| {
            (0..1 << self.inputs).any(|row| self.row(row) != self.row(row ^ 1 << input))
        };
        let kept: Vec<usize> = (0..self.inputs).filter(matters).collect();
        let source =
            |input, row: usize| kept.binary_search(&input).is_ok_and(|i| row >> i & 1 == 1);
        (self.rewired(kept.len(), source), kept)
    }
}
