//! The reader as a library user meets it, through the hand-written backend.

mod bytes;
mod changing_files;
mod diagnostics;
mod fast_path;
mod kept_text;
mod large_modules;
mod limits;
mod model;
mod preprocessor;
mod threads;

use gatebench_hand::Hand;
use gatebench_hand::netlist::backend::read_in_chunks;
use gatebench_hand::netlist::{Diagnostic, Netlist, Options, Source, read};

/// Reads `text`, and checks that small chunks on several threads give the same answer.
fn try_read(text: impl AsRef<[u8]>, options: &Options) -> Result<Netlist, Diagnostic> {
    let sources = [Source::bytes("top.v", text.as_ref())];
    let whole = read(&Hand::default(), &sources, options);
    let mut threaded = options.clone();
    threaded.threads = 3;
    for chunk_bytes in [1, 7, 40] {
        let cut = read_in_chunks(&Hand::default(), &sources, &threaded, chunk_bytes);
        assert_eq!(outcome(&cut), outcome(&whole), "in chunks of {chunk_bytes} bytes");
    }
    whole
}

/// Everything that must not depend on how the text was cut.
fn outcome(result: &Result<Netlist, Diagnostic>) -> String {
    let place = |d: &Diagnostic| format!("{}:{}:{}", d.file().display(), d.line(), d.column());
    match result {
        Err(error) => place(error),
        Ok(netlist) => {
            let warnings: Vec<_> =
                netlist.warnings().iter().map(|w| place(w) + w.message()).collect();
            format!("{netlist:?} {} {:?} {warnings:?}", netlist.digest(), instance_lines(netlist))
        }
    }
}

fn instance_lines(netlist: &Netlist) -> Vec<u64> {
    netlist
        .modules()
        .flat_map(|module| module.instances())
        .map(|instance| instance.line())
        .collect()
}

fn netlist(text: impl AsRef<[u8]>) -> Netlist {
    try_read(text, &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn error(text: impl AsRef<[u8]>) -> Diagnostic {
    try_read(text, &Options::default()).unwrap_err()
}

fn module(body: &str) -> String {
    format!("module m;\n{body}\nendmodule\n")
}

#[track_caller]
fn assert_same(text: impl AsRef<[u8]>, plain: &str) {
    assert_eq!(netlist(text).digest(), netlist(plain).digest());
}

#[track_caller]
fn assert_error(error: &Diagnostic, line: u64, words: &str) {
    assert!(error.line() == line && error.to_string().contains(words), "{error}");
}
