//! Modules large enough for batches of look-ups, tables that grow, and memory from slabs.

use crate::*;
use gatebench_hand::netlist::Style;
use std::collections::HashSet;

/// Short, of one vector, of several, and of more than are compared at once.
fn name(number: usize) -> String {
    let stem = "a_stem_of_sixteen".repeat([0, 0, 0, 0, 1, 1, 3, 9][number / 7 % 8]);
    format!("{stem}n{number}")
}

/// Some nets are declared first, some among the cells, some after their use, some twice and some never.
#[test]
fn each_pin_keeps_its_net_however_the_names_come() {
    const CELLS: usize = 40_000;
    let nets = |cell: usize| [cell * 7919 % (cell + 1), cell * 31 % CELLS, cell].map(name);
    let mut text: String =
        (0..CELLS).step_by(3).map(|net| format!("wire {};\n", name(net))).collect();
    for cell in 0..CELLS {
        let [a, b, y] = nets(cell);
        text += &format!("NAND2 u{cell} (.A({a}), .B({b}), .Y({y}));\n");
        if cell % 2 == 0 && cell > CELLS / 2 {
            text += &format!("wire {};\n", name(cell * 13 % CELLS));
        }
    }
    let sources = [Source::bytes("top.v", module(&text))];
    let (mut options, mut digests) = (Options::default(), HashSet::new());
    for (threads, chunk_bytes) in [(1, 192 << 10), (3, 192 << 10), (4, 9000)] {
        options.threads = threads;
        let netlist = read_in_chunks(&Hand::default(), &sources, &options, chunk_bytes).unwrap();
        assert_eq!(netlist.counts().nets, CELLS as u64);
        let mut written = Vec::new();
        netlist.write(&mut written, Style::Compact, 1).unwrap();
        let cells = |text: &str| -> Vec<String> {
            text.lines()
                .filter(|line| line.contains("NAND2"))
                .map(|line| line.trim().into())
                .collect()
        };
        assert!(cells(str::from_utf8(&written).unwrap()) == cells(&text));
        digests.insert(netlist.digest().to_string());
    }
    assert_eq!(digests.len(), 1);
}

/// The fast path's bitmaps hold 2 MiB.
#[test]
fn a_statement_longer_than_the_bitmaps_is_read() {
    let names: Vec<_> = (0..60_000).map(name).collect();
    let text = module(&format!("input {};\nINV u (.A({}));", names.join(", "), names[59_999]));
    assert!(text.len() > 2 << 20);
    let counts = read(&Hand::default(), &[Source::bytes("top.v", text)], &Options::default())
        .unwrap()
        .counts();
    assert_eq!((counts.nets, counts.connections), (60_000, 1));
}
