//! Bounds the findings and comments of one capture. A replay keeps them all, and each is larger than its cause.

use rustc_hash::FxHashMap;

use crate::types::reasons::TOO_MANY;
use crate::types::{Finding, Time};

/// Of each kind of finding, and of comments.
const MOST: u32 = 200_000;

/// Counts each kind.
#[derive(Default)]
pub(super) struct FindingLimiter(FxHashMap<&'static str, u32>);

pub(super) enum Admission {
    Admitted,
    /// The first that is past the limit. This finding says so.
    FirstRefused(Finding),
    Refused,
}

impl FindingLimiter {
    pub(super) fn count(&mut self, kind: &'static str, noun: &str, frame: u32, time: Time) -> Admission {
        let count = self.0.entry(kind).or_default();
        *count = count.saturating_add(1);
        match count.checked_sub(MOST + 1) {
            None => Admission::Admitted,
            Some(0) => {
                let text = format!("The capture is past the limit of {MOST} {kind} {noun}; later ones are left out.");
                Admission::FirstRefused(TOO_MANY.at_frame(time, frame.max(1), text))
            }
            Some(_) => Admission::Refused,
        }
    }
}
