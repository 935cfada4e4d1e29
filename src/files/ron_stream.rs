//! Reads a RON file a value at a time, so that a large one is never held whole. `ron` does all the parsing.

use std::io::Read;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use serde::de::DeserializeOwned;

use super::{FileError, describe_mistake, ron_options};

/// Far above the line of the largest message.
const LONGEST_VALUE: usize = 64 << 20;
/// How much text `ron` is shown at first. A longer value is tried again with more.
const FIRST_WINDOW: usize = 4 << 10;
const READ_SIZE: usize = 128 << 10;

pub(crate) struct RonStream<R> {
    file: String,
    input: DecodeReaderBytes<R, Vec<u8>>,
    buffer: Vec<u8>,
    /// How many bytes of the buffer have been consumed.
    consumed: usize,
    /// Where the buffer starts in the file.
    start: ron::error::Position,
}

/// A value that is parsed, but not yet consumed.
pub(crate) struct Peeked<T> {
    pub(crate) value: T,
    size: usize,
}

impl<R: Read> RonStream<R> {
    /// A byte-order mark is skipped, and can select UTF-16.
    pub(crate) fn new(file: String, input: R) -> Self {
        let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Self { file, input, buffer: Vec::new(), consumed: 0, start: ron::error::Position { line: 1, col: 1 } }
    }

    /// Whether this text comes next, after any spaces and comments.
    pub(crate) fn is_next(&mut self, text: impl AsRef<[u8]>) -> Result<bool, FileError> {
        self.skip_space()?;
        Ok(self.look_ahead(text.as_ref().len())? == text.as_ref())
    }

    /// Consumes this text if it comes next.
    pub(crate) fn accept(&mut self, text: impl AsRef<[u8]>) -> Result<bool, FileError> {
        let is_next = self.is_next(&text)?;
        if is_next {
            self.consumed += text.as_ref().len();
        }
        Ok(is_next)
    }

    /// Consumes these tokens, which can have spaces and comments between them.
    pub(crate) fn expect(&mut self, tokens: &[&str]) -> Result<(), FileError> {
        for token in tokens {
            if !self.accept(token)? {
                let is_cut = self.look_ahead(token.len())?.len() < token.len();
                let cause = if is_cut { "the file is cut short".to_owned() } else { format!("expected `{token}`") };
                return Err(self.mistake(cause));
            }
        }
        Ok(())
    }

    /// Consumes the comma after an item, which the last one of a list or struct need not have.
    pub(crate) fn end_item(&mut self) -> Result<(), FileError> {
        if self.accept(",")? || self.is_next("]")? || self.is_next(")")? { Ok(()) } else { self.expect(&[","]) }
    }

    /// Consumes the next item, with its comma, if it is spelt exactly so. Nothing is parsed.
    pub(crate) fn accept_item(&mut self, text: &[u8]) -> Result<bool, FileError> {
        let is_next = self.accept(text)?;
        if is_next {
            self.end_item()?;
        }
        Ok(is_next)
    }

    pub(crate) fn peek_item<T: DeserializeOwned>(&mut self) -> Result<Peeked<T>, FileError> {
        self.skip_space()?;
        self.parse(|parser| T::deserialize(parser))
    }

    /// Consumes the item that was peeked last, with its comma.
    pub(crate) fn consume_item<T>(&mut self, item: Peeked<T>) -> Result<T, FileError> {
        self.consumed += item.size;
        self.end_item()?;
        Ok(item.value)
    }

    /// Reads `key: value,`.
    pub(crate) fn field<T: DeserializeOwned>(&mut self, key: &str) -> Result<T, FileError> {
        self.expect(&[key, ":"])?;
        let item = self.peek_item()?;
        self.consume_item(item)
    }

    pub(crate) fn expect_end(&mut self) -> Result<(), FileError> {
        self.skip_space()?;
        if self.look_ahead(1)?.is_empty() { Ok(()) } else { Err(self.mistake("expected the end of the file")) }
    }

    /// A mistake at the current place.
    pub(crate) fn mistake(&self, cause: impl ToString) -> FileError {
        self.mistake_ahead(ron::error::Position { line: 1, col: 1 }, cause.to_string())
    }

    /// `ahead` is counted from the current place.
    fn mistake_ahead(&self, ahead: ron::error::Position, cause: String) -> FileError {
        let here = self.position();
        let column = if ahead.line == 1 { here.col + ahead.col - 1 } else { ahead.col };
        FileError::Syntax { file: self.file.clone(), line: here.line + ahead.line - 1, column, cause }
    }

    fn position(&self) -> ron::error::Position {
        let consumed = &self.buffer[..self.consumed];
        let line = self.start.line + memchr::memchr_iter(b'\n', consumed).count();
        let col = memchr::memrchr(b'\n', consumed).map_or(self.start.col + consumed.len(), |at| consumed.len() - at);
        ron::error::Position { line, col }
    }

    /// The next `size` bytes, or fewer at the end of the file.
    #[inline]
    fn look_ahead(&mut self, size: usize) -> Result<&[u8], FileError> {
        if self.buffer.len() - self.consumed < size {
            self.refill(size)?;
        }
        let rest = &self.buffer[self.consumed..];
        Ok(&rest[..size.min(rest.len())])
    }

    fn refill(&mut self, size: usize) -> Result<(), FileError> {
        self.start = self.position();
        self.buffer.drain(..std::mem::take(&mut self.consumed));
        let read = (&mut self.input).take(size.max(READ_SIZE) as u64).read_to_end(&mut self.buffer);
        read.map(drop).map_err(|cause| FileError::Io { file: self.file.clone(), cause: cause.to_string() })
    }

    fn skip_space(&mut self) -> Result<(), FileError> {
        while self.look_ahead(1)?.first().is_some_and(u8::is_ascii_whitespace) {
            self.consumed += 1;
        }
        if self.look_ahead(1)? == b"/" {
            // A new parser has already passed over comments.
            let comments = self.parse(|_| Ok(()))?;
            self.consumed += comments.size;
        }
        Ok(())
    }

    /// Shows `read` more and more of the text ahead, until the end of that text no longer affects the result.
    fn parse<T>(
        &mut self,
        read: impl Fn(&mut ron::Deserializer<'_>) -> ron::Result<T>,
    ) -> Result<Peeked<T>, FileError> {
        let mut window = FIRST_WINDOW;
        loop {
            let bytes = self.look_ahead(window)?;
            let reaches_end = bytes.len() < window;
            let text = str::from_utf8(bytes).unwrap_or_else(|_| bytes.utf8_chunks().next().map_or("", |it| it.valid()));
            let parsed = ron::Deserializer::from_str_with_options(text, &ron_options()).and_then(|mut parser| {
                let value = read(&mut parser).map_err(|error| parser.span_error(error))?;
                Ok(Peeked { value, size: text.len() - parser.remainder().len() })
            });
            let is_last_try = reaches_end || window >= LONGEST_VALUE;
            let is_utf8 = text.len() == bytes.len();
            match parsed {
                Ok(item) if item.size < text.len() || (reaches_end && is_utf8) => return Ok(item),
                _ if !is_last_try => window *= 4,
                Ok(_) if !is_utf8 => return Err(self.mistake("the text is not UTF-8")),
                Ok(_) => return Err(self.mistake(format!("this is past the limit of {} MB", LONGEST_VALUE >> 20))),
                Err(error) => return Err(self.mistake_ahead(error.span.start, describe_mistake(&error.code))),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stream(text: &[u8]) -> RonStream<&[u8]> {
        RonStream::new("a.ron".to_owned(), text)
    }

    #[test]
    fn values_and_comments_can_cross_the_edge_of_a_window() {
        for size in (FIRST_WINDOW - 12..FIRST_WINDOW + 4).chain([3 * READ_SIZE]) {
            let long = "x".repeat(size) + "é";
            let text = format!("// {long}\n/* {long} */ a: \"{long}\", b: 12345) // end");
            let mut stream = stream(text.as_bytes());

            assert_eq!(stream.field("a"), Ok(long));
            assert_eq!(stream.field("b"), Ok(12345));
            assert_eq!(stream.expect(&[")"]).and_then(|()| stream.expect_end()), Ok(()));
        }
    }

    #[test]
    fn a_mistake_far_into_a_file_names_its_line_and_column() {
        let text = "(1),\n".repeat(100_000) + "a: [1,\n  x]";
        let mut stream = stream(text.as_bytes());
        while stream.accept_item(b"(1)").unwrap() {}

        let error = stream.field::<Vec<u8>>("a").unwrap_err().to_string();

        assert!(error.starts_with("a.ron:100002:"), "{error}");
    }

    #[test]
    fn endless_nesting_and_a_comment_that_is_no_text_are_refused() {
        let error = stream("[".repeat(10_000).as_bytes()).peek_item::<serde_json::Value>().err().unwrap();
        assert!(error.to_string().ends_with(": brackets nest too deep"), "{error}");
        assert!(stream(b"// \xFF\n(").expect(&["("]).unwrap_err().to_string().ends_with("not UTF-8"));
    }
}
