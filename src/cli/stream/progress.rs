//! What a person is told about a batch: a progress bar while it runs, and the bad files at its end.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::capture::{Batch, Tally};
use crate::cli::tell;

/// Work that ends sooner shows no bar.
const TICK: Duration = Duration::from_millis(300);

/// Runs `work` under a bar, if standard error is a terminal. `work` prints through [`ProgressBar::suspend`].
pub(in crate::cli) fn with_progress<T>(batch: &Batch, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let bar = ProgressBar::hidden();
    // A pipe has no known end, and may be a live capture.
    let Some(total) = batch.progress().total.filter(|_| io::stderr().is_terminal()) else { return work(&bar) };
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
                bar.set_position(batch.progress().read);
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
