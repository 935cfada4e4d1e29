//! Identifiers of objects, DAT records and cells.

use std::fmt;

/// Reads hex with `0x` in either letter case, or decimal.
pub(crate) fn parse_number(text: &str) -> Option<u32> {
    let text = text.trim();
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(hex) => u32::from_str_radix(hex, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Declares a 32-bit word that prints and serialises as `0x…`.
macro_rules! hex_word {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "0x{:08X}", self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    };
}
pub(super) use hex_word;

hex_word! {
    /// The server's id for an object.
    Guid
}

impl Guid {
    /// Whether it is from 0x50000000 to 0x5FFFFFFF, as every player's is.
    pub(crate) fn is_a_players(self) -> bool {
        self.0 >> 28 == 5
    }
}

hex_word! {
    /// The id of a record in the game's DAT files. Its top byte gives the record's kind.
    DatId
}

hex_word! {
    /// A cell, `0xXXYYCCCC`: landblock `XX` east and `YY` north, and cell `CCCC` within it.
    CellId
}

impl CellId {
    /// The landblock's column and row.
    pub(crate) fn landblock(self) -> [u8; 2] {
        [(self.0 >> 24) as u8, (self.0 >> 16) as u8]
    }

    /// Whether the cell is a room of a building or dungeon.
    pub(crate) fn is_indoors(self) -> bool {
        self.0 & 0xFFFF >= 0x100
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_hex_in_any_case_or_decimal() {
        for text in ["0x7A9B4015", "0X7a9b4015", "2056994837"] {
            assert_eq!(parse_number(text), Some(0x7A9B_4015));
        }
        assert_eq!(parse_number("Door"), None);
    }
}
