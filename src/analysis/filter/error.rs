//! Mistakes in a filter, and guesses at what was meant.

use std::ops::Range;

use crate::types::printable;

/// What is wrong with a filter, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub(crate) struct FilterError {
    /// In bytes of the filter. It is empty where something is missing.
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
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
    pub(crate) fn pointed(&self, filter: &str) -> String {
        let columns = self.columns(filter);
        let marks = format!("{}{}", " ".repeat(columns.start), "^".repeat(columns.len().max(1)));
        let line = filter.replace(char::is_control, " ");
        format!("column {} of the filter: {}\n  {line}\n  {marks}", columns.start + 1, self.text)
    }
}

/// `; did you mean X?` for the known word nearest to `word`, or nothing if none is near.
pub(super) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    let allowed = (word.len() / 3).clamp(1, 4);
    let rank = |known: &'a str| {
        let lower = known.to_lowercase();
        let edits = (lower.len().abs_diff(word.len()) <= allowed).then(|| edits(word.as_bytes(), lower.as_bytes()));
        let partial = (word.len() > 2 && lower.contains(&word)).then_some(allowed + 1);
        Some((edits.filter(|&edits| edits <= allowed).or(partial)?, known.len(), known))
    };
    known.into_iter().filter_map(rank).min().map(|(.., known)| format!("; did you mean {known}?")).unwrap_or_default()
}

/// How many letters must be added, dropped, changed or swapped with a neighbour to turn one word into the other.
fn edits(a: &[u8], b: &[u8]) -> usize {
    let mut rows = vec![Vec::from_iter(0..=b.len())];
    for i in 1..=a.len() {
        let mut row = vec![i];
        for j in 1..=b.len() {
            let change = rows[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            let swaps = i > 1 && j > 1 && (a[i - 1], a[i - 2]) == (b[j - 2], b[j - 1]);
            let swap = if swaps { rows[i - 2][j - 2] + 1 } else { change };
            row.push(change.min(swap).min(rows[i - 1][j] + 1).min(row[j - 1] + 1));
        }
        rows.push(row);
    }
    rows[a.len()][b.len()]
}
