//! The options of simulators that a file list may hold.

use crate::diagnostic::quoted;

/// What the paths in a file list start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelativeTo {
    /// As with `-f`.
    WorkingFolder,
    /// The list's own folder, as with `-F`.
    List,
}

/// What the value of an entry is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flag {
    File,
    LibraryFile,
    LibraryFolder,
    Extension,
    IncludeFolder,
    Define,
    List(RelativeTo),
    Ignored,
}

/// Options that say nothing about what to read, without a value and with one.
const SWITCHES: &str = "sv sverilog v2k v2005 vlog01compat sysv full64 64bit 64 32 q quiet nc \
    notice lca kdb R nologo nocopyright mfcu sfcu incr lint lint-only timing no-timing \
    notimingchecks nospecify negdelay neg_tchk g1995 g2001 g2005 g2005-sv g2009 g2012 gspecify";
const SETTINGS: &str = "timescale override_timescale top top-module s l log logfile o work access \
    suppress nowarn";

impl Flag {
    pub fn noun(self) -> &'static str {
        match self {
            Self::File | Self::LibraryFile | Self::List(_) => "a file",
            Self::LibraryFolder | Self::IncludeFolder => "a folder",
            Self::Extension | Self::Define | Self::Ignored => "a value",
        }
    }
}

/// What `word` is, and its value unless that is the next word.
pub(super) fn parse(word: &[u8]) -> Result<(Flag, Option<&[u8]>), String> {
    let separate = match word {
        b"-f" => Some(Flag::List(RelativeTo::WorkingFolder)),
        b"-F" => Some(Flag::List(RelativeTo::List)),
        b"-v" => Some(Flag::LibraryFile),
        b"-y" => Some(Flag::LibraryFolder),
        b"-libext" => Some(Flag::Extension),
        b"-incdir" | b"-I" => Some(Flag::IncludeFolder),
        b"-define" | b"-D" => Some(Flag::Define),
        _ => None,
    };
    let prefixes = [
        ("+incdir+", Flag::IncludeFolder),
        ("+define+", Flag::Define),
        ("+libext+", Flag::Extension),
        ("-I", Flag::IncludeFolder),
        ("-D", Flag::Define),
    ];
    let joined = prefixes
        .into_iter()
        .find_map(|(prefix, flag)| Some((flag, Some(word.strip_prefix(prefix.as_bytes())?))));
    if let Some(known) = separate.map(|flag| (flag, None)).or(joined) {
        return Ok(known);
    }
    let ignored = (Flag::Ignored, Some(&b""[..]));
    let name = match word {
        [b'+', ..] => return Ok(ignored),
        [b'-', b'-', name @ ..] | [b'-', name @ ..] => name,
        _ => return Ok((Flag::File, Some(word))),
    };
    let is_among = |names: &str| names.split_whitespace().any(|known| known.as_bytes() == name);
    let is_switch = is_among(SWITCHES) || name.starts_with(b"debug") || name.starts_with(b"W");
    if is_among(SETTINGS) {
        Ok((Flag::Ignored, None))
    } else if is_switch || name.contains(&b'=') {
        Ok(ignored)
    } else {
        let word = quoted(word);
        Err(format!(
            "the option {word} is not known, so the word after it might be its value or a file"
        ))
    }
}
