//! What a tool is given in place of the user's own input.

use anyhow::Result;

use super::Tool;
use crate::corpus::Corpus;
use crate::support::units::several;

impl Tool {
    /// A phrase for each thing that gatebench put in, so that the tool's row can say so.
    pub fn given(&self, corpus: &Corpus) -> Result<Vec<String>> {
        let mut given =
            Vec::from_iter(corpus.is_unpacked.then(|| "text unpacked off the clock".to_owned()));
        let entry = self.entry().filter(|_| self.missing().is_none());
        let takes = |placeholder| entry.is_some_and(|entry| entry.uses_any(&[placeholder]));
        let stubs = match (takes("liberty"), takes("stubs")) {
            (true, _) => corpus.cells()?.in_liberty,
            (false, true) => corpus.cells()?.in_verilog,
            (false, false) => return Ok(given),
        };
        if stubs.unknown > 0 {
            given.push(format!("stubs for {}", several(stubs.unknown, "cell")));
        }
        if stubs.replacing > 0 {
            given.push(format!("stubs in place of {}", several(stubs.replacing, "library cell")));
        }
        Ok(given)
    }
}
