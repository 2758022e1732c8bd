//! The graph of values that two designs share. Equal values are equal signals.

use crate::{TruthTable, fingerprint};
use hashbrown::{HashMap, HashSet, HashTable};

/// The place of a vertex, a bit that is set if it has flags, and a bit that is set if it is inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

impl Value {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const X: Self = Self::at(2, UNKNOWN);
    pub const Z: Self = Self::at(4, FLOATS);

    const fn at(place: usize, flags: Flags) -> Self {
        Self((place as u32) << 2 | ((flags != 0) as u32) << 1)
    }

    /// What it shares with its inverse.
    pub fn vertex(self) -> usize {
        self.0 as usize >> 2
    }

    fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    fn inverted_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }
}

/// What is known of a value: a set of the flags below.
pub type Flags = u32;
/// It may be `z`, which a gate does not pass on.
pub const FLOATS: Flags = 1;
/// Its strength matters, which an `assign` does not pass on.
pub const WEAK: Flags = 2;
/// It is made from an `x`, so it need not equal itself.
const UNKNOWN: Flags = 4;
/// It is made with a function that has only a name, so it cannot be simulated.
const SYMBOLIC: Flags = 8;
const FLAG_BITS: u32 = 4;

/// The kinds of vertex. Each later number stands for a table.
const VARIABLE: u32 = 0;
const PAIR: u32 = 1;
const FIRST_TABLE: u32 = 2;

/// A table after constants, repeats and inversions among its inputs have been worked into it.
#[derive(Clone, Copy)]
struct Rewired {
    table: u32,
    /// A bit for each distinct input that still has an effect.
    kept: u16,
    is_inverted: bool,
}

pub struct Values {
    /// For each vertex: its first reader, its kind and flags, and its operands, which stand earlier.
    /// The first reader is the first vertex to have it as its newest operand, or else 0.
    words: Vec<u32>,
    /// The vertices that are no first readers. Those are most, and are found without a miss in the cache.
    vertices: HashTable<u32>,
    tables: Vec<TruthTable>,
    table_ids: HashMap<TruthTable, u32>,
    rewired: HashMap<(u32, u64), Rewired>,
    labels: HashMap<u64, Value>,
    choice: u32,
}

impl Values {
    pub fn new() -> Self {
        let mut values = Self {
            words: vec![0, 0, 0, UNKNOWN | SYMBOLIC, 0, FLOATS | SYMBOLIC],
            vertices: HashTable::new(),
            tables: Vec::new(),
            table_ids: HashMap::new(),
            rewired: HashMap::new(),
            labels: HashMap::new(),
            choice: 0,
        };
        let choice = TruthTable::from_fn(3, |row| row >> (2 - row % 2) & 1 == 1);
        values.choice = values.table_id(choice);
        values
    }

    /// A number above each [`Value::vertex`].
    pub fn bound(&self) -> usize {
        self.words.len()
    }

    pub fn table_id(&mut self, table: TruthTable) -> u32 {
        *self.table_ids.entry(table).or_insert_with_key(|table| {
            self.tables.push(table.clone());
            self.tables.len() as u32 - 1
        })
    }

    pub fn table(&self, id: u32) -> &TruthTable {
        &self.tables[id as usize]
    }

    pub fn variable(&mut self, flags: Flags) -> Value {
        self.words.extend([0, VARIABLE << FLAG_BITS | flags]);
        Value::at(self.words.len() - 2, flags)
    }

    fn flags(&self, value: Value) -> Flags {
        if value.0 & 2 == 0 { 0 } else { self.words[value.vertex() + 1] % (1 << FLAG_BITS) }
    }

    /// What the input of a gate makes of `value`.
    #[inline]
    pub fn sensed(&mut self, value: Value) -> Value {
        match value {
            _ if self.flags(value) & (FLOATS | WEAK) == 0 => value,
            Value::Z => Value::X,
            _ => self.named(fingerprint("sensed"), &[value], 0),
        }
    }

    /// What an `assign` makes of `value`.
    pub fn assigned(&mut self, value: Value) -> Value {
        match self.flags(value) & WEAK {
            0 => value,
            _ => self.named(fingerprint("assigned"), &[value], FLOATS),
        }
    }

    /// A function of which only `label` is known. It may pass on a `z`.
    pub fn apply(&mut self, label: u64, inputs: &[Value], flags: Flags) -> Value {
        let passed = inputs.iter().fold(0, |all, &input| all | self.flags(input) & FLOATS);
        self.named(label, inputs, flags | passed)
    }

    /// `condition ? high : low`
    pub fn select(&mut self, [condition, high, low]: [Value; 3]) -> Value {
        let condition = self.sensed(condition);
        let [high, low] = if condition.is_inverted() { [low, high] } else { [high, low] };
        let condition = condition.inverted_if(condition.is_inverted());
        match condition {
            Value::FALSE => self.assigned(low),
            _ if (self.flags(high) | self.flags(low)) & FLOATS != 0 => {
                self.named(fingerprint("select"), &[condition, high, low], FLOATS)
            }
            _ => self.function(self.choice, &mut [condition, high, low]),
        }
    }

    /// The value of a net with these drivers.
    pub fn resolve(&mut self, drivers: &mut Vec<Value>) -> Value {
        drivers.retain(|&driver| driver != Value::Z);
        drivers.sort_unstable();
        drivers.dedup();
        let flags = || drivers.iter().map(|&driver| self.flags(driver));
        let floats = flags().fold(FLOATS, |all, flags| all & flags);
        let weak = flags().fold(0, |any, flags| any | flags & WEAK);
        match drivers[..] {
            [] => Value::Z,
            [only] => only,
            _ => self.named(fingerprint("resolve"), drivers, floats | weak),
        }
    }

    fn named(&mut self, label: u64, inputs: &[Value], flags: Flags) -> Value {
        let label = fingerprint((label, flags));
        let name = self.labels.get(&label).copied().unwrap_or_else(|| {
            let name = self.variable(flags | SYMBOLIC);
            *self.labels.entry(label).or_insert(name)
        });
        inputs.iter().fold(name, |sum, &input| self.intern(PAIR, flags, &[sum, input]))
    }

    /// The table with that id, over `inputs`. It is stored over distinct vertices in rising order,
    /// each of which has an effect, and with a first row of 0. So one function has one form.
    pub fn function(&mut self, table: u32, inputs: &mut [Value]) -> Value {
        let (mut distinct, mut count) = ([Value::FALSE; TruthTable::MAX_INPUTS], 0);
        for input in &mut *inputs {
            *input = self.sensed(*input);
            let plain = input.inverted_if(input.is_inverted());
            if self.flags(plain) & UNKNOWN != 0
                || plain != Value::FALSE && !distinct[..count].contains(&plain)
            {
                distinct[count] = plain;
                count += 1;
            }
        }
        let distinct = &mut distinct[..count];
        distinct.sort_unstable();
        // Five bits for each input: its place in `distinct` from 1, or 0 for a constant, and its sign.
        let (mut pattern, mut taken) = (0u64, 0u16);
        for (position, &input) in inputs.iter().enumerate() {
            let is_it =
                |&at: &usize| distinct[at].vertex() == input.vertex() && taken >> at & 1 == 0;
            let place = (0..count).find(is_it);
            if let Some(place) = place.filter(|_| self.flags(input) & UNKNOWN != 0) {
                taken |= 1 << place;
            }
            let code =
                2 * place.map_or(0, |place| place as u64 + 1) + u64::from(input.is_inverted());
            pattern |= code << (5 * position);
        }
        let known = self.rewired.get(&(table, pattern)).copied();
        let Rewired { table, kept, is_inverted } =
            known.unwrap_or_else(|| self.rewire(table, pattern, count));
        let places = (0..count).filter(|place| kept >> place & 1 == 1);
        places.enumerate().for_each(|(to, from)| distinct[to] = distinct[from]);
        let value = match distinct[..kept.count_ones() as usize] {
            [] => Value::FALSE,
            [only] => only,
            ref operands => self.intern(FIRST_TABLE + table, 0, operands),
        };
        value.inverted_if(is_inverted)
    }

    #[cold]
    fn rewire(&mut self, table: u32, pattern: u64, count: usize) -> Rewired {
        let source = |input: usize, row: usize| {
            let code = (pattern >> (5 * input)) as usize % 32;
            (row << 1 >> (code / 2) ^ code) & 1 == 1
        };
        let (reduced, kept) = self.table(table).rewired(count, source).reduced();
        let is_inverted = reduced.row(0);
        let upright = TruthTable::from_fn(kept.len(), |row| reduced.row(row) != is_inverted);
        let kept = kept.iter().map(|place| 1 << place).sum();
        let rewired = Rewired { table: self.table_id(upright), kept, is_inverted };
        *self.rewired.entry((table, pattern)).or_insert(rewired)
    }

    fn intern(&mut self, kind: u32, flags: Flags, operands: &[Value]) -> Value {
        let inherited = operands.iter().fold(0, |all, &operand| all | self.flags(operand));
        let flags = flags | inherited & (UNKNOWN | SYMBOLIC);
        let newest = operands.iter().max().map_or(0, |operand| operand.vertex());
        let Self { words, tables, vertices, .. } = self;
        let place = words.len();
        words.extend([0, kind << FLAG_BITS | flags]);
        words.extend(operands.iter().map(|operand| operand.0));
        let own = &words[place + 1..];
        let is_same =
            |&other: &u32| own.iter().zip(&words[other as usize + 1..]).all(|(a, b)| a == b);
        let hash = |&other: &u32| fingerprint(vertex(words, tables, other as usize));
        let found = match words[newest] {
            0 => {
                words[newest] = place as u32;
                place as u32
            }
            first if is_same(&first) => first,
            _ => *vertices.entry(fingerprint(own), is_same, hash).or_insert(place as u32).get(),
        };
        if found as usize != place {
            words.truncate(place);
        }
        Value::at(found as usize, flags)
    }

    /// For each pair, whether some of a few hundred settings of the variables tell its values apart.
    pub fn are_shown_to_differ(&self, pairs: &[[Value; 2]]) -> Vec<bool> {
        let is_exact = |pair: &[Value; 2]| pair.iter().all(|&it| self.flags(it) & SYMBOLIC == 0);
        let operands =
            |place| vertex(&self.words, &self.tables, place)[1..].iter().map(|&it| Value(it));
        let mut waiting: Vec<Value> = pairs.iter().copied().filter(is_exact).flatten().collect();
        let mut cone = HashSet::new();
        while let Some(value) = waiting.pop() {
            if value.vertex() != 0 && cone.insert(value.vertex() as u32) {
                waiting.extend(operands(value.vertex()));
            }
        }
        let mut cone: Vec<u32> = cone.into_iter().collect();
        cone.sort_unstable();
        let (mut waves, mut rows) = (vec![0u64; self.words.len()], Vec::new());
        let wave =
            |waves: &[u64], it: Value| waves[it.vertex()] ^ (u64::from(it.0) & 1).wrapping_neg();
        let mut differ = vec![false; pairs.len()];
        for round in 0..8 {
            for place in cone.iter().map(|&place| place as usize) {
                let Some(table) = (self.words[place + 1] >> FLAG_BITS).checked_sub(FIRST_TABLE)
                else {
                    waves[place] = fingerprint((round, place));
                    continue;
                };
                rows.clear();
                rows.extend(self.table(table).rows().map(|row| u64::from(row).wrapping_neg()));
                for input in operands(place).map(|operand| wave(&waves, operand)) {
                    let half = rows.len() / 2;
                    (0..half)
                        .for_each(|at| rows[at] = rows[2 * at] & !input | rows[2 * at + 1] & input);
                    rows.truncate(half);
                }
                waves[place] = rows[0];
            }
            for (pair, differs) in pairs.iter().zip(&mut differ) {
                *differs |= is_exact(pair) && wave(&waves, pair[0]) != wave(&waves, pair[1]);
            }
        }
        differ
    }
}

/// The word with its kind and flags, and its operands.
fn vertex<'w>(words: &'w [u32], tables: &[TruthTable], place: usize) -> &'w [u32] {
    let operands = match words[place + 1] >> FLAG_BITS {
        VARIABLE => 0,
        PAIR => 2,
        kind => tables[(kind - FIRST_TABLE) as usize].inputs(),
    };
    &words[place + 1..][..=operands]
}
