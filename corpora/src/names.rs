//! What each tool would call a design's modules, instances and nets.

use crate::Style;
use crate::design::{Bit, ModulePlan, Register, STAGE, WORD};
use crate::text::{Text, append, join};

const UNITS: [&str; 8] = ["fetch", "decode", "issue", "alu", "lsu", "dcache", "mmu", "dma"];
const PARTS: [&str; 4] = ["ctrl", "datapath", "req_queue", "arbiter"];
const SIGNALS: [&str; 8] =
    ["rd_addr", "wr_data", "operand", "result", "state", "byte_mask", "next_pc", "count"];

pub(crate) fn module(index: u64) -> impl Text {
    move |text: &mut Vec<u8>| match index {
        0 => append!(text, "top"),
        _ => append!(text, choose(&UNITS, index), "_unit_", index),
    }
}

pub(crate) fn block_output(block: u64) -> impl Text {
    join!("block", block, "_out")
}

#[derive(Clone, Copy)]
pub(crate) struct Namer<'a> {
    pub style: Style,
    pub module: &'a ModulePlan,
}

impl Namer<'_> {
    pub fn instance(self, cell: u64) -> impl Text {
        move |text: &mut Vec<u8>| match (self.style, self.module.register_of(cell)) {
            (Style::Dc, None) => append!(text, "U", cell + 1),
            (Style::Dc, Some(register)) => {
                append!(text, register_name(&register, cell / STAGE), "_reg_", cell % WORD, "_")
            }
            _ => append!(text, self.numbered(self.module.cells + cell)),
        }
    }

    pub fn bus(self, stage: u64) -> impl Text {
        move |text: &mut Vec<u8>| {
            let register = self.module.register(stage);
            match self.style {
                Style::Yosys => append!(
                    text,
                    self.escaped_path(&register),
                    register_name(&register, stage),
                    " "
                ),
                _ => append!(text, register_name(&register, stage)),
            }
        }
    }

    pub fn bit(self, bit: Bit) -> impl Text {
        move |text: &mut Vec<u8>| match bit {
            Bit::Output(cell) => append!(text, self.output(cell)),
            Bit::SecondOutput(cell) => {
                append!(text, if self.style == Style::Dc { "N" } else { "net" }, cell)
            }
            Bit::BlockOutput { block, bit } => append!(text, block_output(block), "[", bit, "]"),
            Bit::DataIn(bit) => append!(text, "data_in[", bit, "]"),
            Bit::Constant(value) => {
                append!(
                    text,
                    if self.style == Style::Yosys { "1'h" } else { "1'b" },
                    u64::from(value)
                )
            }
        }
    }

    /// The place in the RTL that yosys would say a register came from.
    pub fn source_of(self, stage: u64) -> impl Text {
        let name = self.module.register(stage).name;
        let line = 20 + (name >> 32) % 900;
        join!("rtl/", choose(&UNITS, name >> 8), ".v:", line, ".3-", line + 6, ".6")
    }

    fn output(self, cell: u64) -> impl Text {
        let (stage, bit) = (cell / STAGE, cell % WORD);
        move |text: &mut Vec<u8>| match self.module.register_of(cell) {
            Some(register) if register.is_bus => append!(text, self.bus(stage), "[", bit, "]"),
            Some(register) => append!(
                text,
                self.escaped_path(&register),
                register_name(&register, stage),
                "[",
                bit,
                "] "
            ),
            None if self.style == Style::Dc => append!(text, "n", cell),
            None => append!(text, self.numbered(cell)),
        }
    }

    /// The start of a name that flattening left behind.
    fn escaped_path(self, register: &Register) -> impl Text + use<> {
        let (unit, part) =
            (choose(&UNITS, register.name >> 8), choose(&PARTS, register.name >> 16));
        let style = self.style;
        move |text: &mut Vec<u8>| match style {
            Style::Dc => append!(text, "\\", unit, "/"),
            Style::Yosys => append!(text, "\\core.", unit, ".", part, "."),
            Style::OpenRoad => append!(text, "\\", unit, ".", part, "."),
        }
    }

    /// yosys numbers nets and cells in one series, all padded to the same width.
    fn numbered(self, number: u64) -> impl Text {
        let padding = (2 * self.module.cells).ilog10() - number.max(1).ilog10();
        move |text: &mut Vec<u8>| {
            text.push(b'_');
            text.extend(std::iter::repeat_n(b'0', padding as usize));
            append!(text, number, "_");
        }
    }
}

fn register_name(register: &Register, stage: u64) -> impl Text + use<> {
    let signal = choose(&SIGNALS, register.name);
    join!(signal, "_", stage)
}

fn choose(words: &[&'static str], bits: u64) -> &'static str {
    words[(bits % words.len() as u64) as usize]
}
