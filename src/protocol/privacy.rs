//! Secrets, which are masked unless asked for, and personal text, which an anonymiser must find.

use std::borrow::Cow;
use std::ops::Range;

use super::commands::{self, TextContext};
use super::{Code, Decoded, Field, FieldKind, MessageView, Plan, Schema, Sink, Value};
use crate::types::{Direction, text_runs};

/// Whether passwords and tickets are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Secrets {
    #[default]
    Masked,
    Shown,
}

impl Secrets {
    pub(crate) fn shown_if(show: bool) -> Self {
        if show { Self::Shown } else { Self::Masked }
    }
}

/// What a text field can tell about a person. Unmarked text, such as a server's notice, can quote a name too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Privacy {
    /// An account's name.
    Account,
    /// Always a player's name.
    Player,
    /// The name of a player or of anything else; the guid or flags beside it tell which.
    Name,
    /// Text that a player may have written.
    Chat,
}

#[derive(Clone, Debug)]
pub(super) enum Secrecy {
    Always,
    /// What follows one of these opening words, as in a chat command that sets a password.
    After(Vec<String>),
}

impl Secrecy {
    /// The secret part of a value, and the bytes of the character that covers it.
    fn cover(&self, value: Value<'_>, range: Range<usize>) -> Option<(Range<usize>, &'static [u8])> {
        let Value::Text(text) = value else {
            return Some((range, &[0]));
        };
        let star: &[u8] = if text.wide { b"*\0" } else { b"*" };
        let open = match self {
            Self::Always => 0,
            Self::After(openings) => {
                let line = text.decode();
                openings.iter().find_map(|opening| length_of(opening, &line))?
            }
        };
        Some((text.offset + open * star.len()..text.range().end, star))
    }
}

/// How many characters of `line` the opening takes, if it starts so. Servers pass over spaces, so this does too.
fn length_of(opening: &str, line: &str) -> Option<usize> {
    let mut rest = line.chars().zip(1..);
    opening.chars().try_fold(0, |_, wanted| {
        let (found, taken) = rest.find(|(found, _)| wanted == ' ' || !found.is_whitespace())?;
        (found.eq_ignore_ascii_case(&wanted) || wanted == ' ' && found.is_whitespace()).then_some(taken)
    })
}

/// Whether the field can hold a chat command, as typed or as a server repeats it.
///
/// Names inside structs are left out, so that the many messages which describe objects need no second walk.
pub(super) fn may_hold_a_command(field: &Field) -> bool {
    let is_text = matches!(field.kind, FieldKind::Text);
    match field.privacy {
        Some(Privacy::Chat) => is_text,
        Some(Privacy::Name) | None => is_text && !field.path.contains('.'),
        Some(Privacy::Account | Privacy::Player) => false,
    }
}

/// Talk carries the commands. One that the server does not take comes back as HearSpeech or HearRangedSpeech.
fn is_speech(code: Code) -> bool {
    matches!(code, Code::Action(0x0015) | Code::S2c(0x02BB | 0x02BC))
}

fn context(code: Code, privacy: Option<Privacy>) -> TextContext {
    let from_server = code.direction() == Direction::ToClient;
    let is_notice = from_server && privacy != Some(Privacy::Chat);
    TextContext { takes_commands: is_speech(code) || is_notice, from_server }
}

/// Puts asterisks over a part, and leaves its zeros: they are padding, or the high bytes of UTF-16.
fn star(bytes: &mut Cow<'_, [u8]>, part: Range<usize>) {
    bytes.to_mut()[part].iter_mut().filter(|byte| **byte != 0).for_each(|byte| *byte = b'*');
}

fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

impl<'a> MessageView<'a> {
    /// The message's bytes. Masked, a secret text is all asterisks and any other secret all zeros.
    ///
    /// What the built-in schema finds secret is masked under any other schema too.
    #[inline]
    pub(crate) fn bytes(&self, secrets: Secrets) -> Cow<'a, [u8]> {
        let mut bytes = Cow::Borrowed(self.bytes);
        if secrets == Secrets::Shown {
            return bytes;
        }
        if !self.schema.is_builtin {
            let builtin = Schema::builtin_ref().identify(self.code.direction(), self.bytes);
            // The other schema may explain text that this one leaves unread. Only in chat is that masked regardless.
            builtin.mask_commands(&mut bytes, builtin.kind.is_some_and(|kind| kind.may_hold_a_command));
        }
        self.mask_commands(&mut bytes, true);
        if self.kind.is_some_and(|kind| kind.has_secrets) {
            self.mask_marked(bytes.to_mut());
        }
        bytes
    }

    /// Like [`Self::walk`], for a sink that shows text to people.
    pub(crate) fn walk_masked(&self, plan: &Plan, sink: &mut impl for<'b> Sink<'b>) -> Decoded {
        MessageView { bytes: &self.bytes(Secrets::Masked), ..*self }.walk(plan, sink)
    }

    /// Masks the arguments of chat commands and, with `unread_text`, any speech or client's text that no field took.
    fn mask_commands(&self, masked: &mut Cow<'_, [u8]>, unread_text: bool) {
        let from_client = self.code.direction() == Direction::ToServer;
        if !from_client && self.kind.is_some_and(|kind| !kind.may_hold_a_command) {
            return;
        }
        let mut mask = |field: &Field, value: Value<'_>, range: Range<usize>| {
            let Value::Text(text) = value else { return };
            // With its padding, which holds the last characters if the length is a little short.
            let padded = &self.bytes[text.offset..range.end];
            for secret in commands::secrets_in_text(padded, context(self.code, field.privacy)) {
                star(masked, shifted(secret, text.offset));
            }
        };
        let decoded = self.walk(&self.schema.command_texts, &mut mask);
        if decoded.unread == 0 {
            return;
        }
        commands::secrets_in_bytes(self.bytes).into_iter().for_each(|secret| star(masked, secret));
        if unread_text && (from_client || is_speech(self.code)) {
            // A run can start in a field that was read, if that field's length is wrong.
            let unread_from = self.bytes.len() - decoded.unread;
            let body = self.code.header_size().min(self.bytes.len());
            for run in text_runs(self.bytes).into_iter().filter(|run| run.end > unread_from) {
                star(masked, run.start.max(body).min(run.end)..run.end);
            }
        }
    }

    /// Masks the fields that the schema marks as secret.
    fn mask_marked(&self, masked: &mut [u8]) {
        let mut read_to = self.code.header_size();
        let mut mask = |field: &Field, value: Value<'_>, range: Range<usize>| {
            read_to = read_to.max(range.end);
            if let Some((secret, cover)) = field.secrecy.as_ref().and_then(|secrecy| secrecy.cover(value, range)) {
                masked[secret].iter_mut().zip(cover.iter().cycle()).for_each(|(byte, cover)| *byte = *cover);
            }
        };
        // A wrong length can leave a secret among the unread bytes. They become 0xFF, which as a length is always too
        // long, so the masked message fails where the original did.
        let decoded = self.walk(&self.schema.every_field, &mut mask);
        let unread_from = decoded.error.map_or(self.bytes.len() - decoded.unread, |error| error.offset);
        masked[unread_from.max(read_to)..].fill(0xFF);
    }

    /// Visits every text with its field, whose `privacy` says what it may hold.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn texts(&self, mut visit: impl FnMut(&Field, super::Text<'a>)) -> Decoded {
        self.walk(&self.schema.every_field, &mut |field: &Field, value: Value<'a>, _: Range<usize>| {
            if let Value::Text(text) = value {
                visit(field, text);
            }
        })
    }
}
