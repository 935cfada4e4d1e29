//! The command line: one file per subcommand, each of which parses, calls and prints.

mod dat;
mod describe;
mod regression;
mod replay;
mod stream;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::types::printable;
use stream::options;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Stream(stream::Command),
    #[command(flatten)]
    Replay(replay::Command),
    #[command(flatten)]
    Regression(regression::Command),
    #[command(flatten)]
    Describe(describe::Command),
    #[command(flatten)]
    Dat(dat::Command),
}

/// How a subcommand that ran to its end came out. An `Err` gives exit status 2.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Done = 0,
    /// A check or comparison found differences.
    Differences = 1,
}

/// Runs the `acreplay` program. It is public only for the binary, and is no part of the API.
pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Some(Command::Stream(command)) => command.run(),
        Some(Command::Replay(command)) => command.run(),
        Some(Command::Regression(command)) => command.run(),
        Some(Command::Describe(command)) => command.run(),
        Some(Command::Dat(command)) => command.run(),
        None => Ok(Outcome::Done),
    };
    match result {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            tell("error", format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// Writes `label: text` to standard error, escaped. A closed standard error is no reason to stop.
fn tell(label: &str, text: impl std::fmt::Display) {
    use io::Write;
    let lines: Vec<_> = text.to_string().lines().map(|line| printable(line).into_owned()).collect();
    let _ = writeln!(io::stderr(), "{label}: {}", lines.join("\n"));
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        let kind = kind.or_else(|| cause.downcast_ref::<serde_json::Error>()?.io_error_kind());
        kind == Some(io::ErrorKind::BrokenPipe)
    })
}
