//! The target for pasted hex.

use crate::files::lines::Lines;
use crate::protocol::{JsonLine, PastedMessage, Schema, Secrets};

/// The lines that `decode` takes. Counts those that are hex.
pub fn decode(bytes: &[u8]) -> usize {
    let schema = Schema::builtin();
    let lines = Lines::new(bytes).flatten().filter_map(|line| line.text.ok());
    let messages = lines.filter_map(|hex| PastedMessage::parse(&schema, &hex, None, Secrets::Masked).ok());
    messages.map(|message| print_and_encode(&schema, &message)).count()
}

/// What `decode --json` prints must encode to the bytes that it was made from.
fn print_and_encode(schema: &Schema, message: &PastedMessage<'_>) {
    message.looks_like_a_packet();
    message.write_text(&mut Vec::new()).unwrap();
    let mut json = Vec::new();
    message.write_json(&mut json).unwrap();
    let line = JsonLine::parse(str::from_utf8(&json).unwrap()).unwrap();
    let encoded = line.encode(schema, Secrets::Shown).unwrap();
    assert_eq!(line.get("bytes", "hex", |hex| hex.as_str()).unwrap(), Some(&*hex::encode(encoded.bytes)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::inputs::SAMPLE_REPLAY;
    use crate::types::MessageId;

    #[test]
    fn every_cut_of_every_sample_message_is_printed_and_encodes_back() {
        for (_, bytes) in SAMPLE_REPLAY.raw_messages_after(MessageId(0)) {
            let cuts = Vec::from_iter((1..=bytes.len()).rev().step_by(5).map(|size| hex::encode(&bytes[..size])));
            assert_eq!(decode(cuts.join("\n").as_bytes()), cuts.len());
        }
        assert_eq!(decode(b"no hex"), 0);
    }
}
