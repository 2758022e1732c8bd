//! The geometry of bars and line plots. The page draws them, so that they follow its colours and
//! its width. Positions are shares of an axis, from 0 to 1.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::statistics::Interval;

const MAX_TICKS: usize = 6;

#[derive(Clone, Debug, Serialize)]
pub struct Axis {
    #[serde(skip)]
    range: (f64, f64),
    #[serde(skip)]
    logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// The whole powers of ten around the positive `values`.
    pub fn log(values: impl IntoIterator<Item = f64>, show: fn(f64) -> String) -> Self {
        let (low, high) = log_extent(values);
        Self::log_between((low - 0.02).floor(), (high + 0.02).ceil(), &[1.0], show)
    }

    /// Little more than the positive `values` need, which suits lines better than bars.
    pub fn log_close(values: impl IntoIterator<Item = f64>, show: fn(f64) -> String) -> Self {
        let (low, high) = log_extent(values);
        let margin = ((1.1 - (high - low)) / 2.0).max(0.1);
        let factors: &[f64] = if high - low < 2.5 { &[1.0, 3.0] } else { &[1.0] };
        Self::log_between(low - margin, high + margin, factors, show)
    }

    fn log_between(low: f64, high: f64, factors: &[f64], show: fn(f64) -> String) -> Self {
        let powers = (low.floor() as i32..=high as i32).map(|power| 10f64.powi(power));
        let ticks = powers.flat_map(|power| factors.iter().map(move |factor| factor * power));
        let ticks: Vec<f64> = ticks.filter(|tick| (low..=high).contains(&tick.log10())).collect();
        let label = |tick| show(tick).replace(".00 ", " ").replace(".0 ", " ");
        let shown = ticks.iter().step_by(ticks.len().div_ceil(MAX_TICKS).max(1));
        Self::new((low, high), true, shown.map(|&tick| (tick, label(tick))))
    }

    /// Round numbers around `values`.
    pub fn linear(values: impl IntoIterator<Item = f64>, show: fn(f64) -> String) -> Self {
        let (low, high) = extent(values.into_iter());
        let least_step = (high - low).max(high.abs() / 20.0).max(1e-12) / 4.0;
        let unit = 10f64.powf(least_step.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * unit);
        let step = steps.into_iter().find(|&step| step >= least_step).unwrap_or(10.0 * unit);
        let first = (low / step).floor();
        let last = (high / step).ceil().max(first + 1.0);
        let ticks = (first as i64..=last as i64).map(|index| index as f64 * step);
        Self::new((first * step, last * step), false, ticks.map(|tick| (tick, show(tick))))
    }

    /// The values 0, 1, 2 and so on, of which as many as fit show their label.
    pub fn labels(labels: &[String]) -> Self {
        let ticks = labels.iter().enumerate().step_by(labels.len().div_ceil(MAX_TICKS).max(1));
        let ticks = ticks.map(|(index, label)| (index as f64, label.clone()));
        Self::new((-0.5, labels.len() as f64 - 0.5), false, ticks)
    }

    fn new(
        range: (f64, f64),
        logarithmic: bool,
        ticks: impl Iterator<Item = (f64, String)>,
    ) -> Self {
        let axis = Self { range, logarithmic, ticks: Vec::new() };
        Self { ticks: ticks.map(|(value, label)| (axis.place(value), label)).collect(), ..axis }
    }

    fn place(&self, value: f64) -> f64 {
        let value = if self.logarithmic { value.log10() } else { value };
        ((value - self.range.0) / (self.range.1 - self.range.0)).clamp(0.0, 1.0)
    }
}

fn log_extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    extent(values.into_iter().filter(|&value| value > 0.0).map(f64::log10))
}

fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let ranges = values.filter(|value| value.is_finite()).map(|value| (value, value));
    ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
}

/// A style of the page, and what it stands for.
pub type Key = (&'static str, &'static str);
/// A label, the size of each part, and the text at the bar's end.
pub type Stack<'a> = (&'a str, Vec<f64>, String);

#[derive(Debug, Serialize)]
pub struct Bars {
    title: String,
    axis: Axis,
    /// What each style stands for.
    legend: Vec<Key>,
    bars: Vec<Bar>,
}

#[derive(Debug, Serialize)]
struct Bar {
    label: String,
    text: String,
    /// The style, width and description of each part.
    parts: Vec<(&'static str, f64, String)>,
}

impl Bars {
    /// One bar for each `(label, key, value)`.
    pub fn log(title: &str, values: &[(&str, Key, f64)], show: fn(f64) -> String) -> Self {
        let axis = Axis::log(values.iter().map(|bar| bar.2), show);
        let bars = values.iter().map(|&(label, (style, _), value)| Bar {
            label: label.to_owned(),
            text: show(value),
            parts: vec![(style, axis.place(value), show(value))],
        });
        let legend = values.iter().map(|bar| bar.1).collect::<BTreeSet<_>>().into_iter().collect();
        Self { title: title.to_owned(), legend, bars: bars.collect(), axis }
    }

    /// Bars on one scale, each divided among the parts that `legend` names.
    pub fn stacked(title: &str, legend: &[Key], stacks: &[Stack], show: fn(f64) -> String) -> Self {
        let totals = stacks.iter().map(|stack| stack.1.iter().sum());
        let axis = Axis::linear(totals.chain([0.0]), |tick| format!("{}", tick as f32));
        let end = axis.range.1;
        Self::divided(title, legend, stacks, show, axis, |_| end)
    }

    /// The same, with all bars of one length.
    pub fn shares(title: &str, legend: &[Key], stacks: &[Stack], show: fn(f64) -> String) -> Self {
        let axis = Axis::linear([0.0, 1.0], |share| format!("{:.0}%", share * 100.0));
        Self::divided(title, legend, stacks, show, axis, |parts| parts.iter().sum())
    }

    fn divided(
        title: &str,
        legend: &[Key],
        stacks: &[Stack],
        show: fn(f64) -> String,
        axis: Axis,
        full_length: impl Fn(&[f64]) -> f64,
    ) -> Self {
        let bars = stacks.iter().map(|(label, parts, text)| {
            let full = full_length(parts);
            let parts = legend.iter().zip(parts).filter(|(_, part)| **part > 0.0);
            let parts = parts.map(|(&(style, name), &part)| {
                (style, part / full, format!("{name}: {}", show(part)))
            });
            Bar { label: (*label).to_owned(), text: text.clone(), parts: parts.collect() }
        });
        let bars: Vec<Bar> = bars.collect();
        let is_drawn =
            |key: &Key| bars.iter().flat_map(|bar| &bar.parts).any(|part| part.0 == key.0);
        let legend = legend.iter().copied().filter(is_drawn).collect();
        Self { title: title.to_owned(), bars, legend, axis }
    }
}

#[derive(Debug, Serialize)]
pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    lines: Vec<Line>,
    marks: Vec<Mark>,
}

#[derive(Debug, Serialize)]
struct Line {
    name: String,
    colour: usize,
    points: Vec<Point>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Drawn as a whisker.
    pub interval: Option<Interval>,
    /// Not measured: drawn hollow, at the end of a dashed line.
    pub projected: bool,
    /// Shown under the pointer.
    pub note: String,
}

/// A labelled vertical line.
#[derive(Debug, Serialize)]
struct Mark {
    x: f64,
    label: String,
    link: Option<String>,
}

impl Plot {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, lines: Vec::new(), marks: Vec::new() }
    }

    /// Lines with equal `colour` numbers look alike in every plot.
    pub fn line(&mut self, name: &str, colour: usize, points: impl IntoIterator<Item = Point>) {
        let (x, y) = (&self.x, &self.y);
        let place = |Interval { low, high }| Interval { low: y.place(low), high: y.place(high) };
        let points = points.into_iter().map(|point| Point {
            x: x.place(point.x),
            y: y.place(point.y),
            interval: point.interval.map(place),
            ..point
        });
        self.lines.push(Line { name: name.to_owned(), colour, points: points.collect() });
    }

    /// `link` is a file, relative to the page.
    pub fn mark(&mut self, x: f64, label: &str, link: Option<String>) {
        self.marks.push(Mark { x: self.x.place(x), label: label.to_owned(), link });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::units;

    #[test]
    fn a_log_axis_gives_each_decade_the_same_room() {
        let axis = Axis::log([0.002, 0.0, 3.0], units::seconds);
        let labels: Vec<_> = axis.ticks.iter().map(|tick| tick.1.as_str()).collect();
        assert_eq!(labels, ["1 ms", "10 ms", "100 ms", "1 s", "10 s"]);
        assert_eq!([0.0, 0.1, 10.0].map(|value| axis.place(value)), [0.0, 0.5, 1.0]);
    }

    #[test]
    fn one_value_or_none_still_makes_an_axis() {
        for values in [vec![], vec![0.0], vec![1.0], vec![7.0, 7.0]] {
            for make in [Axis::log, Axis::log_close, Axis::linear] {
                let axis = make(values.clone(), units::number);
                assert!(axis.ticks.len() >= 2 && axis.place(1.0).is_finite(), "{axis:?}");
            }
        }
    }
}
