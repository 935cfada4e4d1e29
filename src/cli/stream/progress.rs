//! What a person is told about many captures: a progress bar while they are read, and the bad files at the end.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::warnings::tell_warnings;
use crate::analysis::{Filter, Mentions, Scan, ScanDetail, ScannedCapture, Warnings};
use crate::capture::Source;
use crate::cli::options::SessionOption;
use crate::cli::{is_quiet, tell};
use crate::ingest::{CaptureSet, Tally};
use crate::transport::MessageBatch;

/// Work that ends sooner shows no bar.
const TICK: Duration = Duration::from_millis(300);

/// Runs a [`Scan`] under a bar. It tells the warnings of each capture as it ends, and the bad files after the last.
pub(in crate::cli) fn scan_with_progress<T: Send>(
    captures: &CaptureSet,
    session: &SessionOption,
    filter: Option<&Filter>,
    decode: impl Fn(&Source, &MessageBatch, &mut Warnings) -> T + Sync,
    take: impl FnMut(T, Option<&ScannedCapture>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let decode =
        |source: &Source, batch: &MessageBatch, _: &Mentions, warnings: &mut Warnings| decode(source, batch, warnings);
    scan_in_detail(captures, session, filter, ScanDetail::Messages, decode, take)
}

/// As [`scan_with_progress`], with more than messages.
pub(in crate::cli) fn scan_in_detail<T: Send>(
    captures: &CaptureSet,
    session: &SessionOption,
    filter: Option<&Filter>,
    detail: ScanDetail,
    decode: impl Fn(&Source, &MessageBatch, &Mentions, &mut Warnings) -> T + Sync,
    mut take: impl FnMut(T, Option<&ScannedCapture>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut most_sessions = 0;
    let mut print = |result, ended: Option<ScannedCapture>| {
        take(result, ended.as_ref())?;
        if let Some(ScannedCapture { source, summary, warnings }) = ended {
            most_sessions = most_sessions.max(summary.map_or(0, |summary| summary.sessions.len()));
            tell_warnings(source, &warnings);
        }
        anyhow::Ok(())
    };
    let scan = Scan { captures, session: session.get(), filter };
    conclude(with_progress(captures, |bar| {
        scan.run(detail, decode, |result, ended| bar.suspend(|| print(result, ended)))
    })?)?;
    session.check(most_sessions)
}

/// Runs `work` under a bar, if standard error is a terminal. `work` prints through [`ProgressBar::suspend`].
pub(in crate::cli) fn with_progress<T>(captures: &CaptureSet, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let bar = ProgressBar::hidden();
    // A pipe has no known end, and may be a live capture.
    let Some(total) = captures.progress().total.filter(|_| io::stderr().is_terminal() && !is_quiet()) else {
        return work(&bar);
    };
    bar.set_length(total);
    if let Ok(style) = ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left") {
        bar.set_style(style);
    }
    let (running, ended) = channel::<()>();
    let result = std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if bar.is_hidden() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.set_position(captures.progress().read);
            }
        });
        let _running = running;
        work(bar)
    });
    bar.finish_and_clear();
    result
}

/// Lists the files that gave nothing. It is an error if one could not be read, or if none was.
pub(in crate::cli) fn conclude(tally: Tally) -> anyhow::Result<()> {
    let Tally { read, passed_over, mut failed, hints } = tally;
    for hint in &hints {
        tell("note", hint);
    }
    for error in &passed_over {
        tell("warning", format_args!("passed over: {error}"));
    }
    if read == 0 && failed.len() == 1 {
        return Err(failed.remove(0).into());
    }
    for error in &failed {
        tell("error", error);
    }
    anyhow::ensure!(failed.is_empty(), "{} of {} files could not be read", failed.len(), failed.len() + read);
    anyhow::ensure!(read > 0, "no file holds Asheron's Call traffic");
    Ok(())
}
