//! The original style: the sources' own bytes, with only the edited statements changed.
//!
//! The sources are preprocessed again, and each segment's text is checked against its hash. Where
//! the model has changed, the planner turns the difference into patches, which the splicer applies
//! as it copies the file. Only a few segments are in memory at a time.

mod headers;
mod instances;
mod layout;
mod lists;
mod planner;
mod splicer;
mod statements;
mod window;

use super::changed::{has_changed, may_have_changed};
use super::printer::added_modules;
use crate::diagnostic::Location;
use crate::model::Context;
use crate::model::segment::{RunKind, SourceRange};
use crate::read::replay::Replay;
use crate::{Diagnostic, Netlist, Source};
use bstr::ByteSlice;
use layout::Layouts;
use planner::{Memory, Planner};
use splicer::Splicer;
use std::io::{self, Write};
use std::ops::Range;
use window::Window;

pub(super) struct Original<'a> {
    netlist: &'a Netlist,
    replay: Replay<'a>,
    /// The ranges of the segments that were read.
    ranges: Vec<&'a SourceRange>,
    memory: Memory<'a>,
    next_source: usize,
    next_segment: usize,
    /// The length of all text so far.
    offset: u64,
    /// Whether the last file's last line has no end.
    is_mid_line: bool,
}

pub(super) fn write(netlist: &Netlist, out: &mut dyn Write) -> io::Result<()> {
    let mut original = Original::new(netlist)?;
    for index in 0..netlist.sources.iter().filter(|source| source.is_design()).count() {
        original.next_file(out, index > 0)?;
    }
    original.finish()
}

fn failure(error: Diagnostic) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}

fn changed(place: Location) -> io::Error {
    let message =
        "the source has changed since it was read, so the original style cannot be written";
    let hint = "read it again, or write the compact style";
    failure(Diagnostic::error(place, message).with_hint(hint))
}

impl<'a> Original<'a> {
    pub fn new(netlist: &'a Netlist) -> io::Result<Self> {
        Ok(Self {
            netlist,
            replay: Replay::new(netlist).map_err(failure)?,
            ranges: netlist.segments.iter().map_while(|segment| segment.source.as_ref()).collect(),
            memory: Memory { layouts: Layouts::of(netlist), renames: None },
            next_source: 0,
            next_segment: 0,
            offset: 0,
            is_mid_line: false,
        })
    }

    /// Writes the next file that is no library. With `joins`, it goes on from the one before.
    pub fn next_file(&mut self, out: &mut dyn Write, joins: bool) -> io::Result<()> {
        self.pass_libraries()?;
        if joins && self.is_mid_line {
            out.write_all(b"\n")?;
        }
        self.is_mid_line = self.source(Splicer::new(out, joins))?;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.pass_libraries()?;
        let is_same = self.replay.removed_hash() == self.netlist.removed_hash
            && self.next_segment == self.ranges.len();
        match self.netlist.sources.first().filter(|_| !is_same) {
            Some(first) => Err(changed(Location::start_of(first.name.clone()))),
            None => Ok(()),
        }
    }

    fn pass_libraries(&mut self) -> io::Result<()> {
        while self.netlist.sources.get(self.next_source).is_some_and(|source| !source.is_design()) {
            self.source(Splicer::new(&mut io::sink(), false))?;
        }
        Ok(())
    }

    /// Says whether what it wrote ends inside a line.
    fn source(&mut self, mut splicer: Splicer<'_>) -> io::Result<bool> {
        let source: &Source = &self.netlist.sources[self.next_source];
        self.next_source += 1;
        let mut window = Window::new(source, self.offset);
        let mut is_complete = false;
        while !is_complete {
            is_complete = window.load(&mut self.replay).map_err(|error| {
                failure(error.with_suffix(", on reading again for the original style"))
            })?;
            while let Some(unit) = self.next_unit(window.end(), is_complete) {
                self.unit(unit, &mut window, &mut splicer)?;
            }
        }
        self.offset = window.end();
        if !window.text().is_empty() {
            return Err(changed(window.location(0)));
        }
        splicer.copy_to(window.raw(), window.raw().end())?;
        if source.is_design()
            && !self.netlist.sources[self.next_source..].iter().any(Source::is_design)
        {
            let mut added = added_modules(self.netlist, super::Style::Compact);
            added.pop();
            splicer.append_lines(&added.replace("\n", window.line_end()), window.line_end());
        }
        splicer.finish()
    }

    /// The segments to handle next, once they and the one after them are loaded.
    fn next_unit(&self, loaded: u64, is_complete: bool) -> Option<Range<usize>> {
        let (first, segments) = (self.next_segment, &self.netlist.segments);
        let modules = self.netlist.read_modules();
        let is_loaded = |segment: usize| {
            self.ranges.get(segment).is_some_and(|range| range.bytes.end <= loaded)
        };
        let mut last = first;
        while is_loaded(last) {
            // A list of wires may be cut at a comma. A module goes or is copied in one piece.
            let next = segments.get(last + 1).filter(|next| next.source.is_some());
            let is_cut = next.is_some_and(|next| {
                next.declarators.names.len() > 0 && next.declarators.continues(0)
            });
            let open =
                modules.get(modules.partition_point(|entry| entry.end.segment as usize <= last));
            let whole = open.filter(|entry| {
                let is_copied = entry.edits.as_ref().is_some_and(|edits| !edits.copies.is_empty());
                entry.header.segment as usize <= last && (entry.is_removed() || is_copied)
            });
            last = match whole {
                Some(entry) => entry.end.segment as usize,
                None if is_cut => last + 1,
                None => return (is_complete || is_loaded(last + 1)).then_some(first..last + 1),
            };
        }
        None
    }

    fn unit(
        &mut self,
        unit: Range<usize>,
        window: &mut Window<'_>,
        splicer: &mut Splicer<'_>,
    ) -> io::Result<()> {
        let (start, mut length) = (self.ranges[unit.start].bytes.start, 0);
        for &range in &self.ranges[unit.clone()] {
            let span = length..(range.bytes.end - start) as usize;
            if start != window.start()
                || SourceRange::new(range.bytes.start, &window.text()[span.clone()]) != *range
            {
                return Err(changed(window.location(span.start)));
            }
            length = span.end;
        }
        self.next_segment = unit.end;
        let runs = || unit.clone().flat_map(|segment| self.netlist.runs_of(segment));
        if self.netlist.is_edited && runs().any(|(context, run)| self.needs_a_look(context, run)) {
            let runs: Vec<_> = runs().collect();
            let planner = Planner::new(window, length, &mut self.memory);
            splicer.apply(window.raw(), planner.plan(&runs).map_err(failure)?)?;
        }
        splicer.copy_to(window.raw(), window.position_before(length))?;
        window.advance(length, splicer.position());
        Ok(())
    }

    fn needs_a_look(&self, context: Context<'_>, run: usize) -> bool {
        let run = &context.segment.runs[run];
        let is_frame = matches!(run.kind, RunKind::Header | RunKind::EndModule);
        may_have_changed(context, run.kind)
            && (is_frame || has_changed(context, run.kind, run.entries.clone()))
            || self.memory.layouts.sample_in(context, run).is_some()
    }
}
