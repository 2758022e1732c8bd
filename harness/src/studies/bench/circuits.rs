//! The goals of `inspect`, `check` and `diff`, and of reading Liberty.

use std::fmt::Write;
use std::slice;

use anyhow::Result;

use super::measure::{Entrant, interleaved};
use super::table::{Bound::AtMost, COLUMNS, row};
use crate::corpus::Corpus;
use crate::report::document::Table;
use crate::store::Row;
use crate::store::figures::WALL;
use crate::studies::sweep;
use crate::support::terminal::say;
use crate::support::units::{bytes, seconds};
use crate::support::{home, output, sys};
use crate::tools::{Tool, Toolbox};

/// Each command, the netlists that it reads, and the most parses that it may take.
const COMMANDS: [(&str, usize, f64); 3] =
    [("inspect", 1, 1.5), ("check", 1, 4.0), ("diff", 2, 8.0)];
/// The Liberty file is to the netlists as 20 MB is to 340 MB.
const LIBERTY_SHARE: u64 = 17;

pub fn verdicts(size: u64, runs: u32) -> Result<Table> {
    say!("Measuring inspect, check and diff");
    let scratch = home::scratch_folder()?;
    let [config, empty, library] =
        ["tools.toml", "empty.v", "cells.lib"].map(|name| scratch.path().join(name));
    output::write(&empty, "module empty; endmodule\n")?;
    output::write(&library, liberty((size / LIBERTY_SHARE) as usize))?;
    let entry = |name: &str, words: &[&str]| {
        let program = sys::own_executable().display().to_string();
        let command = toml::Value::from([&[program.as_str()], words, &["--threads", "1"]].concat());
        format!("[[tool]]\nname = '{name}'\ncommand = {command}\n")
    };
    let of_command = |name, inputs| entry(name, &[&[name], &["{input}"; 2][..inputs]].concat());
    let mut entries = of_command("stats", 1);
    entries += &entry("liberty", &["inspect", &empty.to_string_lossy(), "--liberty", "{input}"]);
    entries.extend(COMMANDS.map(|(name, inputs, _)| of_command(name, inputs)));
    output::write(&config, entries)?;
    let toolbox = Toolbox::load(Some(&config))?;

    let mut rows = Vec::new();
    for (shape, is_flat) in [("hierarchical", false), ("flat", true)] {
        let corpora = [sweep::corpus(size, is_flat)?, sweep::corpus(size / 10, is_flat)?];
        let mut entrants = vec![Entrant { tool: toolbox.get("stats")?, corpus: &corpora[0], runs }];
        for (name, ..) in COMMANDS {
            let tool = toolbox.get(name)?;
            entrants.extend(corpora.iter().map(|corpus| Entrant {
                tool: tool.clone(),
                corpus,
                runs,
            }));
        }
        let measured = interleaved(&entrants)?;
        let (parse, sizes) =
            (&measured[0], corpora.each_ref().map(|corpus| corpus.info.bytes as f64));
        for ((name, inputs, most), [large, small]) in
            COMMANDS.into_iter().zip(measured[1..].as_chunks().0)
        {
            let time = |row: &Row| row.median(WALL);
            let peak = |row: &Row| {
                row.samples.iter().map(|sample| sample.peak_rss_bytes as f64).reduce(f64::max)
            };
            let (netlists, at_a_tenth) = (
                peak(parse).map(|peak| peak * inputs as f64),
                time(small).map(|time| time * sizes[0] / sizes[1] / 10.0),
            );
            rows.extend([
                row(
                    &format!("{name}, {shape}"),
                    time(large).zip(time(parse)),
                    seconds,
                    AtMost(most),
                    "a parse",
                ),
                row(
                    &format!("{name}, {shape}, memory"),
                    peak(large).zip(netlists),
                    bytes,
                    AtMost(2.0),
                    "the netlists",
                ),
                row(
                    &format!("{name}, {shape}, growth"),
                    time(large).zip(at_a_tenth),
                    seconds,
                    AtMost(15.0),
                    "a tenth of the size",
                ),
            ]);
        }
    }

    let corpus = &Corpus::from_files("cells.lib", slice::from_ref(&library))?;
    let entrants = [toolbox.get("liberty")?, Tool::program("md5sum")?].map(|tool| Entrant {
        tool,
        corpus,
        runs,
    });
    let measured = interleaved(&entrants)?;
    let name = format!("Reading {} of Liberty", bytes(corpus.info.bytes as f64));
    rows.push(row(
        &name,
        measured[0].median(WALL).zip(measured[1].median(WALL)),
        seconds,
        AtMost(10.0),
        "md5sum",
    ));
    Ok(Table::new(&COLUMNS, rows))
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
