//! The keys of a `[[corpus]]` table, and which of them go together.

use std::path::PathBuf;

use serde::Deserialize;

use super::{Entry, Origin};
use crate::{Error, Size, Spec, Style};

/// An entry as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    name: String,
    #[serde(default)]
    default: bool,
    files: Option<Vec<String>>,
    size: Option<String>,
    instances: Option<u64>,
    style: Option<Style>,
    flat: Option<bool>,
    seed: Option<u64>,
}

impl TryFrom<Keys> for Entry {
    type Error = Error;

    fn try_from(keys: Keys) -> Result<Self, Error> {
        match keys.origin() {
            Ok(origin) => Ok(Self { name: keys.name, default: keys.default, origin }),
            Err(problem) => Err(Error::Entry { corpus: keys.name, problem }),
        }
    }
}

impl Keys {
    fn origin(&self) -> Result<Origin, String> {
        let size = match (&self.files, &self.size, self.instances) {
            (Some(_), None, None)
                if self.style.is_some() || self.flat.is_some() || self.seed.is_some() =>
            {
                return Err(
                    "`style`, `flat` and `seed` are for generated corpora, not for `files`".into(),
                );
            }
            (Some(patterns), None, None) if patterns.is_empty() => {
                return Err("`files` is empty".into());
            }
            (Some(patterns), None, None) => {
                return Ok(Origin::Files { folder: PathBuf::new(), patterns: patterns.clone() });
            }
            (None, Some(size), None) => {
                let bytes: bytesize::ByteSize =
                    size.parse().map_err(|_| format!("`{size}` is not a size such as 340MB"))?;
                Size::Bytes(bytes.as_u64())
            }
            (None, None, Some(instances)) => Size::Instances(instances),
            _ => return Err("give exactly one of `files`, `size` and `instances`".into()),
        };
        let plain = Spec::new(self.style.unwrap_or_default(), size);
        Ok(Origin::Generated(Spec {
            flat: self.flat.unwrap_or(plain.flat),
            seed: self.seed.unwrap_or(plain.seed),
            ..plain
        }))
    }
}
