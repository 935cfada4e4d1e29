//! Guessing what a misspelt word was meant to be.

/// `; did you mean X?` for the known word nearest to `word`, or nothing if none is near.
pub(crate) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    let allowed = (word.len() / 3).clamp(1, 4);
    let rank = |known: &'a str| {
        let lower = known.to_lowercase();
        let edits = strsim::osa_distance(&word, &lower);
        let distance = if edits <= allowed {
            edits
        } else if word.len() > 2 && lower.contains(&word) {
            allowed + 1
        } else {
            return None;
        };
        Some((distance, known.len(), known))
    };
    known.into_iter().filter_map(rank).min().map(|(.., known)| format!("; did you mean {known}?")).unwrap_or_default()
}
