//! How a part of a packet is declared, and how each type of field lies on the wire.

use std::net::{Ipv4Addr, SocketAddrV4};

use serde_json::Value;

use super::u32_at;

/// A header or a section: fields that follow each other without padding.
pub(crate) trait PacketPart: Sized {
    const FIELDS: &[FieldLayout];

    /// How many bytes it takes from the start of `bytes`. That is more than there are if it is cut off.
    fn size(bytes: &[u8]) -> usize;

    /// None if it is cut off.
    fn read(bytes: &[u8]) -> Option<Self>;

    fn write(&self, out: &mut Vec<u8>);
}

/// One field of a [`PacketPart`], for code that lists fields without knowing the part.
pub(crate) struct FieldLayout {
    pub(crate) name: &'static str,
    /// Takes the field off the front of the bytes, and gives its value as text without control characters.
    pub(crate) take_text: fn(&mut &[u8]) -> Option<String>,
    /// The same, as a JSON value. Padding is null.
    pub(crate) take_json: fn(&mut &[u8]) -> Option<Value>,
}

/// Declares a struct and makes it a [`PacketPart`]. A field marked `as hex` is shown in hexadecimal.
macro_rules! layout {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty $(as $style:ident)?),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) struct $name {
            $($(#[$doc])* pub(crate) $field: $type,)*
        }

        #[allow(unused_mut, unused_variables, reason = "some sections have no fields")]
        impl super::layout::PacketPart for $name {
            const FIELDS: &[super::layout::FieldLayout] = &[$(super::layout::FieldLayout {
                name: stringify!($field),
                take_text: |bytes| {
                    let value = <$type as super::layout::WireValue>::take(bytes)?;
                    Some(super::layout::layout!(@text value $($style)?))
                },
                take_json: |bytes| {
                    let value = <$type as super::layout::WireValue>::take(bytes)?;
                    Some(super::layout::layout!(@json value $($style)?))
                },
            }),*];

            #[inline]
            fn size(bytes: &[u8]) -> usize {
                let mut size = 0_usize;
                $(
                    let rest = bytes.get(size..).unwrap_or_default();
                    size = size.saturating_add(<$type as super::layout::WireValue>::size(rest));
                )*
                size
            }

            #[inline]
            fn read(mut bytes: &[u8]) -> Option<Self> {
                Some(Self { $($field: super::layout::WireValue::take(&mut bytes)?,)* })
            }

            fn write(&self, out: &mut Vec<u8>) {
                $(super::layout::WireValue::write(&self.$field, out);)*
            }
        }
    };
    (@json $value:ident) => { super::layout::WireValue::json(&$value) };
    (@json $value:ident hex) => { super::layout::layout!(@text $value hex).into() };
    (@text $value:ident) => { super::layout::WireValue::text(&$value) };
    (@text $value:ident hex) => { format!("0x{:01$X}", $value, 2 * size_of_val(&$value)) };
}
pub(super) use layout;

/// The type of a field.
pub(super) trait WireValue: Sized {
    /// How many bytes it takes from the start of `rest`. That is more than there are if it is cut off.
    fn size(rest: &[u8]) -> usize;

    /// Reads it from exactly its own bytes.
    fn read(bytes: &[u8]) -> Option<Self>;

    fn write(&self, out: &mut Vec<u8>);

    fn text(&self) -> String;

    fn json(&self) -> Value {
        self.text().into()
    }

    /// Takes it off the front of `rest`.
    #[inline]
    fn take(rest: &mut &[u8]) -> Option<Self> {
        Self::read(rest.split_off(..Self::size(rest))?)
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl WireValue for $type {
            #[inline]
            fn size(_: &[u8]) -> usize {
                size_of::<Self>()
            }

            #[inline]
            fn read(bytes: &[u8]) -> Option<Self> {
                bytes.first_chunk().copied().map(Self::from_le_bytes)
            }

            fn write(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn text(&self) -> String {
                self.to_string()
            }

            fn json(&self) -> Value {
                // By way of text, so that an `f32` keeps its shortest digits. JSON has no number for NaN.
                self.text().parse().unwrap_or_else(|_| self.text().into())
            }
        }
    )*};
}
numbers!(u16, u32, u64, f32, f64);

/// Bytes with no meaning.
impl<const N: usize> WireValue for [u8; N] {
    fn size(_: &[u8]) -> usize {
        N
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        bytes.first_chunk().copied()
    }

    fn write(&self, out: &mut Vec<u8>) {
        out.extend(self);
    }

    fn text(&self) -> String {
        String::new()
    }

    fn json(&self) -> Value {
        Value::Null
    }
}

/// A `sockaddr_in`: the family, a big-endian port, the address and eight zeros.
impl WireValue for SocketAddrV4 {
    fn size(_: &[u8]) -> usize {
        16
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        let [_, _, high, low, address @ ..] = *bytes.first_chunk::<8>()?;
        Some(Self::new(Ipv4Addr::from(address), u16::from_be_bytes([high, low])))
    }

    fn write(&self, out: &mut Vec<u8>) {
        const AF_INET: u16 = 2;
        out.extend(AF_INET.to_le_bytes());
        out.extend(self.port().to_be_bytes());
        out.extend(self.ip().octets());
        out.extend([0; 8]);
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

/// A 32-bit count, and so many numbers.
impl WireValue for Vec<u32> {
    fn size(rest: &[u8]) -> usize {
        (u32_at(rest, 0) as usize).saturating_mul(4).saturating_add(4)
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        Some(bytes.as_chunks().0.iter().skip(1).copied().map(u32::from_le_bytes).collect())
    }

    fn write(&self, out: &mut Vec<u8>) {
        out.extend((self.len() as u32).to_le_bytes());
        out.extend(self.iter().flat_map(|number| number.to_le_bytes()));
    }

    fn text(&self) -> String {
        Vec::from_iter(self.iter().map(u32::to_string)).join(", ")
    }

    fn json(&self) -> Value {
        self.as_slice().into()
    }
}

/// A 16-bit length, the text, and padding to a multiple of four bytes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PaddedText(pub(crate) Vec<u8>);

impl WireValue for PaddedText {
    fn size(rest: &[u8]) -> usize {
        (2 + usize::from(u16::read(rest).unwrap_or_default())).next_multiple_of(4)
    }

    fn read(mut bytes: &[u8]) -> Option<Self> {
        let length = u16::take(&mut bytes)?;
        Some(Self(bytes.get(..length.into())?.to_vec()))
    }

    fn write(&self, out: &mut Vec<u8>) {
        let end = out.len() + (2 + self.0.len()).next_multiple_of(4);
        out.extend((self.0.len() as u16).to_le_bytes());
        out.extend(&self.0);
        out.resize(end, 0);
    }

    fn text(&self) -> String {
        quoted(&self.0)
    }

    fn json(&self) -> Value {
        self.0.escape_ascii().to_string().into()
    }
}

/// A login's password or ticket, which runs to the end of the packet.
///
/// It has a 32-bit size and then, unless it is empty, a length of its own: one byte, or two for a long ticket.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LoginSecret(pub(crate) Vec<u8>);

impl WireValue for LoginSecret {
    fn size(rest: &[u8]) -> usize {
        rest.len().max(4)
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        let counted = bytes.get(4..)?;
        let is_short = counted.first().is_some_and(|&length| usize::from(length) + 1 == counted.len());
        let length_size = if is_short { 1 } else { 2 };
        Some(Self(counted.get(length_size..).unwrap_or_default().to_vec()))
    }

    fn write(&self, out: &mut Vec<u8>) {
        let length = match self.0.len() {
            0 => Vec::new(),
            short @ ..0x80 => vec![short as u8],
            long => (long as u16 | 0x8000).to_be_bytes().to_vec(),
        };
        out.extend(((length.len() + self.0.len()) as u32).to_le_bytes());
        out.extend(length);
        out.extend(&self.0);
    }

    fn text(&self) -> String {
        quoted(&self.0)
    }

    fn json(&self) -> Value {
        self.0.escape_ascii().to_string().into()
    }
}

fn quoted(text: &[u8]) -> String {
    format!("\"{}\"", text.escape_ascii())
}
