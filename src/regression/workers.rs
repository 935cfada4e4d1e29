//! Spreads the work on one large capture over several cores.

use std::thread::Scope;

use crate::ingest::{Parallelism, ordered_map};
use crate::types::cores;
use crate::world::Replay;

/// Beyond this many, the one thread that compares or writes their results sets the pace.
const MOST_THREADS: usize = 4;
/// Small captures get one thread each, since a folder of them already keeps every core busy.
const MESSAGES_PER_THREAD: usize = 20_000;

/// As `parts.map(work)`, on as many threads as suit the size of `replay`.
pub(super) fn map_parts<'a, Part, Output: Send + 'a>(
    scope: &'a Scope<'a, '_>,
    replay: &Replay,
    parts: impl Iterator<Item = Part> + Send + 'a,
    work: impl Fn(Part) -> Output + Send + Sync + 'a,
) -> impl Iterator<Item = Output> {
    let threads = (replay.message_count() as usize / MESSAGES_PER_THREAD).clamp(1, cores().min(MOST_THREADS));
    let parallelism = Parallelism { threads, inputs_ahead: 4 * threads, results_ahead: 1 };
    ordered_map(scope, parallelism, parts, move |part| [work(part)])
}
