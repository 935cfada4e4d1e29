//! A session's world as it would be if its messages had meant something else.

use super::reported::world::World;
use super::{Replay, Session};
use crate::protocol::event::Event;
use crate::types::{Cursor, SessionId};

/// A world that is built from events which the caller chooses and may have changed. It holds no messages.
pub(crate) struct Retelling {
    /// It is empty, and only lends its assets and keeps the checkpoints.
    replay: Replay,
    id: SessionId,
    world: World,
}

impl Retelling {
    /// Starts with no entity, and with the session's assets.
    pub(crate) fn of(session: Session<'_>) -> Self {
        let replay = Replay::empty(session.replay.schema().clone(), session.replay.assets().clone());
        Self { replay, id: session.id, world: World::default() }
    }

    /// The cursors must not go back.
    pub(crate) fn apply(&mut self, event: Event, cursor: Cursor) {
        self.replay.client.movement.clear();
        self.world.apply(event, cursor);
    }

    pub(crate) fn session(&self) -> Session<'_> {
        Session::new(&self.replay, self.id, &self.world)
    }
}
