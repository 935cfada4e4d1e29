//! Reads text a line at a time, as people and programs really write it.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The most bytes in a line: the largest message in hex, with room for its fields.
const LONGEST_LINE: usize = 64 << 20;

/// The lines that are not blank, without the spaces around them. A byte-order mark selects UTF-16.
pub(crate) struct Lines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    number: usize,
}

pub(crate) struct Line {
    /// From 1.
    pub(crate) number: usize,
    pub(crate) text: Result<String, LineTooLong>,
}

#[derive(Debug, thiserror::Error)]
#[error("the line is past the limit of {} MB", LONGEST_LINE >> 20)]
pub(crate) struct LineTooLong;

impl<R: Read> Lines<R> {
    pub(crate) fn new(input: R) -> Self {
        Self { input: BufReader::new(DecodeReaderBytesBuilder::new().build(input)), number: 0 }
    }

    fn next_line(&mut self) -> io::Result<Option<Line>> {
        let mut bytes = Vec::new();
        while bytes.trim_ascii().is_empty() && bytes.len() <= LONGEST_LINE {
            bytes.clear();
            if (&mut self.input).take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            self.number += 1;
        }
        if bytes.len() > LONGEST_LINE && !bytes.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
            return Ok(Some(Line { number: self.number, text: Err(LineTooLong) }));
        }
        let text = String::from_utf8_lossy(bytes.trim_ascii()).into_owned();
        Ok(Some(Line { number: self.number, text: Ok(text) }))
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_line().transpose()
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
    fn reading_goes_on_after_a_line_that_is_too_long() {
        let input = io::repeat(b'x').take(LONGEST_LINE as u64 + 9).chain(&b"\nnext"[..]);
        assert_eq!(read(input), [(1, None), (2, Some("next".to_owned()))]);
    }
}
