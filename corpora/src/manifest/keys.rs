//! The keys of a `[[corpus]]` table, and which of them go together.

use serde::Deserialize;

use super::Public;
use crate::{Size, Spec, Style};

/// Where an entry's netlist comes from.
#[derive(Clone, Debug)]
pub(super) enum CorpusSource {
    Generated(Spec),
    Files(Vec<String>),
    Public(Public),
    Case,
}

/// An entry as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    pub name: String,
    #[serde(default)]
    pub default: bool,
    files: Option<Vec<String>>,
    size: Option<String>,
    instances: Option<u64>,
    style: Option<Style>,
    flat: Option<bool>,
    seed: Option<u64>,
    url: Option<String>,
    sha256: Option<String>,
    bytes: Option<u64>,
    licence: Option<String>,
    writer: Option<String>,
    #[serde(default)]
    pub liberty: Vec<String>,
}

impl Keys {
    pub fn origin(&self) -> Result<CorpusSource, String> {
        let is_generated = self.size.is_some() || self.instances.is_some();
        if !is_generated && (self.style.is_some() || self.flat.is_some() || self.seed.is_some()) {
            return Err("`style`, `flat` and `seed` are for generated corpora".into());
        }
        if self.url.is_none() && (self.sha256.is_some() || self.bytes.is_some()) {
            return Err("`sha256` and `bytes` go with `url`".into());
        }
        let size = match (&self.files, &self.url, &self.size, self.instances) {
            (Some(patterns), None, None, None) if patterns.is_empty() => {
                return Err("`files` is empty".into());
            }
            (Some(patterns), None, None, None) => return Ok(CorpusSource::Files(patterns.clone())),
            (None, Some(url), None, None) => return self.public(url).map(CorpusSource::Public),
            (None, None, Some(size), None) => {
                let bytes: bytesize::ByteSize =
                    size.parse().map_err(|_| format!("`{size}` is not a size such as 340MB"))?;
                Size::Bytes(bytes.as_u64())
            }
            (None, None, None, Some(instances)) => Size::Instances(instances),
            _ => return Err("give exactly one of `files`, `url`, `size` and `instances`".into()),
        };
        let plain = Spec::new(self.style.unwrap_or_default(), size);
        Ok(CorpusSource::Generated(Spec {
            flat: self.flat.unwrap_or(plain.flat),
            seed: self.seed.unwrap_or(plain.seed),
            ..plain
        }))
    }

    fn public(&self, url: &str) -> Result<Public, String> {
        let is_checksum =
            |text: &&str| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let sha256 = self.sha256.as_deref().filter(is_checksum);
        Ok(Public {
            url: url.to_owned(),
            sha256: sha256.ok_or("`url` needs a `sha256` of 64 hexadecimal digits")?.to_lowercase(),
            bytes: self.bytes,
            licence: self.licence.clone(),
            writer: self.writer.clone(),
        })
    }
}
