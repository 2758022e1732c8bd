//! The files of `corpora/cases`, against their `EXPECTED.tsv`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use gatebench_netlist::{Diagnostic, Netlist, Options, Source, read};

use super::{all_backends, summary};

type Row = HashMap<String, String>;

/// Each case of a folder with the outcome that all backends agree on.
fn outcomes(folder: &str) -> Vec<(Row, Result<Netlist, Diagnostic>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpora/cases").join(folder);
    let mut table = csv::ReaderBuilder::new();
    let mut table =
        table.delimiter(b'\t').quoting(false).from_path(folder.join("EXPECTED.tsv")).unwrap();
    let rows: Vec<Row> = table.deserialize().map(Result::unwrap).collect();
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(rows.len(), paths.filter(|path| path.extension() == Some("v".as_ref())).count());

    let backends = all_backends();
    let outcome = |row: Row| {
        let sources = [Source::file(folder.join(&row["file"]))];
        let first = read(&*backends[0].1, &sources, &Options::default());
        for (name, backend) in &backends[1..] {
            let other = read(&**backend, &sources, &Options::default());
            assert_eq!(summary(&other), summary(&first), "{name} on {}", row["file"]);
        }
        (row, first)
    };
    rows.into_iter().map(outcome).collect()
}

#[test]
fn legal_cases_give_their_counts_and_warnings() {
    for folder in ["valid", "opaque", "systemverilog"] {
        for (row, outcome) in outcomes(folder) {
            let netlist = outcome.unwrap_or_else(|error| panic!("{error}"));
            let (file, counts) = (&row["file"], gatebench_worker::counts(&netlist));
            let same =
                |name: &str| assert_eq!(counts[name].to_string(), row[name], "{file}: {name}");
            ["modules", "ports", "instances", "connections", "assigns"].into_iter().for_each(same);
            // Its table has neither nets nor warnings.
            if folder != "systemverilog" {
                same("nets");
                let warning_line = netlist.warnings().first().map(|it| it.line().to_string());
                assert_eq!(warning_line.as_ref(), row.get("warning_line"), "{file}");
            }
        }
    }
}

#[test]
fn invalid_cases_are_refused_at_their_line() {
    for (row, outcome) in outcomes("invalid") {
        let error = outcome.expect_err(&row["file"]);
        assert!(row["lines"].split(',').any(|line| line == error.line().to_string()), "{error}");
    }
}
