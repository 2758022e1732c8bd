//! Writes a netlist as Verilog, a segment at a time.

mod changed;
mod declarations;
mod files;
mod instances;
mod original;
mod pragmas;
mod printer;
mod spelling;
mod style;
mod trees;

pub(crate) use printer::snippet;
pub(crate) use spelling::is_identifier;
pub use style::Style;

use crate::diagnostic::{Location, quoted};
use crate::model::Scope;
use crate::outline::pragmas::Pragmas;
use crate::{Diagnostic, ModuleId, Netlist, Root};
use printer::Printer;
use spelling::Spellings;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError, Weak, mpsc};
use std::thread;

/// Segments that each thread may have rendered before they are written.
const SEGMENTS_AHEAD: usize = 4;

impl Netlist {
    /// Writes the netlist as Verilog, on `threads` threads or, with 0, on all cores.
    ///
    /// The bytes do not depend on `threads`. They reach `out` in large blocks, so it needs no buffer.
    /// [`Self::write_warnings`] tells of comments that the style drops.
    ///
    /// # Errors
    /// Besides those of `out`, the original style fails with a [`Diagnostic`](crate::Diagnostic) inside
    /// the error if a source has changed, or if an edit lies in a macro's expansion or an included file.
    pub fn write(&self, out: &mut dyn Write, style: Style, threads: usize) -> io::Result<()> {
        if style == Style::Original {
            return original::write(self, out).and_then(|()| out.flush());
        }
        let threads = crate::memory::usable_threads(threads);
        let scopes = self.modules.iter().map(|_| Mutex::default()).collect();
        let segments = self.segments.partition_point(|segment| segment.source.is_some());
        let shapes = Spellings::of_shapes(self, style);
        let job = WriteJob { netlist: self, style, segments, shapes, scopes };
        match threads.min(segments) {
            0 | 1 => job.write_here(out),
            threads => job.write_in_parallel(out, threads),
        }?;
        out.write_all(&printer::added_modules(self, style))?;
        out.flush()
    }

    /// What a reader of the written text might not expect: that `style` drops comments that tools act
    /// on, and that modules whose last instance has gone are now tops.
    pub fn write_warnings(&self, style: Style) -> Vec<Diagnostic> {
        self.dropped_pragmas(style).into_iter().chain(self.new_tops()).collect()
    }

    fn new_tops(&self) -> Option<Diagnostic> {
        if self.indexes.abandoned.is_empty() {
            return None;
        }
        let mut orphans = self.roots(Root::Orphan);
        let (first, count) = (orphans.next()?, 1 + orphans.count());
        let (header, name) = (first.header().1, quoted(first.name()));
        let (line, column) = (header.line.into(), header.column.into());
        let message = format!(
            "module {name} has lost its last instance, and will be read as a top ({count} in all)"
        );
        let warning =
            Diagnostic::error(Location { file: header.file.clone(), line, column }, message);
        Some(
            warning.with_hint("--drop-dead, or remove_dead, removes unused modules").into_warning(),
        )
    }
}

struct WriteJob<'a> {
    netlist: &'a Netlist,
    style: Style,
    /// Those that were read. A side segment is written with its module.
    segments: usize,
    shapes: Spellings,
    /// The spellings of each module's names, for as long as some thread is at work on it.
    scopes: Vec<Mutex<Weak<Spellings>>>,
}

/// What one thread keeps from a segment to the next: a module and its spellings.
type Held = Option<(ModuleId, Arc<Spellings>)>;

impl WriteJob<'_> {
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
        let mut runs = self.netlist.runs_of(index).peekable();
        while let Some((context, first)) = runs.next() {
            let module = context.scope.module;
            let (_, scoped) = match held.take() {
                Some(same) if same.0 == module => held.insert(same),
                _ => held.insert((module, self.spellings(context.scope))),
            };
            let mut printer = Printer::new(text, context, self.style);
            printer.spellings = Some([&self.shapes, scoped]);
            printer.run(first);
            while let Some((_, number)) = runs.next_if(|(next, _)| next.scope.module == module) {
                printer.run(number);
            }
            text = printer.out;
        }
        let segment = &self.netlist.segments[index];
        let is_last = |pragmas: &&Pragmas| pragmas.run as usize >= segment.runs.len();
        if self.style != Style::Pyverilog {
            text.extend(segment.pragmas.iter().filter(is_last).flat_map(|last| &last.before));
        }
        text
    }

    fn spellings(&self, scope: &Scope) -> Arc<Spellings> {
        let make = || Arc::new(Spellings::of(scope.names.by_id(), self.netlist.cpu));
        let Some(shared) = self.scopes.get(scope.module.index()) else { return make() };
        let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let spellings = shared.upgrade().unwrap_or_else(make);
        *shared = Arc::downgrade(&spellings);
        spellings
    }
}
