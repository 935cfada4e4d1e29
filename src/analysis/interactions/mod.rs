//! Requests linked to their consequences. [`Linker`] builds an [`Interaction`] for each, by the schema's kinds.

mod counters;
mod hooks;
mod item_places;
mod linker;
mod listing;
mod open;
mod outcome;
mod ownership;
mod stuck;
#[cfg(test)]
mod tests;
mod wording;

use std::sync::Arc;

pub(crate) use item_places::ItemPlace;
pub(super) use linker::Linker;
pub(super) use listing::{InteractionQueue, InteractionStore, Listing};
pub use outcome::Outcome;
pub(crate) use outcome::Tone;

use crate::protocol::TypeId;
use crate::types::{Cursor, Guid, MessageId, SessionId, Time};

/// A request, or a teleport, with all that came of it. The protocol has no such links, so they are inferred.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interaction {
    kind: Arc<str>,
    /// The place of its kind among the schema's.
    pub(crate) kind_place: usize,
    /// The session that it belongs to.
    pub session: SessionId,
    /// Such as `Use Door`. Control characters are escaped, here and in its steps.
    pub title: String,
    /// Its target: the object that is used, attacked, appraised or moved, or the player who teleports.
    pub entity: Option<Guid>,
    /// The frame of its request.
    pub frame: u32,
    /// Just after the request.
    pub start: Cursor,
    /// Just after its last step.
    pub end: Cursor,
    /// How it came out.
    pub outcome: Outcome,
    pub(crate) answer: Option<Time>,
    /// Where its target was at its start, if its kind goes by that.
    pub(crate) target_place: Option<ItemPlace>,
    /// Whether the capture has only a pick of the messages of its time.
    pub(crate) is_from_pick: bool,
    /// In order. The first is the request, except in a login, whose request is a packet and no message.
    pub steps: Vec<InteractionStep>,
}

impl Interaction {
    /// The name of its kind, such as `use`, `teleport` or `item-move`. A schema can add its own.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// From the client's request to the server's first message about it. `None` if either is missing.
    pub fn answer_time(&self) -> Option<Time> {
        self.answer
    }
}

/// A message, or a hook of an animation that a message started.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InteractionStep {
    /// The first cursor that sees it.
    pub at: Cursor,
    /// Since the interaction's start.
    pub delay: Time,
    /// The message. For a hook, it is the one that started the animation.
    pub message: MessageId,
    /// Whether it is a hook.
    pub is_hook: bool,
    /// The object that it is about.
    pub entity: Option<Guid>,
    /// What happened, for people to read.
    pub text: String,
    pub(crate) message_type: TypeId,
    /// The place, among the rules of its kind, of the one that took it.
    pub(crate) rule: u8,
    pub(crate) party: Party,
    /// Whether a client would not apply it.
    pub(crate) is_dropped: bool,
}

/// Whom a step is about, from the view of its interaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Party {
    Player,
    Target,
    /// The request's second object, such as a key or a container.
    Other,
    /// Any other object, or none.
    Unrelated,
}
