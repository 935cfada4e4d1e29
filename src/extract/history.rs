//! The messages before a range that its entities need.
//!
//! An animation's phase, and a flag that a hook set, depend on when each command came. So a needed entity keeps
//! its whole history at the original times, and nothing is summed up into a made-up message.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::slice::SourceMessage;
use crate::protocol::event::Event;
use crate::protocol::{Code, EventReader, PropertyMessage, PropertyReader, PropertyTopic};
use crate::types::{Cursor, Guid, MessageId, SessionId, Time};
use crate::world::{Replay, Session};

/// How long before CreatePlayer a message for the new world can come.
const EARLY_ARRIVAL: Time = Time(10_000_000_000);
/// How long an entity can still be heading for a target that a message gave it.
const LONGEST_PURSUIT: Time = Time(120_000_000_000);

/// The earlier messages to keep, in order, for each session that is under way when the range starts.
pub(super) fn needed<'a>(
    replay: &'a Replay,
    before: Cursor,
    within: &[SourceMessage<'_>],
    chosen: Option<SessionId>,
) -> Vec<SourceMessage<'a>> {
    let open =
        replay.transport_sessions().iter().filter(|session| session.start <= before.time && before.time <= session.end);
    let sessions: BTreeSet<_> = match chosen {
        Some(chosen) => [chosen].into(),
        None => open.map(|session| session.id).chain(within.iter().map(|(header, _)| header.session)).collect(),
    };
    let mut earlier: Vec<_> = replay.raw_messages_after(MessageId(0)).take(before.message.0 as usize).collect();
    earlier.retain(|(header, _)| sessions.contains(&header.session));
    earlier.sort_by_key(|(header, _)| header.session);
    let mut events = EventReader::new(replay.schema());
    let properties = PropertyReader::new(replay.schema());
    let mut kept = Vec::new();
    for earlier in earlier.chunk_by(|a, b| a.0.session == b.0.session) {
        kept.extend(of_session(
            replay.session_or_empty(earlier[0].0.session),
            before,
            earlier,
            within,
            &mut events,
            &properties,
        ));
    }
    kept.sort_unstable_by_key(|(header, _)| header.id);
    kept
}

/// Why an earlier message might be kept.
#[derive(Clone, Copy, PartialEq)]
enum Relevance {
    EntersWorld,
    /// It concerns the session's own player.
    Own,
    About(Guid),
    /// It is about an entity, and names its holder or what it holds. Those are needed however old the message is.
    Links(Guid),
    None,
}

fn of_session<'a>(
    session: Session<'_>,
    before: Cursor,
    earlier: &[SourceMessage<'a>],
    within: &[SourceMessage<'_>],
    events: &mut EventReader,
    properties: &PropertyReader,
) -> Vec<SourceMessage<'a>> {
    let identify = |(header, bytes): &SourceMessage<'a>| session.replay().schema().identify(header.direction, bytes);
    let mut candidates: Vec<_> = earlier.iter().map(|kept| (*kept, relevance_of(kept, events, properties))).collect();
    match candidates.iter().rfind(|(_, relevance)| *relevance == Relevance::EntersWorld).map(|(kept, _)| kept.0.time) {
        // Entering the world empties the client's scene, so what came before no longer matters.
        Some(entered) => candidates.retain(|(kept, _)| kept.0.time >= entered - EARLY_ARRIVAL),
        // A replay learns from the first game event who the player is.
        None => candidates
            .iter_mut()
            .filter(|(kept, _)| matches!(identify(kept).code, Code::Event(_)))
            .take(1)
            .for_each(|first| first.1 = Relevance::Own),
    }

    let mut entities = FxHashSet::from_iter(session.guids_in_scene(before));
    entities.extend(session.player_at(before));
    for (header, bytes) in within.iter().filter(|(header, _)| header.session == session.id()) {
        session.replay().schema().identify(header.direction, bytes).guids(|guid| _ = entities.insert(guid));
    }
    let items = Vec::from_iter(entities.iter().flat_map(|&holder| session.inventory_at(holder, before)));
    entities.extend(items.into_iter().map(|item| item.guid));
    let is_kept = |relevance, entities: &FxHashSet<Guid>| match relevance {
        Relevance::EntersWorld | Relevance::Own => true,
        Relevance::About(guid) | Relevance::Links(guid) => entities.contains(&guid),
        Relevance::None => false,
    };
    // Two rounds reach an entity's target, and that target's holder. Nothing further away changes the scene.
    for _ in 0..2 {
        for (kept, relevance) in candidates.iter().rev() {
            if is_kept(*relevance, &entities)
                && (matches!(relevance, Relevance::Links(_)) || kept.0.time >= before.time - LONGEST_PURSUIT)
            {
                identify(kept).guids(|guid| _ = entities.insert(guid));
            }
        }
    }
    candidates.into_iter().filter(|(_, relevance)| is_kept(*relevance, &entities)).map(|(kept, _)| kept).collect()
}

fn relevance_of(
    (header, bytes): &SourceMessage<'_>,
    events: &mut EventReader,
    properties: &PropertyReader,
) -> Relevance {
    match events.read(header.direction, bytes) {
        Some(Event::CreatePlayer { .. }) => Relevance::EntersWorld,
        Some(Event::Teleport { .. } | Event::OwnMovement { .. }) => Relevance::Own,
        Some(Event::Create { object, .. }) => Relevance::Links(object.guid),
        Some(Event::Parent { child, .. }) => Relevance::Links(child),
        Some(Event::Contain { guid, .. } | Event::InventoryRemove { guid }) => Relevance::About(guid),
        Some(event) => event.object().map_or(Relevance::None, Relevance::About),
        None => properties.read(header.direction, bytes).map_or(Relevance::None, property_relevance),
    }
}

fn property_relevance(message: PropertyMessage) -> Relevance {
    match (message.topic, message.subject) {
        (_, None) => Relevance::Own,
        // An item that is listed here and leaves later needs the message that takes it away.
        (PropertyTopic::Login | PropertyTopic::Contents, Some(holder)) => Relevance::Links(holder),
        (_, Some(guid)) => Relevance::About(guid),
    }
}
