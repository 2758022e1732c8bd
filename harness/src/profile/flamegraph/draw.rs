//! From folded stacks to one SVG file that needs nothing else.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use inferno::flamegraph::{self, Direction, Options};
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, context};
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use serde::Serialize;

use super::colour::{self, Colour};
use super::labels;

/// Narrow frames are left out until a graph fits, so that a report with a dozen stays easy to share.
const LARGEST_BYTES: usize = 300_000;
const ROW_PIXELS: usize = 18;
/// How many characters span the picture where no script fits it to a window, as in Markdown.
const CHARACTERS_ACROSS: f64 = 163.0;

pub struct Flamegraph<'a> {
    pub title: &'a str,
    pub subtitle: &'a str,
    /// What the counts are of.
    pub unit: &'a str,
    pub legend: Vec<(&'a str, Colour)>,
    /// A function's colour. Without one, it takes inferno's shade for its difference.
    pub colour: &'a dyn Fn(&str) -> Option<Colour>,
    /// In a differential graph, the counts that give the widths are the earlier ones.
    pub shaped_like_before: bool,
}

/// One box, as inferno placed it.
#[derive(Default, Serialize)]
struct Frame {
    name: String,
    /// Such as ` (3 samples, 1.50%)`.
    figures: String,
    /// Per cent of the width.
    x: f64,
    width: f64,
    /// The same in the stacks' unit.
    start: u64,
    weight: u64,
    y: usize,
    fill: String,
    label: String,
    short: Vec<String>,
}

impl Flamegraph<'_> {
    /// Draws folded stacks with one count per line, or two for a differential graph.
    pub fn draw(&self, folded: &str) -> Result<String> {
        let mut options = Options::default();
        options.direction = Direction::Inverted;
        options.frame_height = ROW_PIXELS;
        options.count_name = self.unit.into();
        options.negate_differentials = self.shaped_like_before;
        options.deterministic = true;
        options.no_javascript = true;
        options.min_width = 0.05;
        let mut svg = Vec::new();
        flamegraph::from_lines(&mut options, folded.lines(), &mut svg)?;
        let mut frames = frames_of(str::from_utf8(&svg)?)?;
        let shades = self.dress(&mut frames)?;
        loop {
            let svg = self.render(&frames, &shades)?;
            if svg.len() <= LARGEST_BYTES || options.min_width > 5.0 {
                return Ok(svg);
            }
            options.min_width *= 1.5;
            frames.retain(|frame| frame.width >= options.min_width);
        }
    }

    /// Gives each frame its label and colour, and returns each colour's dark twin.
    fn dress(&self, frames: &mut [Frame]) -> Result<BTreeMap<String, String>> {
        let names: BTreeSet<String> = frames.iter().map(|frame| frame.name.clone()).collect();
        let short = labels::shorten(&names.iter().map(String::as_str).collect());
        let top = frames.iter().map(|frame| frame.y).min().unwrap_or(0);
        let mut colours: Vec<Colour> = self.legend.iter().map(|entry| entry.1).collect();
        for frame in frames {
            frame.y -= top;
            let [distinct, shortest] = short[frame.name.as_str()];
            let room = (frame.width / 100.0 * CHARACTERS_ACROSS - 0.7) as usize;
            frame.label = labels::fit([&frame.name, distinct, shortest], room);
            frame.short = vec![distinct.into(), shortest.into()];
            frame.short.dedup();
            let own =
                if frame.y == 0 { Some(colour::UNCHANGED) } else { (self.colour)(&frame.name) };
            let fill =
                own.or_else(|| colour::parse(&frame.fill)).context("a frame has no colour")?;
            frame.fill = colour::hex(fill);
            colours.push(fill);
        }
        let twins = |light| (colour::hex(light), colour::hex(colour::in_the_dark(light)));
        Ok(colours.into_iter().map(twins).collect())
    }

    fn render(&self, frames: &[Frame], shades: &BTreeMap<String, String>) -> Result<String> {
        // XML has no way to write most control characters.
        let text = |text: &str| text.replace(char::is_control, " ");
        let legend = self.legend.iter().map(|&(name, fill)| (text(name), colour::hex(fill)));
        let mut templates = Environment::new();
        templates.set_auto_escape_callback(|_| AutoEscape::Html);
        let values = context! {
            title => text(self.title),
            subtitle => text(self.subtitle),
            legend => Serde(legend.collect::<Vec<_>>()),
            frames => Serde(frames),
            shades => Serde(shades),
            row => ROW_PIXELS,
            style => include_str!("style.css"),
            script => include_str!("controls.js"),
        };
        Ok(templates.render_str(include_str!("template.svg"), values)?)
    }
}

/// Each frame of inferno's drawing is a `title` and then a `rect`.
fn frames_of(svg: &str) -> Result<Vec<Frame>> {
    let mut reader = quick_xml::Reader::from_str(svg);
    let mut frames = Vec::<Frame>::new();
    loop {
        match reader.read_event()? {
            Event::Start(tag) if tag.name().as_ref() == b"title" => {
                let title = unescape(&reader.read_text(tag.name())?.decode()?)?.into_owned();
                let (name, figures) = title.split_at(title.rfind(" (").unwrap_or(title.len()));
                frames.push(Frame {
                    name: name.into(),
                    figures: figures.into(),
                    ..Frame::default()
                });
            }
            Event::Empty(tag) if tag.name().as_ref() == b"rect" => {
                let Some(frame) = frames.last_mut() else { continue };
                for attribute in tag.attributes() {
                    let attribute = attribute?;
                    let value = str::from_utf8(&attribute.value)?.trim_end_matches('%');
                    match attribute.key.as_ref() {
                        b"x" => frame.x = value.parse()?,
                        b"y" => frame.y = value.parse()?,
                        b"width" => frame.width = value.parse()?,
                        b"fg:x" => frame.start = value.parse()?,
                        b"fg:w" => frame.weight = value.parse()?,
                        b"fill" => frame.fill = value.into(),
                        _ => {}
                    }
                }
            }
            Event::Eof => return Ok(frames),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(folded: &str, text: &str) -> String {
        let legend = vec![(text, colour::GREW)];
        let colour = &|_: &str| Some(colour::GREW);
        let graph = Flamegraph {
            title: text,
            subtitle: text,
            unit: "samples",
            legend,
            colour,
            shaped_like_before: false,
        };
        graph.draw(folded).unwrap()
    }

    #[test]
    fn a_graph_is_repeatable_and_its_text_stays_text() {
        let markup = "<script>alert(1)</script>]]>\"";
        let graph = || draw(&format!("{markup};b 3"), markup);
        assert_eq!(graph(), graph());
        assert!(!graph().contains("<script>alert"));
        assert!(graph().matches("&lt;script&gt;alert(1)").count() >= 4);
    }

    #[test]
    fn a_busy_graph_loses_only_its_narrow_frames() {
        let slivers: String = (0..1200).map(|n| format!("main;a{n};b;c 1\n")).collect();
        let svg = draw(&(slivers + "main;wide 100"), "");
        assert!(svg.len() <= LARGEST_BYTES);
        assert!(svg.contains("wide (100 samples") && svg.contains("main (1,300 samples"));
    }

    #[test]
    fn labels_tell_frames_apart_where_no_script_runs() {
        let svg = draw("some_crate::Lexer::next 10\nsome_crate::Parser::next 10\nrest 80", "");
        assert!(svg.contains(">Lexer::next</text>") && svg.contains(">Parser::next</text>"));
    }
}
