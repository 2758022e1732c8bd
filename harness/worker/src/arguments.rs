//! The worker's side of [`Job::arguments`].

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use lexopt::prelude::*;

use crate::protocol::{Job, PROTOCOL, Workload};

pub struct Arguments {
    pub job: Job,
    /// Describe the netlist, in place of timing a workload.
    pub describe: bool,
    /// Write a profile of the parse here, in place of timing a workload.
    pub profile: Option<PathBuf>,
    /// The same for a profile of its heap.
    pub heap: Option<PathBuf>,
    pub workload: Workload,
    pub output: PathBuf,
    /// The cell that `edit` removes.
    pub cell: String,
}

impl Arguments {
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let mut args = Self {
            job: Job::default(),
            describe: false,
            profile: None,
            heap: None,
            workload: Workload::Parse,
            output: "/dev/null".into(),
            cell: String::new(),
        };
        let (mut parser, mut protocol) = (lexopt::Parser::from_args(arguments), 0);
        while let Some(argument) = parser.next()? {
            match argument {
                Long("protocol") => protocol = parser.value()?.parse()?,
                Long("describe") => args.describe = true,
                Long("profile") => args.profile = Some(parser.value()?.into()),
                Long("heap") => args.heap = Some(parser.value()?.into()),
                Long("workload") => args.workload = parser.value()?.parse()?,
                Long("output") => args.output = parser.value()?.into(),
                Long("cell") => args.cell = parser.value()?.string()?,
                Long("backend") => args.job.backend = parser.value()?.string()?,
                Long("cpu") => args.job.cpu = Some(parser.value()?.string()?),
                Long("threads") => args.job.threads = parser.value()?.parse()?,
                Long("define") => args.job.defines.push(parser.value()?.string()?),
                Long("include") => args.job.include_dirs.push(parser.value()?.into()),
                Long("files-from") => {
                    let list = fs::read(parser.value()?)?;
                    let names = list.split(|&byte| byte == 0).map(OsStr::from_bytes);
                    args.job.files.extend(names.map(PathBuf::from));
                }
                Value(file) => args.job.files.push(file.into()),
                _ => return Err(argument.unexpected().into()),
            }
        }
        ensure!(protocol == PROTOCOL, "this gatebench speaks only protocol {PROTOCOL}");
        ensure!(!args.job.files.is_empty(), "no file was named");
        Ok(args)
    }
}
