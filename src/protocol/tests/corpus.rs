//! The outside captures, against what two other decoders read from them.

use serde_json::Value as Json;

use super::fields;
use crate::capture::Source;
use crate::protocol::{EventReader, Schema};
use crate::testing::corpus;
use crate::transport;
use crate::types::{Direction, Finding, MessageHeader};

const CAPTURES: [&str; 4] = ["retail-academy", "ace-enter-world", "ace-inventory", "door-use"];

struct Messages(Vec<(Direction, Vec<u8>)>);

impl transport::Sink for Messages {
    fn message(&mut self, header: &MessageHeader, bytes: &[u8]) {
        self.0.push((header.direction, bytes.to_vec()));
    }

    fn finding(&mut self, _: Finding) {}
}

fn messages(capture: &str) -> Vec<(Direction, Vec<u8>)> {
    let mut messages = Messages(Vec::new());
    transport::read(&Source::new(corpus(&format!("captures/{capture}.pcap"))), &mut messages).unwrap();
    messages.0
}

#[test]
#[ignore = "needs the corpus"]
fn every_message_decodes_to_its_last_byte_and_encodes_back() {
    let schema = Schema::builtin();
    let mut reader = EventReader::new(&schema);
    let mut bad = std::collections::BTreeMap::new();
    for (direction, bytes) in CAPTURES.into_iter().flat_map(messages) {
        let message = schema.identify(direction, &bytes);
        let (json, decoded): (Json, _) = fields(message);
        reader.read(direction, &bytes);
        let again = schema.encode(direction, message.name(), &json);
        if decoded != Default::default()
            || message.validate() != decoded
            || reader.error().is_some()
            || again.as_ref() != Ok(&bytes)
        {
            let diff = again.map(|a| {
                (
                    a.len(),
                    bytes.len(),
                    a.iter()
                        .zip(&bytes)
                        .enumerate()
                        .filter(|(_, (a, b))| a != b)
                        .take(5)
                        .map(|(i, (a, b))| (i, *a, *b))
                        .collect::<Vec<_>>(),
                )
            });
            bad.insert(
                message.name().to_owned(),
                format!("{decoded:?} {:?} {diff:?} {:.300}", reader.error(), json.to_string()),
            );
        }
    }
    assert!(bad.is_empty(), "{bad:#?}");
}
