//! `verify`: holds a user's client to the replay.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;

use super::options::{duration, named_assets};
use super::run::{Console, conclude, each_capture};
use crate::cli::Outcome;
use crate::cli::dat::DatOption;
use crate::cli::options::{SchemaOption, SessionOption, one_capture};
use crate::files::output;
use crate::regression::verify::{self, ClientUnderTest, Key, StatesLog, VerifyJob, VerifyReport, scenarios};
use crate::regression::{CaptureResult, RunResults, UserProgram};
use crate::types::{Time, counted};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay verify --client 'python3 client.py'                  the built-in scenarios
  acreplay verify captures/ --client target/debug/probe --require cycle,origin --junit report.xml
  acreplay verify session.pcap --states states.jsonl
  acreplay verify --export scenarios

Exit status: 0 the client agrees; 1 it differs, or nothing was compared; 2 a file or the client is at fault.";

/// A longer slack would let almost any value pass.
const LONGEST_SLACK: Duration = Duration::from_secs(10);

/// The user's client, for `verify` and the window.
#[derive(clap::Args)]
pub(in crate::cli) struct ClientOptions {
    /// Your client: a program that reads messages and probes as JSON Lines, and answers each probe
    #[arg(long, value_name = "CMD", conflicts_with = "states")]
    client: Option<UserProgram>,
    /// A log of your client's states during the capture, as JSON Lines of `time`, `guid` and values
    #[arg(long, value_name = "FILE")]
    states: Option<PathBuf>,
    /// How long the client may take for one session [default: 30, and 2 more for each MB]
    #[arg(long, value_name = "SECONDS", value_parser = duration, requires = "client")]
    timeout: Option<Duration>,
    /// How far the log's times may be off, up to 10 [default: 0.5]
    #[arg(long, value_name = "SECONDS", value_parser = slack, requires = "states")]
    slack: Option<Time>,
}

fn slack(text: &str) -> Result<Time, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=LONGEST_SLACK.as_secs_f64()).contains(seconds));
    seconds.map(Time::from_seconds).ok_or("not a number of seconds from 0 to 10")
}

impl ClientOptions {
    pub(in crate::cli) fn get(&self) -> Option<ClientUnderTest> {
        let program = self.client.clone().map(|program| ClientUnderTest::Program(program.with_timeout(self.timeout)));
        let slack = self.slack.unwrap_or(StatesLog::DEFAULT_SLACK);
        program.or(self.states.clone().map(|path| ClientUnderTest::Log(StatesLog { path, slack })))
    }
}

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_arg("dat", |dat| dat.help("Compare animations too, with the game's files in this folder")))]
pub(in crate::cli) struct Args {
    /// Captures, folders, and archives [default: the built-in scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    client: ClientOptions,
    /// Fail if an answer lacks one of these keys
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    require: Vec<Key>,
    /// Write the built-in scenarios to this folder, as captures and as messages with the right answers
    #[arg(long, value_name = "DIR", conflicts_with_all = ["paths", "client", "states", "require", "junit"])]
    export: Option<PathBuf>,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    dat: DatOption,
    /// Write the result as JSON
    #[arg(long)]
    json: bool,
    /// Also write a JUnit report, for a CI server; - is standard output
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let console = Console::beside(args.junit.as_deref());
    if let Some(folder) = &args.export {
        let count = scenarios::export(folder, verify::expected_answers)?;
        console.print(match args.json {
            true => format!("{}\n", serde_json::json!({"folder": folder.to_string_lossy(), "scenarios": count})),
            false => format!("wrote {} to {}\n", counted(count, "scenario"), folder.display()),
        })?;
        return Ok(Outcome::Done);
    }
    let Some(client) = args.client.get() else {
        anyhow::bail!("give your client with --client CMD, or a log of its states with --states FILE");
    };
    args.junit.iter().try_for_each(|path| output::check_replaceable(path, b"<", "XML"))?;
    let job = job(args)?;
    let show = |report: &VerifyReport| if args.json { Ok(()) } else { console.print(report) };
    let mut results = match (&client, &args.paths[..]) {
        (ClientUnderTest::Program(program), []) => {
            let results = run_scenarios(&job, program);
            let (passed, rest) = results.done.split_at(results.done.iter().take_while(|it| it.has_passed()).count());
            passed.iter().try_for_each(show)?;
            // The first failure's `see it` line needs it. It is said again at the end, where a reader may start.
            if !rest.is_empty() && !args.json {
                console.print(verify::export_hint())?;
            }
            rest.iter().try_for_each(show)?;
            results
        }
        (_, paths) => {
            if let ClientUnderTest::Log(_) = client {
                ensure!(paths.len() == 1, "--states needs one capture: the one that was made with the log");
                // A pipe can be read only once.
                paths.iter().filter(|path| path.is_dir()).try_for_each(|path| one_capture(path).map(drop))?;
            }
            each_capture(paths, None, &job.assets, |source| job.verify(&client, source), show)?
        }
    };
    let failure = verify::fail_if_not_compared(&mut results.done, job.required);
    if args.json {
        console.print(format_args!("{}\n", results.to_json()))?;
    } else if !results.done.is_empty() {
        let is_scenarios = args.paths.is_empty();
        let hint = if is_scenarios && results.failed() > 0 { verify::export_hint() } else { String::new() };
        let failure = failure.map(|reason| format!("FAIL: {reason}\n")).unwrap_or_default();
        let summary = results.summary_of(if is_scenarios { "scenario" } else { "capture" });
        let skipped = match results.done.iter().filter(|report| report.is_skipped()).count() {
            0 => String::new(),
            count => format!("; {count} had no object to compare"),
        };
        console.print(format_args!("{}{hint}{failure}{summary}{skipped}\n", verify::overview(&results.done)))?;
    }
    conclude(&results, args.junit.as_deref())
}

fn job(args: &Args) -> anyhow::Result<VerifyJob> {
    let options = [("--schema", args.schema.schema.as_deref()), ("--dat", args.dat.folder())];
    let words = |(flag, path): (&str, Option<&Path>)| Some([flag.to_owned(), path?.display().to_string()]);
    Ok(VerifyJob {
        schema: args.schema.load()?,
        assets: named_assets(&args.dat)?,
        required: args.require.iter().copied().collect(),
        session: args.session.get(),
        options: options.into_iter().filter_map(words).flatten().collect(),
    })
}

/// Stops at a client that is at fault, since one that hangs would take its whole time for each scenario.
fn run_scenarios(job: &VerifyJob, program: &UserProgram) -> RunResults<VerifyReport> {
    let mut results = RunResults::new();
    for scenario in scenarios::all() {
        match job.verify_scenario(program, scenario) {
            Ok(report) => results.done.push(report),
            Err(error) => {
                results.add_error(scenario.name, error);
                break;
            }
        }
    }
    verify::name_known_mistakes(&mut results.done);
    results
}
