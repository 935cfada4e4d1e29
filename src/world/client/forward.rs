//! Asking for one entity after another while the cursor moves forward.

use std::num::NonZeroUsize;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::checkpoints::SPACING;
use super::object::ClientObject;
use crate::types::{Cursor, Guid};
use crate::world::reported::entity::ClientInput;
use crate::world::{EntityState, Session};

/// More objects than change near one player at a time.
const MOST_KEPT: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

/// Gives what [`Session::entity_at`] gives. It goes on from the entity's last answer where it can, so a pass over a
/// whole session takes each input once and lays almost no checkpoints.
pub(crate) struct ForwardReader<'a> {
    session: Session<'a>,
    /// Each object just after an input, with the number of inputs taken.
    latest: LruCache<Guid, (usize, ClientObject), FxBuildHasher>,
}

impl<'a> ForwardReader<'a> {
    pub(crate) fn new(session: Session<'a>) -> Self {
        Self { session, latest: LruCache::with_hasher(MOST_KEPT, FxBuildHasher) }
    }

    pub(crate) fn entity_at(&mut self, guid: Guid, cursor: Cursor) -> Option<EntityState> {
        let Session { replay, world, id, rig_loading } = self.session;
        let entity = world.entity(guid)?;
        let count = entity.inputs.count_at(cursor);
        let afresh = || (count, replay.client.object_after(id, entity, count, rig_loading).0);
        let latest = self.latest.get_or_insert_mut(guid, afresh);
        let ahead = entity.inputs.get(latest.0..count).filter(|ahead| ahead.len() <= SPACING);
        if ahead.is_none_or(|ahead| ahead.iter().any(|input| matches!(input.value, ClientInput::Spawn(_)))) {
            *latest = afresh();
        }
        let (taken, object) = latest;
        for index in std::mem::replace(taken, count)..count {
            object.take_input(entity, index, &mut |_| {});
        }
        let mut object = object.clone();
        object.advance_to(entity, cursor.time, &mut |_| {});
        EntityState::of(&self.session, entity, cursor, object)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{DOOR, Story, seconds};

    #[test]
    fn it_answers_as_the_session_does_in_any_order() {
        let story = Story::new().door(DOOR).at(1.0).use_object(DOOR).at(40.0).delete(DOOR).at(41.0).door(DOOR);
        let replay = story.at(42.0).use_object_as_retail(DOOR).replay();
        let session = replay.main_session();
        let mut reader = ForwardReader::new(session);

        for time in [0.0, 1.5, 20.0, 31.5, 43.0, 1.2, 40.5, 80.0] {
            let cursor = replay.cursor_at(seconds(time));
            assert_eq!(reader.entity_at(DOOR, cursor), session.entity_at(DOOR, cursor), "{time}");
        }
    }
}
