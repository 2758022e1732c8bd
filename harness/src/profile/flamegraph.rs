//! Drawing stacks with inferno.

use anyhow::Result;
use inferno::flamegraph::{self, Options};

/// Narrow frames are left out until a graph fits, so that a report with a dozen stays easy to share.
const LARGEST_BYTES: usize = 300_000;

pub fn options(title: &str, subtitle: &str) -> Options<'static> {
    // XML has no way to write most control characters.
    let text = |text: &str| text.replace(char::is_control, " ");
    let mut options = Options::default();
    options.title = text(title);
    options.subtitle = Some(text(subtitle));
    options.deterministic = true;
    options.min_width = 0.05;
    options
}

/// Draws folded stacks with one count per line, or two for a differential graph.
pub fn draw(folded: &str, mut options: Options) -> Result<Vec<u8>> {
    loop {
        let mut svg = Vec::new();
        flamegraph::from_lines(&mut options, folded.lines(), &mut svg)?;
        if svg.len() <= LARGEST_BYTES || options.min_width > 5.0 {
            return Ok(svg);
        }
        options.min_width *= 1.5;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_graph_is_repeatable_and_its_text_stays_text() {
        let markup = "<script>alert(1)</script>]]>";
        let graph = || {
            String::from_utf8(draw(&format!("{markup};b 3"), options(markup, markup)).unwrap())
                .unwrap()
        };
        assert_eq!(graph(), graph());
        assert!(!graph().contains("<script>alert"));
        assert!(graph().matches("&lt;script&gt;alert(1)").count() >= 3);
    }

    #[test]
    fn a_busy_graph_loses_only_its_narrow_frames() {
        let slivers: String = (0..1200).map(|n| format!("main;a{n};b;c 1\n")).collect();
        let svg = String::from_utf8(draw(&(slivers + "main;wide 100"), options("", "")).unwrap())
            .unwrap();
        assert!(svg.len() <= LARGEST_BYTES);
        assert!(svg.contains("wide (100 samples") && svg.contains("main (1,300 samples"));
    }
}
