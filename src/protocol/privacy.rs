//! Secrets, which are masked unless asked for, and personal text, which an anonymiser must find.

use std::borrow::Cow;
use std::ops::Range;

use super::{Field, Message, Value};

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

impl<'a> Message<'a> {
    /// The message's bytes. Masked, a secret text is all asterisks and any other secret all zeros.
    #[inline]
    pub(crate) fn bytes(&self, secrets: Secrets) -> Cow<'a, [u8]> {
        match self.kind {
            Some(kind) if kind.has_secrets && secrets == Secrets::Masked => self.masked().into(),
            _ => self.bytes.into(),
        }
    }

    fn masked(&self) -> Vec<u8> {
        let mut masked = self.bytes.to_vec();
        let mut read_to = self.code.header_size();
        let mut mask = |field: &Field, value: Value<'_>, range: Range<usize>| {
            read_to = read_to.max(range.end);
            if let Some((secret, cover)) = field.secrecy.as_ref().and_then(|secrecy| secrecy.cover(value, range)) {
                masked[secret].iter_mut().zip(cover.iter().cycle()).for_each(|(byte, cover)| *byte = *cover);
            }
        };
        // A wrong length leaves a secret among the unread bytes. 0xFF never reads as a length that fits.
        let decoded = self.walk(&self.schema.every_field, &mut mask);
        let unread_from = decoded.error.map_or(self.bytes.len() - decoded.unread, |error| error.offset);
        masked[unread_from.max(read_to)..].fill(0xFF);
        masked
    }

    /// Visits every text with its field, whose `privacy` says what it may hold.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn texts(&self, mut visit: impl FnMut(&Field, super::Text<'a>)) -> super::Decoded {
        self.walk(&self.schema.every_field, &mut |field: &Field, value: Value<'a>, _: Range<usize>| {
            if let Value::Text(text) = value {
                visit(field, text);
            }
        })
    }
}
