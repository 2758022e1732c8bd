//! What to parse: files and preprocessor options, from the command line or from file lists.

mod words;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gatebench_netlist::Options;

use self::words::Word;

use crate::support::terminal::say;

/// Lists that name each other twice would otherwise be read an exponential number of times.
const MAX_LISTS: usize = 10_000;
const MAX_LIST_DEPTH: usize = 64;

#[derive(Default)]
pub struct Design {
    /// `-` is standard input.
    pub files: Vec<PathBuf>,
    pub options: Options,
    /// The file lists that are being read, outermost first.
    open_lists: Vec<PathBuf>,
    lists_read: usize,
}

/// What the paths in a file list start from.
#[derive(Clone, Copy)]
pub enum RelativeTo {
    WorkingFolder,
    List,
}

/// Reads `NAME[=VALUE]`.
pub fn define(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    ensure!(is_name, "{name:?} is not the name of a macro");
    Ok((name.to_owned(), value.to_owned()))
}

impl Design {
    /// Adds what the file list at `path` names, as simulators do.
    pub fn add_list(&mut self, path: &Path, relative_to: RelativeTo) -> Result<()> {
        // A pipe has no canonical path.
        let identity = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        ensure!(
            !self.open_lists.contains(&identity),
            "the file list {} includes itself",
            path.display()
        );
        ensure!(
            self.open_lists.len() < MAX_LIST_DEPTH,
            "file lists nest more than {MAX_LIST_DEPTH} deep"
        );
        ensure!(self.lists_read < MAX_LISTS, "there are more than {MAX_LISTS} file lists");
        let text = fs::read(path)
            .with_context(|| format!("cannot read the file list {}", path.display()))?;
        let base = match relative_to {
            RelativeTo::WorkingFolder => None,
            RelativeTo::List => path.parent(),
        };
        self.lists_read += 1;
        self.open_lists.push(identity);
        let mut words = words::split(&text);
        while let Some(word) = words.next() {
            let place = format!("{}:{}:{}", path.display(), word.line, word.column);
            self.add_entry(&word, &mut words, base.unwrap_or(Path::new("")), &place)
                .context(place)?;
        }
        self.open_lists.pop();
        Ok(())
    }

    fn add_entry<'a>(
        &mut self,
        word: &Word<'a>,
        rest: &mut impl Iterator<Item = Word<'a>>,
        base: &Path,
        place: &str,
    ) -> Result<()> {
        let text = word.expand()?;
        let shown = String::from_utf8_lossy(&text);
        let path = |text: &[u8]| base.join(OsStr::from_bytes(text));
        let mut argument = || -> Result<PathBuf> {
            let next = rest.next().with_context(|| format!("{shown} needs a file"))?;
            Ok(path(&next.expand()?))
        };
        if let Some(folders) = text.strip_prefix(b"+incdir+") {
            self.options.include_dirs.extend(plus_separated(folders).map(path));
        } else if let Some(macros) = text.strip_prefix(b"+define+") {
            for text in plus_separated(macros) {
                self.options.defines.push(define(str::from_utf8(text)?)?);
            }
        } else {
            match &text[..] {
                b"-f" => self.add_list(&argument()?, RelativeTo::WorkingFolder)?,
                b"-F" => self.add_list(&argument()?, RelativeTo::List)?,
                b"-v" => self.files.push(argument()?),
                [b'+', ..] => say!("{place}: warning: {shown:?} is ignored"),
                // Skipping it might make its argument a file, or leave out a library.
                [b'-', ..] => {
                    bail!("a file list takes -f, -F, -v, +incdir+ and +define+, but not {shown:?}")
                }
                file => self.files.push(path(file)),
            }
        }
        Ok(())
    }
}

/// The parts of `a+b`. A `+` in a string separates nothing.
fn plus_separated(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut in_string = false;
    let separates = move |&byte: &u8| {
        in_string ^= byte == b'"';
        byte == b'+' && !in_string
    };
    text.split(separates).filter(|part| !part.is_empty())
}
