//! State that passes from thread to thread in a set order.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

/// The right to use some state once, after all earlier turns.
pub(crate) struct Turn<State> {
    from_earlier: Receiver<State>,
    to_later: SyncSender<State>,
}

/// Endless turns at `state`. Give one to each input of an ordered map, for a step that must see the inputs in order.
pub(crate) fn turns<State>(state: State) -> impl Iterator<Item = Turn<State>> {
    let (to_first, mut next) = sync_channel(1);
    _ = to_first.send(state);
    std::iter::repeat_with(move || {
        let (to_later, later) = sync_channel(1);
        Turn { from_earlier: std::mem::replace(&mut next, later), to_later }
    })
}

impl<State> Turn<State> {
    /// Waits for the state, and passes it on after `step`. `None` if an earlier turn was dropped without being taken.
    pub(crate) fn take<T>(self, step: impl FnOnce(&mut State) -> T) -> Option<T> {
        let mut state = self.from_earlier.recv().ok()?;
        let result = step(&mut state);
        _ = self.to_later.send(state);
        Some(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_come_in_their_own_order_whichever_thread_asks_first() {
        let turns = Vec::from_iter(turns(0).take(8));
        let seen = std::thread::scope(|scope| {
            let count = |count: &mut u32| std::mem::replace(count, *count + 1);
            let threads = Vec::from_iter(turns.into_iter().rev().map(|turn| scope.spawn(move || turn.take(count))));
            Vec::from_iter(threads.into_iter().rev().filter_map(|thread| thread.join().unwrap()))
        });
        assert_eq!(seen, Vec::from_iter(0..8));
    }

    #[test]
    fn a_dropped_turn_ends_the_later_ones() {
        let later = turns(()).skip(1).take(2);
        assert_eq!(Vec::from_iter(later.map(|turn| turn.take(|()| ()))), [None, None]);
    }
}
