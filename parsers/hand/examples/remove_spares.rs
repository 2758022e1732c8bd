//! Lists what the clock reaches, removes the spare cells and prints what is left.

use gatebench_hand::Hand;
use gatebench_netlist::{Options, Removal, Source, Style, read};
use std::error::Error;
use std::io::{self, Write};

const DESIGN: &str = "
module top (clk, d, q);
  input clk, d;
  output q;
  wire idle;
  DFF state (.CK(clk), .D(d), .Q(q));
  DFF spare_0 (.CK(clk), .D(1'b0), .Q(idle));
endmodule";

fn main() -> Result<(), Box<dyn Error>> {
    run(&mut io::stdout())
}

fn run(out: &mut dyn Write) -> Result<(), Box<dyn Error>> {
    let mut netlist =
        read(&Hand::default(), &[Source::bytes("top.v", DESIGN)], &Options::default())?;

    for module in netlist.modules() {
        let Some(clock) = module.nets().find(|net| net.name() == "clk") else { continue };
        for pin in module.pin_index().on(clock) {
            let name = pin.connection.pin().unwrap_or_default();
            writeln!(out, "// clk reaches {}.{name}", pin.instance.name())?;
        }
    }

    let removed = netlist.remove(&Removal::default().instance("spare_*"));
    writeln!(out, "// removed {} instance and {} wire", removed.instances, removed.nets)?;
    Ok(netlist.write(out, Style::Compact, 1)?)
}

#[test]
fn the_spare_and_its_wire_are_gone() {
    let mut out = Vec::new();
    run(&mut out).unwrap();
    let expected = "\
// clk reaches state.CK
// clk reaches spare_0.CK
// removed 1 instance and 1 wire
module top (clk, d, q);
  input clk, d;
  output q;
  DFF state (.CK(clk), .D(d), .Q(q));
endmodule

";
    assert_eq!(String::from_utf8(out).unwrap(), expected);
}
