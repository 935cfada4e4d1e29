//! Finds text among bytes whose layout is not known.

use std::ops::Range;

/// So many ASCII characters in a row are seldom chance.
const SHORTEST: usize = 6;

/// Whether a byte can be a character of Windows-1252 text that a person typed.
pub(crate) fn may_be_text(byte: u8) -> bool {
    byte >= b' ' || byte.is_ascii_whitespace()
}

/// The stretches that read as text, in Windows-1252 or UTF-16.
pub(crate) fn text_runs(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    for (skip, width) in [(0, 1), (0, 2), (1, 2)] {
        let units: Vec<_> = bytes.get(skip..).unwrap_or_default().chunks(width).collect();
        let is_character = |unit: &[u8]| may_be_text(unit[0]) && unit[1..].iter().all(|&high| high == 0);
        let mut start = skip;
        for run in units.chunk_by(|a, b| is_character(a) && is_character(b)) {
            let end = bytes.len().min(start + run.len() * width);
            if run.windows(SHORTEST).any(|window| window.iter().all(|unit| unit[0].is_ascii())) {
                runs.push(start..end);
            }
            start = end;
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrow_and_wide_text_is_found_and_numbers_are_not() {
        let bytes = b"\x07\0caf\xE9 au lait\0\0\0\x80\x3F\0\0\xC8\x42\x01s\0e\0c\0r\0e\0t\0\0\0";
        assert_eq!(text_runs(bytes), [2..14, 24..36]);
    }
}
