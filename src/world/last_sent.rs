//! Which message last sent an entity a value, whether or not that changed anything.

use super::reported::entity::ClientInput;
use super::{Cause, Session};
use crate::types::{Cursor, Guid};

impl<'a> Session<'a> {
    /// The message that last gave the entity a motion state, a MoveTo or a TurnTo, or else created it.
    pub(crate) fn last_motion_sent(&self, guid: Guid, cursor: Cursor) -> Option<Cause> {
        self.last_input(guid, cursor, |input| !matches!(input, ClientInput::State(_)))
    }

    /// The message that last gave the entity a PhysicsState.
    pub(crate) fn last_state_sent(&self, guid: Guid, cursor: Cursor) -> Option<Cause> {
        self.last_input(guid, cursor, |input| matches!(input, ClientInput::State(_) | ClientInput::Spawn(_)))
    }

    fn last_input(&self, guid: Guid, cursor: Cursor, is_meant: fn(&ClientInput) -> bool) -> Option<Cause> {
        let inputs = &self.world.entity(guid)?.inputs;
        inputs[..inputs.count_at(cursor)].iter().rfind(|input| is_meant(&input.value)).map(Cause::of)
    }

    /// Every guid that a message ever names as the client's own player.
    pub(crate) fn players(&self) -> impl Iterator<Item = Guid> + use<'a> {
        self.world.players.iter().map(|record| record.value)
    }
}
