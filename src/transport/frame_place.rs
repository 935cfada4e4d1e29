//! Where in a capture the transport raises a finding.

use crate::types::reasons::Reason;
use crate::types::{Finding, SessionId, Time};

/// The frame that a finding is about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct FramePlace {
    pub(super) frame: u32,
    pub(super) time: Time,
    pub(super) session: Option<SessionId>,
}

impl Reason {
    pub(super) fn at(&'static self, place: FramePlace, text: String) -> Finding {
        Finding { session: place.session, ..self.at_frame(place.time, place.frame, text) }
    }
}
