//! Digests are stored in results and histories, so the digest of a file never changes.

use gatebench_hand::Hand;
use gatebench_netlist::{Options, Source, read};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

fn cases_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_case = |path: &Path| path.extension().is_some_and(|end| end == "v" || end == "sv");
    paths
        .flat_map(|path| if path.is_dir() { cases_in(&path) } else { vec![path] })
        .filter(|path| is_case(path))
        .collect()
}

#[test]
fn every_case_has_its_pinned_digest() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpora/cases");
    let row = |path: &PathBuf| {
        let netlist = read(&Hand::default(), &[Source::file(path)], &Options::default());
        let digest = netlist.map_or("refused".to_owned(), |netlist| netlist.digest().to_string());
        format!("{}\t{digest}\n", path.strip_prefix(&root).unwrap().display())
    };
    let found: BTreeSet<String> = cases_in(&root).iter().map(row).collect();
    let table = fs::read_to_string(root.join("DIGESTS.tsv")).unwrap();
    let pinned: BTreeSet<String> = table.lines().skip(1).map(|row| format!("{row}\n")).collect();
    let [lost, new] = [&pinned - &found, &found - &pinned].map(String::from_iter);
    assert!(lost.is_empty(), "these rows of DIGESTS.tsv no longer hold:\n{lost}found:\n{new}");
    assert!(new.is_empty(), "add these rows to corpora/cases/DIGESTS.tsv:\n{new}");
}
