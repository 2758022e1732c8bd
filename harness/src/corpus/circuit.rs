//! A corpus as a circuit: the cells that tools link it against, and the judging of what they write.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3;

use super::Corpus;
use super::linked::{Cells, DesignFiles, Judgement, LinkQuestion, Stubs, Terms, ask};
use crate::support::home;

impl Corpus {
    pub fn cells(&self) -> Result<&Cells> {
        if let Some(cells) = self.answers.cells.get() {
            return Ok(cells);
        }
        let scratch = home::scratch_folder()?;
        let folder = scratch.path();
        let Stubs { tops, in_verilog, in_liberty } =
            ask(self.design(&self.liberty), LinkQuestion::Stubs(folder.into()))?;
        let liberty = [Stubs::liberty(folder)].into_iter().chain(self.liberty.clone()).collect();
        let cells = Cells {
            liberty,
            verilog: Stubs::verilog(folder),
            tops,
            in_verilog,
            in_liberty,
            _folder: scratch,
        };
        Ok(self.answers.cells.get_or_init(|| cells))
    }

    /// Whether the netlist in `written` is this circuit.
    pub fn judge(&self, written: &Path, terms: Terms) -> Result<Judgement> {
        let mut hash = Xxh3::new();
        io::copy(&mut File::open(written)?, &mut hash)?;
        let hash = hash.digest128();
        let mut known = self.answers.judgements.lock().expect("no judging panicked");
        if let Some((.., judgement)) = known.iter().find(|it| (it.0, &it.1) == (hash, &terms)) {
            return Ok(judgement.clone());
        }
        let liberty = if terms.had_stubs { &self.cells()?.liberty } else { &self.liberty };
        let question = LinkQuestion::Judge(written.into(), terms.clone());
        let judgement: Judgement = ask(self.design(liberty), question)?;
        known.push((hash, terms, judgement.clone()));
        Ok(judgement)
    }

    fn design(&self, liberty: &[PathBuf]) -> DesignFiles {
        let paths = |paths: &[PathBuf]| paths.iter().map(OsString::from).collect();
        DesignFiles {
            files: paths(&self.files),
            defines: self.defines.clone(),
            include_dirs: paths(&self.include_dirs),
            liberty: paths(liberty),
        }
    }
}
