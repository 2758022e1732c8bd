//! What `gatebench-netlist` does with a netlist. That takes a backend, so the tests live here.

mod digest;
mod editing;
mod ids;
mod pinned;
mod removal;
mod writer;

use gatebench_hand::Hand;
use gatebench_netlist::{Netlist, Options, Source, Style};

#[track_caller]
fn parse(text: &str) -> Netlist {
    let sources = [Source::bytes("test.v", text)];
    let netlist = gatebench_netlist::read(&Hand::default(), &sources, &Options::default());
    netlist.unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn parse_body(body: &str) -> Netlist {
    parse(&format!("module m (p);\n{body}\nendmodule\n"))
}

/// The netlist's text, after a check that it reads back the same.
#[track_caller]
fn written(netlist: &Netlist, style: Style) -> String {
    let mut text = Vec::new();
    netlist.write(&mut text, style, 1).unwrap();
    let text = String::from_utf8(text).unwrap();
    let reread = parse(&text);
    assert_eq!(netlist.first_difference(&reread), None);
    assert_eq!((netlist.counts(), netlist.digest()), (reread.counts(), reread.digest()));
    text
}

/// The lines between the header and `endmodule` of the only module, as one line.
#[track_caller]
fn written_body(netlist: &Netlist) -> String {
    let text = written(netlist, Style::Compact);
    let lines = text.lines().skip(1).take_while(|&line| line != "endmodule");
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}
