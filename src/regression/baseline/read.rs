//! Reads a baseline. The caller says which line it expects next, and only a line that differs from that is parsed.

use std::collections::BTreeMap;
use std::fs::File;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use super::{refuse_newer, with_remedy};
use crate::files::{FileError, Peeked, RonStream};
use crate::regression::coverage::ReportedFields;
use crate::regression::error::Error;
use crate::regression::flags::FlagNames;
use crate::regression::reading::{MessageReading, ReadingLine, ReadingStream};
use crate::regression::subject::{CaptureUnderTest, shell_word};
use crate::regression::track::{EntityTrack, TrackEntry, write_change};
use crate::types::{Guid, SessionId};
use crate::world::Replay;

/// A baseline that is open at its messages.
pub(in crate::regression) struct Baseline {
    capture_hash: String,
    pub(in crate::regression) assets: String,
    /// Whether another program decoded the messages. Then there is no replay.
    pub(in crate::regression) is_external: bool,
    pub(in crate::regression) flags: FlagNames,
    path: PathBuf,
    ron: RonStream<File>,
    /// The next message, if it was parsed to learn its frame.
    peeked: Option<Peeked<MessageReading>>,
    last_frame: u32,
}

impl Baseline {
    /// Opens the baseline that was made of a capture with exactly this content.
    pub(in crate::regression) fn find(
        subject: &CaptureUnderTest,
        hash: &str,
        folder: Option<&Path>,
    ) -> Result<Self, Error> {
        let path = subject.place.baseline(folder, hash);
        let problem = if path.exists() {
            let baseline = Self::open(&path).map_err(|error| with_remedy(error.into()))?;
            if baseline.capture_hash == hash {
                return Ok(baseline);
            }
            format!("the capture has changed since {} was made; if that is meant", path.display())
        } else if let Some(other) = subject.place.any_baseline(folder) {
            let other = other.display();
            format!("the capture has changed, or has no baseline: {other} is of other content; to make one")
        } else {
            "the capture has no baseline; to make one".to_owned()
        };
        let capture = shell_word(subject.source.name());
        let option = folder.map(|folder| format!(" --baselines {}", shell_word(&folder.to_string_lossy())));
        Err(Error::NoBaseline(format!("{problem}, run: acreplay bless {capture}{}", option.unwrap_or_default())))
    }

    fn open(path: &Path) -> Result<Self, FileError> {
        refuse_newer(path)?;
        let file = File::open(path).map_err(|cause| FileError::io(path, cause))?;
        let mut ron = RonStream::new(path.display().to_string(), file);
        ron.expect(&["("])?;
        ron.field::<NonZeroU32>("version")?;
        let capture_hash = ron.field("capture")?;
        let assets = ron.field("assets")?;
        let is_external = ron.field("external")?;
        let flags: Vec<(String, String, BTreeMap<u64, String>)> = ron.field("flags")?;
        let flags = flags.into_iter().map(|(kind, path, bits)| ((kind, path), bits)).collect();
        ron.expect(&["messages", ":", "["])?;
        Ok(Self { capture_hash, assets, is_external, flags, path: path.to_owned(), ron, peeked: None, last_frame: 0 })
    }

    /// What its decoder reported. This reads the file a second time.
    pub(in crate::regression) fn coverage(&self) -> Result<ReportedFields, Error> {
        let mut again = &mut Self::open(&self.path)?;
        let mut coverage = ReportedFields::default();
        while let Some(reading) = again.next_reading()? {
            coverage.add(&reading);
        }
        Ok(coverage)
    }

    /// Goes on to the tracks, once every message is read. Their cursors will fit `replay`.
    pub(in crate::regression) fn into_tracks(mut self, replay: &Replay) -> Result<TrackReader<'_>, Error> {
        self.ron.expect(&["]", ",", "replay", ":", "["])?;
        Ok(TrackReader { ron: self.ron, replay, last_key: None, has_ended: false })
    }
}

impl ReadingStream for &mut Baseline {
    fn next_frame(&mut self) -> Result<Option<u32>, Error> {
        if self.peeked.is_none() && !self.ron.is_next("]")? {
            let peeked = self.ron.peek_item::<MessageReading>()?;
            if peeked.value.frame < self.last_frame {
                return Err(self.ron.mistake("the messages are not in the order of their frames").into());
            }
            self.peeked = Some(peeked);
        }
        Ok(self.peeked.as_ref().map(|peeked| peeked.value.frame))
    }

    fn next_reading(&mut self) -> Result<Option<MessageReading>, Error> {
        self.last_frame = self.next_frame()?.unwrap_or(self.last_frame);
        Ok(self.peeked.take().map(|peeked| self.ron.consume_item(peeked)).transpose()?)
    }

    fn skip_if_same(&mut self, line: &ReadingLine) -> Result<bool, Error> {
        let is_same = self.ron.accept_item(&line.text)?;
        if is_same {
            self.peeked = None;
            self.last_frame = line.frame;
        }
        Ok(is_same)
    }
}

/// The part of a baseline after its messages.
pub(in crate::regression) struct TrackReader<'a> {
    ron: RonStream<File>,
    replay: &'a Replay,
    last_key: Option<(SessionId, Guid)>,
    has_ended: bool,
}

impl TrackReader<'_> {
    /// The next track. Changes that are spelt as those of `expected` are copied from it, and not parsed.
    pub(in crate::regression) fn next_track(
        &mut self,
        expected: Option<&EntityTrack>,
    ) -> Result<Option<EntityTrack>, Error> {
        if !self.has_ended && self.ron.accept_item(b"]")? {
            self.ron.expect(&[")"])?;
            self.ron.expect_end()?;
            self.has_ended = true;
        }
        if self.has_ended {
            return Ok(None);
        }
        let mut track = self.start_track(expected)?;
        let mut text = Vec::new();
        while !self.ron.is_next("Entity")? && !self.ron.is_next("]")? {
            text.clear();
            let change = match expected.and_then(|expected| expected.changes.get(track.changes.len())) {
                Some(&change)
                    if write_change(self.replay, change, &mut text).is_ok() && self.ron.accept_item(&text)? =>
                {
                    change
                }
                _ => {
                    let entry = self.ron.peek_item::<TrackEntry>()?;
                    let change =
                        entry.value.to_change(self.replay).ok_or_else(|| self.ron.mistake("expected a change"))?;
                    self.ron.consume_item(entry)?;
                    change
                }
            };
            track.changes.push(change);
        }
        Ok(Some(track))
    }

    /// Reads an `Entity`, as a track with no changes yet.
    fn start_track(&mut self, expected: Option<&EntityTrack>) -> Result<EntityTrack, FileError> {
        let track = match expected {
            Some(expected) if self.ron.accept_item(expected.heading().as_bytes())? => EntityTrack {
                noun: expected.noun.clone(),
                changes: Vec::with_capacity(expected.changes.len()),
                ..*expected
            },
            _ => {
                let entry = self.ron.peek_item()?;
                let TrackEntry::Entity(session, guid, noun) = self.ron.consume_item(entry)? else {
                    return Err(self.ron.mistake("a change comes before any `Entity`"));
                };
                EntityTrack { session: SessionId(session), guid: Guid(guid), noun, changes: Vec::new() }
            }
        };
        if self.last_key.replace(track.key()) >= Some(track.key()) {
            return Err(self.ron.mistake("the entities are not in order"));
        }
        Ok(track)
    }
}
