//! The TOML format that describes an external tool, built in or a user's own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{self, Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use gatebench_worker::backends::BACKENDS;
use gatebench_worker::protocol::Feature;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::corpus::Catalog;
use crate::store::Workload;
use crate::support::suggest;

pub const PLACEHOLDERS: [&str; 13] = [
    "input",
    "input-list",
    "define",
    "include",
    "include-list",
    "output",
    "cell",
    "liberty",
    "stubs",
    "top",
    "scratch",
    "python",
    "drivers",
];

/// Those that need the corpus linked.
const CELL_PLACEHOLDERS: [&str; 3] = ["liberty", "stubs", "top"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigFile {
    #[serde(default)]
    tool: Vec<Spanned<ToolEntry>>,
    #[serde(default)]
    corpus: Vec<gatebench_corpora::Entry>,
}

/// What a configuration file adds.
#[derive(Debug)]
pub struct Config {
    pub tools: Vec<ToolEntry>,
    pub corpora: Vec<gatebench_corpora::Entry>,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        let origin = path.display().to_string();
        parse(&fs::read_to_string(path).with_context(|| format!("cannot read {origin}"))?, &origin)
    }
}

/// The built-in corpora, and those in the file `config`.
pub fn catalog(config: Option<&Path>) -> Result<Catalog> {
    let own = config.map(Config::load).transpose()?.map(|config| config.corpora);
    let folder = config.and_then(Path::parent).unwrap_or(Path::new(""));
    Ok(Catalog::new(own.unwrap_or_default(), folder))
}

/// One `[[tool]]`. `docs/reference/tools.md` explains each key.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ToolEntry {
    pub name: String,
    /// The tool whose keys stand for those that this entry lacks.
    pub like: Option<String>,
    /// Replaces the first word of each command but `build`.
    pub program: Option<String>,
    #[serde(default)]
    pub command: Vec<String>,
    /// Prints what reading built, if `write` does not.
    pub check: Option<Vec<String>>,
    pub write: Option<Vec<String>>,
    pub edit: Option<Vec<String>>,
    pub build: Option<Vec<String>>,
    /// Each commit gets a Python environment of its own.
    #[serde(default)]
    pub venv: bool,
    pub version: Option<Vec<String>>,
    /// Words of the line that holds the version. That line counts, whatever the exit status.
    pub version_line: Option<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    pub builds: Option<String>,
    pub install: Option<String>,
    #[serde(default)]
    pub optional: bool,
    /// A run takes it only if it is named.
    #[serde(default)]
    pub on_request: bool,
    #[serde(default)]
    pub isolate: bool,
    pub profiler: Option<Profiler>,
    /// For a Python tool, the function that parses, as `name (file.py)`.
    pub profile_root: Option<String>,
    /// The counts that it reports, each with the features that make it incomparable.
    #[serde(default)]
    pub counts: BTreeMap<Count, Comparable>,
    /// The features that it does not write back as they were.
    pub pins: Option<Comparable>,
    /// It is built in, so it sees none of the user's Python settings.
    #[serde(skip)]
    pub built_in: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Profiler {
    /// In-process, so for our backends only.
    #[serde(skip)]
    Pprof,
    Perf,
    PySpy,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Count {
    Modules,
    Ports,
    Instances,
    Connections,
    Assigns,
    Nets,
    Opaque,
}

impl std::fmt::Display for Count {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Comparable {
    #[serde(default)]
    pub unless: BTreeSet<Feature>,
}

impl ToolEntry {
    pub fn command_for(&self, workload: Workload) -> Option<&[String]> {
        match workload {
            Workload::Parse => Some(&self.command),
            Workload::Write => self.write.as_deref(),
            Workload::Edit => self.edit.as_deref(),
        }
    }

    /// Whether a script of ours drives it, which always answers.
    pub fn has_driver(&self) -> bool {
        self.built_in && self.command.iter().any(|word| word.contains("drivers"))
    }

    /// Whether it is given definitions of the cells.
    pub fn needs_cells(&self) -> bool {
        self.uses_any(&CELL_PLACEHOLDERS)
    }

    pub(super) fn uses_any(&self, placeholders: &[&str]) -> bool {
        let commands = [&self.check, &self.write, &self.edit].into_iter().flatten();
        let mut words = commands.flatten().chain(&self.command).chain(self.env.values());
        words.any(|word| braced_words(word).any(|name| placeholders.contains(&name)))
    }

    /// This entry, with the keys that it lacks taken from `model`.
    pub fn completed_by(self, model: Self) -> Self {
        Self {
            command: if self.command.is_empty() { model.command } else { self.command },
            check: self.check.or(model.check),
            write: self.write.or(model.write),
            edit: self.edit.or(model.edit),
            build: self.build.or(model.build),
            venv: self.venv || model.venv,
            version: self.version.or(model.version),
            version_line: self.version_line.or(model.version_line),
            env: model.env.into_iter().chain(self.env).collect(),
            builds: self.builds.or(model.builds),
            isolate: self.isolate || model.isolate,
            profiler: self.profiler.or(model.profiler),
            profile_root: self.profile_root.or(model.profile_root),
            counts: if self.counts.is_empty() { model.counts } else { self.counts },
            pins: self.pins.or(model.pins),
            built_in: model.built_in,
            ..self
        }
    }

    /// Puts `program` in its place. A relative path starts at the working folder.
    pub fn with_program(mut self) -> Result<Self> {
        let Some(mut program) = self.program.take() else { return Ok(self) };
        if program.contains('/') && self.isolate {
            program = path::absolute(program)?.to_string_lossy().into_owned();
        }
        let optional = [&mut self.check, &mut self.write, &mut self.edit, &mut self.version];
        for words in optional.into_iter().flatten().chain([&mut self.command]) {
            words[0].clone_from(&program);
        }
        Ok(self)
    }

    fn validate(&self) -> Result<()> {
        let name = &self.name;
        ensure!(
            !name.is_empty() && !name.contains(|c: char| c == ',' || c.is_control()),
            "a tool's name must not be empty or hold a comma"
        );
        let stem = name.split([':', '@']).next();
        ensure!(
            BACKENDS.iter().all(|ours| Some(ours.name) != stem),
            "`{name}` is a backend's name"
        );
        let builds_with_python = self.build.iter().flatten().any(|word| word.contains("{python}"));
        ensure!(
            self.venv || self.like.is_some() || !builds_with_python,
            "`{{python}}` in `build` needs `venv = true`, or all commits would share its packages"
        );
        let optional = [&self.check, &self.write, &self.edit, &self.build, &self.version];
        let command = Some(&self.command).filter(|words| self.like.is_none() || !words.is_empty());
        for words in optional.into_iter().flatten().chain(command) {
            ensure!(!words.is_empty(), "a command of `{name}` is empty or missing");
            // Other words in braces belong to the tool, as in an awk program.
            for word in words.iter().flat_map(|word| braced_words(word)) {
                let is_slip =
                    |known: &&str| known.len() > 3 && strsim::damerau_levenshtein(word, known) == 1;
                if let Some(known) = PLACEHOLDERS.into_iter().find(is_slip) {
                    bail!("there is no placeholder `{{{word}}}`. Did you mean `{{{known}}}`?");
                }
            }
        }
        Ok(())
    }
}

/// Each `word` in `{word}`, but not in a shell's `${word}`.
fn braced_words(text: &str) -> impl Iterator<Item = &str> {
    let opens = text.match_indices('{').filter(|(start, _)| !text[..*start].ends_with('$'));
    opens.filter_map(|(start, _)| Some(text[start + 1..].split_once('}')?.0))
}

/// `origin` names the text in errors.
pub fn parse(text: &str, origin: &str) -> Result<Config> {
    // TOML would keep the carriage returns of a script in a multi-line string.
    let text = &text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let located = |offset: usize, message: String| {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        anyhow!("{origin}:{line}:{column}: {message}")
    };
    let file: ConfigFile = toml::from_str(text).map_err(|error: toml::de::Error| {
        located(error.span().map_or(0, |span| span.start), with_hint(error.message()))
    })?;
    let validated = |entry: Spanned<ToolEntry>| match entry.get_ref().validate() {
        Ok(()) => Ok(entry.into_inner()),
        Err(error) => Err(located(entry.span().start, error.to_string())),
    };
    Ok(Config {
        tools: file.tool.into_iter().map(validated).collect::<Result<_>>()?,
        corpora: file.corpus,
    })
}

/// Serde says "unknown field `a`, expected one of `b`, `c`".
fn with_hint(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((typed, known)) if message.starts_with("unknown field") => {
            suggest::unknown("key", typed, known)
        }
        Some((typed, known)) if message.starts_with("unknown variant") => {
            suggest::unknown("choice", typed, known)
        }
        _ if message.ends_with("expected a sequence") => {
            format!("{message}; write a list, such as [\"my-parser\", \"{{input}}\"]")
        }
        _ => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_are_located_and_explained() {
        let cases = [
            ("comand = ['x']", "3:1: there is no key `comand`. Did you mean `command`?"),
            ("command = 'x {input}'", "write a list"),
            ("command = []", "1:1: a command of `mine` is empty"),
            ("command = ['x', '{inptu}']", "Did you mean `{input}`?"),
            ("command = ['x']\nprofiler = 'pyspy'", "Did you mean `py-spy`?"),
            ("command = ['x']\ncounts.instance = {}", "Did you mean `instances`?"),
            ("command = ['x']\ncounts.nets.unless = ['gate']", "Did you mean `gates`?"),
        ];
        for (keys, expected) in cases {
            let error = parse(&format!("[[tool]]\nname = 'mine'\n{keys}"), "my.toml").unwrap_err();
            let error = error.to_string();
            assert!(error.starts_with("my.toml:") && error.contains(expected), "{error}");
        }
    }

    #[test]
    fn a_file_saved_on_windows_reads() {
        let text = "\u{feff}[[tool]]\r\nname = 'mine'\r\ncommand = ['awk', '''{print}\r\n''']\r\n";
        assert_eq!(parse(text, "my.toml").unwrap().tools[0].command, ["awk", "{print}\n"]);
    }
}
