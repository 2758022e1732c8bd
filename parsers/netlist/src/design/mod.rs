//! What to read: files and options, named one by one or in the file lists of simulators.

mod flags;
mod words;

pub use flags::RelativeTo;

use crate::diagnostic::{Location, quoted};
use crate::{Diagnostic, Options, Source};
use bstr::ByteSlice;
use flags::Flag;
use std::fs;
use std::path::{Path, PathBuf};
use words::Words;

/// Lists that name each other twice would otherwise be read an exponential number of times.
const MAX_LISTS: usize = 10_000;
const MAX_LIST_DEPTH: usize = 64;

/// The files and options of one design. Start from the default, and add files and lists.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Design {
    /// The files, in order. `-` is standard input.
    pub files: Vec<PathBuf>,
    /// Those of `files` that hold cell models, as `-v` names them.
    pub library_files: Vec<PathBuf>,
    /// The macros and folders.
    pub options: Options,
    /// One warning for each entry of a list that was ignored.
    pub warnings: Vec<Diagnostic>,
    /// The file lists that are being read, outermost first.
    open_lists: Vec<PathBuf>,
    lists_read: usize,
}

impl Options {
    /// Reads `NAME[=VALUE]` as an entry of [`Self::defines`]. The value is 1 unless it is given.
    ///
    /// # Errors
    /// Says so if the name is not that of a macro.
    pub fn parse_define(text: &str) -> Result<(String, String), String> {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        if !crate::write::is_identifier(name.as_bytes()) {
            return Err(format!("{name:?} is not the name of a macro"));
        }
        Ok((name.to_owned(), value.to_owned()))
    }
}

impl Design {
    /// The files, as [`read`](crate::read) takes them.
    pub fn sources(&self) -> Vec<Source> {
        let libraries: hashbrown::HashSet<&PathBuf> = self.library_files.iter().collect();
        let source = |path: &PathBuf| {
            let source = if path == "-" { Source::stdin() } else { Source::file(path) };
            if libraries.contains(path) { source.library() } else { source }
        };
        self.files.iter().map(source).collect()
    }

    /// Adds a file of cell models.
    pub fn add_library_file(&mut self, path: PathBuf) {
        self.library_files.push(path.clone());
        self.files.push(path);
    }

    /// Adds what the file list at `path` names, as simulators do.
    ///
    /// # Errors
    /// Gives the first entry that cannot be followed, or the reason why a list cannot be read.
    pub fn add_list(&mut self, path: &Path, relative_to: RelativeTo) -> Result<(), Diagnostic> {
        self.add_list_named_at(path, relative_to, Location::start_of(path.into()))
    }

    fn add_list_named_at(
        &mut self,
        path: &Path,
        relative_to: RelativeTo,
        place: Location,
    ) -> Result<(), Diagnostic> {
        // A pipe has no canonical path.
        let identity = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let text = if self.open_lists.contains(&identity) {
            Err(format!("the file list {} includes itself", path.display()))
        } else if self.open_lists.len() >= MAX_LIST_DEPTH {
            Err(format!("file lists nest more than {MAX_LIST_DEPTH} deep"))
        } else if self.lists_read >= MAX_LISTS {
            Err(format!("there are more than {MAX_LISTS} file lists"))
        } else {
            fs::read(path)
                .map_err(|cause| format!("cannot read the file list {}: {cause}", path.display()))
        };
        let text = text.map_err(|cause| Diagnostic::error(place, cause))?;
        let base = path.parent().filter(|_| relative_to == RelativeTo::List);
        self.lists_read += 1;
        self.open_lists.push(identity);
        let outcome = self.add_entries(Words::new(path, &text, base.unwrap_or(Path::new(""))));
        self.open_lists.pop();
        outcome
    }

    fn add_entries(&mut self, mut words: Words<'_>) -> Result<(), Diagnostic> {
        while let Some((word, place)) = words.next()? {
            let error = |cause: String| Diagnostic::error(place.clone(), cause);
            let (flag, joined) = flags::parse(&word).map_err(error)?;
            let argument = match joined {
                Some(argument) => argument.to_vec(),
                None => match words.next()? {
                    Some((argument, _)) => argument,
                    None => return Err(error(format!("{} needs {}", word.as_bstr(), flag.noun()))),
                },
            };
            // Only an option that starts with `+` takes several values.
            let values = match word.starts_with(b"+") {
                true => plus_separated(&argument).collect(),
                false => vec![&argument[..]],
            };
            if flag == Flag::Ignored {
                self.warnings.push(error(format!("{} is ignored", quoted(&word))).into_warning());
            }
            for value in values {
                let (path, options) = (words.path(value), &mut self.options);
                match flag {
                    Flag::File => self.files.push(path),
                    Flag::LibraryFile => self.add_library_file(path),
                    Flag::LibraryFolder => options.library_dirs.push(path),
                    Flag::Extension => options.library_extensions.push(value.to_str_lossy().into()),
                    Flag::IncludeFolder => options.include_dirs.push(path),
                    Flag::Define => {
                        let text = value.to_str().map_err(|cause| error(cause.to_string()))?;
                        options.defines.push(Options::parse_define(text).map_err(error)?);
                    }
                    Flag::List(start) => self.add_list_named_at(&path, start, place.clone())?,
                    Flag::Ignored => {}
                }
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
