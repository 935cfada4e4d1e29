//! A creature whose reports keep disagreeing with its commands. A client shows it sliding or popping.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Fault, has_own_rig};
use crate::analysis::observed::millis;
use crate::types::{Cursor, DescriptionFlags, Guid, ItemType, Stance, Time, reasons};
use crate::world::{Session, Stride};

/// How many reports in a row must disagree.
const STREAK: usize = 4;
/// A report disagrees if it is off by a metre for each second since the one before, but within these bounds.
const TOLERANCE: [f64; 2] = [0.3, 1.0];
/// A target that was reported this shortly before a stride may be on the move, and the client knows better where it is.
const TARGET_SETTLES: Time = millis(3000);

#[derive(Default)]
pub(super) struct Straying {
    /// For each creature, its latest reports that seem to disagree. With a full streak it has been told of.
    streaks: FxHashMap<Guid, SmallVec<[Stride; 1]>>,
}

impl Straying {
    pub(super) fn check(&mut self, session: Session<'_>, stride: &Stride) -> Option<Fault> {
        let guid = stride.guid;
        if !seems_to_disagree(session, stride).unwrap_or(false) {
            self.streaks.remove(&guid);
            return None;
        }
        let streak = self.streaks.entry(guid).or_default();
        if streak.len() == STREAK {
            return None;
        }
        streak.push(*stride);
        if streak.len() < STREAK {
            return None;
        }
        let mut drifts = Vec::new();
        for stride in streak.iter().rev() {
            let drift = session.drift_at(guid, stride.end).filter(|drift| drift.simulated.blocked_by.is_none());
            let Some(metres) = drift.map(|drift| drift.metres()).filter(|&metres| metres > tolerance(stride)) else {
                break;
            };
            drifts.push(metres);
        }
        if drifts.len() < STREAK {
            streak.drain(..STREAK - drifts.len());
            return None;
        }
        let mean = drifts.iter().sum::<f64>() / STREAK as f64;
        let since = streak[0].end.time;
        Some(Fault::Movement {
            reasons: [reasons::STRAYS, reasons::PERHAPS_STRAYS],
            is_sure: has_own_rig(session, guid, stride.end),
            text: format!(
                "is reported about {mean:.1} m from where its commands take it, {STREAK} times in a row since {since:.1} s"
            ),
        })
    }
}

fn tolerance(stride: &Stride) -> f64 {
    (stride.end.time - stride.start.time).seconds().clamp(TOLERANCE[0], TOLERANCE[1])
}

/// Whether a straight line at a player's pace misses the report. It is `None` where the commands are not the whole story.
fn seems_to_disagree(session: Session<'_>, stride: &Stride) -> Option<bool> {
    // A player turns with the mouse, which gives no command.
    let description = session.description_at(stride.guid, stride.end)?;
    if !description.item_type.is(ItemType::CREATURE) || description.flags.contains(DescriptionFlags::PLAYER) {
        return None;
    }
    let span = stride.end.time - stride.start.time;
    let middle = Cursor::after_all_at(stride.start.time + Time(span.0 / 2)).min(stride.end);
    let intent = session.intent_at(stride.guid, middle)?;
    let way = (intent.velocity * span.seconds()).clamp_length_max(intent.range.max(0.0));
    // In a fight a creature sticks to its foe, which is not simulated.
    if way == glam::DVec3::ZERO && intent.stance != Stance::NON_COMBAT {
        return None;
    }
    if let Some(target) = intent.target {
        let earlier = Cursor::after_all_at(stride.start.time - TARGET_SETTLES);
        let now = session.position_at(target, stride.end)?.world();
        if session.position_at(target, earlier).is_some_and(|before| before.world() != now) {
            return None;
        }
    }
    let miss = stride.from.world() + way - stride.to.world();
    Some(miss.truncate().length() > tolerance(stride))
}
