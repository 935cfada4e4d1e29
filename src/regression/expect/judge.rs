//! Judges whether a capture meets an expectation. An expectation that matches nothing fails.

use super::language::{EntityRef, Expectation, ExpectedState, ExpectedStep};
use crate::regression::decoding::Decoding;
use crate::regression::error::Error;
use crate::regression::reading::MessageReading;
use crate::types::{Cursor, Guid, MessageId, Time, counted};
use crate::world::{EntityState, Replay, Session, Use};

/// Whose account of the entities is judged.
pub(super) trait Witness {
    fn entity_at(&self, session: Session<'_>, guid: Guid, cursor: Cursor) -> Option<EntityState>;

    /// When the entity may change, after `from` and until `to`, in order.
    fn moments(&self, session: Session<'_>, guid: Guid, from: Cursor, to: Cursor) -> Vec<Cursor>;
}

pub(super) struct OwnReplay;

impl Witness for OwnReplay {
    fn entity_at(&self, session: Session<'_>, guid: Guid, cursor: Cursor) -> Option<EntityState> {
        session.entity_at(guid, cursor)
    }

    fn moments(&self, session: Session<'_>, guid: Guid, from: Cursor, to: Cursor) -> Vec<Cursor> {
        let changes = session.changes_between(guid, from, to);
        changes.iter().map(|change| session.replay().settle(change.cause.at)).collect()
    }
}

/// Why the expectation is not met, if it is not.
pub(super) fn failure(
    expectation: &Expectation,
    decoding: Decoding<'_>,
    witness: &dyn Witness,
) -> Result<Option<String>, Error> {
    let replay = decoding.replay;
    Ok(match expectation {
        Expectation::AfterUse { of, frame, session, when, then } => {
            let mut uses = Vec::new();
            for (session, guid) in entities(replay, of, *session) {
                let is_meant = |it: &&Use| {
                    it.target == guid
                        && frame.is_none_or(|frame| frame == frame_of(replay, it))
                        && when.as_ref().is_none_or(|state| holds(&OwnReplay, session, guid, state, it.cursor))
                };
                uses.extend(session.uses().iter().filter(is_meant).map(|it| (session, *it)));
            }
            after_uses(witness, &uses, then)
        }
        Expectation::At { time, entity, is, session } => {
            at(witness, replay, &entities(replay, entity, *session), time.0, is)
        }
        Expectation::Count { message, is } => count(replay, message, *is),
        Expectation::NoUnreadBytes => {
            flawed(decoding, |it| it.unread.map(|unread| (unread > 0).then(|| counted(unread, "unread byte"))))?
        }
        Expectation::NoDecodeErrors => {
            flawed(decoding, |it| it.error.as_ref().map(|error| Some(error.clone()).filter(|error| !error.is_empty())))?
        }
    })
}

pub(super) fn frame_of(replay: &Replay, interaction: &Use) -> u32 {
    replay.raw_message(interaction.cursor.message).map_or(0, |(header, _)| header.frame)
}

pub(super) fn entities<'a>(replay: &'a Replay, who: &EntityRef, only: Option<u32>) -> Vec<(Session<'a>, Guid)> {
    let sessions = replay.sessions().filter(|session| only.is_none_or(|id| id == session.id().0));
    let of = |session: Session<'a>| {
        let guids = match (who.guid(), who) {
            (None, EntityRef::Name(name)) => session.entities_named(name),
            (guid, _) => Vec::from_iter(guid),
        };
        guids.into_iter().map(move |guid| (session, guid))
    };
    sessions.flat_map(of).collect()
}

fn holds(witness: &dyn Witness, session: Session<'_>, guid: Guid, state: &ExpectedState, cursor: Cursor) -> bool {
    witness.entity_at(session, guid, cursor).is_some_and(|entity| state.holds_for(&entity))
}

fn at(
    witness: &dyn Witness,
    replay: &Replay,
    entities: &[(Session<'_>, Guid)],
    time: Time,
    state: &ExpectedState,
) -> Option<String> {
    if time > replay.end() {
        return Some(format!("it matches nothing: the capture ends at {} s", replay.end()));
    }
    let under_way = entities.iter().filter(|(session, _)| entities.len() == 1 || time <= session.span()[1]);
    let mut found =
        under_way.filter_map(|(session, guid)| witness.entity_at(*session, *guid, replay.cursor_at(time))).peekable();
    if found.peek().is_none() {
        return Some("it matches nothing: there is no such entity at that time".to_owned());
    }
    found
        .find(|entity| !state.holds_for(entity))
        .map(|entity| format!("{} is {}", entity.guid, state.as_found(&entity)))
}

fn after_uses(witness: &dyn Witness, uses: &[(Session<'_>, Use)], steps: &[ExpectedStep]) -> Option<String> {
    if uses.is_empty() {
        return Some("it matches nothing: the capture has no such Use".to_owned());
    } else if steps.is_empty() {
        return Some("it says nothing: `then` is empty".to_owned());
    }
    steps.iter().find_map(|step| {
        let judged: Vec<_> = uses
            .iter()
            .filter_map(|&(session, it)| Some((session, it, follows(witness, session, it, step)?)))
            .collect();
        let mut failed =
            judged.iter().filter_map(|(session, it, outcome)| Some((session, it, outcome.as_ref().err()?)));
        let Some((session, first, why)) = failed.next() else {
            return judged
                .is_empty()
                .then(|| format!("it matches nothing: the session ends too soon to tell whether {step}"));
        };
        let Use { cursor, target } = first;
        let frame = frame_of(session.replay(), first);
        let others = match failed.count() {
            0 => String::new(),
            count => format!(" (and likewise after {})", counted(count, "other Use")),
        };
        Some(format!("after the Use at {} s (frame {frame}), {target} {why}{others}", cursor.time))
    })
}

/// Whether the step follows one Use, or what happened instead; `None` if the session ends too soon to tell.
pub(super) fn follows(
    witness: &dyn Witness,
    session: Session<'_>,
    interaction: Use,
    step: &ExpectedStep,
) -> Option<Result<(), String>> {
    let Use { cursor: start, target } = interaction;
    let (from, to, state) = step.span_and_state();
    if from > to {
        return Some(Err(format!("cannot meet \"{step}\", whose times are the wrong way round")));
    }
    let replay = session.replay();
    let end = session.span()[1].max(start.time);
    let (opens, closes) = (start.time + from, start.time + to);
    if opens > end {
        return None;
    }
    let before = replay.cursor_at(opens - Time(1)).max(start);
    let last = replay.cursor_at(closes.min(end));
    let mut moments = witness.moments(session, target, before, last).into_iter();
    let holds = |cursor: &Cursor| holds(witness, session, target, state, *cursor);
    let instead = |cursor: Cursor| {
        let found =
            witness.entity_at(session, target, cursor).map_or("unknown".to_owned(), |entity| state.as_found(&entity));
        format!("is {found} at {} s", cursor.time)
    };
    let is_met = match step {
        ExpectedStep::Within(..) => holds(&before) || moments.any(|cursor| holds(&cursor)),
        ExpectedStep::Between(..) => [before].into_iter().chain(moments).skip_while(holds).any(|cursor| holds(&cursor)),
        ExpectedStep::Throughout(..) => {
            let first = if from == Time::ZERO { start } else { replay.cursor_at(opens) };
            let broken = [first].into_iter().chain(moments.filter(|cursor| *cursor > first)).find(|it| !holds(it));
            return broken.map(|cursor| Err(instead(cursor))).or((closes <= end).then_some(Ok(())));
        }
    };
    match (is_met, holds(&before)) {
        (true, _) => Some(Ok(())),
        (false, true) => Some(Err(format!("is {state} too soon, already at {} s", before.time))),
        (false, false) => (closes <= end).then(|| Err(instead(last))),
    }
}

fn count(replay: &Replay, name: &str, expected: u64) -> Option<String> {
    let schema = replay.schema();
    if !schema.types().iter().any(|kind| kind.is_called(name)) {
        return Some(format!("it matches nothing: there is no message type {name}"));
    }
    let messages = replay.raw_messages_after(MessageId(0));
    let kinds = messages.filter_map(|(header, bytes)| schema.identify(header.direction, bytes).kind);
    let found = kinds.filter(|kind| kind.is_called(name)).count() as u64;
    (found != expected).then(|| format!("it has {found}"))
}

/// Looks at every message of the decoder under test. `flaw` gives `None` for a reading that lacks the key.
fn flawed(
    decoding: Decoding<'_>,
    flaw: fn(&MessageReading) -> Option<Option<String>>,
) -> Result<Option<String>, Error> {
    let mut is_reported = false;
    let mut count = 0_u64;
    let mut first = None;
    for reading in decoding.outcomes() {
        let reading = reading?;
        let Some(flaw) = flaw(&reading) else { continue };
        is_reported = true;
        count += u64::from(flaw.is_some());
        first = first.or_else(|| Some(format!("{} in frame {}: {}", reading.title(), reading.frame, flaw?)));
    }
    Ok(match first {
        Some(first) => Some(format!("it fails for {}, first {first}", counted(count, "message"))),
        None if is_reported => None,
        None => Some("it matches nothing: the capture has no message".to_owned()),
    })
}
