//! One request, from its arguments to its answer.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use gatebench_netlist::Diagnostic;
use serde::Serialize;

use crate::arguments::Arguments;
use crate::describe::describe;
use crate::protocol::ANSWER_PREFIX;
use crate::reader::Reader;
use crate::{profile, workload};

/// Does what the arguments after `worker` ask. A mistake in them exits with status 2.
pub fn serve(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let prepared = Arguments::parse(arguments).and_then(|args| Ok((Reader::new(&args.job)?, args)));
    match prepared {
        Err(error) => fail(&error, 2),
        Ok((reader, args)) => match answer(&reader, &args) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => fail(&error, 1),
        },
    }
}

fn answer(reader: &Reader, args: &Arguments) -> Result<()> {
    if let Some(file) = &args.profile {
        Ok(fs::write(file, serde_json::to_vec(&profile::sample(|| reader.parse())?)?)?)
    } else if let Some(file) = &args.heap {
        Ok(fs::write(file, serde_json::to_vec(&profile::weigh(|| reader.parse())?)?)?)
    } else if args.describe {
        say(&describe(&reader.parse()?)?)
    } else {
        say(&workload::time(reader, args)?)
    }
}

fn say(answer: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{ANSWER_PREFIX}{}", serde_json::to_string(answer)?)?)
}

fn fail(error: &anyhow::Error, status: u8) -> ExitCode {
    // A diagnostic starts with its place.
    let label = if error.is::<Diagnostic>() { "" } else { "error: " };
    let _ = writeln!(io::stderr(), "{label}{error:#}");
    ExitCode::from(status)
}
