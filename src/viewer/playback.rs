//! The clock of a playing replay.

use crate::types::Time;

pub(super) const SPEEDS: [f64; 10] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0, 30.0, 100.0];
/// Playback advances by at most this many seconds in one frame, so that it does not leap after a stall.
const LONGEST_FRAME: f64 = 0.25;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Playback {
    /// While playing: the window's clock at the last tick, once there has been one.
    running: Option<Option<f64>>,
    pub(super) speed: f64,
    pub(super) looped: Option<[Time; 2]>,
    pub(super) pauses_on_match: bool,
    /// Whether the cursor keeps to the end of a capture that grows.
    pub(super) stays_at_newest: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Self { running: None, speed: 1.0, looped: None, pauses_on_match: false, stays_at_newest: false }
    }
}

impl Playback {
    pub(super) fn is_playing(&self) -> bool {
        self.running.is_some()
    }

    pub(super) fn set_playing(&mut self, playing: bool) {
        self.running = playing.then_some(None);
    }

    pub(super) fn step_speed(&mut self, faster: bool) {
        let next = match faster {
            true => SPEEDS.iter().find(|&&speed| speed > self.speed),
            false => SPEEDS.iter().rfind(|&&speed| speed < self.speed),
        };
        self.speed = next.copied().unwrap_or(self.speed);
    }

    /// The time to move on to at the window's clock `now`, if playing.
    pub(super) fn tick(&mut self, time: Time, now: f64) -> Option<Time> {
        let elapsed = self.running.as_mut()?.replace(now).map_or(0.0, |last| (now - last).clamp(0.0, LONGEST_FRAME));
        Some(match self.looped {
            Some([start, end]) if time < start || time >= end => start,
            Some([_, end]) => end.min(time + Time::from_seconds(elapsed * self.speed)),
            None => time + Time::from_seconds(elapsed * self.speed),
        })
    }
}
