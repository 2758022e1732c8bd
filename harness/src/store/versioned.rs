//! Reading a stored file that states its `format`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// What `parse` makes of the file's text. An error names the file.
pub fn load<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let parsed = fs::read_to_string(file).map_err(Into::into).and_then(|json| parse(&json));
    parsed.with_context(|| format!("cannot read {}", file.display()))
}

/// A format past `newest` is refused, whatever its shape.
pub fn parse<T: DeserializeOwned>(json: &str, newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let json = json.trim_start_matches('\u{feff}');
    let Header { format } = serde_json::from_str(json)?;
    ensure!(
        (1..=newest).contains(&format),
        "it has format {format}, and this gatebench reads format {newest}; use a newer one"
    );
    Ok(serde_json::from_str(json)?)
}
