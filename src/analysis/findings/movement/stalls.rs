//! A mover that walks on the spot: its commands send it on, and something solid holds it back.

use std::collections::VecDeque;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{Fault, has_own_rig};
use crate::analysis::observed::millis;
use crate::physics::Blocker;
use crate::types::{Cursor, Guid, ItemType, MessageHeader, Time, reasons};
use crate::world::Session;

/// How often a mover is looked at.
const INTERVAL: Time = millis(1000);
/// It is simulated once it has been told to travel for this long with no report of progress, and given up after this.
const PATIENCE: Time = millis(2000);
const LONGEST_WATCH: Time = millis(30_000);
/// A report this many metres on is progress.
const PROGRESS: f64 = 0.3;
/// The simulation is asked about so many moments, this far apart. Right after a report it may gain a step.
const MOMENTS: i64 = 16;
const MOMENT_SPACING: Time = millis(100);
const LEAST_STALLED: i64 = 8;

#[derive(Default)]
pub(super) struct Stalls {
    watches: FxHashMap<Guid, Watch>,
    /// When to look at each watched mover again, in order.
    due: VecDeque<(Time, Guid)>,
}

/// A mover that has been told to travel.
struct Watch {
    /// The message since which it has made no progress, and where it was reported then.
    header: MessageHeader,
    place: DVec3,
    /// False once it has been told to stop, or there is no more to say until it has made progress.
    is_open: bool,
    /// Whether `due` has it.
    is_due: bool,
}

impl Stalls {
    /// Takes a message that reports or commands a mover.
    pub(super) fn see(&mut self, session: Session<'_>, guid: Guid, header: &MessageHeader) {
        let cursor = Cursor { time: header.time, message: header.id };
        let travels = session.intent_at(guid, cursor).is_some_and(|intent| intent.velocity != DVec3::ZERO);
        let place = session.position_at(guid, cursor).filter(|_| travels).map(|position| position.world());
        let Some(place) = place else {
            // It is as far from every place as can be, so that the next command starts a new watch.
            self.watches.entry(guid).and_modify(|watch| (watch.is_open, watch.place) = (false, DVec3::INFINITY));
            return;
        };
        let new = Watch { header: *header, place, is_open: true, is_due: false };
        let watch = self.watches.entry(guid).or_insert(Watch { ..new });
        if watch.place.distance(place) > PROGRESS {
            *watch = Watch { is_due: watch.is_due, ..new };
        }
        if watch.is_open && !std::mem::replace(&mut watch.is_due, true) {
            self.due.push_back((header.time + INTERVAL, guid));
        }
    }

    /// Looks at the movers that are due before `now`, until one is found stalled.
    #[inline]
    pub(super) fn next_fault(&mut self, session: Session<'_>, now: Time) -> Option<(MessageHeader, Guid, Fault)> {
        while let Some((time, guid)) = self.due.pop_front_if(|due| due.0 < now) {
            let Some(watch) = self.watches.get_mut(&guid) else { continue };
            let waited = time - watch.header.time;
            let mut fault = None;
            if watch.is_open && waited >= PATIENCE {
                // Just before, since a report of this very time has had no steps yet.
                let last_step = session.last_step_time(guid, Cursor::after_all_at(time - Time(1)));
                let is_moving = matches!(last_step, Ok(Some(step)) if time - step < MOMENT_SPACING);
                fault = match last_step {
                    Err(error) => Some(Fault::Physics(error)),
                    Ok(_) => is_moving.then(|| judge(session, guid, time)).flatten(),
                };
                watch.is_open = fault.is_none() && is_moving && waited < LONGEST_WATCH;
            }
            watch.is_due = watch.is_open;
            if watch.is_due {
                self.due.push_back((time + INTERVAL, guid));
            }
            if let Some(fault) = fault {
                return Some((watch.header, guid, fault));
            }
        }
        None
    }
}

fn judge(session: Session<'_>, guid: Guid, time: Time) -> Option<Fault> {
    let cursor = Cursor::after_all_at(time);
    let blocker_at = |count: i64| {
        let step = session.step_at(guid, Cursor::after_all_at(time - Time(MOMENT_SPACING.0 * count)))?;
        step.blocked_by.filter(|_| step.is_stalled)
    };
    let mut moments_free = 0;
    let mut latest = None;
    for blocker in (0..MOMENTS).map(blocker_at) {
        latest = latest.or(blocker);
        moments_free += i64::from(blocker.is_none());
        if MOMENTS - moments_free < LEAST_STALLED {
            return None;
        }
    }
    let blocker = latest?;
    let mut is_sure = has_own_rig(session, guid, cursor);
    if let Blocker::Object(other) = blocker {
        // Creatures jostle all the time, and each is known only where it was reported.
        session.description_at(other, cursor).filter(|it| !it.item_type.is(ItemType::CREATURE))?;
        is_sure &= has_own_rig(session, other, cursor);
    }
    let text = format!("walks on the spot against {} at {time:.1} s", session.name_blocker(blocker, cursor));
    Some(Fault::Movement { reasons: [reasons::ON_THE_SPOT, reasons::PERHAPS_ON_THE_SPOT], is_sure, text })
}
