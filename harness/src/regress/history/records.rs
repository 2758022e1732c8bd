//! The stored history: `history/MACHINE/COMMIT-HASH.json`, one file for each time that a commit is
//! measured. A file is named after its contents and never changed, so that neither two writers nor
//! two git branches can collide.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::regress::build::Commit;
use crate::regress::judge::{Case, Counter, Method, Metric};
use crate::statistics::Ratio;
use crate::store::versioned::{self, NewerFormat};
use crate::store::{Machine, migrate};
use crate::support::output;
use crate::support::terminal::say;

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    /// When, in RFC 3339 form and UTC. Of two results for one commit and case, the later counts.
    pub recorded: String,
    pub machine: Machine,
    pub commit: Commit,
    /// The commit's place along first parents, which orders a series without the repository.
    pub depth: u64,
    pub results: Vec<CaseResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    #[serde(flatten)]
    pub case: Case,
    #[serde(flatten)]
    pub outcome: CaseOutcome,
    /// Of a gap, the end of what the build or the tool printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CaseOutcome {
    Measured(Box<Measured>),
    /// Why the commit has no figures.
    Gap(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    /// The full hash of the commit that ran beside this one.
    pub reference: String,
    pub pairs: usize,
    /// This commit's time over the reference's.
    pub ratio: Ratio,
    pub seconds: f64,
    /// Time was not asked for, so its figures are too rough to join a series.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub untimed: bool,
    pub peak_rss_bytes: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory_ratio: Option<Ratio>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allocations: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allocations_ratio: Option<Ratio>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<InstructionCount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstructionCount {
    pub count: u64,
    pub ratio: Ratio,
    #[serde(flatten)]
    pub method: Method,
    /// What built both sides.
    pub compilers: String,
}

impl InstructionCount {
    /// Whether this machine, with these compilers, would add to the same series.
    pub fn is_like_ours(&self, compilers: &str) -> bool {
        let Method { counter, arch, .. } = &self.method;
        *counter == Counter::Valgrind && arch == env::consts::ARCH && self.compilers == compilers
    }
}

impl CaseOutcome {
    pub fn measured(&self) -> Option<&Measured> {
        match self {
            Self::Measured(measured) => Some(measured),
            Self::Gap(_) => None,
        }
    }
}

impl Measured {
    /// A measure's value, which is positive, and its ratio to the reference's if that was stored.
    pub fn reading(&self, metric: Metric) -> Option<(f64, Option<Ratio>)> {
        let count = |count: u64| count.max(1) as f64;
        match metric {
            Metric::Time => (!self.untimed).then_some((self.seconds, Some(self.ratio))),
            Metric::Instructions => {
                self.instructions.as_ref().map(|c| (count(c.count), Some(c.ratio)))
            }
            Metric::Memory => Some((count(self.peak_rss_bytes), self.memory_ratio)),
            Metric::Allocations => Some((count(self.allocations?), self.allocations_ratio)),
            Metric::Growth | Metric::Process => None,
        }
    }
}

impl Record {
    pub fn save(&self, reports: &Path) -> Result<()> {
        let folder = folder(reports).join(&self.machine.key);
        output::create_folder(&folder)?;
        let json = serde_json::to_string_pretty(self)? + "\n";
        let name = format!("{}-{:016x}.json", self.commit.short(), xxh3_64(json.as_bytes()));
        output::write(&folder.join(name), json)
    }
}

pub fn folder(reports: &Path) -> PathBuf {
    reports.join("history")
}

/// The records of all machines, oldest first. A damaged one is named and skipped.
pub fn load(reports: &Path) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for machine in children(&folder(reports))? {
        for file in children(&machine)?.iter().filter(|f| f.extension() == Some("json".as_ref())) {
            match fs::read_to_string(file).map_err(Into::into).and_then(|json| parse(&json)) {
                Ok(record) => records.push(record),
                Err(error) if error.is::<NewerFormat>() => {
                    return Err(error.context(format!("cannot read {}", file.display())));
                }
                Err(error) => {
                    say!("{}: warning: skipping this damaged record: {error}", file.display())
                }
            }
        }
    }
    records.sort_by(|a, b| a.recorded.cmp(&b.recorded));
    Ok(records)
}

fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}

fn parse(json: &str) -> Result<Record> {
    let record: Record = versioned::parse(json, FORMAT, migrate::NONE)?;
    for entry in &record.results {
        let mut ratios =
            Metric::RECORDED.iter().filter_map(|&m| entry.outcome.measured()?.reading(m)?.1);
        ensure!(ratios.all(Ratio::is_possible), "a ratio of {} is impossible", entry.case);
    }
    Ok(record)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = include_str!("../../../tests/samples/history-format-1.json");

    #[test]
    fn the_stored_sample_of_format_1_reads_and_writes_unchanged() {
        let record = parse(FORMAT_1).unwrap();
        assert!(matches!(&record.results[0].outcome, CaseOutcome::Measured(m) if m.pairs == 212));
        assert_eq!(record.results[1].outcome, CaseOutcome::Gap("does not build".into()));
        assert_eq!(serde_json::to_string_pretty(&record).unwrap() + "\n", FORMAT_1);
        assert_eq!(parse(&format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"))).unwrap(), record);
    }

    #[test]
    fn two_results_for_one_commit_never_share_a_file() {
        let reports = tempfile::tempdir().unwrap();
        let earlier = parse(FORMAT_1).unwrap();
        let later = Record { recorded: "2099".into(), ..earlier.clone() };
        std::thread::scope(|scope| {
            for record in [&later, &earlier, &later] {
                scope.spawn(|| record.save(reports.path()).unwrap());
            }
        });
        assert_eq!(load(reports.path()).unwrap(), [earlier, later]);
    }

    #[test]
    fn an_impossible_ratio_is_damage() {
        let error = parse(&FORMAT_1.replace("1.094", "-1.0")).unwrap_err();
        assert!(error.to_string().contains("impossible"), "{error}");
    }
}
