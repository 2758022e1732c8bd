//! The library, through its public items.

mod check;
mod diff;
mod editing;
mod liberty;
mod link;
mod logic;
mod properties;
mod simulated;
mod soundness;

use gatebench_circuit::{Circuit, Compared, Detail, Library};
use gatebench_hand::Hand;
use gatebench_netlist::{Netlist, Options, Source};

/// Cells that the tests' designs may use.
const CELLS: &str = r#"
  type (word) { base_type : array; bit_from : 3; bit_to : 0; }
  cell (BUF) { area : 1.5; pg_pin (VDD) { } pin (A) { direction : input; } pin (Y) { direction : output; } }
  cell (TRI) { pin (A, EN) { direction : input; } pin (Y) { direction : output; three_state : "!EN"; } }
  cell (PAD) { pin (IO) { direction : inout; } }
  cell (REG) { bus (D) { bus_type : word; direction : input; } bus (Q) { bus_type : word; direction : output; } }"#;

fn read(text: &str) -> Netlist {
    let source = Source::bytes("test.v", text);
    gatebench_netlist::read(&Hand::default(), &[source], &Options::default())
        .unwrap_or_else(|error| panic!("{error}"))
}

fn parsed(cells: &str) -> Library {
    let mut library = Library::default();
    library.parse("cells.lib", format!("library (cells) {{ {cells} }}").as_bytes()).unwrap();
    library
}

fn library() -> Library {
    parsed(CELLS)
}

fn with_circuit<T>(text: &str, ask: impl FnOnce(&Circuit<'_>) -> T) -> T {
    ask(&Circuit::link(&read(text), &library(), None).unwrap())
}

fn compare(old: &str, new: &str, top: Option<&[u8]>, ignored: &[Detail]) -> Compared {
    let (netlists, library) = ([old, new].map(read), library());
    let [old, new] =
        netlists.each_ref().map(|netlist| Circuit::link(netlist, &library, top).unwrap());
    gatebench_circuit::diff_ignoring(&old, &new, ignored).unwrap()
}

fn strings<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

fn differences(old: &str, new: &str) -> Vec<String> {
    strings(compare(old, new, None, &[]).differences)
}

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "{:?} lacks {part:?}", text.to_string());
}
