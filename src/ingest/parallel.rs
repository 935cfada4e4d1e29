//! The one ordered parallel map.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

/// How far the work may run ahead of whoever takes its results. It bounds the memory that waiting results hold.
#[derive(Clone, Copy)]
pub(crate) struct Parallelism {
    pub(crate) threads: usize,
    /// How many inputs can be begun or done before their turn.
    pub(crate) inputs_ahead: usize,
    /// How many results of one input can wait.
    pub(crate) results_ahead: usize,
}

/// As `inputs.flat_map(work)`, with the work done on other threads. Results come in order, each as soon as it can.
///
/// The threads take turns to advance `inputs`, so what that costs is off the caller's thread too. Dropping the
/// returned iterator ends them.
pub(crate) fn ordered_map<'scope, Input, Results>(
    scope: &'scope Scope<'scope, '_>,
    parallelism: Parallelism,
    inputs: impl Iterator<Item = Input> + Send + 'scope,
    work: impl Fn(Input) -> Results + Send + Sync + 'scope,
) -> impl Iterator<Item = Results::Item> + Send + 'scope
where
    Results: IntoIterator<Item: Send + 'scope>,
{
    let (turns, results) = sync_channel(parallelism.inputs_ahead);
    let queue = Queue { inputs: inputs.fuse(), turns, results_ahead: parallelism.results_ahead };
    let shared = Arc::new((Mutex::new(queue), work));
    for _ in 0..parallelism.threads {
        let shared = Arc::clone(&shared);
        scope.spawn(move || {
            let (queue, work) = &*shared;
            while let Some((input, results)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                if work(input).into_iter().any(|result| results.send(result).is_err()) {
                    return;
                }
            }
        });
    }
    results.into_iter().flatten()
}

/// Advances an iterator on another thread, up to `ahead` items before they are taken.
pub(crate) fn read_ahead<'scope, Item: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    ahead: usize,
    items: impl Iterator<Item = Item> + Send + 'scope,
) -> impl Iterator<Item = Item> + Send + 'scope {
    let parallelism = Parallelism { threads: 1, inputs_ahead: 1, results_ahead: ahead };
    ordered_map(scope, parallelism, std::iter::once(items), std::convert::identity)
}

struct Queue<Inputs, Result> {
    inputs: Inputs,
    /// A channel of results for each input, in the inputs' order.
    turns: SyncSender<Receiver<Result>>,
    results_ahead: usize,
}

impl<Inputs: Iterator, Result> Queue<Inputs, Result> {
    fn next(&mut self) -> Option<(Inputs::Item, SyncSender<Result>)> {
        let input = self.inputs.next()?;
        let (sender, receiver) = sync_channel(self.results_ahead);
        self.turns.send(receiver).ok()?;
        Some((input, sender))
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    const TIGHT: Parallelism = Parallelism { threads: 3, inputs_ahead: 2, results_ahead: 1 };

    #[test]
    fn results_keep_the_order_of_their_inputs() {
        let work = |input: usize| std::iter::repeat_n(input, input % 5);
        let results: Vec<_> = thread::scope(|scope| ordered_map(scope, TIGHT, 0..300, work).collect());
        assert!(results.into_iter().eq((0..300).flat_map(work)));
    }

    #[test]
    fn endless_work_ends_when_its_results_are_dropped() {
        let first: Vec<_> = thread::scope(|scope| ordered_map(scope, TIGHT, 0.., std::iter::repeat).take(3).collect());
        assert_eq!(first, [0, 0, 0]);
    }
}
