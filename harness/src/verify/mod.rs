//! The checks of `gatebench verify`.

mod yosys;

use std::fmt;
use std::fs;
use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result};
use gatebench_netlist::{Backend, Design, Diagnostic, Netlist, Options, Source, Style, Unpacked};
use gatebench_worker::backends;

pub use self::yosys::check as yosys;

pub enum Conclusion {
    Passed(String),
    Warned(String),
    Failed(String),
    NotMade(String),
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed(what) => write!(f, "ok: {what}"),
            Self::Warned(what) => write!(f, "warning: {what}"),
            Self::Failed(what) => write!(f, "FAILED: {what}"),
            Self::NotMade(why) => write!(f, "this check was not made: {why}"),
        }
    }
}

/// A design that can be read again and again.
pub struct Rereadable {
    design: Design,
    /// For each file that is a stream, all that it held.
    streamed: Vec<Option<Vec<u8>>>,
}

type ReadResult = Result<Netlist, Diagnostic>;

impl Rereadable {
    pub fn new(design: Design) -> Result<Self> {
        let drain =
            |path: &Path| drain(path).with_context(|| format!("cannot read {}", path.display()));
        let streamed = design.files.iter().map(|path| drain(path)).collect::<Result<_>>()?;
        Ok(Self { design, streamed })
    }

    pub fn read(&self, backend: &dyn Backend) -> ReadResult {
        let files = self.design.files.iter().zip(&self.streamed).zip(self.design.sources());
        let sources = files.map(|((path, streamed), source)| match streamed {
            Some(bytes) if path == "-" => Source::bytes("<stdin>", &bytes[..]),
            Some(bytes) => Source::bytes(path, &bytes[..]),
            None => source,
        });
        backends::read(backend, &sources.collect::<Vec<_>>(), &self.design.options)
    }

    fn open(&self, file: usize) -> io::Result<Unpacked> {
        match &self.streamed[file] {
            Some(bytes) => Unpacked::new(Cursor::new(bytes.clone())),
            None => Unpacked::open(&self.design.files[file]),
        }
    }
}

fn drain(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    if path == "-" {
        io::stdin().read_to_end(&mut bytes)?;
    } else if fs::metadata(path)?.is_file() {
        return Ok(None);
    } else {
        bytes = fs::read(path)?;
    }
    Ok(Some(bytes))
}

/// Whether `others` come to the `outcome` that the backend called `name` came to.
pub fn backends(
    subject: &Rereadable,
    name: &str,
    outcome: &ReadResult,
    others: &[Box<dyn Backend>],
) -> Conclusion {
    for other in others {
        if let Some(how) = disagreement(outcome.as_ref(), subject.read(&**other).as_ref()) {
            return Conclusion::Failed(format!("{name} and {} differ: {how}", other.name()));
        }
    }
    let names: Vec<&str> =
        [name].into_iter().chain(others.iter().map(|other| other.name())).collect();
    Conclusion::Passed(match outcome {
        Ok(netlist) => format!("{} all give the digest {}", names.join(", "), netlist.digest()),
        Err(error) => format!("{} all refuse line {}", names.join(", "), error.line()),
    })
}

/// Whether the netlist is the same after it was written, in each style, and parsed again.
pub fn round_trip(netlist: &Netlist, backend: &dyn Backend, threads: usize) -> Result<Conclusion> {
    let mut options = Options::default();
    options.threads = threads;
    for (name, style) in [("compact", Style::Compact), ("pyverilog", Style::Pyverilog)] {
        let mut text = Vec::new();
        netlist.write(&mut text, style, threads)?;
        let reread = backends::read(backend, &[Source::bytes("<written>", text)], &options);
        if let Some(how) = disagreement(Ok(netlist), reread.as_ref()) {
            return Ok(Conclusion::Failed(format!(
                "the original and the {name} style differ: {how}"
            )));
        }
    }
    Ok(Conclusion::Passed("both styles keep the digest".to_owned()))
}

fn disagreement(
    first: Result<&Netlist, &Diagnostic>,
    second: Result<&Netlist, &Diagnostic>,
) -> Option<String> {
    match (first, second) {
        (Ok(first), Ok(second)) => match first.first_difference(second) {
            Some(difference) => Some(difference.to_string()),
            None => {
                let (first, second) = (first.counts(), second.counts());
                (first != second).then(|| format!("the first has {first:?}, the second {second:?}"))
            }
        },
        (Err(first), Err(second)) => ((first.file(), first.line())
            != (second.file(), second.line()))
            .then(|| format!("they refuse different lines\n{first}\n{second}")),
        (Err(error), Ok(_)) => Some(format!("only the first is refused\n{error}")),
        (Ok(_), Err(error)) => Some(format!("only the second is refused\n{error}")),
    }
}
