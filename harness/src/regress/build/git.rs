//! Reads the user's repository, and checks its commits out elsewhere. Their files, index and
//! branches never change; only a partial clone, LFS or a shallow submodule stores what it fetches.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// Inside a git hook these name the user's repository, whatever the working folder.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];

/// The oldest that is tested: RHEL 8.0 has it.
const LEAST_VERSION: [u32; 2] = [2, 18];
const SHA256_DIGITS: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
    /// When it was committed, in RFC 3339 form. The first release did not store it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
}

impl Commit {
    pub fn short(&self) -> &str {
        short(&self.hash)
    }

    pub fn day(&self) -> Option<&str> {
        self.date.as_ref()?.get(.."2000-01-01".len())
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
        let mut version = isolated("git");
        version.arg("--version");
        check_version(&read(version)?)?;
        let root = read(git(folder, ["rev-parse", "--show-toplevel"]))
            .with_context(|| format!("cannot use {} as a git repository", folder.display()))?;
        Ok(Self { root: root.into() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn commit(&self, revision: &str) -> Result<Commit> {
        let peeled = format!("{revision}^{{commit}}");
        let hash = self.ask(["rev-parse", "--verify", "--quiet", not_an_option(&peeled)?]);
        let commit = hash.ok().and_then(|hash| self.list("--max-count=1", &hash).ok()?.pop());
        commit.with_context(|| format!("`{revision}` names no commit in {}", self.root.display()))
    }

    /// The commits of a range such as `A..B` along first parents, oldest first.
    pub fn first_parents(&self, range: &str) -> Result<Vec<Commit>> {
        self.list("--first-parent", range).with_context(|| format!("cannot list `{range}`"))
    }

    /// The first parent comes first.
    pub fn parents(&self, commit: &Commit) -> Result<Vec<Commit>> {
        let hashes = self.ask(["rev-parse", &format!("{}^@", commit.hash)])?;
        hashes.lines().map(|hash| self.commit(hash)).collect()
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
        Ok(Commit { hash, subject: subject.into(), date: None })
    }

    /// Makes `folder` hold exactly the files of a commit, of this repository or among `snapshots`.
    /// Only files that differ are written, and they get the present time, as build tools expect.
    /// The caller must be the only user of `folder`. Returns the submodules that stay empty.
    pub fn check_out(&self, hash: &str, folder: &Path, snapshots: &Path) -> Result<Vec<String>> {
        let private = folder.join(".git");
        fs::create_dir_all(folder)?;
        for left_by_a_kill in ["index.lock", "config.lock"] {
            fs::remove_file(private.join(left_by_a_kill)).ok();
        }
        // Builds that ask git for their version find a repository of their own.
        let format = (hash.len() == SHA256_DIGITS).then_some("--object-format=sha256");
        read(git(folder, ["init", "--quiet", "--template="].into_iter().chain(format)))?;
        borrow_objects(&private.join("objects"), &[&self.git_path("objects")?, snapshots])?;
        fs::write(private.join("HEAD"), format!("{hash}\n"))?;

        // The user's repository fills it, since only that can fetch what a partial clone or LFS lacks.
        let settings =
            ["core.sparseCheckout=false", "index.sparse=false", "submodule.recurse=false"];
        let mut fill = git(&self.root, settings.iter().flat_map(|setting| ["-c", setting]));
        fill.arg("--work-tree").arg(folder).args(["read-tree", "--reset", "-u", hash]);
        fill.env("GIT_INDEX_FILE", private.join("index"));
        fill.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(snapshots));
        fs::create_dir_all(snapshots)?;
        read(fill).with_context(|| format!("cannot check out {}", short(hash)))?;
        read(git(folder, ["clean", "--quiet", "-ffdx"]))?;

        let mut absent = Vec::new();
        for entry in read(git(folder, ["ls-tree", "-rz", "HEAD"]))?.split('\0') {
            let pinned = entry.strip_prefix("160000 commit ").and_then(|e| e.split_once('\t'));
            let Some((hash, path)) = pinned else { continue };
            let Some(submodule) = self.submodule_at(path, folder) else {
                absent.push(path.to_owned());
                continue;
            };
            // CI clones a submodule with no history.
            if submodule.commit(hash).is_err() {
                let fetched = submodule.ask(["fetch", "--quiet", "--no-tags", "origin", hash]);
                fetched.with_context(|| format!("cannot get {} of {path}", short(hash)))?;
            }
            absent.extend(submodule.check_out(hash, &folder.join(path), snapshots)?);
        }
        Ok(absent)
    }

    /// Our clone of the submodule that `checkout` has at `path`. It may have moved since.
    fn submodule_at(&self, path: &str, checkout: &Path) -> Option<Self> {
        let name = submodules(checkout).into_iter().find(|it| it.1 == path).map(|it| it.0);
        let today = submodules(&self.root).into_iter().find(|it| Some(&it.0) == name.as_ref());
        let root = self.root.join(today.as_ref().map_or(path, |it| &it.1));
        root.join(".git").exists().then_some(Self { root })
    }

    fn list(&self, option: &str, revisions: &str) -> Result<Vec<Commit>> {
        // The tab tells these lines from the `commit HASH` that comes before each.
        let format = ["rev-list", "--reverse", "--format=%x09%H %cI %s"];
        let lines =
            self.ask(format.into_iter().chain([option, not_an_option(revisions)?, "--"]))?;
        let commit = |line: &str| {
            let mut fields = line.strip_prefix('\t')?.splitn(3, ' ');
            let (hash, date) = (fields.next()?.into(), Some(fields.next()?.into()));
            Some(Commit { hash, date, subject: fields.next()?.replace(char::is_control, " ") })
        };
        Ok(lines.lines().filter_map(commit).collect())
    }

    fn git_path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.root.join(self.ask(["rev-parse", "--git-path", name])?))
    }

    fn ask<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Result<String> {
        read(git(&self.root, arguments))
    }
}

/// The name and the path of each submodule that the files in `folder` list.
fn submodules(folder: &Path) -> Vec<(String, String)> {
    let paths = ["config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    // Git fails if there are none.
    let listed = read(git(folder, paths)).unwrap_or_default();
    let entries = listed.split('\0').filter_map(|entry| entry.split_once('\n'));
    entries.map(|(name, path)| (name.into(), path.into())).collect()
}

/// A command that the environment cannot lead to the user's repository.
pub fn isolated(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command
}

fn check_version(banner: &str) -> Result<()> {
    let version = banner.trim_start_matches("git version ");
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    let [major, minor] = LEAST_VERSION;
    ensure!(
        numbers.is_empty() || numbers[..] >= LEAST_VERSION[..],
        "gatebench needs git {major}.{minor} or later, and the git on PATH is {version}"
    );
    Ok(())
}

/// Older versions of git have no `--end-of-options`.
fn not_an_option(revision: &str) -> Result<&str> {
    ensure!(!revision.starts_with('-'), "a commit's name cannot start with `-`");
    Ok(revision)
}

/// As an entry in one of git's lists of folders, which a bare `:` would split.
fn quoted(folder: &Path) -> String {
    let escaped = folder.as_os_str().as_encoded_bytes().iter().map(|byte| format!("\\{byte:03o}"));
    format!("\"{}\"", escaped.collect::<String>())
}

fn borrow_objects(objects: &Path, lenders: &[&Path]) -> Result<()> {
    let lines: Vec<_> = lenders.iter().map(|path| path.as_os_str().as_encoded_bytes()).collect();
    fs::create_dir_all(objects.join("info"))?;
    Ok(fs::write(objects.join("info/alternates"), lines.join(&b'\n'))?)
}

fn git(folder: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let settings = ["core.hooksPath=/dev/null", "core.fsmonitor=", "core.splitIndex=false"];
    let mut command = isolated("git");
    command.arg("-C").arg(folder).args(settings.iter().flat_map(|s| ["-c", s])).args(arguments);
    command
}

fn read(mut command: Command) -> Result<String> {
    let output = command.output().context("cannot run git")?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
}
