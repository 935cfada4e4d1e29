//! The target for schema files.

use super::exercise::converse;
use super::inputs::pieces;
use crate::protocol::{Code, Schema};

/// Schema files with form feeds between them, a zero, and bodies of messages as [`pieces`], whose tags choose
/// the type. A file that starts with `// kinds` is one of interaction kinds. Counts the messages that decode.
pub fn schema(bytes: &[u8]) -> usize {
    let (text, bodies) = text_and_rest(bytes);
    let Some(schema) = Schema::of_only(text.split('\x0C')).ok().filter(|it| !it.types().is_empty()) else { return 0 };
    let message = |(tag, body): (u32, &[u8])| {
        let code = schema.types()[tag as usize % schema.types().len()].code;
        let words = match code {
            Code::Event(subtype) => vec![code.opcode(), 1, 1, subtype],
            Code::Action(subtype) => vec![code.opcode(), 1, subtype],
            _ => vec![code.opcode()],
        };
        let header = words.into_iter().flat_map(u32::to_le_bytes);
        (tag >> 16, code.direction(), header.chain(body.iter().copied()).collect())
    };
    converse(&schema, pieces(bodies).map(message))
}

fn text_and_rest(bytes: &[u8]) -> (String, &[u8]) {
    let mut halves = bytes.splitn(2, |&byte| byte == 0);
    (String::from_utf8_lossy(halves.next().unwrap_or_default()).into_owned(), halves.next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::inputs::piece;

    #[test]
    fn a_sound_schema_decodes_its_messages() {
        let text = br#"(version: 1, messages: [(code: Event(1), name: "A", fields: [("a", List(U8))])])"#;

        assert_eq!(schema(&[&text[..], &[0], &piece(0, &[1, 0, 0, 0, 7]), &piece(0, &[9])].concat()), 1);
    }

    #[test]
    fn kinds_of_interaction_are_followed_through_its_messages() {
        let messages = r#"(version: 1, messages: [(code: Action(1), name: "Ask"), (code: Event(2), name: "Done")])"#;
        let rules = r#"requests: [(message: "Ask")], steps: [(message: "Done", role: End)]"#;
        let text = format!("{messages}\x0C// kinds\n(version: 1, kinds: [(name: \"ask\", {rules})])\0");
        let input = |text: &str| [text.as_bytes(), &piece(0, &[]), &piece(1, &[])].concat();

        assert_eq!(schema(&input(&text)), 2);
        assert_eq!(schema(&input(&text.replace("role: End", "role: Step"))), 0);
    }
}
