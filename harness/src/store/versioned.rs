//! Reading a stored file that states its `format`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::migrate::{self, Migration};

#[derive(Debug, thiserror::Error)]
#[error("it has format {0}, and this gatebench reads format {1}; use a newer one")]
pub struct NewerFormat(u64, u32);

/// What `parse` makes of the file's text. An error names the file.
pub fn load<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let parsed = fs::read_to_string(file).map_err(Into::into).and_then(|json| parse(&json));
    parsed.with_context(|| format!("cannot read {}", file.display()))
}

/// A format past `newest` is refused, whatever its shape.
pub fn parse<T: DeserializeOwned>(json: &str, newest: u32, migration: Migration) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let json = json.trim_start_matches('\u{feff}');
    let Header { format } = serde_json::from_str(json)?;
    ensure!(format > 0, "there is no format 0");
    ensure!(format <= newest.into(), NewerFormat(format, newest));
    Ok(migrate::parse(json, migration)?)
}
