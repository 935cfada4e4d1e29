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

/// Lets two sides take turns, and gives the times of the turn whose ratio is the median. `measure` gets the side, 0 or
/// 1, and the turn's number.
///
/// A shared machine can halve its speed from one second to the next, so the median of each side alone could set a slow
/// moment against a fast one.
pub(crate) fn in_turns(
    turns: u32,
    mut measure: impl FnMut(usize, u32) -> anyhow::Result<Duration>,
) -> anyhow::Result<[Duration; 2]> {
    let pairs = (0..turns).map(|turn| Ok([measure(0, turn)?, measure(1, turn)?]));
    let mut pairs = pairs.collect::<anyhow::Result<Vec<_>>>()?;
    pairs.sort_by(|[a, b], [c, d]| a.div_duration_f64(*b).total_cmp(&c.div_duration_f64(*d)));
    Ok(pairs[pairs.len() / 2])
}
