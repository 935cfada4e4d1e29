//! Filter text → tokens. It never fails, because completion needs the tokens of unfinished text.

use std::ops::Range;

use super::check::Operator;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Token {
    pub(super) kind: Kind,
    /// As written; for quoted text, without its quotes and escapes.
    pub(super) text: String,
    pub(super) range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Quoted,
    Open,
    Close,
    Comma,
    And,
    Or,
    Not,
    Compare(Operator),
    /// `!=`, the negation of `==`.
    Differs,
    In,
    /// With the sentence that says why.
    Bad(&'static str),
}

/// Longer signs come before those that they start with.
const SIGNS: [(&str, Kind); 17] = [
    ("&&", Kind::And),
    ("||", Kind::Or),
    ("==", Kind::Compare(Operator::Equal)),
    ("!=", Kind::Differs),
    ("<=", Kind::Compare(Operator::AtMost)),
    (">=", Kind::Compare(Operator::AtLeast)),
    ("=", Kind::Compare(Operator::Equal)),
    ("<", Kind::Compare(Operator::Less)),
    (">", Kind::Compare(Operator::Greater)),
    ("!", Kind::Not),
    ("(", Kind::Open),
    ("{", Kind::Open),
    (")", Kind::Close),
    ("}", Kind::Close),
    (",", Kind::Comma),
    ("&", Kind::Bad("write && for and; to test a flag, write has")),
    ("|", Kind::Bad("write || for or")),
];

const KEYWORDS: [(&str, Kind); 12] = [
    ("and", Kind::And),
    ("or", Kind::Or),
    ("not", Kind::Not),
    ("in", Kind::In),
    ("has", Kind::Compare(Operator::Has)),
    ("contains", Kind::Compare(Operator::Contains)),
    ("eq", Kind::Compare(Operator::Equal)),
    ("ne", Kind::Differs),
    ("lt", Kind::Compare(Operator::Less)),
    ("le", Kind::Compare(Operator::AtMost)),
    ("gt", Kind::Compare(Operator::Greater)),
    ("ge", Kind::Compare(Operator::AtLeast)),
];

impl Token {
    /// Whether it is a word, reserved or not.
    pub(super) fn is_word(&self) -> bool {
        self.kind == Kind::Word || self.kind != Kind::Quoted && self.text.starts_with(char::is_alphabetic)
    }

    pub(super) fn compares(&self) -> bool {
        matches!(self.kind, Kind::Compare(_) | Kind::Differs | Kind::In)
    }
}

pub(super) fn tokens(filter: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = filter.trim_start();
    while !rest.is_empty() {
        let (kind, text, length) = first(rest);
        let start = filter.len() - rest.len();
        tokens.push(Token { kind, text, range: start..start + length });
        rest = rest[length..].trim_start();
    }
    tokens
}

/// The first token of some text: its kind, its text and its length.
fn first(rest: &str) -> (Kind, String, usize) {
    let plain = |kind, length: usize| (kind, rest[..length].to_owned(), length);
    if let Some(&(sign, kind)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) {
        return plain(kind, sign.len());
    }
    match rest.chars().next() {
        Some(quote @ ('"' | '\'')) => quoted(rest, quote),
        Some('[') => match rest.find(']') {
            Some(end) => plain(Kind::Word, end + 1),
            None => plain(Kind::Bad("this [ is never closed"), rest.len()),
        },
        _ => {
            let length = rest.find(|c: char| c.is_whitespace() || "(){}!=<>&|,\"".contains(c)).unwrap_or(rest.len());
            let keyword = KEYWORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(&rest[..length]));
            plain(keyword.map_or(Kind::Word, |keyword| keyword.1), length)
        }
    }
}

fn quoted(all: &str, quote: char) -> (Kind, String, usize) {
    let mut text = String::new();
    let mut rest = &all[1..];
    while let Some(c) = rest.chars().next() {
        if c == quote {
            return (Kind::Quoted, text, all.len() - rest.len() + 1);
        }
        let (c, length) = escape(rest).unwrap_or((c, c.len_utf8()));
        text.push(c);
        rest = &rest[length..];
    }
    (Kind::Bad("this quote is never closed"), all[..1].to_owned(), all.len())
}

/// The character that an escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    if let Some(rest) = text.strip_prefix("\\u{") {
        let digits = rest.bytes().take(7).position(|byte| byte == b'}')?;
        return Some((char::from_u32(u32::from_str_radix(&rest[..digits], 16).ok()?)?, digits + 4));
    }
    match text.strip_prefix('\\')?.chars().next()? {
        'n' => Some(('\n', 2)),
        'r' => Some(('\r', 2)),
        't' => Some(('\t', 2)),
        c @ ('\\' | '"' | '\'') => Some((c, 2)),
        _ => None,
    }
}
