//! Chooses the recorded messages to play: one stay of a character in the world.

use rustc_hash::FxHashSet;

use super::code;
use crate::extract::{Slice, SliceRange, SourceMessage};
use crate::protocol::Code;
use crate::types::{Direction, MessageId, SessionId};
use crate::world::Replay;

/// The messages of both directions from entering the world to leaving it, without those of the character screen.
pub(super) struct Stay<'a> {
    pub(super) messages: Vec<SourceMessage<'a>>,
}

impl<'a> Stay<'a> {
    /// The session's first stay that reaches into the range, or else the last before it.
    pub(super) fn find(replay: &'a Replay, session: SessionId, range: SliceRange) -> Option<Self> {
        let code_of = |(header, bytes): &SourceMessage<'_>| replay.schema().identify(header.direction, bytes).code;
        let mut all = Vec::from_iter(replay.raw_messages_after(MessageId(0)).filter(|it| it.0.session == session));
        all.retain(|message| !belongs_to_the_login(code_of(message)));
        let stretches = all.split(|message| matches!(code_of(message), code::ENTER_WORLD | code::LOGGED_OFF));
        let mut stays = Vec::from_iter(stretches.enumerate().filter_map(|(number, messages)| {
            // Only a capture that starts late lacks the entry. What trails a logout is no stay.
            let is_entered = messages.iter().any(|message| code_of(message) == code::CREATE_PLAYER);
            let first = messages.iter().find(|(header, _)| header.direction == Direction::ToClient)?;
            let is_late = number == 0 && !enters_first(&all[messages.len()..], messages, code_of);
            ((is_entered || is_late) && first.0.id <= range.last.message).then_some(messages)
        }));
        let reaches = |stay: &&[SourceMessage<'_>]| stay.last().is_some_and(|last| last.0.id > range.before.message);
        let messages = stays.iter().copied().find(reaches).or_else(|| stays.pop())?;
        Some(Self { messages: messages.to_vec() })
    }

    /// The messages of the range, after those earlier ones that build the world and the character as they then were.
    pub(super) fn within(&self, replay: &Replay, session: SessionId, range: SliceRange) -> Vec<SourceMessage<'a>> {
        let earlier = FxHashSet::from_iter(Slice::of(replay, range, Some(session)).earlier.iter().map(|it| it.0.id));
        let is_needed = |(header, bytes): &SourceMessage<'_>| {
            earlier.contains(&header.id)
                || lasts_beyond_the_world(replay.schema().identify(header.direction, bytes).code)
        };
        let until_the_end = self.messages.iter().take_while(|(header, _)| header.id <= range.last.message);
        until_the_end.filter(|message| message.0.id > range.before.message || is_needed(message)).copied().collect()
    }
}

/// Whether the messages before a session's first boundary came at the character screen, and not in the world.
fn enters_first(
    rest: &[SourceMessage<'_>],
    before: &[SourceMessage<'_>],
    code_of: impl Fn(&SourceMessage<'_>) -> Code,
) -> bool {
    let has_events = before.iter().any(|message| matches!(code_of(message), Code::Event(_)));
    !has_events && rest.first().is_some_and(|boundary| code_of(boundary) == code::ENTER_WORLD)
}

/// The server's messages about accounts, characters, data files and room chat.
fn belongs_to_the_login(code: Code) -> bool {
    matches!(
        code,
        Code::S2c(0xF643 | 0xF655 | 0xF658 | 0xF659 | 0xF7C1 | 0xF7DC | 0xF7DE | 0xF7DF | 0xF7E1 | 0xF7E2..=0xF7EB)
    )
}

/// Whether a real client needs a message later on, though a replay of the world does not.
fn lasts_beyond_the_world(code: Code) -> bool {
    // The numbers are for closing a container, and for allegiance, friends, titles, contracts and the fellowship.
    matches!(
        code,
        code::PLAYER_DESCRIPTION
            | code::LOGIN_COMPLETE
            | Code::Event(
                0x0052 | 0x0020 | 0x0021 | 0x0029 | 0x002B | 0x0314 | 0x0315 | 0x00A3 | 0x00A4 | 0x02BE..=0x02C0
            )
    )
}
