//! Bounds the findings and comments of one capture, as a sink may keep them all and each is larger than its cause.

use rustc_hash::FxHashMap;

use super::kinds::{Moment, TOO_MANY};
use super::{Packet, Sink};
use crate::types::{Finding, MessageHeader, Time};

/// Of each kind of finding, and of comments.
const MOST: u32 = 200_000;

/// How many of each kind there have been.
#[derive(Default)]
pub(super) struct Ration(FxHashMap<&'static str, u32>);

pub(super) struct Rationed<'a, S> {
    pub(super) sink: &'a mut S,
    pub(super) ration: &'a mut Ration,
}

impl<S: Sink> Rationed<'_, S> {
    fn admits(&mut self, kind: &'static str, noun: &str, frame: u32, time: Time) -> bool {
        let count = self.ration.0.entry(kind).or_default();
        *count = count.saturating_add(1);
        if *count == MOST + 1 {
            let text = format!("The capture is past the limit of {MOST} {kind} {noun}; later ones are left out.");
            self.sink.finding(TOO_MANY.at(Moment { frame: frame.max(1), time, session: None }, text));
        }
        *count <= MOST
    }
}

impl<S: Sink> Sink for Rationed<'_, S> {
    #[inline]
    fn message(&mut self, header: &MessageHeader, bytes: &[u8]) {
        self.sink.message(header, bytes);
    }

    fn finding(&mut self, finding: Finding) {
        if self.admits(finding.kind.0, "findings", finding.frame, finding.time) {
            self.sink.finding(finding);
        }
    }

    #[inline]
    fn packet(&mut self, packet: &Packet<'_>) {
        self.sink.packet(packet);
    }

    #[inline]
    fn frame(&mut self, number: u32, time: Time) {
        self.sink.frame(number, time);
    }

    fn comment(&mut self, frame: u32, time: Time, text: &str) {
        if self.admits("pcapng", "comments", frame, time) {
            self.sink.comment(frame, time, text);
        }
    }
}
