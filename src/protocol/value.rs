//! A field's value as the walker hands it over: borrowed, and not yet converted.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    /// The bits, floats included. The field's [`Meaning`](super::Meaning) says what they are.
    Number(u64),
    Vector([f32; 3]),
    /// w, x, y, z.
    Rotation([f32; 4]),
    Text(Text<'a>),
    Bytes(&'a [u8]),
}

/// The characters of a text field, without its length and padding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Text<'a> {
    pub(crate) bytes: &'a [u8],
    /// Where `bytes` starts in the message.
    pub(crate) offset: usize,
    /// UTF-16LE; otherwise Windows-1252.
    pub(crate) wide: bool,
}

impl<'a> Text<'a> {
    /// Borrows when the text is plain ASCII.
    pub(crate) fn decode(&self) -> Cow<'a, str> {
        let encoding = if self.wide { encoding_rs::UTF_16LE } else { encoding_rs::WINDOWS_1252 };
        encoding.decode_without_bom_handling(self.bytes).0
    }

    /// Where the characters lie in the message.
    pub(crate) fn range(&self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.bytes.len()
    }
}
