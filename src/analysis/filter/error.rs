//! Mistakes in a filter, and guesses at what was meant.

use std::ops::Range;

use crate::types::printable;

/// What is wrong with a filter, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
#[non_exhaustive]
pub struct FilterError {
    /// In bytes of the filter. It is empty where something is missing.
    pub range: Range<usize>,
    /// A sentence, which may suggest what was meant.
    pub text: String,
}

impl FilterError {
    pub(super) fn new(range: &Range<usize>, text: impl AsRef<str>) -> Self {
        Self { range: range.clone(), text: printable(text.as_ref()).into_owned() }
    }

    /// The range in characters, from 0.
    pub(crate) fn columns(&self, filter: &str) -> Range<usize> {
        let column = |byte: usize| filter.char_indices().take_while(|(at, _)| *at < byte).count();
        column(self.range.start)..column(self.range.end)
    }

    /// The sentence, the filter, and a line that points at the mistake.
    pub fn pointed(&self, filter: &str) -> String {
        let columns = self.columns(filter);
        let marks = format!("{}{}", " ".repeat(columns.start), "^".repeat(columns.len().max(1)));
        let line = filter.replace(char::is_control, " ");
        format!("column {} of the filter: {}\n  {line}\n  {marks}", columns.start + 1, self.text)
    }
}
