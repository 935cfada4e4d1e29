//! A message that a person has pasted as hex, perhaps without saying who sent it.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde_json::Value as Json;

use super::annotated::write_annotated;
use super::{Code, MessageView, Schema, Secrets};
use crate::types::{Direction, HexError, counted, parse_pasted_hex};

/// The bytes in the most fragments that a message may have in a capture.
pub(super) const LARGEST_MESSAGE: usize = 16_384 * 448;
/// A packet's number 0 and the flag of a login.
const LOGIN_PACKET: [u8; 8] = [0, 0, 0, 0, 0, 0, 1, 0];

#[derive(Debug, thiserror::Error)]
pub(crate) enum PasteError {
    #[error(transparent)]
    Hex(#[from] HexError),
    #[error("a message has at most {LARGEST_MESSAGE} bytes")]
    TooLarge,
    #[error("this is a login packet, which holds a password and no message")]
    Login,
}

pub(crate) struct PastedMessage<'s> {
    schema: &'s Schema,
    direction: Direction,
    is_direction_guessed: bool,
    /// Masked already, unless secrets are shown.
    bytes: Vec<u8>,
}

impl<'s> PastedMessage<'s> {
    pub(crate) fn parse(
        schema: &'s Schema,
        hex: &str,
        stated: Option<Direction>,
        secrets: Secrets,
    ) -> Result<Self, PasteError> {
        let bytes = parse_pasted_hex(hex)?;
        if bytes.len() > LARGEST_MESSAGE {
            return Err(PasteError::TooLarge);
        }
        if bytes.starts_with(&LOGIN_PACKET) {
            return Err(PasteError::Login);
        }
        let direction = stated.unwrap_or_else(|| schema.likely_direction(&bytes));
        let mut message = schema.identify(direction, &bytes);
        if stated.is_none() && !is_recognised(&message) {
            // It may be a client's, and more of a client's text is secret.
            message = schema.identify(Direction::ToServer, &bytes);
        }
        let bytes = message.bytes(secrets).into_owned();
        Ok(Self { schema, direction, is_direction_guessed: stated.is_none(), bytes })
    }

    fn message(&self) -> MessageView<'_> {
        self.schema.identify(self.direction, &self.bytes)
    }

    /// Whether it is no known message, and has its own size where a packet's header has that.
    pub(crate) fn looks_like_a_packet(&self) -> bool {
        let Some((header, body)) = self.bytes.split_first_chunk::<20>() else { return false };
        let stated_size = usize::from(u16::from_le_bytes([header[16], header[17]]));
        !is_recognised(&self.message()) && stated_size > 0 && stated_size == body.len()
    }

    /// Writes a heading, and then a line for each field.
    pub(crate) fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let message = self.message();
        let sender = match self.direction {
            Direction::ToClient => "server",
            Direction::ToServer => "client",
        };
        let size = counted(self.bytes.len(), "byte");
        write!(out, "{}, {size}, from the {sender} ({})", message.name(), self.direction)?;
        if self.is_direction_guessed {
            let other = self.schema.identify(opposite(self.direction), &self.bytes);
            let remark = match (is_recognised(&message), fit(&other) == fit(&message)) {
                (false, _) => "neither direction fits",
                (true, true) => "it fits c2s as well",
                (true, false) => "that direction fits best",
            };
            write!(out, ": {remark}")?;
        }
        writeln!(out)?;
        write_annotated(&message.tree(Secrets::Shown), out)
    }

    /// Writes one line, with the keys that `messages --json --bytes` has for a message by itself.
    pub(crate) fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let message = self.message();
        let mut fields = Vec::new();
        let decoded = message.write_json(&mut fields, Secrets::Shown);
        let code = |code: u32| Json::from(format!("0x{code:04X}"));
        write!(out, r#"{{"direction":"{}","direction_guessed":{}"#, self.direction, self.is_direction_guessed)?;
        write!(out, r#","opcode":{}"#, code(message.code.opcode()))?;
        write!(out, r#","subtype":{}"#, message.code.subtype().map_or(Json::Null, code))?;
        write!(out, r#","name":{},"size":{},"fields":"#, Json::from(message.name()), self.bytes.len())?;
        out.write_all(&fields)?;
        let error = Json::from(decoded.error.map(|error| error.to_string()));
        writeln!(out, r#","unread":{},"error":{error},"bytes":"{}"}}"#, decoded.unread, hex::encode(&self.bytes))
    }
}

impl Schema {
    /// The direction in which the bytes fit best, and the server's if they fit both equally.
    pub(super) fn likely_direction(&self, bytes: &[u8]) -> Direction {
        let [server, client] = [Direction::ToClient, Direction::ToServer].map(|to| fit(&self.identify(to, bytes)));
        if client > server { Direction::ToServer } else { Direction::ToClient }
    }
}

/// Greater is better.
fn fit(message: &MessageView<'_>) -> impl Ord + use<> {
    let decoded = message.validate();
    (is_recognised(message), decoded.error.is_none(), Reverse(decoded.unread))
}

/// Whether its type is known, or it is at least a game event or action, which only one side sends.
fn is_recognised(message: &MessageView<'_>) -> bool {
    let is_cut_envelope = matches!(message.code, Code::S2c(Code::EVENT_OPCODE) | Code::C2s(Code::ACTION_OPCODE));
    message.kind.is_some() || message.code.subtype().is_some() || is_cut_envelope
}

fn opposite(direction: Direction) -> Direction {
    match direction {
        Direction::ToClient => Direction::ToServer,
        Direction::ToServer => Direction::ToClient,
    }
}
