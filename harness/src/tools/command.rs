//! From an entry's argument list to a command that can run.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use super::config::{PLACEHOLDERS, ToolEntry};
use super::{drivers, python};
use crate::corpus::Corpus;
use crate::corpus::linked::Cells;
use crate::process::Invocation;
use crate::support::home;

/// What the placeholders stand for in one run.
#[derive(Default)]
pub struct Placeholders {
    pub inputs: Vec<PathBuf>,
    pub defines: Vec<String>,
    pub includes: Vec<PathBuf>,
    pub output: PathBuf,
    pub cell: String,
    pub liberty: Vec<PathBuf>,
    pub stubs: Option<PathBuf>,
    pub tops: Vec<String>,
    pub scratch: PathBuf,
    pub venv: Option<PathBuf>,
}

impl Placeholders {
    /// Names a corpus's files: as they are, or for an isolated tool by plain links in `scratch`.
    pub fn with_corpus(mut self, corpus: &Corpus, isolate: bool) -> Result<Self> {
        self.defines = corpus.defines.clone();
        if !isolate {
            (self.inputs, self.includes) = (corpus.files.clone(), corpus.include_dirs.clone());
            return Ok(self);
        }
        for (index, file) in corpus.files.iter().enumerate() {
            let folder = PathBuf::from(format!("input{index}"));
            fs::create_dir(self.scratch.join(&folder))?;
            let link = folder.join(plain_name(file));
            symlink(file, self.scratch.join(&link))?;
            self.inputs.push(link);
        }
        // Beside a link, a tool would not find the files that the original includes.
        let mut folders: Vec<&Path> =
            corpus.files.iter().filter_map(|file| file.parent()).collect();
        folders.dedup();
        folders.extend(corpus.include_dirs.iter().map(PathBuf::as_path));
        for (index, folder) in folders.into_iter().enumerate() {
            let link = PathBuf::from(format!("include{index}"));
            symlink(folder, self.scratch.join(&link))?;
            self.includes.push(link);
        }
        if let Ok(relative) = self.output.strip_prefix(&self.scratch) {
            self.output = relative.to_owned();
        }
        Ok(self)
    }

    /// Names the cells' definitions, for an isolated tool by plain links in `scratch`.
    pub fn with_cells(mut self, cells: &Cells, isolate: bool) -> io::Result<Self> {
        let named = |file: &PathBuf, link: String| match isolate {
            true => symlink(file, self.scratch.join(&link)).map(|()| link.into()),
            false => Ok(file.clone()),
        };
        let libraries = cells.liberty.iter().enumerate();
        let libraries = libraries.map(|(index, file)| named(file, format!("cells{index}.lib")));
        self.liberty = libraries.collect::<io::Result<_>>()?;
        self.stubs = Some(named(&cells.verilog, "stubs.v".into())?);
        self.tops.clone_from(&cells.tops);
        Ok(self)
    }

    /// `folder` is where a tool runs that is not isolated.
    pub fn fill(
        &self,
        entry: &ToolEntry,
        words: &[String],
        folder: Option<&Path>,
    ) -> Result<Invocation> {
        let mut invocation = Invocation::default();
        for word in words {
            invocation.argv.extend(self.expand(word)?);
        }
        if let Some(venv) = &self.venv {
            python::activate(venv, &mut invocation);
        }
        for (name, value) in &entry.env {
            invocation.env.push((name.clone(), self.expand(value)?.join(OsStr::new("\n"))));
        }
        if entry.built_in {
            invocation.env_remove = python::foreign_settings();
            // Some tools paste their script's path into a command, so it needs a plain one.
            symlink(drivers::folder()?, self.scratch.join("drivers"))
                .with_context(home::cannot_write)?;
        }
        let folder = if entry.isolate { Some(self.scratch.as_path()) } else { folder };
        invocation.folder = folder.map(Path::to_owned);
        Ok(invocation)
    }

    /// A word is repeated for each value of its placeholder. Values are never expanded again.
    fn expand(&self, word: &str) -> Result<Vec<OsString>> {
        let positions = PLACEHOLDERS.map(|name| Some((word.find(&format!("{{{name}}}"))?, name)));
        let Some((start, name)) = positions.into_iter().flatten().min() else {
            return Ok(vec![word.into()]);
        };
        let rests = self.expand(&word[start + name.len() + 2..])?;
        let mut words = Vec::new();
        for value in self.lookup(name)? {
            let joined = |rest| [OsStr::new(&word[..start]), &value, rest].into_iter().collect();
            words.extend(rests.iter().map(|rest| -> OsString { joined(rest) }));
        }
        Ok(words)
    }

    /// A file with one path on each line, for more paths than a command line can hold.
    fn list(&self, name: &str, paths: &[PathBuf]) -> Result<OsString> {
        let mut text = Vec::new();
        for path in paths {
            let line = path.as_os_str().as_encoded_bytes();
            ensure!(!line.contains(&b'\n'), "a list cannot hold the line break in {path:?}");
            text.extend([line, b"\n"].concat());
        }
        let file = self.scratch.join(name);
        fs::write(&file, text).with_context(home::cannot_write)?;
        Ok(file.into())
    }

    fn lookup(&self, name: &str) -> Result<Vec<OsString>> {
        Ok(match name {
            "input" => self.inputs.iter().map(Into::into).collect(),
            "input-list" => vec![self.list(name, &self.inputs)?],
            "include-list" => vec![self.list(name, &self.includes)?],
            "define" => self.defines.iter().map(Into::into).collect(),
            "include" => self.includes.iter().map(Into::into).collect(),
            "output" => vec![self.output.clone().into()],
            "cell" => vec![self.cell.clone().into()],
            "liberty" => self.liberty.iter().map(Into::into).collect(),
            "stubs" => self.stubs.iter().map(Into::into).collect(),
            "top" => self.tops.iter().map(Into::into).collect(),
            "scratch" => vec![self.scratch.clone().into()],
            "python" => {
                let own = self.venv.as_deref().map(python::interpreter_of);
                vec![own.unwrap_or_else(python::interpreter).into()]
            }
            "drivers" => vec![drivers::folder()?.into()],
            _ => unreachable!("`{name}` is not in PLACEHOLDERS"),
        })
    }
}

/// A name that means nothing special to a yosys script, Tcl or a glob.
fn plain_name(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    stem.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect::<String>() + ".v"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_repeat_their_word_and_values_stay_text() {
        let inputs = vec!["a b.v".into(), "{cell}.v".into()];
        let values = Placeholders { inputs, cell: "INV".into(), ..Placeholders::default() };
        assert_eq!(values.expand("{input}:{cell}").unwrap(), ["a b.v:INV", "{cell}.v:INV"]);
        assert_eq!(values.expand("{print}").unwrap(), ["{print}"]);
        assert!(values.expand("-D{define}").unwrap().is_empty());
    }
}
