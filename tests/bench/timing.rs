//! Times work so that a change in the machine's load meets both sides of a ratio alike.

use std::time::{Duration, Instant};

pub(crate) fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub(crate) fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// Lets two sides take turns, and gives the median of each. `measure` gets the side, 0 or 1, and the turn's number.
pub(crate) fn in_turns(
    turns: u32,
    mut measure: impl FnMut(usize, u32) -> anyhow::Result<Duration>,
) -> anyhow::Result<[Duration; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..turns {
        for (side, times) in times.iter_mut().enumerate() {
            times.push(measure(side, turn)?);
        }
    }
    Ok(times.map(median))
}
