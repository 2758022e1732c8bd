//! The speed of `hand` on netlists of one shape of text each: those that cost the most for each byte.

use std::io::{self, Write};

use anyhow::Result;

use super::measure::{Measurement, interleaved};
use crate::corpus::Corpus;
use crate::report::document::{Cell, Table};
use crate::store::figures::SECONDS;
use crate::support::terminal::say;
use crate::support::units::{number, times};
use crate::support::{home, output};
use crate::tools::Toolbox;

/// Each of these netlists is to the others of `bench` as 8.5 MB is to 340 MB.
const SHARE: u64 = 40;

pub fn speeds(size: u64, runs: u32) -> Result<Table> {
    let folder = home::folder("shapes")?;
    say!("Measuring slow shapes, whose netlists stay in {}", folder.display());
    let corpus = |shape: &TextShape| {
        let file = folder.join(shape.name.replace(' ', "_") + ".v");
        output::write_with(&file, |out| Ok(shape.write(size / SHARE, out)?))?;
        Corpus::from_files(shape.name, &[file])
    };
    let corpora = SHAPES.iter().map(corpus).collect::<Result<Vec<_>>>()?;
    let hand = Toolbox::load(None)?.get("hand@1")?;
    let measurement = |corpus| Measurement { tool: hand.clone(), corpus, runs };
    let rows = interleaved(&Vec::from_iter(corpora.iter().map(measurement)))?;
    let speed = |at: usize| Some(corpora[at].info.bytes as f64 / 1e6 / rows[at].median(SECONDS)?);
    let row = |(at, shape): (usize, &TextShape)| {
        let cost = speed(0).zip(speed(at)).map(|(ordinary, own)| ordinary / own);
        vec![Cell::text(shape.name), Cell::number(speed(at), number), Cell::number(cost, times)]
    };
    Ok(Table::new(
        &["Shape", "MB/s", "Time per byte"],
        SHAPES.iter().enumerate().map(row).collect(),
    ))
}

/// The text of a netlist's modules. `%M` is the module's number and `%I` the statement's. `%N` is any
/// net, `%B` any bit, and `%H` any four hexadecimal digits.
struct TextShape {
    name: &'static str,
    /// What comes before the statements of a module.
    head: &'static str,
    /// One of these is drawn for each statement.
    statements: &'static [&'static str],
    per_module: u64,
}

const PORTS: &str =
    "module m%M (clk, d, q);\n  input clk;\n  input [31:0] d;\n  output [31:0] q;\n";
const NETS_PER_MODULE: u64 = 1000;

const fn shape(name: &'static str, statements: &'static [&'static str]) -> TextShape {
    TextShape { name, head: PORTS, statements, per_module: NETS_PER_MODULE }
}

/// The others are set against the first.
const SHAPES: [TextShape; 10] = [
    shape(
        "ordinary cells",
        &[
            "  INV_X1 U%I ( .A(%N), .ZN(n%I) );\n",
            "  NAND2_X1 U%I ( .A1(%N), .A2(%N), .ZN(n%I) );\n",
            "  AOI22_X1 U%I ( .A1(%N), .A2(%N), .B1(%N), .B2(d[%B]), .ZN(n%I) );\n",
            "  DFF_X1 r_reg_%I_ ( .D(%N), .CK(clk), .Q(n%I), .QN() );\n",
        ],
    ),
    shape(
        "parameters and attributes",
        &[
            "  (* SOFT_HLUTNM = \"soft_lutpair%B\" *)\n  LUT4 #(\n    .INIT(16'h%H))\n    lut%I\n       (.I0(%N),\n        .I1(%N),\n        .I2(d[%B]),\n        .I3(%N),\n        .O(n%I));\n",
            "  LUT2 #(\n    .INIT(4'h6))\n    lut%I\n       (.I0(%N),\n        .I1(%N),\n        .O(n%I));\n",
            "  (* keep = 32'd1 *)\n  (* src = \"core.v:%I.3-%B.6\" *)\n  FDRE #(\n    .INIT(1'b0),\n    .IS_C_INVERTED(1'b0))\n    r%I\n       (.C(clk),\n        .CE(%N),\n        .D(%N),\n        .Q(n%I),\n        .R(1'b0));\n",
        ],
    ),
    shape(
        "defparams",
        &[
            "  lcell c%I (\n\t.dataa(%N),\n\t.datab(%N),\n\t.cin(gnd),\n\t.combout(n%I),\n\t.cout());\n  defparam c%I .lut_mask = 16'h%H;\n  defparam c%I .sum_lutc_input = \"datac\";\n",
            "  dffeas r%I (\n\t.clk(clk),\n\t.d(%N),\n\t.q(n%I));\n  defparam r%I .is_wysiwyg = \"true\";\n  defparam r%I .power_up = \"low\";\n",
        ],
    ),
    shape(
        "concatenations",
        &[
            "  add4 U%I ( .a({d[%B], d[%B], q[%B], %N}), .b({q[%B], q[%B], 1'b0, d[%B]}), .y(n%I) );\n",
            "  mux8 U%I ( .in({d[%B], d[%B], d[%B], d[%B], q[%B], q[%B], q[%B], q[%B]}),\n        .s({%N, d[7:6]}), .y(n%I) );\n",
        ],
    ),
    shape(
        "assigns with operators",
        &[
            "  assign n%I = %N & %N;\n",
            "  assign n%I = ~%N & d[%B];\n",
            "  assign n%I = ~(%N | %N);\n",
            "  assign n%I = %N ? %N : %N;\n",
            "  assign n%I = (%N ^ %N) | (%N & ~q[%B]);\n",
        ],
    ),
    shape(
        "gates without names",
        &[
            "  not (n%I, %N);\n",
            "  nand (n%I, %N, %N);\n",
            "  nand (n%I, %N, %N, d[%B]);\n",
            "  or (n%I, %N, %N);\n",
        ],
    ),
    shape(
        "an ifdef in each instance",
        &[
            "  inv_2 U%I (\n`ifdef USE_POWER_PINS\n    .VPWR(VPWR),\n    .VGND(VGND),\n`endif\n    .A(%N),\n    .Y(n%I));\n",
            "  nand2_1 U%I (\n`ifdef USE_POWER_PINS\n    .VPWR(VPWR),\n    .VGND(VGND),\n`endif\n    .A(%N),\n    .B(%N),\n    .Y(n%I));\n",
        ],
    ),
    shape("every cell different", &["  block_%M_%I U%I ( .a(%N), .b(%N), .y(n%I) );\n"]),
    TextShape {
        name: "modules of one instance",
        head: "module m%M (a, b, y);\n  input a, b;\n  output y;\n",
        statements: &[
            "  NAND2_X1 U1 ( .A1(a), .A2(b), .ZN(y) );\n",
            "  XOR2_X1 U1 ( .A(a), .B(b), .Z(y) );\n",
        ],
        per_module: 1,
    },
    TextShape {
        name: "a cell library",
        head: "`timescale 1ns / 1ps\n`celldefine\nmodule cell%M (Y, A, B);\n  output Y;\n  input A;\n  input B;\n`ifdef USE_POWER_PINS\n  inout VDD, VSS;\n`endif\n",
        statements: &[
            "  // Function\n  nand (Y, A, B);\n  specify\n    (A => Y) = (0.1, 0.1);\n    (B => Y) = (0.1, 0.1);\n  endspecify\n",
        ],
        per_module: 1,
    },
];

impl TextShape {
    /// Writes whole modules until there are `size` bytes.
    fn write(&self, size: u64, out: &mut dyn Write) -> io::Result<()> {
        let (mut random, mut written) = (fastrand::Rng::with_seed(1), 0);
        for module in 0.. {
            let mut text = fill(self.head, module, 0, &mut random);
            if self.per_module > 1 {
                text.extend((0..self.per_module).map(|net| format!("  wire n{net};\n")));
            }
            for index in 0..self.per_module {
                let statement = self.statements[random.usize(..self.statements.len())];
                text += &fill(statement, module, index, &mut random);
            }
            text += "endmodule\n\n";
            out.write_all(text.as_bytes())?;
            written += text.len() as u64;
            if written >= size {
                break;
            }
        }
        Ok(())
    }
}

fn fill(pattern: &str, module: u64, index: u64, random: &mut fastrand::Rng) -> String {
    let mut pieces = pattern.split('%');
    let mut text = String::from(pieces.next().unwrap_or_default());
    for (letter, rest) in pieces.map(|piece| piece.split_at(1)) {
        text += &match letter {
            "M" => module.to_string(),
            "I" => index.to_string(),
            "N" => format!("n{}", random.u64(..NETS_PER_MODULE)),
            "B" => random.u8(..32).to_string(),
            "H" => format!("{:04X}", random.u16(..)),
            _ => unreachable!("no pattern has %{letter}"),
        };
        text += rest;
    }
    text
}
