//! How each tool lays statements out on lines.

use std::io::{self, Write};

use crate::Style;
use crate::text::{Text, append};

/// Design Compiler breaks a line before an item that would pass this column.
const DC_COLUMNS: usize = 72;
const BUFFER_BYTES: usize = 1 << 18;

pub(crate) struct LineWriter<'a> {
    style: Style,
    out: &'a mut dyn Write,
    text: Vec<u8>,
    line_start: usize,
    /// Whether the list being written has an item yet.
    in_list: bool,
    /// Whether a Design Compiler `wire a, b, ...` statement is waiting for its end.
    in_wire_list: bool,
}

impl<'a> LineWriter<'a> {
    pub fn new(style: Style, out: &'a mut dyn Write) -> Self {
        Self { style, out, text: Vec::new(), line_start: 0, in_list: false, in_wire_list: false }
    }

    pub fn banner(&mut self) {
        let note = "Synthetic netlist from gatebench, in the style of ";
        let rule = "/////////////////////////////////////////////////////////////";
        match self.style {
            Style::Dc => self.line(|text: &mut Vec<u8>| {
                append!(text, rule, "\n// ", note, "Design Compiler\n", rule)
            }),
            Style::Yosys => self.line(|text: &mut Vec<u8>| append!(text, "/* ", note, "yosys */")),
            Style::OpenRoad => {
                self.line(|text: &mut Vec<u8>| append!(text, "// ", note, "OpenROAD"))
            }
        }
    }

    pub fn begin_module<'p>(&mut self, name: impl Text, ports: impl Iterator<Item = &'p str>) {
        let (open, separator, close) = match self.style {
            Style::Dc => (" ( ", ", ", " );"),
            Style::Yosys => ("(", ", ", ");"),
            Style::OpenRoad => (" (", ",\n    ", ");"),
        };
        let ports = ports.collect::<Vec<_>>().join(separator);
        self.line("");
        self.line(|text: &mut Vec<u8>| append!(text, "module ", name, open, ports.as_str(), close));
    }

    pub fn end_module(&mut self) {
        self.line("endmodule");
    }

    /// Declares a port or a net: a bus if it has a width.
    pub fn declare(&mut self, keyword: &str, width: Option<u64>, name: impl Text) {
        self.statement(|text: &mut Vec<u8>| {
            append!(text, keyword, " ");
            if let Some(width) = width {
                append!(text, "[", width - 1, ":0] ");
            }
            append!(text, name, ";");
        });
    }

    pub fn scalar_wire(&mut self, name: impl Text) {
        if self.style != Style::Dc {
            self.declare("wire", None, name);
        } else if std::mem::replace(&mut self.in_wire_list, true) {
            append!(&mut self.text, ",");
            self.wrapping(|text: &mut Vec<u8>| append!(text, " ", name));
        } else {
            append!(&mut self.text, "  wire   ", name);
        }
    }

    pub fn end_scalar_wires(&mut self) {
        if std::mem::take(&mut self.in_wire_list) {
            self.line(";");
        }
    }

    /// Only yosys writes attributes.
    pub fn source_attribute(&mut self, place: impl Text) {
        if self.style == Style::Yosys {
            self.statement(|text: &mut Vec<u8>| append!(text, "(* src = \"", place, "\" *)"));
        }
    }

    pub fn assign(&mut self, target: &str, parts: impl Iterator<Item = impl Text>) {
        let indent = self.indent();
        append!(&mut self.text, indent, "assign ", target, " = ");
        self.concatenation(parts);
        self.line(";");
    }

    pub fn begin_instance(&mut self, cell: impl Text, name: impl Text) {
        let (indent, open) = (self.indent(), if self.style == Style::Dc { " ( " } else { " (" });
        append!(&mut self.text, indent, cell, " ", name, open);
        self.in_list = false;
    }

    pub fn pin(&mut self, pin: &str, net: impl Text) {
        self.separate_pins();
        self.wrapping(|text: &mut Vec<u8>| append!(text, ".", pin, "(", net, ")"));
    }

    pub fn bus_pin(&mut self, pin: &str, parts: impl Iterator<Item = impl Text>) {
        self.separate_pins();
        self.wrapping(|text: &mut Vec<u8>| append!(text, ".", pin, "("));
        self.concatenation(parts);
        append!(&mut self.text, ")");
    }

    pub fn end_instance(&mut self) {
        self.wrapping(match self.style {
            Style::Dc => " );",
            Style::Yosys => "\n  );",
            Style::OpenRoad => ");",
        });
        self.line("");
    }

    pub fn line(&mut self, content: impl Text) {
        append!(&mut self.text, content, "\n");
        self.line_start = self.text.len();
    }

    /// Passes finished lines on once there are enough of them.
    pub fn drain(&mut self) -> io::Result<()> {
        if self.line_start >= BUFFER_BYTES {
            self.out.write_all(&self.text[..self.line_start])?;
            self.text.drain(..self.line_start);
            self.line_start = 0;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        self.out.write_all(&self.text)
    }

    fn indent(&self) -> &'static str {
        if self.style == Style::OpenRoad { " " } else { "  " }
    }

    fn statement(&mut self, content: impl Text) {
        let indent = self.indent();
        self.line(|text: &mut Vec<u8>| append!(text, indent, content));
    }

    fn separate_pins(&mut self) {
        let separator = match (self.style, std::mem::replace(&mut self.in_list, true)) {
            (Style::Dc, true) => ", ",
            (Style::Yosys | Style::OpenRoad, true) => ",\n    ",
            (Style::Yosys, false) => "\n    ",
            (Style::Dc | Style::OpenRoad, false) => "",
        };
        append!(&mut self.text, separator);
    }

    fn concatenation(&mut self, parts: impl Iterator<Item = impl Text>) {
        let (open, separator, close) = match self.style {
            Style::Dc => ("{", ", ", "}"),
            Style::Yosys => ("{ ", ", ", " }"),
            Style::OpenRoad => ("{", ",\n    ", "}"),
        };
        for (index, part) in parts.enumerate() {
            append!(&mut self.text, if index == 0 { open } else { separator });
            self.wrapping(part);
        }
        append!(&mut self.text, close);
    }

    /// Appends an item, on a new line if Design Compiler would find the line too long.
    fn wrapping(&mut self, item: impl Text) {
        let start = self.text.len();
        item.append_to(&mut self.text);
        if self.style == Style::Dc && self.text.len() - self.line_start > DC_COLUMNS {
            self.text.splice(start..start, *b"\n        ");
            self.line_start = start + 1;
        }
    }
}
