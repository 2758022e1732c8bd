//! Writes a netlist as Verilog, a segment at a time.

mod declarations;
mod instances;
mod printer;
mod spelling;
mod trees;

pub(crate) use printer::snippet;
pub(crate) use spelling::is_identifier;

use crate::Netlist;
use crate::model::segment::RunKind;
use crate::model::{Context, Scope};
use printer::Printer;
use spelling::Spellings;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError, Weak, mpsc};
use std::thread;

/// Segments that each thread may have rendered before they are written.
const SEGMENTS_AHEAD: usize = 4;

/// The layout of written Verilog. Every style keeps the netlist's digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// One line for each instance.
    #[default]
    Compact,
    /// The bytes of pyverilog's code generator, except where that would change the meaning.
    Pyverilog,
}

impl Netlist {
    /// Writes the netlist as Verilog, on `threads` threads or, with 0, on all cores.
    ///
    /// The bytes do not depend on `threads`. They reach `out` in large blocks, so it needs no buffer.
    pub fn write(&self, out: &mut dyn Write, style: Style, threads: usize) -> io::Result<()> {
        let threads = crate::memory::usable_threads(threads);
        let scopes = self.modules.iter().map(|_| Mutex::default()).collect();
        let segments = self.segments.partition_point(|segment| segment.source.is_some());
        let job =
            Job { netlist: self, style, segments, shapes: Spellings::of_shapes(self), scopes };
        match threads.min(segments) {
            0 | 1 => job.write_here(out),
            threads => job.write_in_parallel(out, threads),
        }?;
        out.flush()
    }
}

struct Job<'a> {
    netlist: &'a Netlist,
    style: Style,
    /// Those that were read. A side segment is written with its module.
    segments: usize,
    shapes: Spellings,
    /// The spellings of each module's names, for as long as some thread is at work on it.
    scopes: Vec<Mutex<Weak<Spellings>>>,
}

/// What one thread keeps from a segment to the next: a module's index and its spellings.
type Held = Option<(usize, Arc<Spellings>)>;

impl Job<'_> {
    fn write_here(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut text, mut held) = (Vec::new(), None);
        (0..self.segments).try_for_each(|segment| {
            text = self.render(segment, std::mem::take(&mut text), &mut held);
            out.write_all(&text)
        })
    }

    /// Segments are dealt out in turn, so taking from the threads in turn restores their order.
    fn write_in_parallel(&self, out: &mut dyn Write, threads: usize) -> io::Result<()> {
        let segments = self.segments;
        thread::scope(|scope| {
            let mut lanes = Vec::new();
            for first in 0..threads {
                let (send_full, full) = mpsc::channel();
                let (send_empty, empty) = mpsc::channel();
                (0..SEGMENTS_AHEAD).for_each(|_| drop(send_empty.send(Vec::new())));
                thread::Builder::new().spawn_scoped(scope, move || {
                    let mut held = None;
                    let mut turns = (first..segments).step_by(threads).zip(empty);
                    // Sending fails only after a write did, which the caller hears of.
                    turns
                        .try_for_each(|(at, text)| send_full.send(self.render(at, text, &mut held)))
                })?;
                lanes.push((full, send_empty));
            }
            lanes.iter().cycle().take(segments).try_for_each(|(full, send_empty)| {
                let text = full.recv().map_err(io::Error::other)?;
                out.write_all(&text)?;
                // A thread that has had its last turn needs no more buffers.
                drop(send_empty.send(text));
                Ok(())
            })
        })
    }

    /// Replaces `text` with that of one segment.
    fn render(&self, index: usize, mut text: Vec<u8>, held: &mut Held) -> Vec<u8> {
        text.clear();
        let (segment, modules) = (&self.netlist.segments[index], &self.netlist.modules);
        let first = modules.partition_point(|module| (module.end.segment as usize) < index);
        let stretches = segment.runs.split_inclusive(|run| run.kind == RunKind::EndModule);
        for (module, runs) in (first..).zip(stretches) {
            let scope = modules.get(module).map_or(Scope::empty(), |entry| &entry.scope);
            let (_, scoped) = match held.take() {
                Some(same) if same.0 == module => held.insert(same),
                _ => held.insert((module, self.spellings(module, scope))),
            };
            let context = Context { netlist: self.netlist, segment, scope };
            let mut printer = Printer::new(text, context, self.style, &self.shapes, scoped);
            runs.iter().for_each(|run| printer.run(run));
            text = printer.out;
        }
        text
    }

    fn spellings(&self, module: usize, scope: &Scope) -> Arc<Spellings> {
        let make = || Arc::new(Spellings::of(scope.names.by_id()));
        let Some(shared) = self.scopes.get(module) else { return make() };
        let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let spellings = shared.upgrade().unwrap_or_else(make);
        *shared = Arc::downgrade(&spellings);
        spellings
    }
}
