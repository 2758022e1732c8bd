//! Makes a backend lie, so that tests can show each check failing. No release has this module.
//!
//! `GATEBENCH_LIES` holds one lie on each line. With `lalr:FROM=>TO`, `lalr` sees `TO` wherever a
//! netlist has `FROM`.

use std::env;

use gatebench_netlist::Source;

pub fn as_seen_by(backend: &str, source: &Source) -> Source {
    let lies = env::var("GATEBENCH_LIES").unwrap_or_default();
    let own = lies
        .lines()
        .filter_map(|lie| lie.strip_prefix(backend)?.strip_prefix(':')?.split_once("=>"));
    own.fold(source.clone(), |source, (from, to)| {
        source
            .rewritten(|text| text.replace(from, to))
            .expect("tests lie about text that can be read")
    })
}
