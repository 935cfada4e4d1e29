//! Runs a user's program within a time limit, and takes its output line by line.

mod program;

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use program::UserProgram;

pub(super) const LONGEST_LINE: usize = 16 << 20;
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

/// Gives each line of standard output to `take`, whose error ends the run.
pub(super) fn run(
    mut command: Command,
    timeout: Duration,
    take: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<(), ProgramFailure> {
    let started = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started
        .map_err(|cause| ProgramFailure { what: format!("cannot be started: {cause}"), stderr: String::new() })?;
    let lines = read_lines(child.stdout.take());
    let stderr = read_tail(child.stderr.take());
    let start = Instant::now();
    let left = || timeout.saturating_sub(start.elapsed());
    let taken = take_lines(&mut child, &lines, left, take);
    let status = wait(&mut child, if taken.is_ok() { left() } else { GRACE });
    if status.is_none() {
        kill(&mut child);
    }
    let seconds = timeout.as_secs_f64();
    let what = match (status, taken) {
        (Some(status), Ok(())) if status.success() => return Ok(()),
        // A crash is reported before a bad line, since it often cuts the last line short.
        (Some(status), _) if !status.success() => format!("failed ({status})"),
        (_, Err(Some(what))) => what,
        _ => format!("timed out after {seconds} s and was killed; --timeout sets the limit"),
    };
    let stderr = stderr.recv_timeout(GRACE).unwrap_or_default();
    Err(ProgramFailure { what, stderr: String::from_utf8_lossy(&stderr).into_owned() })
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
            Ok(line) => take(&line)?,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            // A process that the program left running, such as a build server, can hold the pipe open.
            Err(RecvTimeoutError::Timeout) if has_ended && !left().is_zero() => return Ok(()),
            Err(RecvTimeoutError::Timeout) => has_ended = matches!(child.try_wait(), Ok(Some(_))),
        }
    }
    Err(None)
}

/// A line past the limit arrives cut. The thread is never joined, since another process can keep the pipe open.
fn read_lines(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, lines) = sync_channel(16);
    thread::spawn(move || {
        let mut pipe = BufReader::with_capacity(64 << 10, pipe?);
        loop {
            let mut line = Vec::new();
            pipe.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut line).ok().filter(|&size| size > 0)?;
            if sender.send(line).is_err() {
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
