//! Reads the user's repository, and checks its commits out elsewhere. Nothing here writes to it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// Inside a git hook these name the user's repository, whatever the working folder.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
}

impl Commit {
    pub fn short(&self) -> &str {
        short(&self.hash)
    }
}

impl std::fmt::Display for Commit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.short(), self.subject)
    }
}

pub fn short(hash: &str) -> &str {
    hash.get(..10).unwrap_or(hash)
}

pub struct Repository {
    root: PathBuf,
}

impl Repository {
    /// The repository that holds `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        let root = read(git(folder, ["rev-parse", "--show-toplevel"]))
            .with_context(|| format!("cannot use {} as a git repository", folder.display()))?;
        Ok(Self { root: root.into() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn commit(&self, revision: &str) -> Result<Commit> {
        let peeled = format!("{revision}^{{commit}}");
        let hash = self.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", &peeled]);
        let commit = hash.ok().and_then(|hash| self.list("--max-count=1", &hash).ok()?.pop());
        commit.with_context(|| format!("`{revision}` names no commit in {}", self.root.display()))
    }

    /// The commits of a range such as `A..B` along first parents, oldest first.
    pub fn first_parents(&self, range: &str) -> Result<Vec<Commit>> {
        self.list("--first-parent", range).with_context(|| format!("cannot list `{range}`"))
    }

    /// How many commits lead up to this one along first parents, itself included.
    pub fn depth(&self, commit: &Commit) -> Result<u64> {
        Ok(self.ask(["rev-list", "--count", "--first-parent", &commit.hash, "--"])?.parse()?)
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.ask(["rev-parse", "--is-shallow-repository"])? == "true")
    }

    pub fn is_ancestor(&self, older: &Commit, newer: &Commit) -> bool {
        self.ask(["merge-base", "--is-ancestor", &older.hash, &newer.hash]).is_ok()
    }

    /// The working tree as a commit, with every change and every file that is not ignored.
    /// Its objects go to the folder `objects`. The same files always give the same hash.
    pub fn snapshot(&self, objects: &Path) -> Result<Commit> {
        let head = self.commit("HEAD")?;
        borrow_objects(objects, &[&self.git_path("objects")?])?;
        let scratch = tempfile::tempdir_in(objects)?;
        let (theirs, index) = (self.git_path("index")?, scratch.path().join("index"));
        fs::copy(&theirs, &index).with_context(|| format!("cannot read {}", theirs.display()))?;
        // Git rereads files as new as the index, so a fresh date would hide the latest edits.
        File::open(&index)?.set_modified(fs::metadata(&theirs)?.modified()?)?;

        let private = |arguments: &[&str]| {
            let mut command = git(&self.root, arguments);
            command.env("GIT_INDEX_FILE", &index).env("GIT_OBJECT_DIRECTORY", objects);
            for role in ["AUTHOR", "COMMITTER"] {
                for (key, value) in [("NAME", "gatebench"), ("EMAIL", ""), ("DATE", "@0 +0000")] {
                    command.env(format!("GIT_{role}_{key}"), value);
                }
            }
            read(command)
        };
        private(&["add", "--all"])?;
        let tree = private(&["write-tree"])?;
        if tree == self.ask(["rev-parse", "HEAD^{tree}"])? {
            return Ok(head);
        }
        let subject = "(the working tree)";
        let hash =
            private(&["commit-tree", "--no-gpg-sign", "-p", &head.hash, "-m", subject, &tree])?;
        Ok(Commit { hash, subject: subject.into() })
    }

    /// Makes `folder` hold exactly the files of a commit, of this repository or among `snapshots`.
    /// Only files that differ are written, and they get the present time, as build tools expect.
    /// The caller must be the only user of `folder`.
    pub fn check_out(&self, hash: &str, folder: &Path, snapshots: &Path) -> Result<()> {
        let private = folder.join(".git");
        fs::create_dir_all(folder)?;
        for left_by_a_kill in ["index.lock", "HEAD.lock", "config.lock"] {
            fs::remove_file(private.join(left_by_a_kill)).ok();
        }
        let format = self.ask(["rev-parse", "--show-object-format"])?;
        read(git(folder, ["init", "--quiet", "--template=", "--object-format", &format]))?;
        borrow_objects(&private.join("objects"), &[&self.git_path("objects")?, snapshots])?;
        read(git(folder, ["checkout", "--quiet", "--force", "--detach", hash]))?;
        read(git(folder, ["clean", "--quiet", "-ffdx"]))?;

        for entry in read(git(folder, ["ls-tree", "-rz", "HEAD"]))?.split('\0') {
            let submodule = entry.strip_prefix("160000 commit ").and_then(|e| e.split_once('\t'));
            if let Some((hash, path)) = submodule
                && self.root.join(path).join(".git").exists()
            {
                Self { root: self.root.join(path) }.check_out(
                    hash,
                    &folder.join(path),
                    snapshots,
                )?;
            }
        }
        Ok(())
    }

    fn list(&self, option: &str, revisions: &str) -> Result<Vec<Commit>> {
        let format = ["rev-list", "--reverse", "--no-commit-header", "--format=%H %s"];
        let lines =
            self.ask(format.into_iter().chain([option, "--end-of-options", revisions, "--"]))?;
        let commit = |(hash, subject): (&str, &str)| Commit {
            hash: hash.into(),
            subject: subject.replace(char::is_control, " "),
        };
        Ok(lines.lines().filter_map(|line| line.split_once(' ')).map(commit).collect())
    }

    fn git_path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.root.join(self.ask(["rev-parse", "--git-path", name])?))
    }

    fn ask<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Result<String> {
        read(git(&self.root, arguments))
    }
}

/// A command that the environment cannot lead to the user's repository.
pub fn isolated(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command
}

fn borrow_objects(objects: &Path, lenders: &[&Path]) -> Result<()> {
    let lines: Vec<_> = lenders.iter().map(|path| path.as_os_str().as_encoded_bytes()).collect();
    fs::create_dir_all(objects.join("info"))?;
    Ok(fs::write(objects.join("info/alternates"), lines.join(&b'\n'))?)
}

fn git(folder: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let settings = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false"];
    let mut command = isolated("git");
    command.arg("-C").arg(folder).args(settings.iter().flat_map(|s| ["-c", s])).args(arguments);
    command
}

fn read(mut command: Command) -> Result<String> {
    let output = command.output().context("cannot run git")?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
}
