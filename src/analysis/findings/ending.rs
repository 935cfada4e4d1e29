//! How a session ended, with the reason that the server's message gives.

use crate::protocol::{FieldValue, Schema, Secrets};
use crate::transport::Ending;
use crate::types::{Direction, printable};

/// What a CharacterError means, where its name does not say.
const MEANINGS: [(&str, &str); 1] = [("Logon", "the account is logged on twice")];

/// The server's message with its fields, such as `AccountBoot: "for idling"`. It is printable.
pub(crate) fn dismissal_reason(ending: &Ending, schema: &Schema) -> Option<String> {
    let tree = schema.identify(Direction::ToClient, &ending.dismissal.as_ref()?.bytes).tree(Secrets::Masked);
    let parts = Vec::from_iter(tree.root.children.iter().map(|field| match &field.value {
        FieldValue::Text(text) => format!("\"{}\"", printable(text.trim())),
        FieldValue::Enum { name: Some(name), .. } => match MEANINGS.iter().find(|(known, _)| known == name) {
            Some((_, meaning)) => format!("{name} ({meaning})"),
            None => name.clone(),
        },
        value => format!("{} {value}", field.name.replace('_', " ")),
    }));
    Some(if parts.is_empty() { tree.name().to_owned() } else { format!("{}: {}", tree.name(), parts.join(", ")) })
}
