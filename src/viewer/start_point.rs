//! Where the cursor and the selection start in a capture that is being opened.

use super::model::Model;
use crate::types::{Cursor, Guid, MessageId, PhysicsState, SessionId, Time, TimeSpec};
use crate::world::{Replay, Session};

/// Where to be in a capture once enough of it has been read.
#[derive(Clone, Debug, Default)]
pub(crate) struct StartPoint {
    pub(crate) session: Option<SessionId>,
    pub(crate) at: Option<TimeSpec>,
    /// A guid or a name.
    pub(crate) entity: Option<String>,
    /// At the first Use, with its target framed.
    pub(crate) first_use: bool,
}

impl StartPoint {
    pub(super) fn message(id: MessageId) -> Self {
        Self { at: Some(TimeSpec::Message(id)), ..Self::default() }
    }
}

impl Model {
    /// Moves towards the start point while the capture loads. An error says why it cannot be reached.
    pub(super) fn go_to_start_point(&mut self, replay: &Replay) -> Result<(), String> {
        let Some(start_point) = self.start_point.clone() else { return Ok(()) };
        let is_loaded = !self.document.is_loading();
        let outcome = self.try_start_point(&start_point, replay);
        if !is_loaded {
            return Ok(());
        }
        // While a followed file is still empty, the start point is kept for when messages arrive.
        if replay.message_count() > 0 || replay.is_complete() {
            self.start_point = None;
            self.place_left = None;
            return outcome;
        }
        Ok(())
    }

    fn try_start_point(&mut self, start_point: &StartPoint, replay: &Replay) -> Result<(), String> {
        let of_message = match start_point.at {
            Some(TimeSpec::Message(id)) => replay.raw_message(id).map(|(header, _)| header.session),
            _ => None,
        };
        let resumes = start_point.at.is_none() && start_point.entity.is_none();
        let left = self.session_left(replay).filter(|_| resumes);
        let wanted = start_point.session.or(of_message).or(left).unwrap_or_else(|| replay.busiest_session());
        let is_there = replay.session(wanted).is_some();
        self.set_session(if is_there { wanted } else { replay.busiest_session() }, replay);
        let resumed = self.resume(replay).filter(|_| resumes);
        let session = self.session(replay);
        let first_use = session.uses().first().filter(|_| start_point.first_use);
        // Finding a name visits every entity, so it waits until loading has ended.
        let named =
            start_point.entity.as_deref().filter(|_| !self.document.is_loading()).map(|text| session.find(text));
        let entity = named.clone().and_then(Result::ok).or(first_use.map(|used| used.target));
        let asked = start_point.at.map(|spec| replay.resolve(spec));
        let cursor = match (asked.clone().and_then(Result::ok), first_use) {
            (Some(cursor), _) => cursor.min(replay.cursor_at(replay.end())),
            (None, Some(used)) => used.cursor,
            (None, None) => opening_cursor(session, entity),
        };
        let used = || session.use_at(cursor).filter(|_| start_point.at.is_some()).map(|used| used.target);
        let place = resumed.unwrap_or_else(|| (cursor, entity.or_else(used).or_else(|| session.player_at(cursor))));
        if place != (self.cursor, self.selected) {
            (self.cursor, self.selected) = place;
            self.frame_requests += 1;
            self.use_jumps += u64::from(start_point.at.is_some() || start_point.first_use);
        }
        if !is_there {
            return Err(format!("there is no session {wanted}; the last is {}", replay.transport_sessions().len()));
        }
        named.transpose()?;
        match asked.transpose()? {
            Some(asked) if asked.time > replay.end() => {
                Err(format!("{} s is past the capture's end, at {} s", asked.time, replay.end()))
            }
            _ => Ok(()),
        }
    }
}

/// The first moment with something to see: a little after the entity, or else the world, appears.
fn opening_cursor(session: Session<'_>, entity: Option<Guid>) -> Cursor {
    let [start, end] = session.span();
    let appears = entity.and_then(|guid| session.first_mention(guid)).or(session.first_placement());
    let time = appears.map_or(start, |appears| {
        // A player is hidden in portal space until the client has loaded the surroundings.
        let soon =
            (1..=20).map(|seconds| session.replay().cursor_at(appears.time + Time::from_seconds(seconds.into())));
        let is_visible = |cursor: &Cursor| {
            let player = session.player_at(*cursor).and_then(|guid| session.entity_at(guid, *cursor));
            !player.and_then(|it| it.physics_state).unwrap_or_default().contains(PhysicsState::HIDDEN)
        };
        soon.into_iter().find(is_visible).unwrap_or(appears).time
    });
    session.replay().cursor_at(time.min(end))
}
