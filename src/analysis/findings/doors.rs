//! Doors whose motion and PhysicsState disagree once they are at rest: open yet solid, or closed yet passable.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::bystanders::Bystanders;
use super::{FindingLog, FindingSite};
use crate::analysis::observed::{ObservedMessage, millis, name_at};
use crate::protocol::event::Event;
use crate::types::reasons::{self, Reason};
use crate::types::{DescriptionFlags, Guid, MessageHeader, MotionCommand, PhysicsState, Time};
use crate::world::{CauseKind, EntityState, Session, Status};

/// Time for a swing and for the SetState that ends it.
const REST: Time = millis(3000);
/// A door that has been at rest this long is still judged when the capture ends.
const SHORTEST_REST: Time = millis(1500);
/// A swing that takes longer is not waited for.
const LONGEST_SWING: Time = millis(30_000);
/// In metres. ACE keeps a closed door Ethereal while someone stands in it.
const DOORWAY: f64 = 1.5;

#[derive(Default)]
pub(super) struct DoorChecks {
    /// The last message for each door that has not come to rest.
    latest: FxHashMap<Guid, DoorMessage>,
    /// When to look at a door again, in order. An entry counts only while its message is the latest for its door.
    due: VecDeque<(Time, Guid, DoorMessage)>,
    /// Whether the server sends SetState for doors, as ACE does and retail did not.
    sets_state: bool,
    /// Built when a door first needs it. In most captures no door does.
    bystanders: Option<Bystanders>,
}

/// A message that gave a door a motion or a PhysicsState.
#[derive(Clone, Copy, PartialEq)]
struct DoorMessage {
    header: MessageHeader,
    creates: bool,
}

impl DoorChecks {
    pub(super) fn see(&mut self, observed: &ObservedMessage<'_>) {
        if let Some(bystanders) = &mut self.bystanders {
            bystanders.see(observed);
        }
        let sets_state = matches!(observed.event, Some(Event::SetState { .. }));
        let Some(guid) = observed.object().filter(|_| sets_state || observed.cycle().is_some()) else { return };
        let description = observed.session.description_at(guid, observed.cursor());
        if description.is_some_and(|it| it.flags.contains(DescriptionFlags::DOOR)) && observed.rejection().is_none() {
            let message =
                DoorMessage { header: observed.header, creates: matches!(observed.event, Some(Event::Create { .. })) };
            if message.creates && !observed.apply_outcomes.is_empty() {
                return;
            }
            self.sets_state |= sets_state;
            self.latest.insert(guid, message);
            self.due.push_back((observed.header.time + REST, guid, message));
        }
    }

    #[inline]
    pub(super) fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut FindingLog) {
        while let Some((time, guid, message)) = self.due.pop_front_if(|due| due.0 < now) {
            if self.latest.get(&guid) != Some(&message) {
                continue;
            }
            if self.check(session, guid, message, time, log) || time - message.header.time > LONGEST_SWING {
                self.latest.remove(&guid);
            } else {
                self.due.push_back((time + REST, guid, message));
            }
        }
    }

    pub(super) fn finish(&mut self, session: Session<'_>, end: Time, log: &mut FindingLog) {
        for (_, guid, message) in std::mem::take(&mut self.due) {
            if self.latest.get(&guid) == Some(&message) && end - message.header.time >= SHORTEST_REST {
                self.check(session, guid, message, end, log);
            }
        }
    }

    /// Returns false if the door is still swinging.
    fn check(
        &mut self,
        session: Session<'_>,
        guid: Guid,
        message: DoorMessage,
        time: Time,
        log: &mut FindingLog,
    ) -> bool {
        let cursor = session.replay().cursor_at(time);
        let Some(door) = session.entity_at(guid, cursor).filter(|door| door.status == Status::Created) else {
            return true;
        };
        if door.sequencer.queue().any(|clip| clip.is_link()) {
            return false;
        }
        if let Some((reason, text)) = self.judge(session, &door, message) {
            let site = FindingSite { replay: session.replay(), header: &message.header, entity: Some(guid) };
            log.raise(reason, site, || format!("{} {text}", name_at(session, guid, cursor)));
        }
        true
    }

    fn judge(
        &mut self,
        session: Session<'_>,
        door: &EntityState,
        message: DoorMessage,
    ) -> Option<(&'static Reason, String)> {
        let open = match door.cycle? {
            MotionCommand::ON => true,
            MotionCommand::OFF => false,
            _ => return None,
        };
        let agrees = |state: Option<PhysicsState>| Some(state?.contains(PhysicsState::ETHEREAL) == open);
        let pose = if open { "open (On)" } else { "closed (Off)" };
        let [right, wrong] = if open { ["Ethereal", "solid"] } else { ["solid", "Ethereal"] };
        let hook = if door.is_stand_in() { "its animation's hook (a stand-in's here)" } else { "its animation's hook" };
        let (reason, text) = match (agrees(door.physics_state)?, agrees(door.wire_physics_state)?) {
            (true, true) => return None,
            (false, _) if matches!(door.causes.physics_state?.kind, CauseKind::Occupied { .. }) => {
                (reasons::DOOR_EXCUSED, format!("is {pose}, and stays {wrong} while someone stands in it (inferred)."))
            }
            (false, _) if message.creates && open => (
                reasons::DOOR_DISAGREES,
                format!("is created {pose} and {wrong}, so it blocks a doorway that looks free."),
            ),
            (false, _) if message.creates => (reasons::DOOR_EXCUSED, format!("is created {pose} and {wrong}.")),
            (false, _) => {
                let cause = session.replay().name_cause(&door.causes.physics_state?);
                (reasons::DOOR_DISAGREES, format!("rests {pose}, but is {wrong}. Its PhysicsState comes from {cause}."))
            }
            (true, false) if !self.sets_state => (
                reasons::HOOK_ONLY,
                format!("is {pose}, and only {hook} makes it {right}. Retail sent no SetState for a door."),
            ),
            (true, false) if !open && self.is_blocked(session, door) => (
                reasons::DOOR_EXCUSED,
                format!("is {pose}, and the server keeps it {wrong} while someone stands in it."),
            ),
            (true, false) => (
                reasons::DOOR_DISAGREES,
                format!("rests {pose}, but the server last said that it is {wrong}. Only {hook} makes it {right}."),
            ),
        };
        Some((reason, text))
    }

    fn is_blocked(&mut self, session: Session<'_>, door: &EntityState) -> bool {
        let Some(position) = door.position else { return false };
        // ACE looks once a second, so someone who has just stepped out still counts.
        let moments = [session.replay().cursor_at(door.cursor.time - SHORTEST_REST), door.cursor];
        let bystanders = self.bystanders.get_or_insert_with(|| Bystanders::new(session, moments));
        bystanders.any_within(session, position.world(), DOORWAY, moments)
    }
}
