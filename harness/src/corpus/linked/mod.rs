//! Questions that need a corpus linked as a circuit.
//!
//! A child answers them, which keeps this process small and alive whatever a tool wrote.

mod conditional;
mod excuses;
mod judge;
mod stubs;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, bail};
use gatebench_circuit::Library;
use gatebench_hand::Hand;
use gatebench_netlist::{Netlist, Options, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::judge::{Judgement, Terms};
pub use self::stubs::{StubCounts, Stubs};
use crate::process::{Invocation, run_checked};
use crate::store::Limits;
use crate::support::home::{self, Scratch};
use crate::support::sys;

/// The user's limits are for the tools under test.
const TIMEOUT_SECONDS: f64 = 3600.0;

/// Paths are `OsString`s, which JSON can hold whatever their bytes.
#[derive(Serialize, Deserialize)]
pub(super) struct DesignFiles {
    pub files: Vec<OsString>,
    pub defines: Vec<String>,
    pub include_dirs: Vec<OsString>,
    pub liberty: Vec<OsString>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum LinkQuestion {
    /// Write [`Stubs`] into this folder.
    Stubs(OsString),
    /// Give a [`Judgement`] of this file.
    Judge(OsString, Terms),
}

/// What the child has answered, so that nothing is asked twice.
#[derive(Debug, Default)]
pub(super) struct Answers {
    pub cells: OnceLock<Cells>,
    /// By the hash of the written text.
    pub judgements: Mutex<Vec<(u128, Terms, Judgement)>>,
}

/// Definitions of all the cells that a corpus uses.
#[derive(Debug)]
pub struct Cells {
    /// Stubs for what the corpus's libraries lack, and then those libraries.
    pub liberty: Vec<PathBuf>,
    pub verilog: PathBuf,
    pub tops: Vec<String>,
    pub in_verilog: StubCounts,
    pub in_liberty: StubCounts,
    pub(super) _folder: Scratch,
}

pub(super) fn ask<T: DeserializeOwned>(design: DesignFiles, question: LinkQuestion) -> Result<T> {
    let scratch = home::scratch_folder()?;
    let file = scratch.path().join("question.json");
    fs::write(&file, serde_json::to_vec(&(design, question))?).with_context(home::cannot_write)?;
    let limits = Limits::with_timeout(TIMEOUT_SECONDS);
    let invocation = Invocation::new([sys::own_executable(), "link-corpus".into(), file.clone()]);
    if let Err(failure) = run_checked(&invocation, &limits)? {
        bail!("cannot link the corpus to check the tools: {}", failure.cause);
    }
    Ok(serde_json::from_slice(&fs::read(file)?)?)
}

/// The child's side: replaces the question in `file` with its answer.
pub fn serve(file: &Path) -> Result<()> {
    let (design, question): (DesignFiles, LinkQuestion) = serde_json::from_slice(&fs::read(file)?)?;
    let mut library = Library::default();
    library.take_pins_in_order();
    design.liberty.iter().try_for_each(|file| library.read(file))?;
    let original = design.read(&design.files);
    let answer = match question {
        // Tools must get their chance at a file that we refuse.
        LinkQuestion::Stubs(folder) => {
            serde_json::to_vec(&stubs::write(original.ok().as_ref(), &library, folder.as_ref())?)
        }
        LinkQuestion::Judge(written, terms) => {
            let written = design.read(&[written]);
            serde_json::to_vec(&judge::judge(original?, written, &design.files, &library, &terms))
        }
    };
    fs::write(file, answer?).with_context(home::cannot_write)
}

impl DesignFiles {
    fn read(&self, files: &[OsString]) -> Result<Netlist> {
        let mut options = Options::default();
        options.include_dirs = self.include_dirs.iter().map(PathBuf::from).collect();
        let defines = self.defines.iter().filter_map(|text| text.split_once('='));
        options.defines = defines.map(|(name, text)| (name.into(), text.into())).collect();
        let sources: Vec<Source> = files.iter().map(Source::file).collect();
        Ok(gatebench_netlist::read(&Hand::default(), &sources, &options)?)
    }
}
