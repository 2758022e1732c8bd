//! The loop that each thread runs: it takes whichever step of whichever chunk is due.
//!
//! Two steps see the chunks in order, and so have one thread at a time: the feed and the sequencer.
//! Nobody waits for either. A chunk that is parsed before its turn is set down, and whoever brings
//! the missing one admits both.

use super::feed::{Feed, Return};
use super::job::{self, Job};
use super::library::LibraryFolders;
use super::sequencer::{Admission, Plan, Sequencer};
use super::{Options, serial_time, warnings};
use crate::pool::Pool;
use crate::{Backend, Diagnostic, Netlist};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

struct Pipeline<'a> {
    backend: &'a dyn Backend,
    /// Bounds the memory of chunks that wait for an earlier one.
    most_jobs: usize,
    state: Mutex<PipelineState<'a>>,
    changed: Condvar,
    pool: Pool,
}

#[derive(Default)]
struct PipelineState<'a> {
    /// Each is absent while a thread uses it.
    feed: Option<Box<Feed<'a>>>,
    sequencer: Option<Box<Sequencer>>,
    /// Chunks are numbered as the feed gives them. Those below `valid_from` were wrong guesses.
    fed: u64,
    admitted: u64,
    valid_from: u64,
    back: Option<Return>,
    parsed: BTreeMap<u64, Box<Job>>,
    planned: VecDeque<(Box<Job>, Plan)>,
    #[expect(clippy::vec_box, reason = "a job is large, and moves under the lock")]
    idle: Vec<Box<Job>>,
    busy_jobs: usize,
    unstarted_threads: usize,
    /// Waking costs a system call even when nobody waits.
    waiting_threads: usize,
    has_failed: bool,
    has_panicked: bool,
}

type Guard<'p, 'a> = MutexGuard<'p, PipelineState<'a>>;

/// Gives nothing if the text must be read again, with no list cut.
pub(super) fn run(
    backend: &dyn Backend,
    feed: Feed<'_>,
    threads: usize,
    options: &Options,
) -> Result<Option<Netlist>, Diagnostic> {
    let (feed, sequencer) = (
        Some(Box::new(feed)),
        Some(Box::new(Sequencer::new(options.strict, threads, backend.cpu_in_use()))),
    );
    let state = Mutex::new(PipelineState { feed, sequencer, ..PipelineState::default() });
    let most_jobs = threads.saturating_add(threads / 2);
    let pipeline =
        Pipeline { backend, most_jobs, state, changed: Condvar::new(), pool: Pool::default() };
    let mut libraries = LibraryFolders::new(options);
    loop {
        pipeline.lock().unstarted_threads = threads - 1;
        thread::scope(|scope| pipeline.work(scope));
        let state = &mut *pipeline.lock();
        let cells = state.idle.iter().flat_map(|job| job.cells());
        let found = libraries.sources_for(cells, state.idle.iter().flat_map(|job| job.modules()));
        if found.is_empty() || state.has_failed {
            break;
        }
        state.feed.as_mut().expect(AT_REST).preprocessor.sources.extend(found);
    }

    let PipelineState { feed, sequencer, idle, .. } = std::mem::take(&mut *pipeline.lock());
    if sequencer.as_ref().expect(AT_REST).has_misplaced_directive {
        return Ok(None);
    }
    serial_time::count(|| {
        let preprocessor = feed.expect(AT_REST).preprocessor;
        // What looks like a fault in the text may come of a change to its file.
        preprocessor.check_unchanged()?;
        let mut netlist = sequencer.expect(AT_REST).finish()?;
        job::gather(&mut netlist, idle.into_iter().map(|job| *job).collect());
        netlist.warnings.extend(warnings::of_repeated_modules(&netlist));
        netlist.warnings.extend(libraries.warnings);
        netlist.removed_hash = preprocessor.removed_hash();
        netlist.folder = std::env::current_dir().unwrap_or_default();
        netlist.has_untaken = preprocessor.has_untaken;
        netlist.sources = preprocessor.sources;
        netlist.includes = preprocessor.includes.into_iter().collect();
        Ok(Some(netlist))
    })
}

const AT_REST: &str = "no thread is at work";

impl PipelineState<'_> {
    fn can_feed(&self) -> bool {
        let has_more = |feed: &Feed<'_>| self.back.is_some() || feed.has_more();
        !self.has_failed && self.feed.as_deref().is_some_and(has_more)
    }

    fn retire(&mut self, job: Box<Job>) {
        self.idle.push(job);
        self.busy_jobs -= 1;
    }
}

impl<'a> Pipeline<'a> {
    #[inline(never)]
    fn work<'scope>(&'scope self, scope: &'scope thread::Scope<'scope, '_>) {
        let _alarm = PanicAlarm(self);
        let mut state = self.lock();
        while !state.has_panicked {
            let can_feed = state.can_feed() && state.busy_jobs < self.most_jobs;
            // Chunks are finished in order, so one that waits only ever waits for a running thread.
            let should_finish =
                state.planned.front().is_some_and(|(_, plan)| !can_feed || plan.is_ready());
            state = if state.sequencer.is_some() && state.parsed.contains_key(&state.admitted) {
                self.admit(state)
            } else if should_finish {
                self.finish(state)
            } else if can_feed {
                self.parse(state, scope)
            } else if state.busy_jobs == 0 {
                return self.release(state);
            } else {
                state.waiting_threads += 1;
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.waiting_threads -= 1;
                state
            };
        }
    }

    fn parse<'scope>(
        &'scope self,
        mut state: Guard<'scope, 'a>,
        scope: &'scope thread::Scope<'scope, '_>,
    ) -> Guard<'scope, 'a> {
        let (mut job, number, supply, starts_thread) = serial_time::count(|| {
            let (mut feed, back) = (state.feed.take().expect("it can feed"), state.back.take());
            let (mut job, number) = (state.idle.pop().unwrap_or_default(), state.fed);
            (state.fed, state.busy_jobs) = (number + 1, state.busy_jobs + 1);
            self.release(state);
            let supply = feed.next(back, &mut job.parsed.chunk);
            let mut state = self.lock();
            // A thread is started only when text remains, so a small file costs none.
            let starts_thread =
                feed.has_more() && feed.preprocessor.has_much_text() && state.unstarted_threads > 0;
            state.unstarted_threads -= usize::from(starts_thread);
            state.feed = Some(feed);
            self.release(state);
            (job, number, supply, starts_thread)
        });
        if starts_thread {
            // Where the system refuses a thread, the ones that run do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, move || self.work(scope));
        }
        job.parse(supply, self.backend);
        let mut state = self.lock();
        state.parsed.insert(number, job);
        state
    }

    fn admit<'p>(&'p self, mut state: Guard<'p, 'a>) -> Guard<'p, 'a> {
        serial_time::count(|| {
            let number = state.admitted;
            let mut job = state.parsed.remove(&number).expect("it is parsed");
            state.admitted += 1;
            if number < state.valid_from || state.has_failed {
                state.retire(job);
                return state;
            }
            let mut sequencer = state.sequencer.take().expect("it is free");
            self.release(state);
            job.scopes.drain(..).for_each(|scope| sequencer.file_scope(scope));
            let origin = std::mem::take(&mut job.origin);
            let admission = sequencer.admit(&mut job.parsed, origin, self.backend);
            let mut state = self.lock();
            state.sequencer = Some(sequencer);
            match admission {
                Admission::Planned(plan) => {
                    state.planned.push_back((job, plan));
                    return state;
                }
                Admission::PutAside => {}
                Admission::Refused(back) => {
                    (state.back, state.valid_from) = (Some(back), state.fed)
                }
                Admission::Failed => state.has_failed = true,
            }
            state.retire(job);
            state
        })
    }

    fn finish<'p>(&'p self, mut state: Guard<'p, 'a>) -> Guard<'p, 'a> {
        let (mut job, plan) = state.planned.pop_front().expect("one is planned");
        self.release(state);
        job.finish(plan, &self.pool, self.backend.cpu_in_use());
        let mut state = self.lock();
        state.retire(job);
        state
    }

    fn lock(&self) -> Guard<'_, 'a> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Unlocks, and wakes a thread if there is work for it, or all if there will be none.
    fn release(&self, state: Guard<'_, 'a>) {
        let has_work =
            state.can_feed() && state.busy_jobs < self.most_jobs || !state.planned.is_empty();
        let (is_over, is_awaited) =
            (state.busy_jobs == 0 || state.has_panicked, state.waiting_threads > 0);
        drop(state);
        if is_awaited && is_over {
            self.changed.notify_all();
        } else if is_awaited && has_work {
            self.changed.notify_one();
        }
    }
}

/// Ends the other threads if this one panics, since they would wait for its chunk for good.
struct PanicAlarm<'p, 'a>(&'p Pipeline<'a>);

impl Drop for PanicAlarm<'_, '_> {
    fn drop(&mut self) {
        if thread::panicking() {
            let mut state = self.0.lock();
            state.has_panicked = true;
            self.0.release(state);
        }
    }
}
