//! Runs whole programs, for their time and memory.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use crate::timing::{in_turns, median};

const TURNS: u32 = 5;
/// A quick program is run again within its turn, until it has run this often or for this long.
const RUNS_IN_A_TURN: usize = 5;
const TURN_LENGTH: Duration = Duration::from_secs(1);

/// A row that fails with this error is left out, and is no failure of the benchmark.
#[derive(Debug, thiserror::Error)]
#[error("it needs {0}, which is not installed")]
pub(crate) struct MissingTool(pub(crate) &'static str);

/// A program and its arguments. It must exit with status 0.
#[derive(Debug)]
pub(crate) struct Process {
    program: &'static str,
    arguments: Vec<OsString>,
    is_on_one_thread: bool,
}

impl Process {
    /// `acreplay ARGUMENTS CAPTURE`.
    pub(crate) fn acreplay(arguments: &[&str], capture: &Path) -> Self {
        Self::new(env!("CARGO_BIN_EXE_acreplay"), arguments).arg(capture)
    }

    /// Lists the packets of a capture.
    pub(crate) fn tshark(capture: &Path) -> Result<Self, MissingTool> {
        Self::new("tshark", &["--version"]).output().map_err(|_| MissingTool("tshark"))?;
        Ok(Self::new("tshark", &["-n", "-r"]).arg(capture))
    }

    pub(crate) fn new(program: &'static str, arguments: &[&str]) -> Self {
        Self { program, arguments: arguments.iter().map(OsString::from).collect(), is_on_one_thread: false }
    }

    pub(crate) fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.arguments.push(argument.as_ref().to_owned());
        self
    }

    pub(crate) fn on_one_thread(self) -> Self {
        Self { is_on_one_thread: true, ..self }
    }

    /// Runs it, and gives its standard output.
    pub(crate) fn output(&self) -> anyhow::Result<String> {
        Ok(String::from_utf8(self.run(Stdio::piped())?.stdout)?)
    }

    /// Runs it once to check that it does the work that is meant, which its output shows by having `text`.
    pub(crate) fn printing(self, text: &str) -> anyhow::Result<Self> {
        ensure!(self.output()?.contains(text), "{self:?} did not print `{text}`");
        Ok(self)
    }

    /// Its peak resident size in bytes, from GNU time.
    pub(crate) fn peak_memory(&self) -> anyhow::Result<u64> {
        let under_time = |program| Self::new("time", &["--format", "%M", program]);
        under_time("true").output().map_err(|_| MissingTool("GNU time"))?;
        let process = self.arguments.iter().fold(under_time(self.program), Self::arg);
        let stderr = String::from_utf8(process.run(Stdio::null())?.stderr)?;
        let kibibytes: u64 = stderr.lines().last().unwrap_or_default().parse()?;
        Ok(kibibytes * 1024)
    }

    fn time_turn(&self) -> anyhow::Result<Duration> {
        let mut times = Vec::new();
        while times.len() < RUNS_IN_A_TURN && times.iter().sum::<Duration>() < TURN_LENGTH {
            let start = Instant::now();
            self.run(Stdio::null())?;
            times.push(start.elapsed());
        }
        Ok(median(times))
    }

    fn run(&self, stdout: Stdio) -> anyhow::Result<Output> {
        let mut command = Command::new(self.program);
        command.args(&self.arguments).env_remove("ACREPLAY_DAT").stdout(stdout);
        command.envs(self.is_on_one_thread.then_some(("RAYON_NUM_THREADS", "1")));
        let output = command.output().with_context(|| format!("cannot run {}", self.program))?;
        ensure!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        Ok(output)
    }
}

/// The times of two processes, which take turns with their output discarded.
pub(crate) fn time_both(processes: [Process; 2]) -> anyhow::Result<[Duration; 2]> {
    in_turns(TURNS, |side, _| processes[side].time_turn())
}
