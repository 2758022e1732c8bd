//! The loop that each thread runs, and the joining of what the threads made.

use super::chunk::Chunk;
use super::preprocess::Preprocessor;
use super::resolve::Resolver;
use super::sequencer::{Parsed, Sequencer};
use super::turnstile::{Ticket, Turnstile};
use super::{seal, warnings};
use crate::model::Scope;
use crate::model::segment::Segment;
use crate::{Backend, Diagnostic, Netlist};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

struct Pipeline<'a> {
    backend: &'a dyn Backend,
    /// Under one lock, so that tickets are in the order of the chunks.
    feed: Mutex<(Preprocessor<'a>, Turnstile<Sequencer>)>,
    has_failed: AtomicBool,
    /// Finished segments and scopes, each with its index in the netlist.
    segments: Mutex<Vec<(usize, Segment)>>,
    scopes: Mutex<Vec<(usize, Scope)>>,
}

const UNPOISONED: &str = "no thread has panicked";

pub(super) fn run(
    backend: &dyn Backend,
    preprocessor: Preprocessor<'_>,
    threads: usize,
    strict: bool,
) -> Result<Netlist, Diagnostic> {
    let pipeline = Pipeline {
        backend,
        feed: Mutex::new((preprocessor, Turnstile::new(Sequencer::new(strict)))),
        has_failed: AtomicBool::new(false),
        segments: Mutex::default(),
        scopes: Mutex::default(),
    };
    thread::scope(|scope| pipeline.work(scope, threads - 1));

    let (_, mut turnstile) = pipeline.feed.into_inner().expect(UNPOISONED);
    let mut netlist = turnstile.ticket().in_turn(Sequencer::finish)?;
    let mut segments = pipeline.segments.into_inner().expect(UNPOISONED);
    segments.sort_unstable_by_key(|(index, _)| *index);
    netlist.segments = segments.into_iter().map(|(_, segment)| segment).collect();
    for (index, scope) in pipeline.scopes.into_inner().expect(UNPOISONED) {
        netlist.modules[index].scope = scope;
    }
    netlist.warnings.extend(warnings::of_repeated_modules(&netlist));
    Ok(netlist)
}

impl Pipeline<'_> {
    /// Takes chunks until there are none. A thread starts the next one only when it sees that text
    /// remains, so a small file costs no threads.
    #[inline(never)]
    fn work<'scope>(
        &'scope self,
        scope: &'scope thread::Scope<'scope, '_>,
        mut spare_threads: usize,
    ) {
        let mut parsed = Parsed::default();
        let mut resolver = Resolver::default();
        while let Some((ticket, text_remains)) = self.next_chunk(&mut parsed.chunk) {
            if text_remains && spare_threads > 0 {
                let others = std::mem::take(&mut spare_threads) - 1;
                // Where the system refuses a thread, the ones that run do its share.
                let _ =
                    thread::Builder::new().spawn_scoped(scope, move || self.work(scope, others));
            }
            parsed.parse(self.backend);
            let plan = ticket.in_turn(|sequencer| {
                let plan = sequencer.admit(&mut parsed, self.backend);
                self.has_failed.store(sequencer.has_failed(), Ordering::Relaxed);
                plan
            });
            drop(ticket);
            let Some(plan) = plan else { continue };
            let closed = resolver.resolve(&parsed.draft, &parsed.chunk.padded, plan.parts);
            let segment = seal::seal(&mut parsed.draft, &parsed.chunk, &resolver);
            self.scopes.lock().expect(UNPOISONED).extend(closed);
            self.segments.lock().expect(UNPOISONED).push((plan.segment, segment));
        }
    }

    fn next_chunk(&self, chunk: &mut Chunk) -> Option<(Ticket<Sequencer>, bool)> {
        let (preprocessor, turnstile) = &mut *self.feed.lock().expect(UNPOISONED);
        if preprocessor.is_done() || self.has_failed.load(Ordering::Relaxed) {
            return None;
        }
        preprocessor.fill(chunk);
        Some((turnstile.ticket(), !preprocessor.is_done()))
    }
}
