//! A file that changes while it is read is an error, wherever the reader stands by then.

use crate::*;
use gatebench_hand::netlist::Backend;
use gatebench_hand::netlist::backend::{Builder, SyntaxError};
use std::fs::{self, File};
use std::path::Path;
use std::sync::Once;
use std::time::SystemTime;

/// Acts before it parses its first chunk.
struct Interrupted<Action>(Once, Action);

impl<Action: Fn() + Sync> Backend for Interrupted<Action> {
    fn name(&self) -> &'static str {
        "interrupted"
    }

    fn parse(&self, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
        self.0.call_once(&self.1);
        Hand::default().parse(builder)
    }
}

fn cells(name: &str) -> String {
    module(&format!("{name} u (.A(a));\n").repeat(2000))
}

fn read_during(top: &str, change: impl Fn(&Path) + Sync) -> Result<Netlist, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cells.v");
    fs::write(folder.path().join("includes.v"), "`include \"cells.v\"").unwrap();
    fs::write(&path, cells("INV")).unwrap();
    File::options().write(true).open(&path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let sources = [Source::file(folder.path().join(top))];
    read_in_chunks(&Interrupted(Once::new(), || change(&path)), &sources, &Options::default(), 200)
}

#[test]
fn a_file_that_is_overwritten_is_refused() {
    for top in ["cells.v", "includes.v"] {
        for text in [cells("BUF"), cells("NAND"), cells("1"), String::new()] {
            let error = read_during(top, |path| fs::write(path, &text).unwrap()).unwrap_err();
            assert_error(&error, 1, "changed while it was being read");
            assert!(error.file().ends_with("cells.v"));
        }
    }
}

#[test]
fn a_file_whose_name_is_taken_over_is_read_whole() {
    let replace = |path: &Path| {
        fs::write(path.with_extension("new"), cells("BUF")).unwrap();
        fs::rename(path.with_extension("new"), path).unwrap();
    };
    assert_eq!(read_during("cells.v", replace).unwrap().digest(), netlist(cells("INV")).digest());
}
