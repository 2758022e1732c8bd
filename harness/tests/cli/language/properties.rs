//! What holds for every netlist, tried on seeded random ones.

use std::ops::Range;

use gatebench_hand::Hand;
use gatebench_netlist::backend::read_in_chunks;
use gatebench_netlist::{Netlist, Options, Removal, Source, Style, read};

use super::{all_backends, random, summary};

const SEEDS: Range<u64> = 0..150;

fn threads(threads: usize) -> Options {
    let mut options = Options::default();
    options.threads = threads;
    options
}

#[track_caller]
fn parse(text: &str, chunk_bytes: usize) -> Netlist {
    let netlist = read_in_chunks(
        &Hand::default(),
        &[Source::bytes("random.v", text)],
        &threads(1),
        chunk_bytes,
    );
    netlist.unwrap_or_else(|error| panic!("{error}"))
}

fn written(netlist: &Netlist, style: Style, threads: usize) -> String {
    let mut text = Vec::new();
    netlist.write(&mut text, style, threads).unwrap();
    String::from_utf8(text).unwrap()
}

#[track_caller]
fn assert_same(first: &Netlist, second: &Netlist, seed: u64) {
    if let Some(difference) = first.first_difference(second) {
        panic!("seed {seed}: {difference}");
    }
    assert_eq!((first.counts(), first.digest()), (second.counts(), second.digest()), "seed {seed}");
}

#[test]
fn backends_agree_at_any_spelling_chunking_and_thread_count() {
    let backends = all_backends();
    for seed in SEEDS {
        let expected = parse(&random::netlist(seed, 0), 1 << 16);
        for (spelling, (name, backend)) in (seed..).zip(&backends) {
            let sources = [Source::bytes(name, random::netlist(seed, spelling))];
            for (count, chunk_bytes) in
                [(1, 1 << 16), (1 + seed as usize % 3, 1 + seed as usize % 90)]
            {
                let netlist = read_in_chunks(&**backend, &sources, &threads(count), chunk_bytes);
                assert_same(
                    &expected,
                    &netlist.unwrap_or_else(|error| panic!("seed {seed}: {error}")),
                    seed,
                );
            }
        }
    }
}

#[test]
fn both_styles_round_trip_with_the_same_bytes_on_any_threads() {
    for seed in SEEDS {
        let text = random::netlist(seed, seed);
        let (whole, in_chunks) = (parse(&text, 1 << 16), parse(&text, 40));
        for style in [Style::Compact, Style::Pyverilog] {
            let text = written(&whole, style, 1);
            assert_eq!(written(&in_chunks, style, 3), text, "seed {seed}");
            assert_same(&whole, &parse(&text, 1 << 16), seed);
        }
    }
}

#[test]
fn a_netlist_after_removal_equals_what_is_written_of_it() {
    let mut instances = 0;
    for seed in SEEDS {
        let text = random::netlist(seed, seed);
        let [whole, in_chunks] = [1 << 16, 40].map(|chunk_bytes| {
            let mut netlist = parse(&text, chunk_bytes);
            instances += netlist.remove(&Removal::default().cell("n*")).instances;
            netlist.remove(&Removal::default().instance("a*"));
            netlist
        });
        assert_same(&whole, &in_chunks, seed);
        assert_same(&whole, &parse(&written(&in_chunks, Style::Compact, 2), 1 << 16), seed);
    }
    assert!(instances > SEEDS.end);
}

#[test]
fn a_netlist_cut_at_any_byte_is_refused_alike_or_is_a_shorter_design() {
    let (backends, options) = (all_backends(), threads(1));
    let texts = SEEDS.map(|seed| random::netlist(seed, seed));
    let has_all = |text: &String| text.matches("endmodule").count() > 1 && text.contains("always");
    let text = texts.filter(has_all).min_by_key(String::len).unwrap();
    let whole = parse(&text, 1 << 16).counts();
    for end in 0..text.len() {
        let sources = [Source::bytes("cut.v", &text.as_bytes()[..end])];
        let mut outcomes = backends
            .iter()
            .map(|(name, backend)| (name, summary(&read(&**backend, &sources, &options))));
        let (_, first) = outcomes.next().unwrap();
        outcomes
            .for_each(|(name, other)| assert_eq!(other, first, "{name}, cut at {end} of\n{text}"));
        assert!(first.iter().all(|(counts, ..)| counts.modules < whole.modules));
    }
}
