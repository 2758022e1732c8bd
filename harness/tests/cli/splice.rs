//! Pages whose tables and figures come from stored results.

use crate::support::{Exits, Folder, Output, stderr};

const TABLES: &str = include_str!("../samples/tables-format-1.json");
const COMPARISON: &str = include_str!("../samples/compare-format-1.json");

pub fn table_marker(keys: &str) -> String {
    format!("<!-- gatebench {keys} -->\n<!-- /gatebench -->\n")
}

pub fn figure_marker(keys: &str) -> String {
    format!("It is <!-- gatebench {keys} --><!-- /gatebench -->.\n")
}

/// What `splice` makes of a page in the folder.
#[track_caller]
pub fn spliced(folder: &Folder, page: &str) -> String {
    folder.write("page.md", page);
    folder.command("splice page.md").exits(0);
    folder.command("splice --check page.md").exits(0);
    folder.read("page.md")
}

#[track_caller]
fn refusal(folder: &Folder, page: &str) -> String {
    folder.write("page.md", page);
    let said = stderr(&folder.command("splice page.md").exits(1));
    assert_eq!(folder.read("page.md"), page);
    said
}

fn with_tables() -> Folder {
    let folder = Folder::new();
    folder.write("out/tables.json", TABLES);
    folder
}

#[test]
fn splice_writes_stored_tables_into_a_page_and_notices_drift() {
    let folder = Folder::new();
    folder.run("top.v --tools hand --runs 1").exits(0);
    let marker =
        r#"<!-- gatebench results = "../out", table = "top.v", columns = ["Checked", "Tool"] -->"#;
    let page = |table: &str| format!("Before\n{marker}\n{table}<!-- /gatebench -->\nAfter");
    folder.write("docs/page.md", page("stale\n"));
    folder.command("splice --check docs/page.md").exits(1);
    assert_eq!(folder.read("docs/page.md"), page("stale\n"));
    folder.command("splice docs/page.md").exits(0);
    assert_eq!(
        folder.read("docs/page.md"),
        page("| Checked | Tool |\n| --- | --- |\n| pins | hand |\n")
    );
    folder.command("splice --check docs/page.md").exits(0);

    let answer = spliced(&folder, &table_marker("results = 'out'"));
    assert!(answer.contains("-->\nhand is the only tool to read top.v"), "{answer}");

    for (broken, cause) in [
        (page("").replace("\"Tool", "\"Tol"), "there is no column `Tol`"),
        (page("").replace("<!-- /", ""), "has no `<!-- /gatebench -->`"),
    ] {
        folder.write("docs/page.md", &broken);
        folder.command("splice docs/page.md").exits(1).tells("docs/page.md:2").tells(cause);
        assert_eq!(folder.read("docs/page.md"), broken);
    }
}

#[test]
fn stored_tables_of_the_first_format_give_chosen_rows_and_single_figures() {
    let folder = with_tables();
    let keys = "results = 'out', table = 'Survey'";
    let page = [
        table_marker(&format!(
            "{keys}, rows = ['two.v', 'top.v'], columns = ['Corpus', 'Instances']"
        )),
        figure_marker(&format!("{keys}, row = 'top.v', column = 'Instances', over = 'two.v'")),
        figure_marker("results = 'out', table = 'Machine', row = 'gatebench', column = 'Value'"),
    ];
    let page = spliced(&folder, &page.concat());
    for expected in [
        "| Corpus | Instances |\n| --- | --: |\n| two.v | 2 |\n| top.v | 3 |\n",
        "-->1.50×<!-- /gatebench -->.\n",
        "-->0.1.0, debug build<!-- /gatebench -->.\n",
    ] {
        assert!(page.contains(expected), "{page}");
    }
}

#[test]
fn drift_of_a_figure_fails_whether_the_page_or_the_results_moved() {
    let folder = with_tables();
    let marker =
        figure_marker("results = 'out', table = 'Survey', row = 'top.v', column = 'Instances'");
    let page = spliced(&folder, &marker.replace(".\n", &format!(". {marker}")));
    assert_eq!(page.matches("-->3<!--").count(), 2, "{page}");

    folder
        .write("page.md", page.replace("-->3<!-- /gatebench -->.\n", "-->4<!-- /gatebench -->.\n"));
    folder.command("splice --check page.md").exits(1).tells("page.md: a table or figure differs");

    folder.write("page.md", &page);
    folder.write("out/tables.json", TABLES.replace("\"3\"", "\"4\""));
    folder.command("splice --check page.md").exits(1);
    assert_eq!(folder.read("page.md"), page);
}

#[test]
fn stored_text_stays_text_and_quoted_markers_stay_as_they_are() {
    let folder = with_tables();
    folder.write("out/tables.json", TABLES.replace("\"3\"", "\"<!-- /gatebench --> `*\""));
    let marker =
        figure_marker("results = 'out', table = 'Survey', row = 'top.v', column = 'Instances'");
    let page = spliced(&folder, &marker);
    assert!(page.contains(r"-->&lt;!-- /gatebench --&gt; \`\*<!--"), "{page}");

    let quoted =
        format!("Use `<!-- gatebench x -->`.\n\n    <!-- gatebench y -->\n\n```\n{marker}```\n");
    assert_eq!(spliced(&folder, &quoted), quoted);
}

#[test]
fn a_marker_or_a_file_that_gives_nothing_is_an_error() {
    let folder = with_tables();
    let keys = "results = 'out', table = 'Survey'";
    let figure = figure_marker(&format!("{keys}, row = 'top.v', column = 'Corpus'"));
    for (page, cause) in [
        (table_marker(&format!("{keys}, rows = ['tap.v']")), "there is no row `tap.v`"),
        (table_marker(&format!("{keys}, rows = []")), "`rows` is empty"),
        (figure_marker(keys), "missing field `row`"),
        (figure.replace("'Corpus'", "'Corpus', over = 'two.v'"), "has no figure under `Corpus`"),
        (figure.replace("<!-- /", "\n<!-- /"), "on its line"),
        (figure.replace("It is ", ""), "cannot start a line"),
        (figure.replace("'out'", "'gone'"), "cannot read"),
    ] {
        let said = refusal(&folder, &page);
        assert!(said.contains("page.md:1") && said.contains(cause), "{said}");
    }
    for (stored, cause) in [
        (TABLES.replace("\"format\": 1", "\"format\": 2"), "it has format 2"),
        (TABLES.replace("\"Size\",", ""), "one cell for each column"),
    ] {
        folder.write("out/tables.json", stored);
        let said = refusal(&folder, &figure);
        assert!(said.contains("tables.json") && said.contains(cause), "{said}");
    }
}

#[test]
fn a_comparison_of_the_first_release_gives_its_times() {
    let folder = Folder::new();
    folder.write("out/compare.json", COMPARISON);
    let page = spliced(&folder, &table_marker("results = 'out', table = 'Time'"));
    assert!(page.contains("| Corpus | mine, base | mine, head | mine, gain |"), "{page}");
    assert!(page.contains("| top.v | 101 µs | 132 µs | 0.769× |"), "{page}");
}

#[test]
fn a_geometric_mean_needs_every_corpus() {
    let entry = |tool, corpus, base: f64| {
        serde_json::json!({
            "tool": tool, "corpus": corpus, "workload": "parse", "corpus_hash": "", "corpus_bytes": 10,
            "changes": [{"metric": "instructions", "base": base, "head": 100, "ratio": null}],
        })
    };
    let results = [entry("x", "a", 200.0), entry("x", "b", 800.0), entry("y", "a", 300.0)];
    let folder = Folder::new();
    let stored = serde_json::json!({"format": 1, "machine": {}, "results": results});
    folder.write("out/compare.json", stored.to_string());
    let page = spliced(&folder, &table_marker("results = 'out', table = 'Instructions per byte'"));
    assert!(page.contains("| a | 10 B | 20.0 | 10.0 | 2.00× | 30.0 | 10.0 | 3.00× |"), "{page}");
    assert!(page.contains("| Geometric mean |  | 40.0 | 10.0 | 4.00× |  |  |  |"), "{page}");
}

#[test]
fn a_survey_is_stored_with_its_machine() {
    let folder = Folder::new();
    folder.command("survey top.v --out out").exits(0);
    let page = table_marker("results = 'out', table = 'Survey', columns = ['Corpus', 'Instances']")
        + &figure_marker("results = 'out', table = 'Machine', row = 'Machine', column = 'Value'");
    let page = spliced(&folder, &page);
    assert!(page.contains("| top.v | 3 |") && page.contains(" core"), "{page}");
}
