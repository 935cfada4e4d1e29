//! Clips, and the arithmetic of a place within one.

use super::Entry;
use crate::assets::{Animation, ClipSpec, HookDirection};
use crate::types::{DatId, MotionCommand, Time};

/// A span of time in 2⁻³² ns. Sums of whole numbers are exact, so one long step ends where many short ones do.
pub(super) type Ticks = u128;

pub(super) const TICKS_PER_NANOSECOND: Ticks = 1 << 32;
const TICKS_PER_SECOND: f64 = 1e9 * TICKS_PER_NANOSECOND as f64;

/// The limits of a rate, in frames a second. They keep a frame above 0 ticks, and a clip from overflowing.
const FASTEST: f32 = 1e8;
const SLOWEST: f32 = 1e-9;

/// A reversed clip starts at `high + 1 - 1/5000`, just inside its highest frame.
const REVERSED_INSET: Ticks = 5000;

/// A range of an animation's frames in the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Clip {
    pub(crate) animation: DatId,
    pub(crate) low: u32,
    pub(crate) high: u32,
    /// Frames a second; negative plays from high to low.
    pub(crate) rate: f32,
    /// Where in the table it came from; `None` for a Setup's default animation.
    pub(crate) entry: Option<Entry>,
    /// The command that queued it; `None` for what the object started with.
    pub(crate) command: Option<MotionCommand>,
}

impl Clip {
    /// Fits a table's range to the animation. An animation with no frames gives no clip.
    pub(super) fn new(spec: &ClipSpec, animation: &Animation, speed: f32) -> Option<Self> {
        let last = animation.frames.len().checked_sub(1)? as u32;
        let low = u32::try_from(spec.low).unwrap_or(0).min(last);
        let high = u32::try_from(spec.high).unwrap_or(last).clamp(low, last);
        let clip = Self { animation: spec.animation, low, high, rate: 0.0, entry: None, command: None };
        Some(clip.at_rate(spec.rate * speed))
    }

    pub(super) fn at_rate(self, rate: f32) -> Self {
        // A rate of NaN fails the comparison, so it becomes 0.
        Self { rate: if rate.abs() >= SLOWEST { rate.clamp(-FASTEST, FASTEST) } else { 0.0 }, ..self }
    }

    /// Whether it is a transition or an action, and not part of a cycle.
    pub(crate) fn is_link(&self) -> bool {
        matches!(self.entry, Some(Entry::Link(..)))
    }

    pub(crate) fn is_still(&self) -> bool {
        self.rate == 0.0
    }

    fn is_reversed(&self) -> bool {
        self.rate < 0.0
    }

    pub(super) fn frame_count(&self) -> u32 {
        self.high - self.low + 1
    }

    /// The key frame that is `count` frames from the start, in the direction of play.
    pub(super) fn frame_after(&self, count: u32) -> u32 {
        if self.is_reversed() { self.high - count } else { self.low + count }
    }

    pub(super) fn fires(&self, direction: HookDirection) -> bool {
        let own = if self.is_reversed() { HookDirection::Backward } else { HookDirection::Forward };
        direction == own || direction == HookDirection::Both
    }

    /// How long one frame lasts, rounded down so that an exact boundary has been reached.
    /// A still clip has a nominal length, in which to keep its place.
    pub(super) fn frame_ticks(&self) -> Ticks {
        let rate = if self.is_still() { 1.0 } else { f64::from(self.rate.abs()) };
        (TICKS_PER_SECOND / rate).next_down() as Ticks
    }

    /// Its first place. A place is measured from the edge that play starts at.
    pub(super) fn start(&self) -> Ticks {
        if self.is_reversed() { self.frame_ticks() / REVERSED_INSET } else { 0 }
    }

    pub(super) fn end(&self) -> Ticks {
        self.frame_ticks() * Ticks::from(self.frame_count())
    }

    /// The frames left behind at a place, and the fraction of the next one.
    pub(super) fn split(&self, place: Ticks) -> (u32, f64) {
        let frame = self.frame_ticks();
        ((place / frame) as u32, (place % frame) as f64 / frame as f64)
    }

    /// The fractional frame number at a place, to nine decimals. Its floor is the key frame shown.
    pub(super) fn position(&self, place: Ticks) -> f64 {
        let (count, fraction) = self.split(place);
        let within = if self.is_reversed() { 1.0 - fraction } else { fraction };
        (f64::from(self.frame_after(count)) * 1e9 + (within * 1e9).round().min(1e9 - 1.0)) / 1e9
    }

    /// The place of a fractional frame number within the clip.
    pub(super) fn place(&self, position: f64) -> Ticks {
        let index = position as u32;
        let within = position.fract();
        let (count, fraction) =
            if self.is_reversed() { (self.high - index, 1.0 - within) } else { (index - self.low, within) };
        let frame = self.frame_ticks();
        Ticks::from(count) * frame + ((fraction * frame as f64) as Ticks).min(frame - 1)
    }
}

pub(super) fn seconds(ticks: Ticks) -> f64 {
    ticks as f64 / TICKS_PER_SECOND
}

/// The ticks from one time to another; none if it is not later.
pub(super) fn ticks_between(from: Time, to: Time) -> Ticks {
    Ticks::from(to.0.max(from.0).abs_diff(from.0)) * TICKS_PER_NANOSECOND
}
