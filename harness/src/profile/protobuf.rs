//! Any profile in the format that `pprof` and other viewers read.

use std::collections::HashMap;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use gatebench_worker::profile::Stacks;
use pprof::protos::{self, Message};

use super::recording::Extent;

/// Gzipped, as the format asks of a file.
pub fn encode(stacks: &Stacks, extent: Extent) -> Result<Vec<u8>> {
    let value_type = |ty, unit| protos::ValueType { ty, unit, ..Default::default() };
    let strings = ["", "samples", "count", "cpu", "nanoseconds", "inuse_space", "bytes"];
    let mut message = protos::Profile {
        string_table: strings.map(String::from).into_iter().collect(),
        sample_type: vec![value_type(5, 6)],
        ..Default::default()
    };
    let mut factors = vec![1];
    if let Extent::Time { seconds, .. } = extent {
        message.sample_type = vec![value_type(1, 2), value_type(3, 4)];
        message.period_type = Some(value_type(3, 4)).into();
        message.period = (seconds * 1e9 / stacks.samples() as f64) as i64;
        message.duration_nanos = (seconds * 1e9) as i64;
        factors.push(message.period);
    }
    let mut ids = HashMap::new();
    for (stack, samples) in stacks.iter() {
        let leaf_first = stack
            .rsplit(';')
            .map(|name| *ids.entry(name).or_insert_with(|| add_function(&mut message, name)));
        let sample = protos::Sample {
            location_id: leaf_first.collect(),
            value: factors.iter().map(|factor| samples as i64 * factor).collect(),
            ..Default::default()
        };
        message.sample.push(sample);
    }
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    message.write_to_writer(&mut gzip)?;
    Ok(gzip.finish()?)
}

/// Adds a function and its one location, and returns the id of both.
fn add_function(message: &mut protos::Profile, name: &str) -> u64 {
    let id = message.function.len() as u64 + 1;
    message.function.push(protos::Function {
        id,
        name: message.string_table.len() as i64,
        ..Default::default()
    });
    message.string_table.push(name.into());
    let line = protos::Line { function_id: id, ..Default::default() };
    message.location.push(protos::Location { id, line: vec![line], ..Default::default() });
    id
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn stacks_come_back_leaf_first_with_their_time() {
        let extent = Extent::Time { seconds: 2.0, parses: 1 };
        let bytes = encode(&Stacks::parse("main;parse 4").unwrap(), extent).unwrap();
        let read =
            protos::Profile::parse_from_reader(&mut flate2::read::GzDecoder::new(&bytes[..]))
                .unwrap();
        let name = |&location: &u64| {
            let function = read.location[location as usize - 1].line[0].function_id;
            &read.string_table[read.function[function as usize - 1].name as usize]
        };
        assert_eq!(
            read.sample[0].location_id.iter().map(name).collect::<Vec<_>>(),
            ["parse", "main"]
        );
        assert_eq!(read.sample[0].value, [4, 2_000_000_000]);
    }
}
