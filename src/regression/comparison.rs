//! What differs between an old and a new decoding of one capture.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use serde::Serialize;
use serde_json::Value;

use super::amend::Amendments;
use super::baseline::{Baseline, assets_name};
use super::decoding::Decoding;
use super::effects::{self, ReplayEffect};
use super::error::Error;
use super::flags::{RenamedFlags, flag_names, renamed_flags};
use super::messages::{self, ComparisonSide};
use super::reading::ReadingLine;
use super::subject::CaptureUnderTest;
use super::track::{EntityTrack, OldState, tracks_of};
use crate::capture::Source;
use crate::protocol::Schema;
use crate::types::{Cursor, Guid, MessageId, SessionId, Time};
use crate::world::Replay;

/// How many differing messages are kept for a person to browse.
const MOST_KEPT: usize = 200_000;

/// The kinds of difference in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum DifferenceKind {
    NewlyFailing,
    NewlyDecoding,
    Changed,
    #[serde(rename = "changed-flag")]
    Flag,
    #[serde(rename = "renamed-field")]
    Renamed,
    #[serde(rename = "moved-field")]
    Moved,
    #[serde(rename = "missing-field")]
    Removed,
    #[serde(rename = "extra-field")]
    Added,
    #[serde(rename = "missing-message")]
    Missing,
    #[serde(rename = "extra-message")]
    Extra,
}

impl fmt::Display for DifferenceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&serde_json::json!(self).as_str().unwrap_or_default().replace('-', " "))
    }
}

/// The messages of one type that differ in one way at one path.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct DifferenceGroup {
    pub(crate) kind: DifferenceKind,
    #[serde(rename = "type")]
    pub(crate) message_type: String,
    /// A key such as `unread`, a field such as `fields.state`, or nothing for the whole message.
    pub(crate) path: String,
    pub(crate) count: u64,
    pub(crate) first: DifferenceExample,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct DifferenceExample {
    pub(crate) old: Value,
    pub(crate) new: Value,
    pub(crate) time: Time,
    pub(crate) frame: u32,
    pub(crate) slot: Option<u16>,
    pub(crate) index: Option<MessageId>,
    /// The path with list indexes, such as `fields.children[0].guid`.
    pub(crate) path: String,
    /// Where the field starts, counted from the opcode's first byte.
    pub(crate) offset: Option<usize>,
}

/// One message that differs.
#[derive(Clone)]
pub(crate) struct DifferingMessage {
    /// `None` if the capture, as it is read now, has no such message.
    pub(crate) id: Option<MessageId>,
    pub(crate) time: Time,
    pub(crate) frame: u32,
    pub(crate) message_type: String,
    /// Indexes into [`Comparison::groups`].
    pub(crate) groups: Vec<usize>,
    pub(super) readings: [Option<ReadingLine>; 2],
}

impl DifferingMessage {
    /// The old and the new fields. A side that lacks the message has none.
    pub(crate) fn fields(&self) -> [Option<Value>; 2] {
        self.readings.each_ref().map(|line| line.as_ref()?.parse().ok()?.fields)
    }
}

/// How much was compared with an external decoder.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct DecoderCoverage {
    pub(crate) values: u64,
    pub(crate) types: BTreeSet<String>,
    pub(crate) types_left_out: BTreeSet<String>,
    pub(crate) fields_left_out: BTreeSet<String>,
    /// Those of the types and fields left out that the replay uses.
    pub(crate) needed_by_replay: BTreeSet<String>,
}

/// The differences in one capture's messages, and what they do to its replay.
#[derive(Default, Serialize)]
pub(crate) struct Comparison {
    /// The messages in the capture.
    #[serde(rename = "messages")]
    pub(crate) total: u64,
    /// The messages for which both sides gave at least one value.
    pub(crate) compared: u64,
    pub(crate) differing: u64,
    #[serde(rename = "coverage")]
    pub(crate) partial: Option<DecoderCoverage>,
    /// Whether each side had a replay of its own. If not, the effects are worked out from the differing messages.
    pub(crate) replay_compared: bool,
    /// Why the two sides cannot be compared in full.
    #[serde(rename = "problems")]
    pub(crate) mismatches: Vec<String>,
    /// In the order of their first examples.
    #[serde(rename = "differences")]
    pub(crate) groups: Vec<DifferenceGroup>,
    /// Doors and containers come first.
    pub(crate) effects: Vec<ReplayEffect>,
    /// In capture order.
    #[serde(skip)]
    pub(crate) messages: Vec<DifferingMessage>,
    /// How many differing messages to keep for the window. With 0, the old tracks are not kept either.
    #[serde(skip)]
    pub(super) keep: usize,
    #[serde(skip)]
    old: BTreeMap<(SessionId, Guid), EntityTrack>,
}

impl Comparison {
    /// Compares an open capture, as the new side, with its baseline.
    pub(crate) fn with_baseline(source: &Source, replay: &Replay, baselines: Option<&Path>) -> Result<Self, Error> {
        let capture = CaptureUnderTest::open(&CaptureUnderTest::only_one(source))?;
        let baseline = Baseline::find(&capture, &capture.hash()?, baselines)?;
        Self { keep: MOST_KEPT, ..Self::default() }.against_baseline(
            baseline,
            Decoding { replay, listing: None },
            false,
        )
    }

    /// Compares an open capture, as the new side, with what another schema makes of it.
    pub(crate) fn with_schema(replay: &Replay, old: Arc<Schema>) -> Result<Self, Error> {
        let old = replay.read_again(old, replay.assets().clone());
        let both = [&old, replay].map(|replay| Decoding { replay, listing: None });
        Self { keep: MOST_KEPT, ..Self::default() }.between(both, false)
    }

    pub(crate) fn is_same(&self) -> bool {
        self.differing == 0 && self.effects.is_empty() && self.mismatches.is_empty()
    }

    /// What the old side had for an entity. `None` if it had nothing yet, or has no replay.
    pub(crate) fn old_state(&self, session: SessionId, guid: Guid, cursor: Cursor) -> Option<OldState> {
        self.old.get(&(session, guid))?.state_at(cursor)
    }

    pub(super) fn between(mut self, [old, new]: [Decoding<'_>; 2], strict: bool) -> Result<Self, Error> {
        let both_are_schemas = old.listing.is_none() && new.listing.is_none();
        let renamed_flags =
            if both_are_schemas { renamed_flags(&flag_names(old.replay), new.replay) } else { RenamedFlags::new() };
        // The replay that says where each message and field lies.
        let guide = if new.listing.is_some() { old.replay } else { new.replay };
        let amendments = thread::scope(|scope| {
            messages::compare(old.side(scope, !strict), new.side(scope, !strict), guide, renamed_flags, &mut self)
        })?;
        if both_are_schemas {
            self.replay_compared = true;
            thread::scope(|scope| {
                let mut old_tracks = tracks_of(scope, old.replay);
                self.compare_tracks(|_| Ok(old_tracks.next()), tracks_of(scope, new.replay))
            })?;
        }
        self.finish(guide, &amendments)
    }

    pub(super) fn against_baseline(
        mut self,
        mut baseline: Baseline,
        new: Decoding<'_>,
        strict: bool,
    ) -> Result<Self, Error> {
        let was_external = baseline.is_external;
        let both_are_schemas = !was_external && new.listing.is_none();
        let renamed_flags =
            if both_are_schemas { renamed_flags(&baseline.flags, new.replay) } else { RenamedFlags::new() };
        let coverage = (was_external && !strict).then(|| baseline.coverage()).transpose()?;
        let old_side =
            ComparisonSide { readings: &mut baseline, is_external: was_external, coverage: coverage.as_ref() };
        // A program must still report all that it reported when it was blessed.
        let may_leave_out = !strict && !was_external;
        let amendments = thread::scope(|scope| {
            messages::compare(old_side, new.side(scope, may_leave_out), new.replay, renamed_flags, &mut self)
        })?;
        let [then, now] = [baseline.assets.clone(), assets_name(new.replay.assets())];
        let mut old_tracks = baseline.into_tracks(new.replay)?;
        if both_are_schemas && then == now {
            self.replay_compared = true;
            thread::scope(|scope| {
                self.compare_tracks(|expected| old_tracks.next_track(expected), tracks_of(scope, new.replay))
            })?;
        } else {
            // The rest is still read, so that a damaged baseline never passes.
            thread::scope(|scope| {
                tracks_of(scope, new.replay).try_for_each(|expected| old_tracks.next_track(Some(&expected)).map(drop))
            })?;
            while old_tracks.next_track(None)?.is_some() {}
            self.mismatches.extend(both_are_schemas.then(|| {
                format!(
                    "the baseline was made with other DAT files ({then}, and now {now}), so the replay was not \
                     compared; give the same --dat, or bless again"
                )
            }));
        }
        self.finish(new.replay, &amendments)
    }

    /// `next_old` is told the new side's next track, which is most often what it will find itself.
    fn compare_tracks(
        &mut self,
        mut next_old: impl FnMut(Option<&EntityTrack>) -> Result<Option<EntityTrack>, Error>,
        new: impl Iterator<Item = EntityTrack>,
    ) -> Result<(), Error> {
        let mut new = new.peekable();
        while let Some(old) = next_old(new.peek())? {
            while let Some(new) = new.next_if(|new| new.key() < old.key()) {
                self.effects.push(effects::of_presence(&new, "now"));
            }
            match new.next_if(|new| new.key() == old.key()) {
                Some(new) if new.changes == old.changes => {}
                Some(new) => self.effects.extend(effects::between(&old, &new)),
                None => self.effects.push(effects::of_presence(&old, "no longer")),
            }
            if self.keep > 0 && self.replay_compared {
                self.old.insert(old.key(), old);
            }
        }
        self.effects.extend(new.map(|new| effects::of_presence(&new, "now")));
        Ok(())
    }

    fn finish(mut self, replay: &Replay, amendments: &Amendments) -> Result<Self, Error> {
        for [old, new] in amendments.tracks(replay) {
            let mut old = old.into_iter();
            self.compare_tracks(|_| Ok(old.next()), new.into_iter())?;
        }
        self.effects.sort_by_key(|effect| (effect.rank, effect.time));
        self.total = replay.message_count().into();
        if self.compared == 0 && (self.total > 0 || self.partial.is_some()) {
            let why = "nothing was compared: the two sides have no message with a value in common";
            self.mismatches.push(why.to_owned());
        }
        Ok(self)
    }
}
