//! The messages that a client would not simply apply, and whether that is a fault or normal.

use std::collections::VecDeque;

use smallvec::{SmallVec, smallvec};

use super::invisible::InvisibleChecks;
use super::losses::{blame, is_real};
use super::recent::Recent;
use super::{FindingLog, FindingSite};
use crate::analysis::observed::{ObservedMessage, millis, name_at};
use crate::protocol::EventReader;
use crate::protocol::event::Event;
use crate::transport::{LATEST_RESEND, LATEST_VERDICT};
use crate::types::reasons;
use crate::types::{Cursor, Direction, Guid, MessageHeader, MotionCommand, MotionState, Movement, Time};
use crate::world::{ApplyOutcome, EntityState, Handling, Session, Stale, Stamp};

/// A lost packet is asked for and sent again within this time, so a message can be this late with no fault of the server's.
const RESEND_DELAY: Time = millis(5000);
/// Retail sends positions of objects that it never shows, so only a loss this recent is offered as their cause.
const RECENT_LOSS: Time = millis(30_000);
/// How many updates of one object can pass an earlier one.
const MOST_SKIPPED: u16 = 64;

#[derive(Default)]
pub(super) struct UpdateChecks {
    /// Held updates, until it is known whether their objects come.
    held: VecDeque<HeldUpdate>,
    /// Those whose CreateObject may have been in a packet that was missed, until it is known whether that is lost.
    held_after_gap: VecDeque<HeldUpdate>,
    invisible: InvisibleChecks,
    /// Whether the capture holds the character's entry, and so every CreateObject.
    entered: bool,
}

/// What is remembered of earlier updates. All sessions share it, so its size does not grow with their number.
#[derive(Default)]
pub(in crate::analysis) struct UpdateMemory {
    /// The bytes of the updates that did no harm.
    delivered: Recent,
    /// When each object took each value of its [`replaceable_stamps`].
    applied: Recent,
    /// Each missing object and type of message that has had its one finding.
    reported_missing: Recent,
    /// Made when two ObjDescs are first compared.
    reader: Option<EventReader>,
}

struct HeldUpdate {
    header: MessageHeader,
    outcome: ApplyOutcome,
    /// Whether the capture holds the character's entry.
    entered: bool,
    /// Whether its effect would last, unlike that of a step or a position.
    has_lasting_effect: bool,
    follows_gap: bool,
}

impl UpdateChecks {
    pub(super) fn see(&mut self, observed: &ObservedMessage<'_>, memory: &mut UpdateMemory, log: &mut FindingLog) {
        self.entered |= matches!(observed.event, Some(Event::CreatePlayer { .. }));
        let Some(guid) = observed.object() else { return };
        let mut harmless = true;
        for outcome in observed.apply_outcomes {
            harmless &= self.judge(observed, outcome, memory, log);
        }
        if harmless {
            memory.delivered.note(&observed.header, observed.bytes);
        }
        if observed.rejection().is_none() {
            for key in replaceable_stamps(observed).into_iter().map(|stamp| (guid, stamp)) {
                memory.applied.note(&observed.header, key);
            }
        }
        if let (Some(Event::Create { object, rebuild: false }), []) = (&observed.event, observed.apply_outcomes)
            && let Some(old) = observed.session.description_at(guid, observed.before())
            && old.instance == object.stamps.instance
            && old.wcid != object.wcid
        {
            log.raise(reasons::GUID_FREED, site(observed, guid), || {
                let after = "A client that still had the old one would not show the new.";
                format!("{} takes the guid and instance stamp of {}, which is gone. {after}", object.name, old.name)
            });
        }
    }

    /// Returns whether the message is harmless.
    fn judge(
        &mut self,
        observed: &ObservedMessage<'_>,
        outcome: &ApplyOutcome,
        memory: &mut UpdateMemory,
        log: &mut FindingLog,
    ) -> bool {
        let ApplyOutcome { entity: guid, handling, .. } = *outcome;
        let site = site(observed, guid);
        let about = || format!("{} for {}", observed.message.name(), observed.name_of(guid));
        match handling {
            Handling::Stale(stale) => return memory.judge_stale(observed, guid, stale, self.entered, log),
            Handling::Echo | Handling::Crossed | Handling::OwnPlayer => {}
            Handling::Repeated => log.raise(reasons::CREATED_AGAIN, site, || format!("{}: {handling}.", about())),
            Handling::Reused => log.raise(reasons::GUID_IN_USE, site, || {
                let old = name_at(observed.session, guid, observed.before());
                format!("{} reuses the guid of {old}: {handling}.", about())
            }),
            Handling::Gone | Handling::OutOfRange
                if memory.delivered.last(&observed.header, observed.bytes).is_none()
                    && self.invisible.see(observed, guid, handling) => {}
            Handling::Unknown | Handling::Gone | Handling::OutOfRange | Handling::Early { .. } => {
                let has_lasting_effect =
                    matches!(observed.event, Some(Event::SetState { .. })) || observed.cycle().is_some();
                let key = (guid, observed.message.code, handling.label(), has_lasting_effect);
                if memory.reported_missing.last(&observed.header, key).is_none() {
                    memory.reported_missing.note(&observed.header, key);
                    let first_gap = observed.session.traffic().and_then(|traffic| traffic.first_gap);
                    let follows_gap =
                        handling == Handling::Unknown && first_gap.is_some_and(|gap| gap <= observed.header.time);
                    let queue = if follows_gap { &mut self.held_after_gap } else { &mut self.held };
                    queue.push_back(HeldUpdate {
                        header: observed.header,
                        outcome: *outcome,
                        entered: self.entered,
                        has_lasting_effect,
                        follows_gap,
                    });
                }
            }
        }
        true
    }

    #[inline]
    pub(super) fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut FindingLog) {
        while let Some(held) = self.held.pop_front_if(|held| held.header.time + RESEND_DELAY < now) {
            held.judge(session, log);
        }
        while let Some(held) = self.held_after_gap.pop_front_if(|held| held.header.time + LATEST_VERDICT < now) {
            held.judge(session, log);
        }
        self.invisible.pass_time(session, now, log);
    }
}

impl UpdateMemory {
    /// Returns whether the message is harmless.
    fn judge_stale(
        &mut self,
        observed: &ObservedMessage<'_>,
        guid: Guid,
        stale: Stale,
        entered: bool,
        log: &mut FindingLog,
    ) -> bool {
        let site = site(observed, guid);
        let now = observed.header.time;
        let handling = Handling::Stale(stale);
        let about = || format!("{} for {}", observed.message.name(), observed.name_of(guid));
        if let Some(first) = self.delivered.last(&observed.header, observed.bytes) {
            log.raise(reasons::SENT_AGAIN, site, || {
                format!("{} came {} s earlier too, so {handling}.", about(), now - first)
            });
        } else if changes_nothing(observed, guid) || self.looks_the_same(observed, guid) {
            log.raise(reasons::REDUNDANT, site, || format!("{} would change nothing, and {handling}.", about()));
        } else if let Some(newer) = self.overtaken(observed, guid, stale) {
            log.raise(reasons::OVERTAKEN, site, || {
                format!("{} comes {} s after a newer update, so {handling}.", about(), now - newer)
            });
        } else if !entered && may_be_resent(observed, guid, stale) {
            log.raise(reasons::PERHAPS_SENT_AGAIN, site, || {
                format!("{} may repeat one from before the capture starts, and {handling}.", about())
            });
        } else {
            log.raise(reasons::STALE, site, || format!("{} is stale, so {handling}.", about()));
            return false;
        }
        true
    }

    /// When a later update overtook this one. `None` unless that was just now, and skipped the stamp of this one.
    fn overtaken(&self, observed: &ObservedMessage<'_>, guid: Guid, stale: Stale) -> Option<Time> {
        let Stale { stamp, sent, current } = stale;
        let applied = |ahead: u16| self.applied.last(&observed.header, (guid, (stamp, sent.wrapping_add(ahead))));
        let passed = (1..=current.wrapping_sub(sent).min(MOST_SKIPPED)).find_map(applied)?;
        let was_skipped = applied(0).is_none() || matches!(stamp, Stamp::Teleport | Stamp::ServerControl);
        let swings = matches!(observed.cycle(), Some(MotionCommand::ON | MotionCommand::OFF));
        (was_skipped && !swings && observed.header.time - passed <= RESEND_DELAY).then_some(passed)
    }

    /// Whether it is an ObjDescEvent with the looks that the object has.
    fn looks_the_same(&mut self, observed: &ObservedMessage<'_>, guid: Guid) -> bool {
        let Some(Event::Appearance { .. }) = observed.event else { return false };
        let replay = observed.session.replay();
        let source =
            observed.session.without_waiting().entity_at(guid, observed.cursor()).and_then(|state| state.appearance);
        let reader = self.reader.get_or_insert_with(|| EventReader::new(replay.schema()));
        let known = source.and_then(|id| reader.appearance(replay.raw_message(id)?.1));
        known.is_some() && known == reader.appearance(observed.bytes)
    }
}

impl HeldUpdate {
    fn judge(&self, session: Session<'_>, log: &mut FindingLog) {
        let Self { header, outcome: ApplyOutcome { entity, handling, .. }, .. } = *self;
        let cursor = Cursor { time: header.time, message: header.id };
        let creation = session.next_creation(entity, cursor).filter(|(at, description)| {
            at.time <= header.time + RESEND_DELAY
                && !matches!(handling, Handling::Early { sent, .. } if sent != description.instance)
        });
        let may_be_lost = self.follows_gap && self.entered && creation.is_none();
        let since = if self.has_lasting_effect { Time::ZERO } else { header.time - RECENT_LOSS };
        let loss = log.loss_between(session, Direction::ToClient, [since, header.time]).filter(|_| may_be_lost);
        let (reason, ending) = match (creation, handling) {
            (Some((at, _)), _) => (reasons::HELD_BRIEFLY, format!(" It is created {} s later.", at.time - header.time)),
            (None, Handling::Gone) => (reasons::GONE, String::new()),
            (None, Handling::OutOfRange) => (reasons::OUT_OF_RANGE, String::new()),
            (None, Handling::Early { .. }) => {
                (reasons::HELD_IN_VAIN, format!(" That instance does not come within {RESEND_DELAY:.0} s."))
            }
            _ if !self.entered => {
                (reasons::CREATED_EARLIER, " The capture starts in mid-session, so the client may have it.".into())
            }
            _ => {
                let reason = match loss {
                    _ if !self.has_lasting_effect => reasons::OUT_OF_SIGHT,
                    Some(loss) if !is_real(loss) => reasons::CREATION_NOT_RECORDED,
                    _ => reasons::NEVER_CREATED,
                };
                (reason, format!(" No CreateObject comes within {RESEND_DELAY:.0} s.{}", blame(loss, "it")))
            }
        };
        let site = FindingSite { replay: session.replay(), header: &header, entity: Some(entity) };
        log.raise_after_loss(reason, site, loss, || {
            let bytes = session.replay().raw_message(header.id).map_or(&[][..], |(_, bytes)| bytes);
            let kind = session.replay().schema().identify(header.direction, bytes).name();
            format!("{kind} for {}: {handling}.{ending}", name_at(session, entity, creation.map_or(cursor, |it| it.0)))
        });
    }
}

fn site<'a>(observed: &'a ObservedMessage<'_>, guid: Guid) -> FindingSite<'a> {
    FindingSite { replay: observed.session.replay(), header: &observed.header, entity: Some(guid) }
}

/// The stamps of positions, motions and vectors. Each such update replaces the last, so losing one does no harm.
fn replaceable_stamps(observed: &ObservedMessage<'_>) -> SmallVec<[(Stamp, u16); 4]> {
    match &observed.event {
        Some(Event::Create { object, .. }) => {
            let stamps = object.stamps;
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
fn may_be_resent(observed: &ObservedMessage<'_>, guid: Guid, stale: Stale) -> bool {
    let is_early = observed.header.time - observed.session.span()[0] <= LATEST_RESEND;
    let swings = matches!(observed.cycle(), Some(MotionCommand::ON | MotionCommand::OFF));
    let is_known = observed.session.description_at(guid, observed.cursor()).is_some();
    is_early && stale.sent != stale.current && !swings && (!is_known || stale.stamp == Stamp::Position)
}

/// Whether the object already is as an update says.
fn changes_nothing(observed: &ObservedMessage<'_>, guid: Guid) -> bool {
    let state = || observed.session.without_waiting().entity_at(guid, observed.cursor());
    // Retail follows a CreateObject with its own movement, under the same stamp.
    let is_new = |it: &EntityState| observed.header.time - it.causes.status.at.time <= millis(1000);
    match (&observed.event, observed.movement()) {
        (Some(Event::Position { update, .. }), _) => {
            let known = observed.session.position_at(guid, observed.cursor());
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
