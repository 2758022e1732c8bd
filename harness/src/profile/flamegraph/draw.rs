//! From folded stacks to one SVG file that needs nothing else.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use inferno::flamegraph::color::PaletteMap;
use inferno::flamegraph::{self, Direction, Options};
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, context};

use super::colour::{self, Colour};
use super::labels;
use crate::profile::stacks::Stacks;

/// Narrow frames are left out until a graph fits, so that a report with a dozen stays easy to share.
const LARGEST_BYTES: usize = 300_000;
/// What inferno leaves free above the frames of a graph that has a subtitle.
const HEADER_PIXELS: usize = 76;

pub struct Flamegraph<'a> {
    pub title: &'a str,
    pub subtitle: &'a str,
    /// What the counts are of.
    pub unit: &'a str,
    pub legend: Vec<(&'a str, Colour)>,
    /// A function's colour, and what is said of it besides its share.
    pub describe: &'a dyn Fn(&str) -> (Colour, Option<String>),
}

impl Flamegraph<'_> {
    pub fn draw(&self, stacks: &Stacks) -> Result<String> {
        let mut weights = BTreeMap::<&str, u64>::new();
        for (stack, count) in stacks.iter() {
            stack.split(';').for_each(|name| *weights.entry(name).or_default() += count);
        }
        // inferno cuts off a label's end, which is what tells Rust's and C++'s names apart. So it
        // gets short names, and the script puts the full ones back where they fit.
        let short = labels::shorten(&weights.keys().copied().collect());
        let mut shortened = Stacks::default();
        for (stack, count) in stacks.iter() {
            shortened.add(stack.split(';').map(|name| short[name][0]), count);
        }
        let (folded, total) = (shortened.to_string(), stacks.samples() as f64);
        let mut min_percent = 0.05;
        loop {
            weights.retain(|_, weight| 100.0 * *weight as f64 >= min_percent * total);
            let (mut palette, mut functions) = (PaletteMap::default(), BTreeMap::new());
            palette.insert("", colour::UNCHANGED);
            for &name in weights.keys() {
                let ([distinct, shortest], (colour, note)) = (short[name], (self.describe)(name));
                palette.insert(distinct, colour);
                functions.insert(distinct, (name, shortest, note));
            }
            let header = self.header(&palette, &serde_json::to_string(&functions)?)?;
            let svg = self.frames_under(&header, &folded, &mut palette, min_percent)?;
            if svg.len() <= LARGEST_BYTES || min_percent > 5.0 {
                return Ok(svg);
            }
            min_percent *= 1.5;
        }
    }

    /// inferno's drawing, with `header` in place of its own.
    fn frames_under(
        &self,
        header: &str,
        folded: &str,
        palette: &mut PaletteMap,
        min_percent: f64,
    ) -> Result<String> {
        let mut options = Options::default();
        options.direction = Direction::Inverted;
        options.frame_height = 18;
        options.font_width = 0.62;
        options.subtitle = Some(String::new());
        options.count_name = self.unit.into();
        options.min_width = min_percent;
        options.palette_map = Some(palette);
        let mut svg = Vec::new();
        flamegraph::from_lines(&mut options, folded.lines(), &mut svg)?;
        let mut svg = String::from_utf8(svg)?;
        let own_header = svg.find("<defs>").zip(svg.find("<svg id=\"frames\""));
        let (start, end) = own_header.context("inferno's drawing has an unknown form")?;
        svg.replace_range(start..end, header);
        Ok(svg)
    }

    fn header(&self, palette: &PaletteMap, functions: &str) -> Result<String> {
        // XML has no way to write most control characters.
        let text = |text: &str| text.replace(char::is_control, " ");
        let legend = self.legend.iter().map(|&(name, fill)| (text(name), colour::css(fill)));
        let colours = palette.iter().chain(self.legend.iter().copied()).map(|(_, fill)| fill);
        let shades =
            colours.map(|fill| (colour::css(fill), colour::css(colour::in_the_dark(fill))));
        let mut templates = Environment::new();
        templates.set_auto_escape_callback(|_| AutoEscape::Html);
        let values = context! {
            title => text(self.title),
            subtitle => text(self.subtitle),
            legend => Serde(legend.collect::<Vec<_>>()),
            shades => Serde(shades.collect::<BTreeMap<_, _>>()),
            functions,
            height => HEADER_PIXELS,
            style => include_str!("style.css"),
            script => include_str!("controls.js"),
        };
        Ok(templates.render_str(include_str!("header.svg"), values)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(folded: &str, text: &str) -> String {
        let legend = vec![(text, colour::GREW)];
        let describe = &|_: &str| (colour::GREW, Some(text.to_owned()));
        let graph = Flamegraph { title: text, subtitle: text, unit: "samples", legend, describe };
        graph.draw(&Stacks::parse(folded).unwrap()).unwrap()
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
