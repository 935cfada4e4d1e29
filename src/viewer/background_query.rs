//! A panel's slow query, whose results arrive from a background task.

use super::task::Task;

/// The results so far of a query. It starts afresh whenever its key changes.
pub(super) struct BackgroundQuery<QueryKey, Item, Results = Vec<Item>> {
    running: Option<(QueryKey, Task<Vec<Item>>)>,
    results: Results,
}

impl<QueryKey, Item, Results: Default> Default for BackgroundQuery<QueryKey, Item, Results> {
    fn default() -> Self {
        Self { running: None, results: Results::default() }
    }
}

impl<QueryKey: PartialEq, Item, Results: Default + Extend<Item>> BackgroundQuery<QueryKey, Item, Results> {
    /// All that has arrived so far. If `key` is new, the old task is cancelled and `start` is called.
    pub(super) fn results(&mut self, key: QueryKey, start: impl FnOnce() -> Task<Vec<Item>>) -> &Results {
        if self.running.as_ref().is_none_or(|(running_key, _)| *running_key != key) {
            *self = Self { running: Some((key, start())), results: Results::default() };
        }
        if let Some((_, task)) = &self.running {
            self.results.extend(task.take().flatten());
        }
        &self.results
    }
}
