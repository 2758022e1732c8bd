//! The names of a module that spans chunks, which threads add and look up side by side.
//!
//! A chunk copies its new names on its own, and only hands those over in turn, so ids
//! come out the same however the threads are timed. The hash table is brought up to date when a
//! chunk first looks something up, by all threads that need it then. Declarations mostly come before
//! all uses, so the table is made once, at its full size.

use super::serial_time;
use crate::cpu::Cpu;
use crate::model::names::{ABSENT, BLOCK, Name, NameTable, Names, SharedNames, Slots};
use crate::pool::Pool;
use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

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
    state: Mutex<ScopeState>,
    changed: Condvar,
    has_one_thread: bool,
    cpu: Cpu,
}

#[derive(Default)]
struct ScopeState {
    /// The ids of each batch of names that was added, and one above them all.
    batches: Vec<Range<usize>>,
    bound: usize,
    names: usize,
    table: Arc<Table>,
    /// The last batches, which no thread has begun to enter into `table`.
    unclaimed: VecDeque<Names>,
    /// The batches that threads are entering.
    under_way: usize,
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
    /// For all the ids that `slots` can hold.
    names: SharedNames,
    /// False only before the first name is added.
    has_names: bool,
}

/// What a module's names come to.
pub(super) struct Closed {
    pub names: Names,
    pub repeats: Vec<(u32, u32)>,
    pub non_nets: Vec<u32>,
}

impl Table {
    fn new(slots: Slots, bound: usize) -> Self {
        let names = SharedNames::new(slots.block_limit(), bound / BLOCK);
        Self { slots, names, has_names: true }
    }

    /// Writes the id of each of `names`, or [`ABSENT`], to `ids`, and says whether all were found.
    pub fn find_all(&self, names: &[Name], text: &[u8], ids: &mut [u32]) -> bool {
        if !self.has_names {
            ids.fill(ABSENT);
            return names.is_empty();
        }
        self.slots.find_all(names, text, ids, self.names.store())
    }
}

impl SharedScope {
    pub fn new(has_one_thread: bool, cpu: Cpu) -> Self {
        let shared = Arc::new(Shared { has_one_thread, cpu, ..Shared::default() });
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
    pub fn start(&mut self, NameTable { names, slots, repeats, .. }: NameTable, non_nets: &[u32]) {
        let mut first =
            ScopeState { repeats, non_nets: non_nets.to_vec(), ..ScopeState::default() };
        first.add(names);
        if let Some(names) = first.unclaimed.pop_front() {
            first.table = Arc::new(Table::new(slots, first.bound));
            first.table.names.put(0, names);
        }
        self.must_declare = false;
        self.change(self.lock(), |state| {
            // Later chunks may be done already, or be waiting.
            let before = std::mem::replace(state, first);
            (state.dropped, state.waiting) = (before.dropped, before.waiting);
            state.declared = before.declared + 1;
        });
    }

    /// Waits until earlier chunks have declared their names, and says how many the module has. The
    /// last of them may first need the table, which this thread then helps to fill.
    pub fn names_before(&self, pool: &Pool) -> usize {
        loop {
            let is_due = |state: &ScopeState| state.declared >= self.declaring_before;
            let state = self.wait(|state| is_due(state) || state.can_claim());
            if is_due(&state) {
                return state.names;
            }
            self.enter_batch(state, 0, pool);
        }
    }

    /// Waits until earlier chunks have added all their names. Later ones then wait for this.
    pub fn wait_for_turn(&self) {
        drop(self.in_turn());
    }

    /// Adds names in turn, and gives the first id. `non_nets` count from that.
    pub fn add(&mut self, names: Names, non_nets: &[u32]) -> u32 {
        let declares = std::mem::take(&mut self.must_declare);
        self.change(self.in_turn(), |state| {
            let first = state.add(names) as u32;
            state.non_nets.extend(non_nets.iter().map(|index| first + index));
            state.declared += u64::from(declares);
            first
        })
    }

    /// The table of all names that have been added, which this thread helps to complete. If it has
    /// to grow for them, it also gets capacity for the names that are `coming`.
    pub fn table(&self, coming: usize, pool: &Pool) -> Arc<Table> {
        loop {
            let state = self.wait(|state| state.under_way == 0 || state.can_claim());
            if state.unclaimed.is_empty() {
                return state.table.clone();
            }
            self.enter_batch(state, coming, pool);
        }
    }

    fn enter_batch(&self, state: MutexGuard<'_, ScopeState>, coming: usize, pool: &Pool) {
        let ((names, ids), table) = self.change(state, |state| {
            (state.claim(coming, pool, self.shared.cpu), state.table.clone())
        });
        let mut claim = Claim { share: self, repeats: Vec::new() };
        // Locals go in reverse, so whoever sees the claim end finds the table given back.
        let (table, repeats) = (table, &mut claim.repeats);
        if ids.start == 0 {
            table.slots.map_now();
        }
        table.names.put(ids.start, names);
        if self.shared.has_one_thread {
            table.slots.enter_all::<false>(ids, table.names.store(), repeats);
        } else {
            table.slots.enter_all::<true>(ids, table.names.store(), repeats);
        }
    }

    /// Ends the module, in its last chunk.
    pub fn close(self, pool: &Pool) -> Closed {
        self.wait_for_turn();
        drop(self.table(0, pool));
        serial_time::count(|| {
            let ScopeState { table, bound, repeats, non_nets, .. } =
                std::mem::take(&mut *self.lock());
            let table = Arc::into_inner(table).expect("earlier chunks are done with it");
            Closed { names: table.names.into_names(bound), repeats, non_nets }
        })
    }

    fn in_turn(&self) -> MutexGuard<'_, ScopeState> {
        self.wait(|state| state.turn == self.number)
    }

    fn lock(&self) -> MutexGuard<'_, ScopeState> {
        self.shared.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait(&self, is_ready: impl Fn(&ScopeState) -> bool) -> MutexGuard<'_, ScopeState> {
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
        mut state: MutexGuard<'_, ScopeState>,
        action: impl FnOnce(&mut ScopeState) -> R,
    ) -> R {
        let result = serial_time::count(|| action(&mut state));
        if state.waiting > 0 {
            drop(state);
            self.shared.changed.notify_all();
        }
        result
    }
}

/// A batch that is being entered. It ends when this is dropped, and so also in a panic.
struct Claim<'a> {
    share: &'a Share,
    repeats: Vec<(u32, u32)>,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.share.change(self.share.lock(), |state| {
            state.repeats.append(&mut self.repeats);
            state.under_way -= 1;
        });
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

impl ScopeState {
    /// Gives the first id.
    fn add(&mut self, names: Names) -> usize {
        let first = self.bound.next_multiple_of(BLOCK);
        if names.bound() > 0 {
            (self.names, self.bound) = (self.names + names.bound(), first + names.bound());
            self.batches.push(first..self.bound);
            self.unclaimed.push_back(names);
        }
        first
    }

    fn has_capacity(&self) -> bool {
        self.table.slots.has_capacity(self.names, self.bound)
    }

    fn can_claim(&self) -> bool {
        !self.unclaimed.is_empty() && self.has_capacity()
    }

    /// The next batch to enter and its ids. If the table is too small, none may be under way.
    fn claim(&mut self, coming: usize, pool: &Pool, cpu: Cpu) -> (Names, Range<usize>) {
        if !self.has_capacity() {
            for ids in self.batches[..self.batches.len() - self.unclaimed.len()].iter().rev() {
                // Other threads may still be looking names up in the old table.
                self.unclaimed.push_front(match Arc::get_mut(&mut self.table) {
                    Some(table) => table.names.take(ids.clone()),
                    None => self.table.names.copy(ids.clone()),
                });
            }
            let slots =
                self.table.slots.successor(self.names + coming, self.bound + coming + BLOCK, cpu);
            self.table = Arc::new(Table::new(slots, self.bound));
            pool.heap_regains(self.names * size_of::<Name>());
        }
        let names = self.unclaimed.pop_front().expect("a batch is waiting");
        self.under_way += 1;
        (names, self.batches[self.batches.len() - self.unclaimed.len() - 1].clone())
    }
}
