//! The command line: one file per subcommand, each of which parses, calls and prints.

mod compare;
#[cfg(all(windows, feature = "window"))]
mod console;
mod dat;
mod decode;
mod describe;
mod each_line;
mod encode;
mod entities;
mod extract;
mod findings;
mod interactions;
mod live;
mod options;
mod record;
mod regression;
#[cfg(feature = "window")]
mod render;
mod replay;
mod serve;
mod simulate;
mod stream;
mod window;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{CommandFactory, Parser, Subcommand};

use crate::types::{printable, suggestion};

const EXAMPLES: &str = "\
Examples:
  acreplay                                          the window, on a constructed sample
  acreplay session.pcap --at 7:18.9 --entity 0x77303033
  acreplay info session.pcap
  acreplay messages logs/ --filter 'type == Use && entity.flags has Door'
  acreplay findings session.pcap

Exit status: 0 done, 1 differences found, 2 wrong usage or unreadable input.";

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Write no warnings, notes or progress to standard error, only errors
    #[arg(long, short, global = true, display_order = 900)]
    quiet: bool,
    #[command(flatten)]
    window: window::Args,
}

/// Whether `--quiet` was given.
static QUIET: AtomicBool = AtomicBool::new(false);

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Stream(stream::Command),
    /// Write a time range as a capture that replays by itself
    #[command(after_help = extract::EXAMPLES)]
    Extract(extract::Args),
    #[command(flatten)]
    Replay(replay::Command),
    /// List each lifetime of each object, with its class, first position and appraisal
    #[command(after_help = entities::EXAMPLES)]
    Entities(entities::Args),
    /// List what is damaged, lost or surprising in captures, folders and archives
    #[command(after_help = findings::EXAMPLES)]
    Findings(findings::Args),
    /// List each request with all that came of it, or sum up how a server answers
    #[command(after_help = interactions::EXAMPLES)]
    Interactions(interactions::Args),
    /// Say how the servers of two captures, folders or archives answer differently
    #[command(after_help = compare::EXAMPLES)]
    Compare(compare::Args),
    /// Draw a moment as a PNG, or a range as a GIF
    #[cfg(feature = "window")]
    Render(render::Args),
    #[command(flatten)]
    Regression(regression::Command),
    /// Relay between clients and a server, and write all that passes to a capture
    #[command(after_help = record::EXAMPLES)]
    Record(record::Args),
    /// Play a recorded session to a real client
    #[command(after_help = serve::EXAMPLES)]
    Serve(serve::Args),
    /// Show the fields of a message that is given in hex
    #[command(after_help = decode::EXAMPLES)]
    Decode(decode::Args),
    /// Turn lines like those of `messages --json` into hex, or into a capture
    #[command(after_help = encode::EXAMPLES)]
    Encode(encode::Args),
    #[command(flatten)]
    Describe(describe::Command),
    #[command(flatten)]
    Dat(dat::Command),
    /// Run a physics scenario with no capture, and print each tick
    #[command(after_help = simulate::EXAMPLES)]
    Simulate(simulate::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  acreplay completions bash > ~/.local/share/bash-completion/completions/acreplay"
    )]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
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
    if let Some(mistake) = unknown_subcommand() {
        tell("error", mistake);
        return ExitCode::from(2);
    }
    let cli = Cli::parse_from(arguments());
    QUIET.store(cli.quiet, Ordering::Relaxed);
    #[cfg(all(windows, feature = "window"))]
    let has_no_console = cli.command.is_none() && !cli.window.takes_screenshot() && console::close_if_own();
    let result = match cli.command {
        Some(Command::Stream(command)) => command.run(),
        Some(Command::Extract(args)) => extract::run(&args),
        Some(Command::Replay(command)) => command.run(),
        Some(Command::Regression(command)) => command.run(),
        Some(Command::Entities(args)) => entities::run(&args),
        Some(Command::Findings(args)) => findings::run(&args),
        Some(Command::Interactions(args)) => interactions::run(&args),
        Some(Command::Compare(args)) => compare::run(&args),
        Some(Command::Record(args)) => record::run(&args),
        Some(Command::Serve(args)) => serve::run(&args),
        Some(Command::Decode(args)) => decode::run(&args),
        Some(Command::Encode(args)) => encode::run(&args),
        Some(Command::Describe(command)) => command.run(),
        Some(Command::Dat(command)) => command.run(),
        Some(Command::Simulate(args)) => simulate::run(&args),
        #[cfg(feature = "window")]
        Some(Command::Render(args)) => render::run(args),
        Some(Command::Completions { shell }) => print_completions(shell),
        None => window::run(&cli.window).map(|()| Outcome::Done),
    };
    match result {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            #[cfg(all(windows, feature = "window"))]
            if has_no_console {
                console::show_error(&error);
            }
            tell("error", format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

/// The parser takes an option before a subcommand for one of the window's, so `--quiet` is moved behind it.
fn arguments() -> Vec<OsString> {
    let mut arguments = Vec::from_iter(std::env::args_os());
    if let [_, first, second, ..] = &mut arguments[..]
        && (*first == "--quiet" || *first == "-q")
        && Cli::command().find_subcommand(&*second).is_some()
    {
        std::mem::swap(first, second);
    }
    arguments
}

/// The parser would take such a word for a capture to open.
fn unknown_subcommand() -> Option<String> {
    let command = Cli::command();
    let mut words = positional_arguments(&command).into_iter();
    let word = words.next()?;
    let names = Vec::from_iter(command.get_subcommands().map(clap::Command::get_name).chain(["help"]));
    let is_path = word.is_empty() || word == "-" || word.contains(['.', '/', '\\']);
    if is_path || names.contains(&&*word) {
        return None;
    }
    // The window takes one capture, so a word before another path was meant as a subcommand.
    let what = match words.next() {
        Some(_) => "subcommand",
        None if Path::new(&word).exists() => return None,
        None => "subcommand or file",
    };
    let hint = match word.as_str() {
        "render" => "; this build has no window, and so cannot draw".to_owned(),
        _ => suggestion(&word, names),
    };
    Some(format!("there is no such {what}: {word}{hint}\n  `acreplay --help` lists the subcommands"))
}

/// The program's arguments, without options and without the values of the window's options.
fn positional_arguments(command: &clap::Command) -> Vec<String> {
    let with_value = command.get_arguments().filter(|option| option.get_action().takes_values());
    let with_value = Vec::from_iter(with_value.filter_map(clap::Arg::get_long));
    // A name that is not Unicode becomes empty, and so counts as a path.
    let mut arguments = std::env::args_os().skip(1).map(|argument| argument.into_string().unwrap_or_default());
    let mut words = Vec::new();
    while let Some(argument) = arguments.next() {
        if argument.strip_prefix("--").is_some_and(|name| with_value.contains(&name)) {
            arguments.next();
        } else if argument == "-" || !argument.starts_with('-') {
            words.push(argument);
        }
    }
    words
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Outcome> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "acreplay", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Outcome::Done)
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    const LONGEST_SIDE: u32 = 4096;
    let side = |text: &str| text.trim().parse().ok().filter(|side| (16..=LONGEST_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("write a size such as 1280x720, with each side from 16 to {LONGEST_SIDE}"))
}

fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

/// Writes `label: text` to standard error, escaped. A closed standard error is no reason to stop.
fn tell(label: &str, text: impl std::fmt::Display) {
    if label != "error" && is_quiet() {
        return;
    }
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
