//! Any profile in the format that `pprof` and other viewers read: its `profile.proto`.
//!
//! Writing it takes just two kinds of field, and pprof's own encoder is slow to build.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::recording::Extent;
use super::stacks::Stacks;

/// Gzipped, as the format asks of a file.
pub fn encode(stacks: &Stacks, extent: Extent) -> Result<Vec<u8>> {
    let mut strings = vec!["", "samples", "count", "cpu", "nanoseconds", "inuse_space", "bytes"];
    let value_type = |name: u64| [number(1, name), number(2, name + 1)].concat();
    let (mut message, factors) = match extent {
        Extent::Heap { .. } => (vec![bytes(1, &value_type(5))], vec![1]),
        Extent::Time { seconds, .. } => {
            let period = (seconds * 1e9 / stacks.samples() as f64) as u64;
            let sample_types = [1, 3].map(|name| bytes(1, &value_type(name))).concat();
            let duration = number(10, (seconds * 1e9) as u64);
            let period_type = bytes(11, &value_type(3));
            (vec![sample_types, duration, period_type, number(12, period)], vec![1, period])
        }
    };
    let mut ids = HashMap::new();
    for (stack, count) in stacks.iter() {
        let mut sample = Vec::new();
        for name in stack.rsplit(';') {
            let next = ids.len() as u64 + 1;
            let id = *ids.entry(name).or_insert(next);
            if id == next {
                // Each function has one location, of the same id.
                let location = [number(1, id), bytes(4, &number(1, id))].concat();
                let function = [number(1, id), number(2, strings.len() as u64)].concat();
                message.extend([bytes(4, &location), bytes(5, &function)]);
                strings.push(name);
            }
            sample.extend(number(1, id));
        }
        sample.extend(factors.iter().flat_map(|factor| number(2, count * factor)));
        message.push(bytes(2, &sample));
    }
    message.extend(strings.iter().map(|text| bytes(6, text.as_bytes())));
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(&message.concat())?;
    Ok(gzip.finish()?)
}

fn number(field: u8, mut value: u64) -> Vec<u8> {
    let mut encoded = vec![field << 3];
    while value >= 0x80 {
        encoded.push(value as u8 | 0x80);
        value >>= 7;
    }
    encoded.push(value as u8);
    encoded
}

/// A string or an inner message.
fn bytes(field: u8, contents: &[u8]) -> Vec<u8> {
    let mut encoded = number(field, contents.len() as u64);
    encoded[0] |= 2;
    encoded.extend(contents);
    encoded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs protoc"]
    fn protoc_reads_a_stack_leaf_first_with_its_time() {
        let extent = Extent::Time { seconds: 2.0, parses: 1 };
        let packed = encode(&Stacks::parse("run;parse 4").unwrap(), extent).unwrap();
        let decode = duct::cmd!("gunzip").pipe(duct::cmd!("protoc", "--decode_raw"));
        let fields = decode.stdin_bytes(packed).read().unwrap();
        let fields = fields.split_whitespace().collect::<Vec<_>>().join(" ");
        for expected in [
            "4 { 1: 1 4 { 1: 1 } } 5 { 1: 1 2: 7 }",
            "2 { 1: 1 1: 2 2: 4 2: 2000000000 }",
            r#"6: "bytes" 6: "parse" 6: "run""#,
        ] {
            assert!(fields.contains(expected), "{fields}");
        }
    }
}
