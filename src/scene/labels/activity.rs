//! What is going on at a cursor, from the last few seconds of the log.

use rustc_hash::FxHashMap;

use crate::analysis::{EntryKind, LogEntry};
use crate::types::{Cursor, Guid, Time};

/// How many seconds each thing stays in the picture.
pub(super) const BLOW_SECONDS: f32 = 3.0;
pub(super) const CUE_SECONDS: f32 = 2.0;
pub(super) const SPEECH_SECONDS: f32 = 8.0;
const FIGHT_SECONDS: f32 = 6.0;
/// The most entries that a frame looks at.
const MOST_ENTRIES: usize = 512;
/// The most blows, and the most sounds and effects, that one entity shows.
const MOST_EACH: usize = 3;

/// An entry, and how many seconds old it is.
pub(super) type Aged = (LogEntry, f32);

/// What one entity is doing and undergoing. Lists are newest first.
#[derive(Default)]
pub(super) struct Activity {
    pub(super) speech: Option<Aged>,
    /// The hits that it took, the attacks that it evaded, and its death.
    pub(super) blows: Vec<Aged>,
    /// Its sounds and effects.
    pub(super) cues: Vec<Aged>,
    pub(super) attacks: Option<Guid>,
    pub(super) attacked_by: Option<Guid>,
    has_died: bool,
}

impl Activity {
    pub(super) fn opponent(&self) -> Option<Guid> {
        self.attacks.or(self.attacked_by)
    }
}

pub(super) fn activities(log: &[LogEntry], cursor: Cursor) -> FxHashMap<Guid, Activity> {
    let mut all = FxHashMap::<Guid, Activity>::default();
    let recent = LogEntry::recent(log, cursor, Time::from_seconds(SPEECH_SECONDS.into()));
    for &entry in recent.iter().rev().take(MOST_ENTRIES) {
        let age = (cursor.time - entry.at.time).seconds() as f32;
        let add = |list: &mut Vec<Aged>| list.extend((list.len() < MOST_EACH).then_some((entry, age)));
        match (entry.kind, entry.source, entry.target) {
            (EntryKind::Speech, Some(speaker), _) => {
                _ = all.entry(speaker).or_default().speech.get_or_insert((entry, age))
            }
            (EntryKind::Sound | EntryKind::Effect, Some(source), _) if age < CUE_SECONDS => {
                add(&mut all.entry(source).or_default().cues);
            }
            (EntryKind::Hit { .. } | EntryKind::Evade | EntryKind::Death, _, Some(target)) if age < BLOW_SECONDS => {
                add(&mut all.entry(target).or_default().blows);
            }
            _ => {}
        }
        let lives = |guid| all.get(&guid).is_none_or(|activity| !activity.has_died);
        match (entry.kind, entry.source, entry.target) {
            (EntryKind::Death, _, Some(victim)) => all.entry(victim).or_default().has_died = true,
            (_, Some(attacker), Some(target)) if age < FIGHT_SECONDS && lives(attacker) && lives(target) => {
                all.entry(attacker).or_default().attacks.get_or_insert(target);
                all.entry(target).or_default().attacked_by.get_or_insert(attacker);
            }
            _ => {}
        }
    }
    all
}
