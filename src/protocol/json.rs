//! The sink that writes a message's fields as JSON.

use std::ops::Range;

use super::{Decoded, Field, FieldKind, Meaning, MessageView, Secrets, Sink, Text, Value};

impl MessageView<'_> {
    /// Appends the fields as one JSON object. After an error it holds the fields before it, and is still valid.
    pub(crate) fn write_json(&self, out: &mut Vec<u8>, secrets: Secrets) -> Decoded {
        let bytes = self.bytes(secrets);
        out.push(b'{');
        let mut writer = JsonWriter { out, lists: 1 << 1 };
        let decoded = MessageView { bytes: &bytes, ..*self }.walk(&self.schema.every_field, &mut writer);
        while writer.lists > 1 {
            writer.close();
        }
        out.pop();
        decoded
    }
}

/// A field's name as JSON has it before the value: `"name":`. Names need no escapes.
pub(super) fn key(name: &str) -> String {
    format!("\"{name}\":")
}

/// It writes a comma after every value, and removes the last one when it closes a bracket.
struct JsonWriter<'a> {
    out: &'a mut Vec<u8>,
    /// The open brackets as a stack of bits, innermost lowest: 1 for a list, 0 for an object. A 1 marks the bottom.
    lists: u64,
}

impl Sink<'_> for JsonWriter<'_> {
    #[inline(always)]
    fn value(&mut self, field: &Field, value: Value<'_>, _: Range<usize>) {
        self.out.extend_from_slice(field.json_key.as_bytes());
        match value {
            Value::Number(raw) => self.number(field, raw),
            Value::Vector(floats) => self.floats(&floats),
            Value::Rotation(floats) => self.floats(&floats),
            Value::Text(text) => self.text(text),
            Value::Bytes(bytes) => self.hex_bytes(bytes),
        }
        self.out.push(b',');
    }

    #[inline]
    fn enter(&mut self, field: &Field, _: usize) {
        let is_list = matches!(field.kind, FieldKind::List);
        self.out.extend_from_slice(field.json_key.as_bytes());
        self.out.push(if is_list { b'[' } else { b'{' });
        self.lists = self.lists << 1 | u64::from(is_list);
    }

    #[inline]
    fn leave(&mut self, _: &Field, _: usize) {
        self.close();
    }
}

impl JsonWriter<'_> {
    #[inline]
    fn close(&mut self) {
        self.out.pop_if(|last| *last == b',');
        self.out.extend_from_slice(if self.lists & 1 == 1 { b"]," } else { b"}," });
        self.lists >>= 1;
    }

    #[inline(always)]
    fn number(&mut self, field: &Field, raw: u64) {
        let FieldKind::Number(meaning) = &field.kind else { return };
        match meaning {
            Meaning::Unsigned if raw < 10 => self.out.push(b'0' + raw as u8),
            Meaning::Unsigned => self.integer(raw),
            Meaning::Signed(bits) => self.integer(Meaning::sign_extend(raw, *bits)),
            Meaning::F32 => self.float(f32::from_bits(raw as u32)),
            Meaning::F64 => self.float(f64::from_bits(raw)),
            Meaning::Bool if raw == 0 => self.out.extend_from_slice(b"false"),
            Meaning::Bool => self.out.extend_from_slice(b"true"),
            Meaning::Hex | Meaning::Guid | Meaning::DatId | Meaning::Cell | Meaning::Flags(_) => {
                self.hex(raw, field.width);
            }
            Meaning::Enum(names) => self.named(names.name(raw), raw, field.width),
            Meaning::Command | Meaning::ShortCommand => self.named(meaning.command(raw).name(), raw, field.width),
        }
    }

    #[inline]
    fn integer(&mut self, value: impl itoa::Integer) {
        self.out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    }

    /// JSON has no number for NaN or infinity, so those are strings.
    #[inline]
    fn float(&mut self, value: impl ryu::Float + Into<f64>) {
        match value.into() {
            wide if wide.to_bits() == 0 => self.out.extend_from_slice(b"0.0"),
            1.0 => self.out.extend_from_slice(b"1.0"),
            f64::INFINITY => self.quoted(b"Infinity"),
            f64::NEG_INFINITY => self.quoted(b"-Infinity"),
            wide if wide.is_nan() => self.quoted(b"NaN"),
            _ => self.out.extend_from_slice(ryu::Buffer::new().format_finite(value).as_bytes()),
        }
    }

    fn floats(&mut self, floats: &[f32]) {
        for (index, &float) in floats.iter().enumerate() {
            self.out.push(if index == 0 { b'[' } else { b',' });
            self.float(float);
        }
        self.out.push(b']');
    }

    #[inline]
    fn named(&mut self, name: Option<&str>, raw: u64, width: u8) {
        match name {
            Some(name) => self.quoted(name.as_bytes()),
            None => self.hex(raw, width),
        }
    }

    #[inline(always)]
    fn hex(&mut self, raw: u64, width: u8) {
        if width == 4 {
            let mut text = *b"\"0x00000000\"";
            text[3..11].copy_from_slice(&hex_digits(raw as u32));
            self.out.extend_from_slice(&text);
        } else {
            self.other_hex(raw, width);
        }
    }

    fn other_hex(&mut self, raw: u64, width: u8) {
        let digits = [hex_digits((raw >> 32) as u32), hex_digits(raw as u32)];
        self.out.extend_from_slice(b"\"0x");
        self.out.extend_from_slice(&digits.as_flattened()[16 - 2 * usize::from(width)..]);
        self.out.push(b'"');
    }

    fn hex_bytes(&mut self, bytes: &[u8]) {
        self.quoted(hex::encode(bytes).as_bytes());
    }

    #[inline]
    fn quoted(&mut self, plain: &[u8]) {
        self.out.push(b'"');
        self.out.extend_from_slice(plain);
        self.out.push(b'"');
    }

    /// Escapes more than JSON demands, since the output often goes to a terminal.
    fn text(&mut self, text: Text<'_>) {
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\');
        if !text.wide && text.bytes.iter().fold(true, |plain, &byte| plain & is_plain(byte)) {
            return self.quoted(text.bytes);
        }
        self.out.push(b'"');
        for c in text.decode().chars() {
            match c {
                '"' | '\\' => self.out.extend_from_slice(&[b'\\', c as u8]),
                '\n' => self.out.extend_from_slice(b"\\n"),
                ' '..='~' => self.out.push(c as u8),
                '\0'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
                    self.out.extend_from_slice(b"\\u");
                    self.out.extend_from_slice(&hex_digits(c.into())[4..]);
                }
                _ => self.out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        self.out.push(b'"');
    }
}

/// Eight upper-case digits.
#[inline]
fn hex_digits(word: u32) -> [u8; 8] {
    let mut digits = [0; 8];
    hex::encode_to_slice(word.to_be_bytes(), &mut digits).expect("four bytes are eight digits");
    digits.make_ascii_uppercase();
    digits
}
