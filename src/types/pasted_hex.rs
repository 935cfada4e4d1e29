//! Bytes in hex, as debuggers, logs and source code print them.

/// Says where the mistake is, and quotes no digits: they could be a password's.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum HexError {
    #[error("there are no hex digits")]
    Empty,
    #[error("{found:?} in group {group} is not a hex digit")]
    NotHex { group: usize, found: char },
    #[error("group {group} has {digits} hex digits, which is not a whole number of bytes")]
    OddLength { group: usize, digits: usize },
}

/// Reads `4cf70000`, `4C-F7-00-00`, `[0x4c, 0xf7, 0x0, 0x0]`, `\x4c\xf7` and the like. Bytes keep their written order.
pub(crate) fn parse_pasted_hex(text: &str) -> Result<Vec<u8>, HexError> {
    let text = text.to_ascii_lowercase().replace("0x", " ").replace("\\x", " ");
    let is_separator = |c: char| c.is_whitespace() || "-,:;_[]{}()\"'".contains(c);
    let mut bytes = Vec::new();
    for (group, digits) in (1..).zip(text.split(is_separator).filter(|digits| !digits.is_empty())) {
        if let Some(found) = digits.chars().find(|c| !c.is_ascii_hexdigit()) {
            return Err(HexError::NotHex { group, found });
        }
        // A byte that stands alone is often printed without its leading zero.
        let decoded = if digits.len() == 1 { hex::decode(format!("0{digits}")) } else { hex::decode(digits) };
        bytes.extend(decoded.map_err(|_| HexError::OddLength { group, digits: digits.len() })?);
    }
    if bytes.is_empty() { Err(HexError::Empty) } else { Ok(bytes) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_pasting_gives_the_same_bytes() {
        for text in [
            "4cf70000",
            "0x4CF70000",
            " 4c f7\t00 00\r\n",
            "4C-F7-00-00",
            "4c:f7:00:00",
            "{ 0x4C, 0XF7, 0x0, 0x0, }",
            "0x4c0xf70x000x00",
            r#""\x4c\xf7\x00\x00""#,
            "4cf7 0000",
        ] {
            assert_eq!(parse_pasted_hex(text), Ok(vec![0x4C, 0xF7, 0, 0]), "{text}");
        }
    }

    #[test]
    fn a_mistake_is_placed() {
        assert_eq!(parse_pasted_hex("4c fz"), Err(HexError::NotHex { group: 2, found: 'z' }));
        assert_eq!(parse_pasted_hex("4c f70"), Err(HexError::OddLength { group: 2, digits: 3 }));
        assert_eq!(parse_pasted_hex(" , "), Err(HexError::Empty));
    }
}
