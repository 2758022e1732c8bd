//! The colour and the marker of each tool. They follow from its name, and so are the same in every
//! chart and report.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Look {
    /// In degrees, as OKLCH has it.
    hue: u16,
    /// Darker at -1, and lighter at 1.
    shade: i8,
    /// A shape that `page.html` defines.
    marker: &'static str,
}

/// Ours have the cold hues. Tools of about the same speed differ in both hue and marker.
const BUILT_IN: [(&str, u16, i8, &str); 17] = [
    ("hand", 255, 0, "circle"),
    ("hand@all", 265, -1, "diamond"),
    ("hand-python", 235, 1, "square"),
    ("lalr", 195, 0, "up"),
    ("regex", 300, 0, "down"),
    ("sverilogparse", 50, 0, "square"),
    ("slang", 150, 0, "diamond"),
    ("opensta", 355, 0, "up"),
    ("verilator", 330, 1, "diamond"),
    ("python-regex", 95, 1, "circle"),
    ("najaeda", 135, 1, "down"),
    ("iverilog", 160, -1, "square"),
    ("dc", 110, 0, "plus"),
    ("yosys-defer", 70, -1, "circle"),
    ("yosys", 25, -1, "down"),
    ("yosys-system", 30, 1, "plus"),
    ("pyverilog", 330, -1, "plus"),
];
/// For other tools: eight hues in three shades, with two markers that no built-in tool has.
const SPARE: u64 = 48;

/// Where two names among `tools` would get the same spare look, the later takes the next.
pub fn look(tool: &str, tools: &[&str]) -> Look {
    if let Some(&(_, hue, shade, marker)) = BUILT_IN.iter().find(|known| known.0 == tool) {
        return Look { hue, shade, marker };
    }
    let earlier = tools.iter().copied().take_while(|&name| name != tool);
    let mut taken = Vec::new();
    for name in earlier.filter(|&name| BUILT_IN.iter().all(|known| known.0 != name)).chain([tool]) {
        let first = xxh3_64(name.as_bytes()) % SPARE;
        let mut slots = (first..first + SPARE).map(|slot| slot % SPARE);
        taken.push(slots.find(|slot| !taken.contains(slot)).unwrap_or(first));
    }
    let slot = taken[taken.len() - 1];
    let marker = if slot < SPARE / 2 { "cross" } else { "star" };
    Look { hue: 15 + 45 * (slot % 8) as u16, shade: (slot / 8 % 3) as i8 - 1, marker }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::ranking::distinct;

    #[test]
    fn no_two_tools_look_alike_and_each_keeps_its_look_in_other_company() {
        let own: Vec<String> = (0..SPARE).map(|number| format!("mine-{number}")).collect();
        let built_in = BUILT_IN.map(|known| known.0);
        let tools: Vec<&str> = built_in.into_iter().chain(own.iter().map(String::as_str)).collect();
        assert_eq!(distinct(tools.iter().map(|tool| look(tool, &tools))).len(), tools.len());
        assert_eq!(distinct(BUILT_IN.map(|known| (known.1, known.2))).len(), BUILT_IN.len());
        for tool in ["slang", "mine-0"] {
            assert_eq!(look(tool, &tools), look(tool, &[]));
        }
    }
}
