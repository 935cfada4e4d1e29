//! Guessing what a misspelt word was meant to be.

/// `; did you mean X?` for the known word nearest to `word`, or nothing if none is near.
pub(crate) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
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
