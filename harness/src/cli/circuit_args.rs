//! The options of the commands that link a netlist, and what their output shares.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Result;
use gatebench_circuit::{Circuit, Gap, Library, Place};
use gatebench_netlist::Netlist;
use serde::Serialize;

use crate::support::terminal::{printable, say};

/// How many lines of one kind are shown without `--all`.
pub const SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(next_help_heading = "Linking")]
pub struct CircuitArgs {
    /// The top module [default: each module that nothing instantiates]
    #[arg(long, value_name = "MODULE")]
    top: Option<OsString>,
    /// Take pin directions and areas from this Liberty file, compressed or not
    #[arg(long, value_name = "FILE")]
    liberty: Vec<PathBuf>,
}

impl CircuitArgs {
    pub fn library(&self) -> Result<Library> {
        let mut library = Library::default();
        self.liberty.iter().try_for_each(|path| library.read(path))?;
        Ok(library)
    }

    pub fn top(&self) -> Option<&[u8]> {
        self.top.as_deref().map(OsStrExt::as_bytes)
    }

    pub fn link<'a>(&self, netlist: &'a Netlist, library: &'a Library) -> Result<Circuit<'a>> {
        Ok(Circuit::link(netlist, library, self.top())?)
    }
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Print one JSON object, with nothing left out
    #[arg(long)]
    pub json: bool,
    /// Do not shorten long lists
    #[arg(long)]
    all: bool,
}

impl ReportArgs {
    /// The first `most` of `lines`, and a line that counts the rest.
    pub fn shortened(
        &self,
        lines: impl ExactSizeIterator<Item = String>,
        most: usize,
        noun: &str,
    ) -> Vec<String> {
        let shown = self.shown(lines.len(), most);
        let rest = left_out(lines.len() - shown, noun);
        lines.take(shown).chain(rest).collect()
    }

    /// How many of `count` lines to show. A single line is not worth leaving out.
    pub fn shown(&self, count: usize, most: usize) -> usize {
        if self.all || count <= most + 1 { count } else { most }
    }

    /// The first few items of each kind. Those of one kind must stand together.
    pub fn by_kind<T: ToString>(
        &self,
        items: &[T],
        kind: impl Fn(&T) -> &'static str,
    ) -> Vec<String> {
        let shortened = |group: &[T]| {
            let noun = format!("of the kind {}", kind(&group[0]));
            self.shortened(group.iter().map(T::to_string), SHOWN, &noun)
        };
        items.chunk_by(|a, b| kind(a) == kind(b)).flat_map(shortened).collect()
    }

    pub fn warn_of(&self, gaps: &[Gap]) {
        let lines = gaps.iter().map(|gap| {
            format!("{}: warning: the answer may be incomplete: {}", gap.place, gap.message)
        });
        self.shortened(lines, SHOWN, "reasons").iter().for_each(|line| say!("{line}"));
    }
}

pub fn left_out(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("... and {count} more {noun}; --all lists them"))
}

/// `3 width, 1 undriven`.
pub fn tally<T>(items: &[T], kind: impl Fn(&T) -> &'static str) -> String {
    let groups = items.chunk_by(|a, b| kind(a) == kind(b));
    strings(groups.map(|group| format!("{} {}", group.len(), kind(&group[0])))).join(", ")
}

#[derive(Serialize)]
pub struct JsonPlace {
    file: String,
    line: u64,
}

impl From<&Place> for JsonPlace {
    fn from(place: &Place) -> Self {
        Self { file: place.file.display().to_string(), line: place.line }
    }
}

pub fn strings<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

pub fn print_lines(lines: &[String]) -> Result<()> {
    print(|out| lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line))))
}

/// A closed pipe is no error here: the exit status must tell the result even if no one reads on.
fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
