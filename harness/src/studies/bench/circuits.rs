//! The goals of `inspect`, `check` and `diff`, and of reading Liberty.

use std::fmt::Write;
use std::slice;

use anyhow::Result;

use super::measure::{Measurement, interleaved, md5sum};
use super::table::{Bound::AtMost, COLUMNS, row};
use crate::corpus::Corpus;
use crate::report::document::Table;
use crate::store::Row;
use crate::store::figures::WALL;
use crate::studies::sweep;
use crate::support::terminal::say;
use crate::support::units::{bytes, seconds};
use crate::support::{home, output, sys};
use crate::tools::Tool;

/// Each command, the netlists that it reads, and the most parses that it may take.
const COMMANDS: [(&str, usize, f64); 3] =
    [("inspect", 1, 1.5), ("check", 1, 4.0), ("diff", 2, 8.0)];
/// The Liberty file is to the netlists as 20 MB is to 340 MB.
const LIBERTY_SHARE: u64 = 17;

pub fn verdicts(size: u64, runs: u32) -> Result<Table> {
    say!("Measuring inspect, check and diff");
    let scratch = home::scratch_folder()?;
    let [empty, library] = ["empty.v", "cells.lib"].map(|name| scratch.path().join(name));
    output::write(&empty, "module empty; endmodule\n")?;
    output::write(&library, liberty((size / LIBERTY_SHARE) as usize))?;
    let mut rows = Vec::new();
    for (shape, is_flat) in [("hierarchical", false), ("flat", true)] {
        let corpora = [sweep::corpus(size, is_flat)?, sweep::corpus(size / 10, is_flat)?];
        let tool = gatebench("stats", &["{input}"])?;
        let mut measurements = vec![Measurement { tool, corpus: &corpora[0], runs }];
        for (name, inputs, _) in COMMANDS {
            let tool = gatebench(name, &vec!["{input}"; inputs])?;
            measurements.extend(corpora.iter().map(|corpus| Measurement {
                tool: tool.clone(),
                corpus,
                runs,
            }));
        }
        let measured = interleaved(&measurements)?;
        let (parse, pairs) = (&measured[0], measured[1..].as_chunks().0);
        let size_ratio = corpora[0].info.bytes as f64 / corpora[1].info.bytes as f64;
        for ((name, inputs, most), [large, small]) in COMMANDS.into_iter().zip(pairs) {
            let (name, time) = (format!("{name}, {shape}"), large.median(WALL));
            rows.push(row(&name, time.zip(parse.median(WALL)), seconds, AtMost(most), "a parse"));

            let pair = peak(large).zip(peak(parse).map(|peak| peak * inputs as f64));
            rows.push(row(&format!("{name}, memory"), pair, bytes, AtMost(2.0), "the netlists"));

            let pair = time.zip(small.median(WALL).map(|time| time * size_ratio / 10.0));
            let name = format!("{name}, growth");
            rows.push(row(&name, pair, seconds, AtMost(15.0), "a tenth of the size"));
        }
    }

    let corpus = &Corpus::from_files("cells.lib", slice::from_ref(&library))?;
    let reader = gatebench("inspect", &[&empty.to_string_lossy(), "--liberty", "{input}"])?;
    let measured =
        interleaved(&[reader, md5sum()?].map(|tool| Measurement { tool, corpus, runs }))?;
    let name = format!("Reading {} of Liberty", bytes(corpus.info.bytes as f64));
    let pair = measured[0].median(WALL).zip(measured[1].median(WALL));
    rows.push(row(&name, pair, seconds, AtMost(10.0), "md5sum"));
    Ok(Table::new(&COLUMNS, rows))
}

/// One of our own commands, on one thread.
fn gatebench(command: &str, arguments: &[&str]) -> Result<Tool> {
    let program = sys::own_executable().display().to_string();
    Tool::command(command, &[&[&program, command], arguments, &["--threads", "1"]].concat())
}

fn peak(row: &Row) -> Option<f64> {
    row.samples.iter().map(|sample| sample.peak_rss_bytes as f64).reduce(f64::max)
}

/// A library that is mostly timing tables, as real ones are.
fn liberty(size: usize) -> String {
    let line = ["0.0123456"; 7].join(", ");
    let values = vec![format!("\"{line}\""); 7].join(", \\\n            ");
    let table = |name| {
        format!(
            "        {name} (t) {{\n          index_1 (\"{line}\");\n          index_2 (\"{line}\");\n          values ({values});\n        }}\n"
        )
    };
    let tables =
        ["cell_rise", "cell_fall", "rise_transition", "fall_transition"].map(table).concat();
    let [inputs, arcs]: [String; 2] = [
        ["A", "B", "C"].map(|pin| format!("    pin ({pin}) {{\n      direction : input;\n      capacitance : 0.002;\n    }}\n")).concat(),
        ["A", "B", "C"].map(|pin| format!("      timing () {{\n        related_pin : \"{pin}\";\n{tables}      }}\n")).concat(),
    ];
    let mut text = "library (generated) {\n".to_owned();
    while text.len() < size {
        let name = text.len();
        let _ = writeln!(
            text,
            "  cell (C{name}) {{\n    area : 1.25;\n{inputs}    pin (Y) {{\n      direction : output;\n{arcs}    }}\n  }}"
        );
    }
    text + "}\n"
}
