//! Text on its way to a terminal or a label.

use std::borrow::Cow;
use std::fmt::Display;

/// Escapes control characters and direction overrides, so that text cannot act on what shows it.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if acts(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// `1,234,567`.
pub(crate) fn grouped(count: impl Display) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 message`, `7,985 messages`.
pub(crate) fn counted(count: impl Display, noun: impl Display) -> String {
    let count = grouped(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_read_as_in_a_sentence() {
        assert_eq!(
            [0, 1, 1000, 7_654_321].map(|it| counted(it, "frame")),
            ["0 frames", "1 frame", "1,000 frames", "7,654,321 frames"]
        );
    }

    #[test]
    fn terminal_escapes_become_text() {
        assert_eq!(printable("a\x1b[2J\u{9b}\n’"), "a\\u{1b}[2J\\u{9b}\\n’");
    }
}
