//! The warnings about one capture, with like ones grouped, for standard error.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::analysis::code_text;
use crate::cli::tell;
use crate::protocol::{Code, Decoded, Message};
use crate::types::{Finding, MessageHeader, Severity};

/// Noise taken for messages would otherwise make a group of each.
const MAX_GROUPS: usize = 200;
/// How many frames of a group are named.
const FRAMES_NAMED: usize = 6;

/// The kind of trouble, and the type of message if it concerns one.
type Key = (&'static str, Option<Code>);

#[derive(Default)]
pub(in crate::cli) struct Warnings(BTreeMap<Key, Group>);

/// The field names are keys of `info --json`.
#[derive(serde::Serialize)]
pub(super) struct Group {
    kind: &'static str,
    count: u64,
    /// The first few.
    frames: Vec<u32>,
    /// About the first frame.
    text: String,
}

impl Warnings {
    /// Notes are left to `findings`.
    pub(in crate::cli) fn finding(&mut self, finding: &Finding) {
        if finding.severity > Severity::Note {
            self.add((finding.kind.as_str(), None), finding.frame, || finding.text.clone());
        }
    }

    /// Notes a message that could not be read to its end.
    #[inline]
    pub(super) fn decoded(&mut self, header: &MessageHeader, message: &Message<'_>, decoded: &Decoded) {
        if decoded.unread > 0 || decoded.error.is_some() || message.kind.is_none() {
            self.undecoded(header, message, decoded);
        }
    }

    #[cold]
    fn undecoded(&mut self, header: &MessageHeader, message: &Message<'_>, decoded: &Decoded) {
        let (code, frame, name) = (Some(message.code), header.frame, message.name());
        match (&decoded.error, message.kind) {
            (Some(error), _) => {
                self.add(("decode-error", code), frame, || format!("{name} cannot be decoded: {error}."))
            }
            (None, Some(_)) => self.add(("unread-bytes", code), frame, || {
                format!("{name} has {} bytes after its last field.", decoded.unread)
            }),
            (None, None) => self.add(("unknown-message", code), frame, || {
                format!("The schema has no {} message {}.", header.direction, code_text(message.code))
            }),
        }
    }

    fn add(&mut self, key: Key, frame: u32, text: impl FnOnce() -> String) {
        let group = self.group(key);
        if group.frames.first().is_none_or(|&first| frame < first) {
            group.text = text();
        }
        group.count += 1;
        group.name_frames([frame]);
    }

    fn group(&mut self, key: Key) -> &mut Group {
        let key = if self.0.len() < MAX_GROUPS || self.0.contains_key(&key) { key } else { (key.0, None) };
        self.0.entry(key).or_insert(Group { kind: key.0, count: 0, frames: Vec::new(), text: String::new() })
    }

    pub(super) fn merge(&mut self, later: Self) {
        for (key, later) in later.0 {
            let group = self.group(key);
            if group.frames.first().is_none_or(|first| later.frames.first() < Some(first)) {
                group.text = later.text;
            }
            group.count += later.count;
            group.name_frames(later.frames);
        }
    }

    /// In order of their first frames.
    pub(super) fn groups(&self) -> Vec<&Group> {
        let mut groups = Vec::from_iter(self.0.values());
        groups.sort_by_key(|group| group.frames.first());
        groups
    }

    pub(in crate::cli) fn tell(&self, file: impl Display) {
        for Group { kind, count, frames, text } in self.groups() {
            let frames: Vec<_> = frames.iter().map(u32::to_string).collect();
            let more = match count - 1 {
                0 => String::new(),
                more if frames.len() == 1 => format!("\n  and {more} more like it in that frame"),
                more => {
                    let plural = if frames.len() > 2 { "s" } else { "" };
                    let rest = if frames.len() == FRAMES_NAMED && *count > FRAMES_NAMED as u64 { ", …" } else { "" };
                    format!("\n  and {more} more like it, at frame{plural} {}{rest}", frames[1..].join(", "))
                }
            };
            tell("warning", format_args!("{file}: frame {}: {text} [{kind}]{more}", frames[0]));
        }
    }
}

impl Group {
    fn name_frames(&mut self, frames: impl IntoIterator<Item = u32>) {
        self.frames.extend(frames);
        self.frames.sort_unstable();
        self.frames.dedup();
        self.frames.truncate(FRAMES_NAMED);
    }
}
