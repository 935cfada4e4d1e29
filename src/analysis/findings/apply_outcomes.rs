//! The messages that a client would not simply apply, and whether that is a fault or the ordinary way of things.

use std::collections::VecDeque;

use smallvec::{SmallVec, smallvec};

use super::recent::Recent;
use super::{Log, Site};
use crate::analysis::seen::{Seen, millis, name_at};
use crate::protocol::EventReader;
use crate::protocol::event::{Creation, Event};
use crate::transport::LATEST_RESEND;
use crate::types::reasons;
use crate::types::{Cursor, Guid, MessageHeader, MotionCommand, MotionState, Movement, Time};
use crate::world::{ApplyOutcome, EntityState, Handling, Session, Stale, Stamp};

/// A lost packet is asked for and sent again within this time, so a message can be this late through no fault.
const DELAY: Time = millis(5000);
/// How many updates of one object can pass an earlier one.
const MOST_SKIPPED: u16 = 64;

#[derive(Default)]
pub(super) struct Rulings {
    /// Held updates, until it is known whether their objects come.
    held: VecDeque<Held>,
    /// Whether the capture holds the character's entry, and so every CreateObject.
    entered: bool,
}

/// What is remembered of earlier updates. All sessions share it, so that their number does not multiply its bound.
#[derive(Default)]
pub(in crate::analysis) struct Memory {
    /// The bytes of the updates that did no harm.
    delivered: Recent,
    /// When each object took each value of its fleeting stamps.
    applied: Recent,
    /// The objects and types that have had a finding for want of the object. One is enough.
    told: Recent,
    /// Made when two ObjDescs are first compared.
    reader: Option<EventReader>,
}

struct Held {
    header: MessageHeader,
    apply_outcome: ApplyOutcome,
    /// Whether the capture holds the character's entry.
    entered: bool,
    /// Whether its effect would last, unlike that of a step or a position.
    lasts: bool,
}

impl Rulings {
    pub(super) fn see(&mut self, seen: &Seen<'_>, memory: &mut Memory, log: &mut Log) {
        self.entered |= matches!(seen.event, Some(Event::CreatePlayer { .. }));
        let Some(guid) = seen.object() else { return };
        let mut harmless = true;
        for apply_outcome in seen.apply_outcomes {
            harmless &= self.judge(seen, apply_outcome, memory, log);
        }
        if harmless {
            memory.delivered.note(&seen.header, seen.bytes);
        }
        if seen.rejection().is_none() {
            for key in fleeting_stamps(seen).into_iter().map(|stamp| (guid, stamp)) {
                memory.applied.note(&seen.header, key);
            }
        }
        if let (Some(Event::Create { object, rebuild: false }), []) = (&seen.event, seen.apply_outcomes)
            && let Some(old) = seen.session.description_at(guid, seen.before())
            && old.instance == object.stamps.instance
            && old.wcid != object.wcid
        {
            log.raise(reasons::GUID_FREED, site(seen, guid), || {
                let after = "A client that still had the old one would not show the new.";
                format!("{} takes the guid and instance stamp of {}, which is gone. {after}", object.name, old.name)
            });
        }
    }

    /// Returns whether the message is harmless.
    fn judge(&mut self, seen: &Seen<'_>, apply_outcome: &ApplyOutcome, memory: &mut Memory, log: &mut Log) -> bool {
        let (guid, handling) = (apply_outcome.entity, apply_outcome.handling);
        let site = site(seen, guid);
        let about = || format!("{} for {}", seen.message.name(), seen.name_of(guid));
        match handling {
            Handling::Stale(stale) => return memory.judge_stale(seen, guid, stale, self.entered, log),
            Handling::Echo | Handling::Crossed | Handling::OwnPlayer => {}
            Handling::Repeated => log.raise(reasons::CREATED_AGAIN, site, || format!("{}: {handling}.", about())),
            Handling::Reused => log.raise(reasons::GUID_IN_USE, site, || {
                let old = name_at(seen.session, guid, seen.before());
                format!("{} reuses the guid of {old}: {handling}.", about())
            }),
            Handling::Unknown | Handling::Gone | Handling::OutOfRange | Handling::Early { .. } => {
                let lasts = matches!(seen.event, Some(Event::SetState { .. })) || seen.cycle().is_some();
                let key = (guid, seen.message.code, handling.label(), lasts);
                if memory.told.last(&seen.header, key).is_none() {
                    memory.told.note(&seen.header, key);
                    self.held.push_back(Held {
                        header: seen.header,
                        apply_outcome: *apply_outcome,
                        entered: self.entered,
                        lasts,
                    });
                }
            }
        }
        true
    }

    #[inline]
    pub(super) fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut Log) {
        while let Some(held) = self.held.pop_front_if(|held| held.header.time + DELAY < now) {
            held.judge(session, log);
        }
    }
}

impl Memory {
    /// Returns whether the message is harmless.
    fn judge_stale(&mut self, seen: &Seen<'_>, guid: Guid, stale: Stale, entered: bool, log: &mut Log) -> bool {
        let (site, now, handling) = (site(seen, guid), seen.header.time, Handling::Stale(stale));
        let about = || format!("{} for {}", seen.message.name(), seen.name_of(guid));
        if let Some(first) = self.delivered.last(&seen.header, seen.bytes) {
            log.raise(reasons::SENT_AGAIN, site, || {
                format!("{} came {} s earlier too, so {handling}.", about(), now - first)
            });
        } else if changes_nothing(seen, guid) || self.looks_the_same(seen, guid) {
            log.raise(reasons::REDUNDANT, site, || format!("{} would change nothing, and {handling}.", about()));
        } else if let Some(newer) = self.overtaken(seen, guid, stale) {
            log.raise(reasons::OVERTAKEN, site, || {
                format!("{} comes {} s after a newer update, so {handling}.", about(), now - newer)
            });
        } else if !entered && may_be_resent(seen, guid, stale) {
            log.raise(reasons::PERHAPS_SENT_AGAIN, site, || {
                format!("{} may repeat one from before the capture starts, and {handling}.", about())
            });
        } else {
            log.raise(reasons::STALE, site, || format!("{} is stale, so {handling}.", about()));
            return false;
        }
        true
    }

    /// When a later update passed this one, if that is all that happened: its own stamp was skipped, just now.
    fn overtaken(&self, seen: &Seen<'_>, guid: Guid, stale: Stale) -> Option<Time> {
        let Stale { stamp, sent, current } = stale;
        let applied = |ahead: u16| self.applied.last(&seen.header, (guid, (stamp, sent.wrapping_add(ahead))));
        let passed = (1..=current.wrapping_sub(sent).min(MOST_SKIPPED)).find_map(applied)?;
        let was_skipped = applied(0).is_none() || matches!(stamp, Stamp::Teleport | Stamp::ServerControl);
        let swings = matches!(seen.cycle(), Some(MotionCommand::ON | MotionCommand::OFF));
        (was_skipped && !swings && seen.header.time - passed <= DELAY).then_some(passed)
    }

    /// Whether it is an ObjDescEvent with the looks that the object has.
    fn looks_the_same(&mut self, seen: &Seen<'_>, guid: Guid) -> bool {
        let Some(Event::Appearance { .. }) = seen.event else { return false };
        let replay = seen.session.replay();
        let source = seen.session.without_waiting().entity_at(guid, seen.cursor()).and_then(|state| state.appearance);
        let reader = self.reader.get_or_insert_with(|| EventReader::new(replay.schema()));
        let known = source.and_then(|id| reader.appearance(replay.raw_message(id)?.1));
        known.is_some() && known == reader.appearance(seen.bytes)
    }
}

impl Held {
    fn judge(&self, session: Session<'_>, log: &mut Log) {
        let Self { header, apply_outcome: ApplyOutcome { entity, handling, .. }, .. } = *self;
        let cursor = Cursor { time: header.time, message: header.id };
        let creation = session.next_creation(entity, cursor).filter(|(at, description)| {
            at.time <= header.time + DELAY
                && !matches!(handling, Handling::Early { sent, .. } if sent != description.instance)
        });
        let (reason, sequel) = match (creation, handling) {
            (Some((at, _)), _) => (reasons::HELD_BRIEFLY, format!(" It is created {} s later.", at.time - header.time)),
            (None, Handling::Gone) => (reasons::GONE, String::new()),
            (None, Handling::OutOfRange) => (reasons::OUT_OF_RANGE, String::new()),
            (None, Handling::Early { .. }) => {
                (reasons::HELD_IN_VAIN, format!(" That instance does not come within {DELAY:.0} s."))
            }
            _ if !self.entered => {
                (reasons::CREATED_EARLIER, " The capture starts in mid-session, so the client may have it.".into())
            }
            _ => (
                if self.lasts { reasons::NEVER_CREATED } else { reasons::OUT_OF_SIGHT },
                format!(" No CreateObject comes within {DELAY:.0} s."),
            ),
        };
        log.raise(reason, Site { replay: session.replay(), header: &header, entity: Some(entity) }, || {
            let bytes = session.replay().raw_message(header.id).map_or(&[][..], |(_, bytes)| bytes);
            let kind = session.replay().schema().identify(header.direction, bytes).name();
            format!("{kind} for {}: {handling}.{sequel}", name_at(session, entity, creation.map_or(cursor, |it| it.0)))
        });
    }
}

fn site<'a>(seen: &'a Seen<'_>, guid: Guid) -> Site<'a> {
    Site { replay: seen.session.replay(), header: &seen.header, entity: Some(guid) }
}

/// The stamps of those updates that the next of their kind makes worthless.
fn fleeting_stamps(seen: &Seen<'_>) -> SmallVec<[(Stamp, u16); 4]> {
    match &seen.event {
        Some(Event::Create { object: Creation { stamps, .. }, .. }) => {
            smallvec![
                (Stamp::Position, stamps.position),
                (Stamp::Movement, stamps.movement),
                (Stamp::Vector, stamps.vector)
            ]
        }
        Some(Event::Position { update, .. }) => {
            smallvec![(Stamp::Position, update.stamp), (Stamp::Teleport, update.teleport)]
        }
        Some(Event::Motion { update, .. }) => {
            smallvec![(Stamp::Movement, update.stamp), (Stamp::ServerControl, update.server_control)]
        }
        Some(Event::Parent { stamp, .. } | Event::Pickup { stamp, .. }) => smallvec![(Stamp::Position, *stamp)],
        Some(Event::Vector { stamp, .. }) => smallvec![(Stamp::Vector, *stamp)],
        _ => SmallVec::new(),
    }
}

/// Whether, in a capture that starts late, the first copy of a stale update could lie before the start.
fn may_be_resent(seen: &Seen<'_>, guid: Guid, stale: Stale) -> bool {
    let is_early = seen.header.time - seen.session.span()[0] <= LATEST_RESEND;
    let swings = matches!(seen.cycle(), Some(MotionCommand::ON | MotionCommand::OFF));
    let is_known = seen.session.description_at(guid, seen.cursor()).is_some();
    is_early && stale.sent != stale.current && !swings && (!is_known || stale.stamp == Stamp::Position)
}

/// Whether the object already is as an update says.
fn changes_nothing(seen: &Seen<'_>, guid: Guid) -> bool {
    let state = || seen.session.without_waiting().entity_at(guid, seen.cursor());
    // Retail follows a CreateObject with its own movement, under the same stamp.
    let is_new = |it: &EntityState| seen.header.time - it.causes.status.at.time <= millis(1000);
    match (&seen.event, seen.movement()) {
        (Some(Event::Position { update, .. }), _) => {
            let known = seen.session.position_at(guid, seen.cursor());
            known.is_some_and(|known| known.world().distance(update.position.world()) < 0.01)
        }
        (Some(Event::SetState { state: sent, .. }), _) => {
            state().is_some_and(|it| it.wire_physics_state == Some(*sent))
        }
        (
            Some(Event::Motion { .. }),
            Some(Movement::State(MotionState { stance, forward, sidestep, turn, actions })),
        ) => {
            let is_held = |it: &EntityState| (it.wire_stance, it.wire_cycle) == (Some(*stance), Some(forward.command));
            actions.is_empty() && state().filter(is_held).is_some_and(|it| sidestep.or(*turn).is_none() || is_new(&it))
        }
        (Some(Event::Motion { .. }), Some(_)) => state().is_some_and(|it| it.steering.is_some() && is_new(&it)),
        _ => false,
    }
}
