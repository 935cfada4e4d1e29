//! What every client is sent once it enters the world, and where it is waited for.

use super::answers::plain_name;
use super::code;
use super::made_up_entry::{self, FirstSighting};
use super::starting_place::move_player;
use super::stay::Stay;
use crate::extract::{SliceRange, event_counter, set_event_counter};
use crate::protocol::{Code, Secrets};
use crate::transport::packet::PacketView;
use crate::transport::packet::section::{ConnectRequest, TimeSync};
use crate::types::{Cursor, Direction, Guid, SessionId, Time};
use crate::world::Replay;

/// For a capture that never tells the game's time.
const ANY_GAME_TIME: f64 = 3e8;
/// For a capture that never names its player.
const ANY_PLAYER: Guid = Guid(0x5FFF_FFFF);

#[derive(Debug, thiserror::Error)]
#[error("session {0} has nothing to serve: the server sends it no message in the world by then")]
pub(crate) struct NothingToServe(SessionId);

pub(crate) struct Script {
    pub(crate) session: SessionId,
    pub(crate) player: Guid,
    pub(crate) name: String,
    /// The recording's time at the first step.
    pub(crate) start: Time,
    /// Whether the player is in the world by the start of the range that was asked for.
    pub(crate) starts_with_its_range: bool,
    /// Whether the capture starts too late to show the player entering the world.
    pub(crate) has_made_up_entry: bool,
    /// The game's clock at `start`, which sets day and night.
    pub(super) game_time: f64,
    pub(super) steps: Vec<Step>,
}

pub(super) struct Step {
    /// Its place in the capture. What is earlier than the range, or made up, is at the range's start.
    pub(super) at: Cursor,
    pub(super) kind: StepKind,
}

pub(super) enum StepKind {
    Send(Vec<u8>),
    /// The recorded client said here that it had loaded its surroundings.
    AwaitLoginComplete {
        after_teleport: bool,
    },
}

impl Script {
    /// A replay that keeps its packets also gives the game's time.
    pub(crate) fn of(
        replay: &Replay,
        session: SessionId,
        range: SliceRange,
        secrets: Secrets,
    ) -> Result<Self, NothingToServe> {
        let stay = Stay::find(replay, session, range).ok_or(NothingToServe(session))?;
        let mut steps = recorded_steps(replay, &stay, session, range, secrets);
        let start = Cursor { time: steps.first().map_or(range.before.time, |step| step.at.time), ..range.before };

        let world = replay.session_or_empty(session);
        let end = stay.messages.last().and_then(|(header, _)| replay.cursor_after(header.id)).unwrap_or(range.last);
        let player = world.player_at(end).unwrap_or(ANY_PLAYER);
        let name = plain_name(world.description_at(player, end).map_or("Player", |it| &it.name).chars());

        let code_of = |direction, bytes| replay.schema().identify(direction, bytes).code;
        let has = |code: Code| stay.messages.iter().any(|(header, bytes)| code_of(header.direction, bytes) == code);
        let has_made_up_entry = !has(code::CREATE_PLAYER);
        let mut entry = Vec::new();
        if !has(code::PLAYER_DESCRIPTION) {
            entry.push(StepKind::Send(made_up_entry::description(player, &name)));
        }
        if has_made_up_entry {
            let first = FirstSighting::of(player, replay, &stay.messages);
            entry.extend(first.creation(player, &name).map(StepKind::Send));
            entry.push(StepKind::AwaitLoginComplete { after_teleport: false });
            entry.push(StepKind::Send(first.arrival(player)));
        }
        steps.splice(0..0, entry.into_iter().map(|kind| Step { at: start, kind }));
        if let Some(place) = world.entity_at(player, range.before).and_then(|state| state.position) {
            for step in steps.iter_mut().take_while(|step| step.at.message <= range.before.message) {
                if let StepKind::Send(message) = &mut step.kind {
                    move_player(message, player, place, replay.schema());
                }
            }
        }
        drop_needless_waits(&mut steps, range.before);
        number_events(&mut steps);

        let game_time = game_time_at(start.time, replay, session).unwrap_or(ANY_GAME_TIME);
        let starts_with_its_range = start.time == range.before.time;
        Ok(Self {
            session,
            player,
            name,
            start: start.time,
            starts_with_its_range,
            has_made_up_entry,
            game_time,
            steps,
        })
    }

    pub(crate) fn message_count(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step.kind, StepKind::Send(_))).count()
    }

    /// The recording's time at the last step.
    pub(crate) fn end(&self) -> Time {
        self.steps.last().map_or(self.start, |step| step.at.time)
    }
}

fn recorded_steps(
    replay: &Replay,
    stay: &Stay<'_>,
    session: SessionId,
    range: SliceRange,
    secrets: Secrets,
) -> Vec<Step> {
    let mut has_teleported = false;
    let steps = stay.within(replay, session, range).into_iter().filter_map(|(header, bytes)| {
        let message = replay.schema().identify(header.direction, bytes);
        has_teleported |= message.code == code::TELEPORT;
        let kind = match header.direction {
            Direction::ToClient => StepKind::Send(message.bytes(secrets).into_owned()),
            _ if message.code == code::LOGIN_COMPLETE => {
                StepKind::AwaitLoginComplete { after_teleport: has_teleported }
            }
            Direction::ToServer => return None,
        };
        Some(Step { at: Cursor { time: header.time, message: header.id }.max(range.before), kind })
    });
    steps.collect()
}

/// Leaves one wait for the entry, and one for each teleport within the range.
fn drop_needless_waits(steps: &mut Vec<Step>, before: Cursor) {
    let mut is_loading = true;
    steps.retain(|step| match &step.kind {
        StepKind::Send(bytes) => {
            is_loading |= is_teleport(bytes);
            true
        }
        StepKind::AwaitLoginComplete { after_teleport } => {
            std::mem::take(&mut is_loading) && !(*after_teleport && step.at <= before)
        }
    });
}

pub(super) fn is_teleport(message: &[u8]) -> bool {
    message.starts_with(&code::TELEPORT.opcode().to_le_bytes())
}

/// Puts the game events in the order of their recorded counter, and numbers them from 1. The retail client holds back
/// all events behind a gap.
fn number_events(steps: &mut [Step]) {
    let mut places = Vec::from_iter(steps.iter_mut().filter_map(|step| match &mut step.kind {
        StepKind::Send(bytes) if event_counter(bytes).is_some() => Some(bytes),
        _ => None,
    }));
    let mut events = Vec::from_iter(places.iter_mut().map(|place| std::mem::take(*place)));
    events.sort_by_key(|event| event_counter(event));
    for ((place, event), number) in places.into_iter().zip(events).zip(1..) {
        *place = event;
        set_event_counter(place, number);
    }
}

/// From the first packet in which the server tells its clock.
fn game_time_at(time: Time, replay: &Replay, session: SessionId) -> Option<f64> {
    let packets = (0..replay.packet_count()).filter_map(|index| replay.packet(index));
    packets.filter(|packet| packet.session == session && packet.direction == Direction::ToClient).find_map(|packet| {
        let view = PacketView::as_received(packet.bytes, 0);
        let sync = view.section::<TimeSync>().map(|sync| sync.game_time);
        let told = sync.or_else(|| view.section::<ConnectRequest>().map(|request| request.server_time))?;
        Some(told + (time - packet.time).seconds()).filter(|it| view.fault.is_none() && it.is_finite() && *it > 0.0)
    })
}
