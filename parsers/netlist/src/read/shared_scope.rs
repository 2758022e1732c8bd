//! The names of a module that spans chunks, which threads add and look up side by side.
//!
//! A chunk copies its new names into blocks on its own, and only hands those over in turn, so ids
//! come out the same however the threads are timed. The hash table is brought up to date when a
//! chunk first looks something up, by all threads that need it then. Declarations mostly come before
//! all uses, so the table is made once, at its full size.

use super::serial_time;
use crate::model::names::{ABSENT, BLOCK, Block, Name, NameTable, Names, Slots};
use std::collections::BTreeSet;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

/// Blocks that a thread enters into the table before it asks for more.
const BLOCKS_AT_ONCE: usize = 32;

/// Hands out the shares of one module, in the order of its chunks.
pub(super) struct SharedScope {
    shared: Arc<Shared>,
    shares: u64,
    declaring_shares: u64,
}

/// One chunk's access to the module's names. Dropping it lets later chunks add theirs.
pub(super) struct Share {
    shared: Arc<Shared>,
    number: u64,
    /// The earlier chunks that declare names, and whether this one still has to.
    declaring_before: u64,
    must_declare: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    has_one_thread: bool,
}

#[derive(Default)]
struct State {
    /// The blocks for which `table` has no place.
    unshelved: Vec<Block>,
    blocks: usize,
    names: usize,
    table: Arc<Table>,
    /// The blocks that threads have begun to enter into `table`, and those that are in.
    claimed: usize,
    entered: usize,
    repeats: Vec<(u32, u32)>,
    non_nets: Vec<u32>,
    declared: u64,
    /// The first share that is not dropped, and the later ones that are.
    turn: u64,
    dropped: BTreeSet<u64>,
    /// Waking costs a system call even when nobody waits.
    waiting: usize,
}

#[derive(Default)]
pub(super) struct Table {
    slots: Slots,
    /// For all the ids that `slots` can hold. Each block is set once.
    shelf: Box<[OnceLock<Block>]>,
}

/// What a module's names come to.
pub(super) struct Closed {
    pub names: Names,
    pub repeats: Vec<(u32, u32)>,
    pub non_nets: Vec<u32>,
}

impl Table {
    /// The function from a block's number to it.
    #[inline(always)]
    fn blocks<'a>(&'a self) -> impl Fn(usize) -> &'a Block + Copy {
        let shelf = &self.shelf[..];
        move |number| shelf[number].get().expect("an id's block is set")
    }

    /// Writes the id of each of `names`, or [`ABSENT`], to `ids`, and says whether all were found.
    pub fn find_all(&self, names: &[Name], text: &[u8], ids: &mut [u32]) -> bool {
        if self.shelf.first().and_then(OnceLock::get).is_none() {
            ids.fill(ABSENT);
            return names.is_empty();
        }
        self.slots.find_all(names, text, ids, self.blocks())
    }
}

impl SharedScope {
    pub fn new(has_one_thread: bool) -> Self {
        let shared = Arc::new(Shared { has_one_thread, ..Shared::default() });
        Self { shared, shares: 0, declaring_shares: 0 }
    }

    /// The first share must begin with [`Share::start`], and counts as one that declares.
    pub fn share(&mut self, declares: bool) -> Share {
        let must_declare = declares || self.shares == 0;
        let share = Share {
            shared: self.shared.clone(),
            number: self.shares,
            declaring_before: self.declaring_shares,
            must_declare,
        };
        self.shares += 1;
        self.declaring_shares += u64::from(must_declare);
        share
    }
}

impl Share {
    pub fn is_first(&self) -> bool {
        self.number == 0
    }

    /// Whether the chunk's look-ups would have nothing to wait for.
    pub fn is_ready(&self) -> bool {
        self.lock().declared >= self.declaring_before
    }

    /// Takes over the names of the module's first chunk, which needed no other.
    pub fn start(&mut self, NameTable { names, slots, repeats }: NameTable, non_nets: &[u32]) {
        let mut first = State { repeats, non_nets: non_nets.to_vec(), ..State::default() };
        first.add(names.blocks);
        first.replace_table(slots);
        (first.claimed, first.entered, self.must_declare) = (first.blocks, first.blocks, false);
        self.change(self.lock(), |state| {
            // Later chunks may be done already, or be waiting.
            let before = std::mem::replace(state, first);
            (state.dropped, state.waiting) = (before.dropped, before.waiting);
            state.declared = before.declared + 1;
        });
    }

    /// Waits until earlier chunks have declared their names, and says how many the module has.
    pub fn names_before(&self) -> usize {
        self.wait(|state| state.declared >= self.declaring_before).names
    }

    /// Waits until earlier chunks have added all their names. Later ones then wait for this.
    pub fn wait_for_turn(&self) {
        drop(self.in_turn());
    }

    /// Adds names in turn, and gives the first id. `non_nets` count from that.
    pub fn add(&mut self, blocks: Vec<Block>, non_nets: &[u32]) -> u32 {
        let declares = std::mem::take(&mut self.must_declare);
        self.change(self.in_turn(), |state| {
            let first = (state.blocks * BLOCK) as u32;
            state.add(blocks);
            state.non_nets.extend(non_nets.iter().map(|index| first + index));
            state.declared += u64::from(declares);
            first
        })
    }

    /// The table of all names that have been added, which this thread helps to complete. If it has
    /// to grow for them, it also gets room for the names that are `coming`.
    pub fn table(&self, coming: usize) -> Arc<Table> {
        loop {
            let mut state =
                self.wait(|state| state.claimed < state.blocks || state.entered == state.claimed);
            if state.entered == state.blocks {
                return state.table.clone();
            }
            let (table, claim) = serial_time::count(|| state.claim(coming));
            drop(state);
            let mut repeats = Vec::new();
            if self.shared.has_one_thread {
                table.slots.enter_blocks::<false>(claim.clone(), table.blocks(), &mut repeats);
            } else {
                table.slots.enter_blocks::<true>(claim.clone(), table.blocks(), &mut repeats);
            }
            self.change(self.lock(), |state| {
                state.repeats.append(&mut repeats);
                state.entered += if Arc::ptr_eq(&table, &state.table) { claim.len() } else { 0 };
            });
        }
    }

    /// Ends the module, in its last chunk.
    pub fn close(self) -> Closed {
        self.wait_for_turn();
        drop(self.table(0));
        serial_time::count(|| {
            let mut state = std::mem::take(&mut *self.lock());
            let names = Names { blocks: state.take_blocks() };
            Closed { names, repeats: state.repeats, non_nets: state.non_nets }
        })
    }

    fn in_turn(&self) -> MutexGuard<'_, State> {
        self.wait(|state| state.turn == self.number)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.shared.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait(&self, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let mut state = self.lock();
        while !is_ready(&state) {
            state.waiting += 1;
            state = self.shared.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
        state
    }

    fn change<R>(
        &self,
        mut state: MutexGuard<'_, State>,
        action: impl FnOnce(&mut State) -> R,
    ) -> R {
        let result = serial_time::count(|| action(&mut state));
        if state.waiting > 0 {
            drop(state);
            self.shared.changed.notify_all();
        }
        result
    }
}

/// So a thread that fails, or even panics, holds up no other for good.
impl Drop for Share {
    fn drop(&mut self) {
        self.change(self.lock(), |state| {
            state.declared += u64::from(self.must_declare);
            state.dropped.insert(self.number);
            while state.dropped.remove(&state.turn) {
                state.turn += 1;
            }
        });
    }
}

impl State {
    fn add(&mut self, blocks: Vec<Block>) {
        for block in blocks {
            self.names += block.len();
            match self.table.shelf.get(self.blocks) {
                Some(place) => drop(place.set(block)),
                None => self.unshelved.push(block),
            }
            self.blocks += 1;
        }
    }

    /// Drops the table. Its blocks are copied if another thread still uses it, which is rare, since
    /// each table is twice as large as the last.
    fn take_blocks(&mut self) -> Vec<Block> {
        let shelf = Arc::try_unwrap(std::mem::take(&mut self.table))
            .map_or_else(|table| table.shelf.clone(), |table| table.shelf);
        let mut blocks = Vec::with_capacity(self.blocks);
        blocks.extend(shelf.into_iter().map_while(OnceLock::into_inner));
        blocks.extend(std::mem::take(&mut self.unshelved));
        blocks
    }

    fn replace_table(&mut self, slots: Slots) {
        let mut blocks = self.take_blocks().into_iter().map(OnceLock::from);
        let shelf = (0..slots.block_limit()).map(|_| blocks.next().unwrap_or_default()).collect();
        self.table = Arc::new(Table { slots, shelf });
        (self.claimed, self.entered) = (0, 0);
    }

    /// The next blocks to enter, in a table that has room for all.
    fn claim(&mut self, coming: usize) -> (Arc<Table>, std::ops::Range<usize>) {
        if !self.table.slots.has_room(self.names, self.blocks) {
            let blocks = self.blocks + coming.div_ceil(BLOCK);
            self.replace_table(self.table.slots.successor(self.names + coming, blocks));
        }
        let claim = self.claimed..self.blocks.min(self.claimed + BLOCKS_AT_ONCE);
        self.claimed = claim.end;
        (self.table.clone(), claim)
    }
}
