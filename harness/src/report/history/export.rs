//! The history in the formats that other programs take.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use crate::regress::history::series::{SeriesPoint, Track};
use crate::regress::judge::Metric;
use crate::report::csv::inert;
use crate::statistics::Ratio;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Export {
    /// The newest commit in Bencher Metric Format, for its `json` adapter
    Bencher,
    /// The newest commit, for its tool `customSmallerIsBetter`
    GithubActionBenchmark,
    /// Every measure of every commit, with dates
    Csv,
}

impl Export {
    /// For JSON, `tracks` are of one machine, since neither format has a place for it.
    pub fn render(self, tracks: &[Track]) -> Result<String> {
        let newest = newest(tracks).into_iter();
        let json: Value = match self {
            Self::Csv => return csv(tracks),
            Self::Bencher => newest.map(|(name, figures)| (name, bencher(&figures))).collect(),
            Self::GithubActionBenchmark => newest
                .flat_map(|(name, figures)| figures.into_iter().map(move |f| action(&name, &f)))
                .collect(),
        };
        Ok(format!("{json:#}\n"))
    }
}

struct ExportedFigure<'a> {
    name: &'static str,
    unit: &'static str,
    value: f64,
    interval: Option<Ratio>,
    point: SeriesPoint<'a>,
}

/// The figures of each case's newest commit.
fn newest<'a>(tracks: &[Track<'a>]) -> BTreeMap<String, Vec<ExportedFigure<'a>>> {
    let of_track = |track: &Track<'a>| {
        let last = track.series.iter().filter_map(|s| Some((s.metric, *s.points.last()?)));
        let last = last.filter(|(_, point)| point.at + 1 == track.rows.len());
        let figures: Vec<_> =
            last.collect::<BTreeMap<_, _>>().into_iter().flat_map(figures).collect();
        let name = format!("{}/{}/{}", track.case.tool, track.case.corpus, track.case.workload);
        (!figures.is_empty()).then_some((name, figures))
    };
    tracks.iter().filter_map(of_track).collect()
}

/// The relative figures are those to set alerts on, as the machine has been divided out of them.
fn figures((metric, point): (Metric, SeriesPoint)) -> Vec<ExportedFigure> {
    let plain = |name, unit, value| ExportedFigure { name, unit, value, interval: None, point };
    let relative = |name| ExportedFigure {
        interval: Some(point.ratio),
        ..plain(name, "× reference", point.ratio.median)
    };
    match metric {
        // Bencher's built-in `latency` is in nanoseconds.
        Metric::Time => vec![relative("relative-time"), plain("latency", "ns", point.value * 1e9)],
        Metric::Instructions => {
            vec![
                relative("relative-instructions"),
                plain("instructions", "instructions", point.value),
            ]
        }
        Metric::Memory => vec![plain("peak-memory", "bytes", point.value)],
        Metric::Allocations => vec![plain("allocations", "calls", point.value)],
        Metric::Growth | Metric::Process => Vec::new(),
    }
}

fn bencher(figures: &[ExportedFigure]) -> Value {
    let measure = |&ExportedFigure { name, value, interval, .. }: &ExportedFigure| match interval {
        Some(Ratio { low, high, .. }) => {
            (name, json!({ "value": value, "lower_value": low, "upper_value": high }))
        }
        None => (name, json!({ "value": value })),
    };
    figures.iter().map(measure).collect()
}

fn action(case: &str, figure: &ExportedFigure) -> Value {
    let commit = &figure.point.record.commit;
    let date = commit.date.as_ref().map(|date| format!(" of {date}")).unwrap_or_default();
    let mut entry = json!({
        "name": format!("{case} {}", figure.name),
        "unit": figure.unit,
        "value": figure.value,
        "extra": format!("{} pairs at {}{date}", figure.point.pairs, commit.hash),
    });
    if let Some(ratio) = figure.interval {
        entry["range"] = format!("± {:.4}", (ratio.high - ratio.low) / 2.0).into();
    }
    entry
}

fn csv(tracks: &[Track]) -> Result<String> {
    const COLUMNS: &str =
        "machine,tool,corpus,workload,commit,date,subject,reference,measure,value,ratio,low,high";
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(COLUMNS.split(','))?;
    for track @ Track { case, .. } in tracks {
        for series in &track.series {
            for SeriesPoint { record, value, ratio, .. } in &series.points {
                let commit = &record.commit;
                let texts: [&str; 9] = [
                    &record.machine.key,
                    &case.tool,
                    &case.corpus,
                    &case.workload.to_string(),
                    &commit.hash,
                    commit.date.as_deref().unwrap_or_default(),
                    &commit.subject,
                    track.reference.unwrap_or_default(),
                    &series.metric.to_string(),
                ];
                let numbers = [*value, ratio.median, ratio.low, ratio.high].map(|n| n.to_string());
                csv.write_record(texts.map(inert).into_iter().chain(numbers))?;
            }
        }
    }
    Ok(String::from_utf8(csv.into_inner()?)?)
}
