//! Cuts a RON file into the items of its lists, so that a large one is never held whole.

use std::io::{BufRead, Read};

use serde::de::DeserializeOwned;

use crate::files::{FileError, ron_options};

/// Far above the line of the largest message.
const LONGEST_ITEM: usize = 64 << 20;

/// What a byte is part of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Code,
    Space,
    Text,
    Comment,
}

/// Tells code from strings and comments, a byte at a time.
#[derive(Clone, Copy, Default)]
pub(super) enum Lexer {
    #[default]
    Code,
    Text,
    Escape,
    Slash,
    LineComment,
    BlockComment {
        depth: u32,
        last: u8,
    },
}

impl Lexer {
    #[inline]
    pub(super) fn step(&mut self, byte: u8) -> Class {
        let block = |depth, last| (Self::BlockComment { depth, last }, Class::Comment);
        let class;
        (*self, class) = match (*self, byte) {
            (Self::Code, b'"') | (Self::Escape, _) => (Self::Text, Class::Text),
            (Self::Code, b'/') => (Self::Slash, Class::Comment),
            (Self::Code, b' ' | b'\t' | b'\r') | (Self::Code | Self::LineComment, b'\n') => (Self::Code, Class::Space),
            (Self::Text, b'"') => (Self::Code, Class::Text),
            (Self::Text, b'\\') => (Self::Escape, Class::Text),
            (Self::Text, _) => (Self::Text, Class::Text),
            (Self::Slash, b'/') | (Self::LineComment, _) => (Self::LineComment, Class::Comment),
            (Self::Slash, b'*') => block(1, 0),
            (Self::Code | Self::Slash, _) => (Self::Code, Class::Code),
            (Self::BlockComment { depth: 1, last: b'*' }, b'/') => (Self::Code, Class::Comment),
            (Self::BlockComment { depth, last: b'*' }, b'/') => block(depth - 1, 0),
            (Self::BlockComment { depth, last: b'/' }, b'*') => block(depth.saturating_add(1), 0),
            (Self::BlockComment { depth, .. }, _) => block(depth, byte),
        };
        class
    }
}

/// The text of one value, and where it starts in its file.
#[derive(Clone, Default)]
pub(super) struct Item {
    pub(super) text: String,
    line: usize,
    column: usize,
}

impl Item {
    /// A value that stands in no file.
    pub(super) fn new(text: String) -> Self {
        Self { text, line: 1, column: 1 }
    }

    pub(super) fn parse<T: DeserializeOwned>(&self, file: &str) -> Result<T, FileError> {
        ron_options().from_str(&self.text).map_err(|error| {
            let at = error.span.start;
            let column = if at.line == 1 { self.column + at.col - 1 } else { at.col };
            let cause = match error.code {
                ron::Error::ExceededRecursionLimit => "brackets nest too deep".to_owned(),
                other => other.to_string(),
            };
            FileError::Syntax { file: file.to_owned(), line: self.line + at.line - 1, column, cause }
        })
    }

    pub(super) fn mistake(&self, file: &str, cause: impl ToString) -> FileError {
        FileError::Syntax { file: file.to_owned(), line: self.line, column: self.column, cause: cause.to_string() }
    }
}

/// Reads one struct whose keys come in a known order.
pub(super) struct Scanner<R> {
    pub(super) file: String,
    input: R,
    lexer: Lexer,
    /// The current line, of which `taken` bytes are behind us.
    buffer: Vec<u8>,
    taken: usize,
    line: usize,
    /// A byte that was looked at and not taken.
    ahead: Option<(u8, Class)>,
}

impl<R: BufRead> Scanner<R> {
    pub(super) fn new(file: String, input: R) -> Self {
        Self { file, input, lexer: Lexer::default(), buffer: Vec::new(), taken: 0, line: 0, ahead: None }
    }

    fn here(&self) -> Item {
        Item { text: String::new(), line: self.line.max(1), column: self.taken.max(1) }
    }

    fn mistake(&self, cause: impl ToString) -> FileError {
        self.here().mistake(&self.file, cause)
    }

    fn next_line(&mut self) -> Result<bool, FileError> {
        self.buffer.clear();
        let read = self.input.by_ref().take(LONGEST_ITEM as u64).read_until(b'\n', &mut self.buffer);
        let read = read.map_err(|cause| FileError::Io { file: self.file.clone(), cause: cause.to_string() })?;
        self.taken = if self.line == 0 && self.buffer.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
        self.line += usize::from(read > 0);
        Ok(read > self.taken)
    }

    #[inline]
    fn next(&mut self) -> Result<Option<(u8, Class)>, FileError> {
        if self.ahead.is_some() || (self.taken == self.buffer.len() && !self.next_line()?) {
            return Ok(self.ahead.take());
        }
        let byte = self.buffer[self.taken];
        self.taken += 1;
        Ok(Some((byte, self.lexer.step(byte))))
    }

    /// The next byte that is neither space nor comment.
    fn peek(&mut self) -> Result<Option<u8>, FileError> {
        while let Some((byte, class)) = self.next()? {
            if matches!(class, Class::Code | Class::Text) {
                self.ahead = Some((byte, class));
                return Ok(Some(byte));
            }
        }
        Ok(None)
    }

    fn accept(&mut self, byte: u8) -> Result<bool, FileError> {
        let found = self.peek()? == Some(byte);
        self.ahead.take_if(|_| found);
        Ok(found)
    }

    fn cut_short(&self) -> FileError {
        self.mistake("the file is cut short")
    }

    /// Takes these very bytes, with any space between them.
    pub(super) fn expect(&mut self, text: &str) -> Result<(), FileError> {
        for byte in text.bytes() {
            if !self.accept(byte)? {
                return Err(self.ahead.map_or(self.cut_short(), |_| self.mistake(format!("expected `{text}`"))));
            }
        }
        Ok(())
    }

    /// Takes a value, and the comma after it.
    fn value(&mut self) -> Result<Item, FileError> {
        self.peek()?;
        let (start, mut bytes, mut depth) = (self.here(), Vec::with_capacity(self.buffer.len().min(4096)), 0_usize);
        while bytes.len() < LONGEST_ITEM {
            let Some((byte, class)) = self.next()? else {
                return Err(start.mistake(&self.file, "the file is cut short, or this value is never closed"));
            };
            match (class, byte) {
                (Class::Code, b',' | b')' | b']' | b'}') if depth == 0 => {
                    self.ahead = (byte != b',').then_some((byte, class));
                    bytes.truncate(bytes.trim_ascii_end().len());
                    let text = String::from_utf8(bytes).map_err(|_| start.mistake(&self.file, "not UTF-8"))?;
                    return if text.is_empty() {
                        Err(self.mistake("expected a value"))
                    } else {
                        Ok(Item { text, ..start })
                    };
                }
                (Class::Code, b')' | b']' | b'}') => depth -= 1,
                (Class::Code, b'(' | b'[' | b'{') => depth += 1,
                _ => {}
            }
            bytes.push(if class == Class::Comment && byte != b'\n' { b' ' } else { byte });
        }
        Err(start.mistake(&self.file, format!("this value is past the limit of {} MB", LONGEST_ITEM >> 20)))
    }

    pub(super) fn field<T: DeserializeOwned>(&mut self, key: &str) -> Result<T, FileError> {
        self.expect(&format!("{key}:"))?;
        self.value()?.parse(&self.file)
    }

    /// The next item of the open list; `None` closes the list.
    pub(super) fn item(&mut self) -> Result<Option<Item>, FileError> {
        if self.accept(b']')? { self.accept(b',').map(|_| None) } else { self.value().map(Some) }
    }

    /// Closes the struct, which must end the file.
    pub(super) fn finish(&mut self) -> Result<(), FileError> {
        self.expect(")")?;
        self.peek()?.map_or(Ok(()), |_| Err(self.mistake("expected the end of the file")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_nesting_is_refused_in_plain_words() {
        let error = Item::new("[".repeat(10_000)).parse::<serde_json::Value>("a.ron").unwrap_err();
        assert!(error.to_string().ends_with(": brackets nest too deep"), "{error}");
    }
}
