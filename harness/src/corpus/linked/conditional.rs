//! The statements that a tool may read otherwise than we do, since a macro or a pragma governs them.
//! A netlist keeps no trace of those, so they are found in its text.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use bstr::{BStr, BString, ByteSlice};
use gatebench_netlist::backend::words;
use gatebench_worker::protocol::Feature;

/// Directives that change no statement.
const NEUTRAL: [&str; 11] = [
    "begin_keywords",
    "celldefine",
    "default_nettype",
    "end_keywords",
    "endcelldefine",
    "line",
    "nounconnected_drive",
    "pragma",
    "resetall",
    "timescale",
    "unconnected_drive",
];

pub(super) struct GuardedStatement {
    pub feature: Feature,
    pub lines: RangeInclusive<u64>,
    /// Of every branch, taken or not.
    pub words: HashSet<BString>,
}

/// In the order of the text.
pub(super) fn statements(text: &[u8]) -> Vec<GuardedStatement> {
    let (mut found, mut tokens) = (Vec::new(), words(text));
    let (mut at, mut line, mut depth, mut is_off) = (0, 1, 0_usize, false);
    // The statement so far: its words with their lines, and what governs any of them.
    let (mut open, mut feature): (Vec<(&BStr, u64)>, _) = (Vec::new(), None);
    let mut skip_to = 0;
    while let Some(mut word) = tokens.next() {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let gap = &text[at..start];
        let last = |guards: [&str; 2]| guards.iter().filter_map(|it| gap.rfind(it)).max();
        let (off, on) =
            (last(["translate_off", "synthesis_off"]), last(["translate_on", "synthesis_on"]));
        is_off = if off == on { is_off } else { off > on };
        (at, line) = (start + word.len(), line + gap.find_iter("\n").count() as u64);
        if start < skip_to {
            continue;
        }
        if word == "`" && !gap.ends_with(b"\\") {
            word = tokens.next().unwrap_or_default();
            let is_macro = match word.to_str().unwrap_or_default() {
                "define" | "undef" | "include" => {
                    skip_to = end_of_directive(text, at);
                    false
                }
                "ifdef" | "ifndef" => {
                    depth += 1;
                    false
                }
                "endif" => {
                    depth = depth.saturating_sub(1);
                    false
                }
                name => !NEUTRAL.contains(&name),
            };
            if !is_macro {
                continue;
            }
            feature = Some(Feature::Macros);
        }
        feature = feature.or((depth > 0).then_some(Feature::Macros));
        feature = feature.or(is_off.then_some(Feature::Pragmas));
        open.push((word, line));
        if (word == ";" || word == "endmodule") && !gap.ends_with(b"\\") {
            found.extend(feature.take().map(|feature| GuardedStatement {
                feature,
                lines: open[0].1..=line,
                words: open.iter().map(|&(word, _)| word.to_owned()).collect(),
            }));
            open.clear();
        }
    }
    found
}

/// The first line break that no backslash continues.
fn end_of_directive(text: &[u8], from: usize) -> usize {
    let is_continued = |end: &usize| text[..*end].trim_ascii_end().ends_with(b"\\");
    let mut ends = text[from..].find_iter("\n").map(|length| from + length);
    ends.find(|end| !is_continued(end)).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_statements_that_are_governed_are_found() {
        let text = "`define W \\\n 4;\n`timescale 1ns/1ps\nmodule m;\nA a (.X(x)\n`ifdef P\n, .V(v)\n`endif\n);\n\
            B b (); // `ifdef\nC c (`W);\n/* synthesis translate_off */ D d ();\n// synthesis translate_on\nE e ();";
        let found = statements(text.as_bytes());
        let found: Vec<_> = found.into_iter().map(|it| (it.feature, it.lines)).collect();
        let macros = Feature::Macros;
        assert_eq!(found, [(macros, 5..=9), (macros, 11..=11), (Feature::Pragmas, 12..=12)]);
    }
}
