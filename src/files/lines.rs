//! Reads text a line at a time, as people and programs really write it.

use std::io::{self, BufRead, BufReader, Read};

/// The most bytes in a line: the largest message in hex, with room for its fields.
const LONGEST_LINE: usize = 64 << 20;

pub(crate) struct Line {
    /// From 1.
    pub(crate) number: usize,
    pub(crate) text: Result<String, LineTooLong>,
}

#[derive(Debug, thiserror::Error)]
#[error("the line is past the limit of {} MB", LONGEST_LINE >> 20)]
pub(crate) struct LineTooLong;

/// Takes bytes as they come, and gives the lines that are not blank, without the spaces around them.
///
/// A byte-order mark selects UTF-16.
pub(crate) struct LineBuffer {
    decoder: encoding_rs::Decoder,
    text: String,
    /// Where the current line starts in `text`.
    start: usize,
    /// How far `text` is known to have no line end.
    searched: usize,
    lines_ended: usize,
    follows_carriage_return: bool,
    /// The start of the current line was dropped, as the line is past the limit.
    is_too_long: bool,
}

impl Default for LineBuffer {
    fn default() -> Self {
        Self {
            decoder: encoding_rs::UTF_8.new_decoder(),
            text: String::new(),
            start: 0,
            searched: 0,
            lines_ended: 0,
            follows_carriage_return: false,
            is_too_long: false,
        }
    }
}

impl LineBuffer {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        if self.searched - self.start > LONGEST_LINE {
            self.is_too_long = true;
            self.start = self.searched;
        }
        self.text.drain(..self.start);
        self.searched -= self.start;
        self.start = 0;
        let mut decoded = String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        // With room for the worst case, the decoder takes all of its input.
        let _ = self.decoder.decode_to_string(bytes, &mut decoded, false);
        self.text.push_str(&decoded);
    }

    /// The next line whose end has come.
    pub(crate) fn next_line(&mut self) -> Option<Line> {
        while let Some(distance) = memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[self.searched..]) {
            let end = self.searched + distance;
            let is_line_feed = self.text.as_bytes()[end] == b'\n';
            let completes_crlf = is_line_feed && self.follows_carriage_return && end == self.start;
            let line = self.take_up_to(end);
            self.start = end + 1;
            self.searched = end + 1;
            self.lines_ended += usize::from(!completes_crlf);
            self.follows_carriage_return = !is_line_feed;
            if line.is_some() {
                return line;
            }
        }
        self.searched = self.text.len();
        None
    }

    /// What follows the last line end, once [`Self::next_line`] has given `None`.
    pub(crate) fn unfinished(&self) -> &str {
        self.text[self.start..].trim_ascii()
    }

    /// Takes the unfinished line as it stands.
    pub(crate) fn take_unfinished(&mut self) -> Option<Line> {
        let line = self.take_up_to(self.text.len())?;
        self.start = self.text.len();
        self.searched = self.text.len();
        self.follows_carriage_return = false;
        Some(line)
    }

    fn take_up_to(&mut self, end: usize) -> Option<Line> {
        let number = self.lines_ended + 1;
        if std::mem::take(&mut self.is_too_long) || end - self.start > LONGEST_LINE {
            return Some(Line { number, text: Err(LineTooLong) });
        }
        let text = self.text[self.start..end].trim_ascii();
        (!text.is_empty()).then(|| Line { number, text: Ok(text.to_owned()) })
    }
}

/// The lines of a reader, as [`LineBuffer`] gives them. The last needs no line end.
pub(crate) struct Lines<R> {
    input: BufReader<R>,
    buffer: LineBuffer,
}

impl<R: Read> Lines<R> {
    pub(crate) fn new(input: R) -> Self {
        Self { input: BufReader::new(input), buffer: LineBuffer::default() }
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(line) = self.buffer.next_line() {
                return Some(Ok(line));
            }
            match self.input.fill_buf() {
                Ok([]) => return self.buffer.take_unfinished().map(Ok),
                Ok(bytes) => {
                    let count = bytes.len();
                    self.buffer.push(bytes);
                    self.input.consume(count);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(input: impl Read) -> Vec<(usize, Option<String>)> {
        Lines::new(input).map(Result::unwrap).map(|line| (line.number, line.text.ok())).collect()
    }

    #[test]
    fn marks_line_ends_and_blank_lines_make_no_difference() {
        let text = "\u{FEFF}one\r\n\r\n  twö \r\nthree";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = [(1, "one"), (3, "twö"), (4, "three")].map(|(number, text)| (number, Some(text.to_owned())));
        assert_eq!(read(text.as_bytes()), expected);
        assert_eq!(read(&utf16[..]), expected);
    }

    #[test]
    fn text_can_arrive_in_pieces_of_any_size() {
        let text = "\u{FEFF}öne\r\ntwo\rthree\n";
        let mut buffer = LineBuffer::default();
        let mut lines = Vec::new();
        for byte in text.encode_utf16().flat_map(u16::to_be_bytes) {
            buffer.push(&[byte]);
            lines.extend(buffer.next_line().map(|line| format!("{} {}", line.number, line.text.unwrap())));
        }
        assert_eq!(lines, ["1 öne", "2 two", "3 three"]);
    }

    #[test]
    fn reading_goes_on_after_a_line_that_is_too_long() {
        let input = io::repeat(b'x').take(LONGEST_LINE as u64 + 9).chain(&b"\nnext"[..]);
        assert_eq!(read(input), [(1, None), (2, Some("next".to_owned()))]);
    }
}
