//! One entity's changes of stance, cycle, PhysicsState and position, as a baseline keeps them.

use std::io::{self, Write};
use std::thread::Scope;

use serde::Deserialize;

use super::reading::{message_at, quoted};
use super::values::NamedCommand;
use super::workers::map_parts;
use crate::types::{
    CellId, Cursor, DescriptionFlags, Guid, ItemType, MessageId, MotionCommand, PhysicsState, Position, SessionId,
    Stance, Time,
};
use crate::world::{BEGINNING, Description, Replay, Session, Value};

/// The tolerance for times. Those of animations come from float arithmetic, which differs slightly between platforms.
pub(super) const MILLISECOND: Time = Time(1_000_000);
const TRACKS_IN_A_BATCH: usize = 128;

pub(super) struct EntityTrack {
    pub(super) session: SessionId,
    pub(super) guid: Guid,
    /// What to call it in a sentence: `door`, `player`.
    pub(super) noun: String,
    /// In the order of time.
    pub(super) changes: Vec<(Cursor, Value)>,
}

/// An entity as the old side had it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct OldState {
    pub(crate) stance: Option<Stance>,
    pub(crate) cycle: Option<MotionCommand>,
    pub(crate) physics_state: Option<PhysicsState>,
    pub(crate) position: Option<Position>,
}

/// One line of a baseline's `replay`. A change starts with its time and the frame and slot of its message.
#[derive(Deserialize)]
pub(super) enum TrackEntry {
    Entity(u32, u32, String),
    Stance(f64, u32, u16, NamedCommand),
    Cycle(f64, u32, u16, NamedCommand),
    Physics(f64, u32, u16, u32),
    Position(f64, u32, u16, u32, [f32; 3], [f32; 4]),
}

/// The tracks of every entity that changes, by session and guid.
pub(super) fn tracks_of<'a>(scope: &'a Scope<'a, '_>, replay: &'a Replay) -> impl Iterator<Item = EntityTrack> {
    tracks_until(scope, replay, replay.end())
}

/// As [`tracks_of`], up to a time that can be after the replay's last frame.
pub(super) fn tracks_until<'a>(
    scope: &'a Scope<'a, '_>,
    replay: &'a Replay,
    end: Time,
) -> impl Iterator<Item = EntityTrack> {
    let end = replay.cursor_at(end);
    let batches = replay.sessions().flat_map(move |session| {
        let mut guids = Vec::from_iter(session.mentioned_at(end));
        guids.sort_unstable();
        Vec::from_iter(guids.chunks(TRACKS_IN_A_BATCH).map(|guids| (session, guids.to_vec())))
    });
    let tracks = move |(session, guids): (Session<'a>, Vec<Guid>)| {
        Vec::from_iter(guids.into_iter().map(|guid| EntityTrack::of(session, guid, end)))
    };
    map_parts(scope, replay, batches, tracks).flatten().filter(|track| !track.changes.is_empty())
}

pub(super) fn noun(description: Option<&Description>) -> &'static str {
    match description {
        Some(it) if it.flags.contains(DescriptionFlags::DOOR) => "door",
        Some(it) if it.flags.contains(DescriptionFlags::PLAYER) => "player",
        Some(it) if it.item_type.is(ItemType::CREATURE) => "creature",
        Some(it) if it.item_type.is(ItemType::CONTAINER) => "container",
        _ => "object",
    }
}

/// Whether a baseline keeps this property.
fn is_tracked(value: &Value) -> bool {
    matches!(value, Value::Stance(_) | Value::Cycle(_) | Value::PhysicsState(_) | Value::Position(_))
}

impl EntityTrack {
    fn of(session: Session<'_>, guid: Guid, end: Cursor) -> Self {
        let changes = session.changes_between(guid, BEGINNING, end).into_iter().filter(|change| is_tracked(&change.to));
        let noun = noun(session.description_at(guid, end).map(AsRef::as_ref)).to_owned();
        Self { session: session.id(), guid, noun, changes: changes.map(|it| (it.cause.at, it.to)).collect() }
    }

    pub(super) fn key(&self) -> (SessionId, Guid) {
        (self.session, self.guid)
    }

    pub(super) fn state_at(&self, cursor: Cursor) -> Option<OldState> {
        let seen = &self.changes[..self.changes.partition_point(|(at, _)| *at <= cursor)];
        let latest = || seen.iter().rev().map(|(_, value)| *value);
        (!seen.is_empty()).then(|| OldState {
            stance: latest().find_map(|it| if let Value::Stance(it) = it { Some(it) } else { None }),
            cycle: latest().find_map(|it| if let Value::Cycle(it) = it { Some(it) } else { None }),
            physics_state: latest().find_map(|it| if let Value::PhysicsState(it) = it { Some(it) } else { None }),
            position: latest().find_map(|it| if let Value::Position(it) = it { Some(it) } else { None }),
        })
    }

    /// The baseline's entry that starts this track.
    pub(super) fn heading(&self) -> String {
        format!("Entity({},{},{})", self.session, self.guid, quoted(&self.noun))
    }
}

/// Writes the baseline's entry for a change.
///
/// Its message is named by frame and slot, which stay the same when another message is lost.
pub(super) fn write_change(replay: &Replay, (cursor, value): (Cursor, Value), out: &mut impl Write) -> io::Result<()> {
    let (seconds, frame, slot) = match replay.raw_message(cursor.message) {
        Some((header, _)) => (cursor.time.seconds(), header.frame, header.slot),
        None => ((cursor.time.0 as f64 / MILLISECOND.0 as f64).round() / 1000.0, 0, 0),
    };
    match value {
        Value::Stance(stance) => write!(out, "Stance({seconds},{frame},{slot},\"{stance}\")"),
        Value::Cycle(cycle) => write!(out, "Cycle({seconds},{frame},{slot},\"{cycle}\")"),
        Value::PhysicsState(state) => write!(out, "Physics({seconds},{frame},{slot},{state})"),
        Value::Position(Position { cell, origin, rotation }) => {
            write!(out, "Position({seconds},{frame},{slot},{cell},")?;
            write_floats(&origin, out)?;
            out.write_all(b",")?;
            write_floats(&rotation, out)?;
            out.write_all(b")")
        }
        other => Err(io::Error::other(format!("a baseline does not keep the {}", other.property()))),
    }
}

fn write_floats(floats: &[f32], out: &mut impl Write) -> io::Result<()> {
    for (index, &float) in floats.iter().enumerate() {
        out.write_all(if index == 0 { b"(" } else { b"," })?;
        out.write_all(ryu::Buffer::new().format(float).as_bytes())?;
    }
    out.write_all(b")")
}

impl TrackEntry {
    /// The change with its cursor in `replay`; `None` for an `Entity`.
    pub(super) fn to_change(&self, replay: &Replay) -> Option<(Cursor, Value)> {
        let (time, frame, slot, value) = match *self {
            Self::Entity(..) => return None,
            Self::Stance(time, frame, slot, stance) => (time, frame, slot, Value::Stance(Stance(stance.0.0))),
            Self::Cycle(time, frame, slot, cycle) => (time, frame, slot, Value::Cycle(cycle.0)),
            Self::Physics(time, frame, slot, state) => (time, frame, slot, Value::PhysicsState(PhysicsState(state))),
            Self::Position(time, frame, slot, cell, origin, rotation) => {
                (time, frame, slot, Value::Position(Position { cell: CellId(cell), origin, rotation }))
            }
        };
        let message = message_at(replay, frame, slot).map_or(MessageId(0), |(header, _)| header.id);
        Some((Cursor { time: Time::from_seconds(time), message }, value))
    }
}
