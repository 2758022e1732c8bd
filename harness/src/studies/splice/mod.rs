//! Keeping the tables and figures of a Markdown page equal to those of stored results.

mod marker;
mod sources;

use std::path::Path;

use anyhow::{Context, Result, bail};

const OPENING: &str = "<!-- gatebench ";
const CLOSING: &str = "<!-- /gatebench -->";

/// The text of `page`, with what each marker names between it and its closing marker.
pub fn spliced(text: &str, page: &Path) -> Result<String> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let folder = page.parent().unwrap_or(page);
    let (mut out, mut lines) = (String::new(), text.split_inclusive('\n').zip(1..));
    let mut in_code = false;
    while let Some((line, number)) = lines.next() {
        let place = || format!("{}:{number}", page.display());
        in_code ^= line.starts_with("```");
        if in_code {
            out += line;
            continue;
        }
        let Some(keys) = line.trim_start_matches('\u{feff}').strip_prefix(OPENING) else {
            out += &with_figures(line, folder).with_context(place)?;
            continue;
        };
        out += line;
        out += &(table(keys, folder).with_context(place)? + "\n").replace('\n', line_end);
        match lines.find(|(line, _)| line.starts_with(CLOSING) || line.starts_with(OPENING)) {
            Some((closing, _)) if closing.starts_with(CLOSING) => out += closing,
            _ => bail!("{}: this marker has no `{CLOSING}`", place()),
        }
    }
    Ok(out)
}

fn table(keys: &str, folder: &Path) -> Result<String> {
    if keys.contains(CLOSING) {
        bail!("a figure cannot start a line, since Markdown would end the paragraph there");
    }
    let keys = keys.trim_end().strip_suffix("-->").context("a marker must end on its line")?;
    marker::table(keys, folder)
}

/// A marker that follows other text holds one figure, unless it is quoted as code.
fn with_figures(line: &str, folder: &Path) -> Result<String> {
    let (mut out, mut rest, mut in_code) = (String::new(), line, false);
    while let Some((before, after)) = rest.split_once(OPENING) {
        out += before;
        let is_indented = out.trim().is_empty();
        out += OPENING;
        rest = after;
        in_code ^= before.matches('`').count() % 2 == 1;
        if in_code || is_indented && !after.contains(CLOSING) {
            continue;
        }
        let marked = after.split_once(CLOSING).filter(|(inside, _)| !inside.contains(OPENING));
        let (inside, after) =
            marked.with_context(|| format!("this marker has no `{CLOSING}` on its line"))?;
        let (keys, _) = inside.split_once("-->").context("this marker has no `-->`")?;
        out += &format!("{keys}-->{}{CLOSING}", marker::figure(keys, folder)?);
        rest = after;
    }
    Ok(out + rest)
}
