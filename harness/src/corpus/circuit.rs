//! A corpus as a circuit: the cells that tools link it against, and the judging of what they write.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3;

use super::Corpus;
use super::linked::{Cells, Design, Judgement, Question, Stubs, Terms, ask};
use crate::support::home;

impl Corpus {
    pub fn cells(&self) -> Result<&Cells> {
        if let Some(cells) = self.answers.cells.get() {
            return Ok(cells);
        }
        let scratch = home::scratch_folder()?;
        let folder = scratch.path();
        let Stubs { tops } = ask(self.design(&self.liberty), Question::Stubs(folder.into()))?;
        let liberty = [Stubs::liberty(folder)].into_iter().chain(self.liberty.clone()).collect();
        let cells = Cells { liberty, verilog: Stubs::verilog(folder), tops, _folder: scratch };
        Ok(self.answers.cells.get_or_init(|| cells))
    }

    /// Whether the netlist in `written` is this circuit.
    pub fn judge(&self, written: &Path, terms: Terms) -> Result<Judgement> {
        let hash = hash_of(written)?;
        let mut known = self.answers.judgements.lock().expect("no judging panicked");
        if let Some((.., judgement)) = known.iter().find(|it| (it.0, &it.1) == (hash, &terms)) {
            return Ok(judgement.clone());
        }
        let liberty = if terms.had_stubs { &self.cells()?.liberty } else { &self.liberty };
        let question = Question::Judge(written.into(), terms.clone());
        let judgement: Judgement = ask(self.design(liberty), question)?;
        known.push((hash, terms, judgement.clone()));
        Ok(judgement)
    }

    fn design(&self, liberty: &[PathBuf]) -> Design {
        let paths = |paths: &[PathBuf]| paths.iter().map(OsString::from).collect();
        Design {
            files: paths(&self.files),
            defines: self.defines.clone(),
            include_dirs: paths(&self.include_dirs),
            liberty: paths(liberty),
        }
    }
}

fn hash_of(file: &Path) -> io::Result<u128> {
    let (mut file, mut hash) = (BufReader::with_capacity(1 << 20, File::open(file)?), Xxh3::new());
    while let block @ [_, ..] = file.fill_buf()? {
        hash.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(hash.digest128())
}
