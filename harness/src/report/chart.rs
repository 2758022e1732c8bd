//! The geometry of bars and line plots. The page draws them, so that they follow its colours and
//! its width. Positions are shares of an axis, from 0 to 1.

use serde::Serialize;

use super::palette::Look;
use crate::statistics::Interval;

const MAX_TICKS: usize = 6;
/// The lines of text that a plot of the least height holds.
const PLOT_LINES: usize = 21;
/// The share of the narrowest plot's width that the number of a mark takes.
const MARK_WIDTH: f64 = 0.09;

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
        // A tick is one digit and a power of ten, so its last zeros say nothing.
        let label = |tick: f64| {
            let text = show(tick);
            let (number, unit) = text.split_at(text.find([' ', '×']).unwrap_or(text.len()));
            let short = number.trim_end_matches('0').trim_end_matches('.');
            [if number.contains('.') { short } else { number }, unit].concat()
        };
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
        let ticks = labels.iter().enumerate().step_by(labels.len().div_ceil(4).max(1));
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

#[derive(Debug, Default, Serialize)]
pub struct Bar {
    pub label: String,
    /// A word in small print after the label.
    pub remark: &'static str,
    pub look: Option<Look>,
    /// At its end, in columns.
    pub figures: Vec<String>,
    /// The style, size and description of each part.
    pub parts: Vec<(&'static str, f64, String)>,
}

impl Bars {
    /// Each bar has one part.
    pub fn log(title: &str, mut bars: Vec<Bar>, show: fn(f64) -> String) -> Self {
        let axis = Axis::log(bars.iter().map(|bar| bar.parts[0].1), show);
        bars.iter_mut().for_each(|bar| bar.parts[0].1 = axis.place(bar.parts[0].1));
        Self { title: title.to_owned(), legend: Vec::new(), bars, axis }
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
            let (label, figures) = ((*label).to_owned(), vec![text.clone()]);
            Bar { label, figures, parts: parts.collect(), ..Bar::default() }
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
    lines: Vec<PlotLine>,
    marks: Vec<Mark>,
    /// Its height, in lines of text.
    height: usize,
}

#[derive(Debug, Serialize)]
struct PlotLine {
    name: String,
    look: Look,
    points: Vec<Point>,
    /// The height of its name, which stands at its end.
    label: f64,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Drawn as a whisker.
    pub interval: Option<Interval>,
    /// Not measured: drawn hollow, at the end of a dashed line.
    pub projected: bool,
    /// Something before it could not be measured, so no line leads to it.
    pub after_gap: bool,
    /// Shown under the pointer.
    pub note: String,
}

/// A vertical line with a number above the plot, and its label in a list below.
#[derive(Debug, Serialize)]
struct Mark {
    x: f64,
    /// Where its number stands.
    number: f64,
    label: String,
    link: Option<String>,
}

impl Plot {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, lines: Vec::new(), marks: Vec::new(), height: PLOT_LINES }
    }

    /// `points` must not be empty.
    pub fn line(&mut self, name: &str, look: Look, points: impl IntoIterator<Item = Point>) {
        let (x, y) = (&self.x, &self.y);
        let place = |Interval { low, high }| Interval { low: y.place(low), high: y.place(high) };
        let points = points.into_iter().map(|point| Point {
            x: x.place(point.x),
            y: y.place(point.y),
            interval: point.interval.map(place),
            ..point
        });
        let (name, points) = (name.to_owned(), points.collect());
        self.lines.push(PlotLine { name, look, points, label: 0.0 });
        self.height = PLOT_LINES.max(self.lines.len());
        let end = |line: &PlotLine| line.points.last().map_or(0.0, |end| end.y);
        let ends = self.lines.iter_mut().map(|line| (end(line), &mut line.label));
        set_apart(ends.collect(), (self.height as f64).recip());
    }

    /// Marks are added from left to right. `link` is a file, relative to the page.
    pub fn mark(&mut self, x: f64, label: &str, link: Option<String>) {
        self.marks.push(Mark { x: self.x.place(x), number: 0.0, label: label.to_owned(), link });
        let width = MARK_WIDTH.min((self.marks.len() as f64).recip());
        set_apart(self.marks.iter_mut().map(|mark| (mark.x, &mut mark.number)).collect(), width);
    }
}

/// Gives each label a place between 0 and 1, near the one that it wants and `gap` from the others.
fn set_apart(mut labels: Vec<(f64, &mut f64)>, gap: f64) {
    labels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut floor, mut ceiling) = (0.0, 1.0);
    for (wanted, place) in &mut labels {
        **place = wanted.max(floor);
        floor = **place + gap;
    }
    for (_, place) in labels.iter_mut().rev() {
        **place = place.min(ceiling);
        ceiling = **place - gap;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::units;

    #[test]
    fn a_log_axis_gives_each_decade_the_same_width() {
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
