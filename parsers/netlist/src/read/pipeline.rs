//! The loop that each thread runs, and the joining of what the threads made.

use super::chunk::Chunk;
use super::library::LibraryFolders;
use super::preprocess::Preprocessor;
use super::resolve::Resolver;
use super::seal::Sealer;
use super::sequencer::{Parsed, Sequencer};
use super::turnstile::{Ticket, Turnstile};
use super::{Options, warnings};
use crate::model::Scope;
use crate::model::segment::{Segment, SourceRange};
use crate::model::shapes::Shapes;
use crate::{Backend, Diagnostic, Netlist, ShapeId};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

struct Pipeline<'a> {
    backend: &'a dyn Backend,
    /// Under one lock, so that tickets are in the order of the chunks.
    feed: Mutex<(Preprocessor<'a>, Turnstile<Sequencer>)>,
    has_failed: AtomicBool,
    harvests: Mutex<Vec<Harvest>>,
}

/// What one thread made.
#[derive(Default)]
struct Harvest {
    segments: Vec<Segment>,
    /// The table that the segments' shapes are in.
    shapes: Shapes,
    scopes: Vec<Vec<Scope>>,
}

const UNPOISONED: &str = "no thread has panicked";

pub(super) fn run(
    backend: &dyn Backend,
    preprocessor: Preprocessor<'_>,
    threads: usize,
    options: &Options,
) -> Result<Netlist, Diagnostic> {
    let pipeline = Pipeline {
        backend,
        feed: Mutex::new((preprocessor, Turnstile::new(Sequencer::new(options.strict)))),
        has_failed: AtomicBool::new(false),
        harvests: Mutex::default(),
    };
    let mut libraries = LibraryFolders::new(options);
    loop {
        thread::scope(|scope| pipeline.work(scope, threads - 1));
        let harvests = pipeline.harvests.lock().expect(UNPOISONED);
        let cells = harvests.iter().flat_map(Harvest::cells);
        let found = libraries.sources_for(cells, harvests.iter().flat_map(Harvest::modules));
        if found.is_empty() || pipeline.has_failed.load(Ordering::Relaxed) {
            break;
        }
        pipeline.feed.lock().expect(UNPOISONED).0.sources.extend(found);
    }

    let (preprocessor, mut turnstile) = pipeline.feed.into_inner().expect(UNPOISONED);
    let mut netlist = turnstile.ticket().in_turn(Sequencer::finish)?;
    gather(&mut netlist, pipeline.harvests.into_inner().expect(UNPOISONED));
    netlist.warnings.extend(warnings::of_repeated_modules(&netlist));
    netlist.warnings.extend(libraries.warnings);
    netlist.removed_hash = preprocessor.removed_hash();
    netlist.sources = preprocessor.sources;
    Ok(netlist)
}

/// Shapes are numbered in the order of their first instances, whichever threads met them.
fn gather(netlist: &mut Netlist, harvests: Vec<Harvest>) {
    let (mut segments, mut tables) = (Vec::new(), Vec::new());
    for (thread, harvest) in harvests.into_iter().enumerate() {
        segments.extend(harvest.segments.into_iter().map(|segment| (segment, thread)));
        tables.push((vec![None; harvest.shapes.len()], harvest.shapes));
        for scope in harvest.scopes.into_iter().flatten() {
            let module = scope.module.index();
            netlist.modules[module].scope = scope;
        }
    }
    segments.sort_by_cached_key(|(segment, _)| segment.number);
    for (segment, thread) in &mut segments {
        let (adopted, table) = &mut tables[*thread];
        for id in &mut segment.instances.shape_ids {
            *id = *adopted[id.index()].get_or_insert_with(|| netlist.shapes.adopt(table, *id));
        }
    }
    netlist.segments = segments.into_iter().map(|(segment, _)| segment).collect();
}

impl Harvest {
    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        let shapes = (0..self.shapes.len() as u32).map(|id| self.shapes.get(ShapeId(id)));
        shapes.filter(|shape| !shape.is_primitive()).map(|shape| &**shape.cell())
    }

    fn modules(&self) -> impl Iterator<Item = &[u8]> {
        self.segments.iter().flat_map(|segment| {
            segment.headers.iter().map(|header| segment.symbols.get(header.name))
        })
    }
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
        let (mut resolver, mut sealer) = (Resolver::default(), Sealer::default());
        let mut harvest = Harvest::default();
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
            harvest.scopes.push(closed);
            let text = &parsed.chunk.text()[..(plan.text.end - plan.text.start) as usize];
            harvest.segments.push(Segment {
                number: plan.segment as u32,
                source: Some(SourceRange::new(plan.text.start, text)),
                ..sealer.seal(&mut parsed.draft, &parsed.chunk, &resolver)
            });
        }
        harvest.shapes = parsed.draft.shapes;
        self.harvests.lock().expect(UNPOISONED).push(harvest);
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
