//! The command line: one file per subcommand, each with `Args` and `run`.

mod accepts;
mod bench;
mod bisect;
mod check;
mod circuit_args;
mod commit_args;
mod compare;
mod completions;
mod diff;
mod edit_args;
mod edit_report;
mod generate;
mod history;
mod inspect;
mod list;
mod measure_args;
mod parse_args;
mod profile;
mod report;
mod reproduce;
mod run;
mod setup;
mod splice;
mod stats;
mod survey;
mod track;
mod verify;
mod write;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::corpus::linked;
use crate::process::{interrupt, launcher, observer};
use crate::support::errors::{Interrupted, UsageError};
use crate::support::janitor;
use crate::support::terminal::say;

/// Compares, profiles and tracks readers of gate-level Verilog netlists.
#[derive(Parser)]
#[command(
    name = "gatebench",
    version,
    after_help = "Start with `gatebench run --setup`. Each command has --help, with an example."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Accepts(accepts::Args),
    Profile(profile::Args),
    Compare(compare::Args),
    Track(track::Args),
    History(history::Args),
    Bisect(bisect::Args),
    Stats(stats::Args),
    Inspect(inspect::Args),
    Check(check::Args),
    Diff(diff::Args),
    Write(write::Args),
    Verify(verify::Args),
    Generate(generate::Args),
    Survey(survey::Args),
    Report(report::Args),
    Splice(splice::Args),
    Reproduce(reproduce::Args),
    Bench(bench::Args),
    List(list::Args),
    Setup(setup::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Launch(launcher::Args),
    #[command(hide = true)]
    Observe(observer::Args),
    #[command(hide = true)]
    CleanUp,
    #[command(hide = true)]
    LinkCorpus {
        question: PathBuf,
    },
}

/// The commands by job, since clap has one heading for them all.
const GROUPS: [(&str, &[&str]); 4] = [
    ("Comparing readers", &["run", "accepts", "profile", "report", "reproduce"]),
    ("Catching regressions", &["compare", "bisect", "track", "history"]),
    ("Working on netlists", &["stats", "inspect", "check", "diff", "write", "generate"]),
    ("Upkeep", &["setup", "list", "verify", "bench", "survey", "splice", "completions"]),
];

fn command_with_grouped_help() -> clap::Command {
    let command = Cli::command();
    let (heading, literal) =
        (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut help = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        help += &format!("\n{heading}{title}:{heading:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(|it| it.get_about());
            help +=
                &format!("  {literal}{name:12}{literal:#} {}\n", about.expect("it is described"));
        }
    }
    help += &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(help)
}

/// Runs the subcommand that the arguments name.
pub fn main() -> ExitCode {
    // A backend's whole process is timed too, so it does not wait for clap.
    if env::args_os().nth(1).is_some_and(|word| word == "worker") {
        return gatebench_worker::serve(env::args_os().skip(2));
    }
    let cli = Cli::from_arg_matches(&command_with_grouped_help().get_matches());
    let command = cli.unwrap_or_else(|error| error.exit()).command;
    // The hidden commands see to signals themselves.
    if !matches!(
        command,
        Command::Launch(_) | Command::Observe(_) | Command::CleanUp | Command::LinkCorpus { .. }
    ) && let Err(error) = interrupt::install()
    {
        return fail(&error.into());
    }
    let outcome = match command {
        Command::Run(args) => run::run(args),
        Command::Accepts(args) => accepts::run(args),
        Command::Survey(args) => survey::run(args),
        Command::Splice(args) => splice::run(args),
        Command::LinkCorpus { question } => linked::serve(&question).map(|()| ExitCode::SUCCESS),
        Command::Profile(args) => profile::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Track(args) => track::run(args),
        Command::History(args) => history::run(args),
        Command::Bisect(args) => bisect::run(args),
        Command::Stats(args) => stats::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Check(args) => check::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Write(args) => write::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Reproduce(args) => reproduce::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Report(args) => report::run(args),
        Command::List(args) => list::run(args),
        Command::Setup(args) => setup::run(args),
        Command::CleanUp => janitor::run(),
        Command::Launch(args) => launcher::run(args),
        Command::Observe(args) => observer::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
    };
    janitor::dismiss();
    outcome.unwrap_or_else(|error| fail(&error))
}

fn fail(error: &anyhow::Error) -> ExitCode {
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if io_errors.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        // The reader, such as `head`, has all that it wanted.
        return ExitCode::SUCCESS;
    }
    // A diagnostic starts with its place, where editors look for it.
    let is_diagnostic = error.chain().next().is_some_and(|outer| {
        let of_circuit = outer.downcast_ref::<gatebench_circuit::Error>();
        outer.is::<gatebench_netlist::Diagnostic>()
            || of_circuit.is_some_and(|error| error.place().is_some())
    });
    say!("{}{error:#}", if is_diagnostic { "" } else { "error: " });
    if error.is::<UsageError>() {
        ExitCode::from(2)
    } else if error.is::<Interrupted>() {
        ExitCode::from(130)
    } else {
        ExitCode::FAILURE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_lists_every_command_once() {
        let mut command = command_with_grouped_help();
        let help = command.render_help().to_string();
        for shown in Cli::command().get_subcommands().filter(|it| !it.is_hide_set()) {
            assert_eq!(help.matches(&format!("\n  {} ", shown.get_name())).count(), 1, "{shown}");
        }
    }
}
