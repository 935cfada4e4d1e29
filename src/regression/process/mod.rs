//! Runs a user's program within a time limit, and takes its output line by line.

mod input;
mod program;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use program::UserProgram;

pub(super) const LONGEST_LINE: usize = 16 << 20;
/// How many characters of a bad line are shown.
pub(super) const EXCERPT: usize = 120;
/// How much is kept of the end of standard error.
const STDERR_KEPT: usize = 4 << 10;
/// How long to wait for the remaining output of a program that has ended or gone wrong.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct ProgramFailure {
    /// What went wrong, as the rest of a sentence that starts with the program's name.
    pub(super) what: String,
    /// The end of its standard error.
    pub(super) stderr: String,
}

/// The standard error of a program that has ended.
pub(super) struct StandardError(Receiver<Vec<u8>>);

impl StandardError {
    pub(super) fn tail(self) -> String {
        String::from_utf8_lossy(&self.0.recv_timeout(GRACE).unwrap_or_default()).into_owned()
    }
}

/// Gives each line of standard output to `take`, whose error ends the run.
pub(super) fn run(
    mut command: Command,
    timeout: Duration,
    take: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<(), ProgramFailure> {
    supervise(start(command.stdin(Stdio::null()))?, timeout, take).map(drop)
}

/// As [`run`], while `feed` writes the program's standard input on another thread. Its writes fail once the program
/// has ended or has closed its input, which is no fault in itself.
pub(super) fn converse(
    mut command: Command,
    timeout: Duration,
    feed: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send,
    take: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<StandardError, ProgramFailure> {
    let mut child = start(command.stdin(Stdio::piped()))?;
    let (mut input, stopper) = input::open(child.stdin.take());
    thread::scope(|scope| {
        let _stopper = stopper;
        scope.spawn(move || feed(&mut input).and_then(|()| input.flush()).ok());
        supervise(child, timeout, take)
    })
}

fn start(command: &mut Command) -> Result<Child, ProgramFailure> {
    let started = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    started.map_err(|cause| ProgramFailure { what: format!("cannot be started: {cause}"), stderr: String::new() })
}

fn supervise(
    mut child: Child,
    timeout: Duration,
    take: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<StandardError, ProgramFailure> {
    let lines = read_lines(child.stdout.take());
    let stderr = StandardError(read_tail(child.stderr.take()));
    let start = Instant::now();
    let left = || timeout.saturating_sub(start.elapsed());
    let taken = take_lines(&mut child, &lines, left, take);
    let status = wait(&mut child, if taken.is_ok() { left() } else { GRACE });
    if status.is_none() {
        kill(&mut child);
    }
    let seconds = timeout.as_secs_f64();
    let what = match (status, taken) {
        (Some(status), Ok(())) if status.success() => return Ok(stderr),
        // A crash is reported before a bad line, since it often cuts the last line short.
        (Some(status), _) if !status.success() => format!("failed ({status})"),
        (_, Err(Some(what))) => what,
        _ => format!("timed out after {seconds} s and was killed; --timeout sets the limit"),
    };
    Err(ProgramFailure { what, stderr: stderr.tail() })
}

/// The error is `None` if time ran out.
fn take_lines(
    child: &mut Child,
    lines: &Receiver<Vec<u8>>,
    left: impl Fn() -> Duration,
    mut take: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<(), Option<String>> {
    let mut has_ended = false;
    while !left().is_zero() {
        match lines.recv_timeout(GRACE.min(left())) {
            Ok(block) => {
                let mut start = 0;
                for end in memchr::memchr_iter(b'\n', &block).map(|at| at + 1).chain([block.len()]) {
                    if end > start {
                        take(&block[start..end])?;
                    }
                    start = end;
                }
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            // A process that the program left running, such as a build server, can hold the pipe open.
            Err(RecvTimeoutError::Timeout) if has_ended && !left().is_zero() => return Ok(()),
            Err(RecvTimeoutError::Timeout) => has_ended = matches!(child.try_wait(), Ok(Some(_))),
        }
    }
    Err(None)
}

/// Sends whole lines, as many at a time as have come. A line past the limit arrives cut.
///
/// The thread is never joined, since another process can keep the pipe open.
fn read_lines(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, lines) = sync_channel(16);
    thread::spawn(move || {
        let mut pipe = BufReader::with_capacity(64 << 10, pipe?);
        loop {
            let mut block = Vec::new();
            pipe.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut block).ok().filter(|&size| size > 0)?;
            let more = memchr::memrchr(b'\n', pipe.buffer()).map_or(0, |end| end + 1);
            block.extend(&pipe.buffer()[..more]);
            pipe.consume(more);
            if sender.send(block).is_err() {
                return Some(());
            }
        }
    });
    lines
}

/// Sends the end of what came through the pipe, once it closes.
fn read_tail(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = channel();
    thread::spawn(move || {
        let mut pipe = pipe?;
        let mut tail = Vec::new();
        let mut buffer = [0; STDERR_KEPT];
        loop {
            match pipe.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return sender.send(tail).ok(),
                Ok(count) => tail.extend(&buffer[..count]),
            }
            tail.drain(..tail.len().saturating_sub(STDERR_KEPT));
        }
    });
    receiver
}

fn wait(child: &mut Child, limit: Duration) -> Option<ExitStatus> {
    let start = Instant::now();
    loop {
        match child.try_wait() {
            Ok(None) if start.elapsed() < limit => thread::sleep(Duration::from_millis(2)),
            ended => return ended.ok().flatten(),
        }
    }
}

/// Kills the program and, where the system's tools allow, all that it started, since it is often a wrapper script.
///
/// A process group would be simpler, but Ctrl-C would then no longer reach the program.
fn kill(child: &mut Child) {
    let _ = kill_tree_command(child.id()).stdin(Stdio::null()).output();
    let _ = child.kill();
    let _ = child.wait();
}

#[cfg(windows)]
fn kill_tree_command(id: u32) -> Command {
    let mut command = Command::new("taskkill");
    command.args(["/T", "/F", "/PID", &id.to_string()]);
    command
}

#[cfg(not(windows))]
fn kill_tree_command(id: u32) -> Command {
    let table = Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
    let table = table.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let mut rows: Vec<_> = table.lines().filter_map(|row| row.trim().split_once(' ')).collect();
    let id = id.to_string();
    let mut family = vec![id.as_str()];
    while let Some(row) = rows.iter().position(|(_, parent)| family.contains(&parent.trim())) {
        family.push(rows.swap_remove(row).0);
    }
    let mut command = Command::new("kill");
    command.arg("-KILL").args(family);
    command
}
