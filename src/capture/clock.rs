//! From the timestamps of frames, any of which can be wrong, to times that never fall.

use crate::types::Time;

const SECOND: i64 = 1_000_000_000;
/// A step this long is checked against the next frame. A live connection sends more often, so a pipe is not held up.
const LEAP: Time = Time(10 * SECOND);
pub(super) const DAY: Time = Time(86_400 * SECOND);
const YEAR: Time = Time(365 * DAY.0);

/// What is wrong with a frame's timestamp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClockFault {
    /// It is this much before the last, and time stands still until the clock catches up.
    Behind(Time),
    /// It is this much before the last, which is too long to wait: time goes on from where it was.
    FarBehind(Time),
    /// It is this much after the last, and the next frame goes back to the earlier time.
    Stray(Time),
}

/// Stamps are nanoseconds since 1970.
#[derive(Default)]
pub(super) struct Clock {
    pub(super) time: Time,
    /// The stamp at time zero.
    pub(super) origin: Option<Time>,
    /// The last stamp that was not stray.
    last: Time,
}

impl Clock {
    pub(super) fn starting_at(origin: Time, first_stamp: Time) -> Self {
        Self { time: first_stamp - origin, origin: Some(origin), last: first_stamp }
    }

    /// Whether a stamp is so far ahead that [`Self::advance`] should be told the next frame's.
    #[inline]
    pub(super) fn doubts(&self, stamp: Time) -> bool {
        self.time_of(stamp) - self.time > LEAP
    }

    /// Moves on to a frame's stamp. `next` is the stamp of the frame after it, if that is known.
    #[inline]
    pub(super) fn advance(&mut self, stamp: Time, next: Option<Time>) -> Option<ClockFault> {
        if self.origin.is_none() {
            *self = Self::starting_at(stamp, stamp);
        }
        let time = self.time_of(stamp);
        let leap = time - self.time;
        let goes_back = |next: Time| self.last - next < LEAP && next - self.last < stamp - next;
        if leap > LEAP && next.map_or(leap > YEAR, goes_back) {
            return Some(ClockFault::Stray(stamp - self.last));
        }
        let fall = std::mem::replace(&mut self.last, stamp) - stamp;
        self.time = time;
        (fall > Time::ZERO)
            .then(|| if self.is_far_behind(stamp) { ClockFault::FarBehind(fall) } else { ClockFault::Behind(fall) })
    }

    #[inline]
    fn time_of(&self, stamp: Time) -> Time {
        if !self.is_far_behind(stamp) {
            return self.time.max(self.elapsed(stamp));
        }
        // A step of a day or more leads from one wrong stamp to another, and does not count.
        let step = Some(stamp - self.last).filter(|step| (Time::ZERO..DAY).contains(step));
        self.time + step.unwrap_or_default()
    }

    fn is_far_behind(&self, stamp: Time) -> bool {
        self.time - self.elapsed(stamp) > LEAP
    }

    fn elapsed(&self, stamp: Time) -> Time {
        stamp - self.origin.unwrap_or(stamp)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FUTURE: i64 = 4_000_000_000;

    /// The time of each frame, in seconds like the stamps.
    fn times(stamps: &[i64]) -> Vec<i64> {
        let (mut clock, stamp) = (Clock::default(), |index: usize| Some(Time(stamps.get(index)? * SECOND)));
        let time = |index| {
            clock.advance(stamp(index).unwrap(), stamp(index + 1));
            clock.time.0 / SECOND
        };
        (0..stamps.len()).map(time).collect()
    }

    #[test]
    fn one_wrong_stamp_changes_no_other_frames_time() {
        for wrong in [0, 900, 1030, FUTURE] {
            assert_eq!(times(&[1000, 1001, wrong, 1003, 1004]), [0, 1, 1, 3, 4], "{wrong}");
        }
        assert_eq!(times(&[1000, 1001, FUTURE]), [0, 1, 1]);
    }

    #[test]
    fn a_long_silence_is_believed() {
        assert_eq!(times(&[1000, 5000, 5000, 9000, 90_000]), [0, 4000, 4000, 8000, 89_000]);
        assert_eq!(times(&[1000, 5000, 0, 5002]), [0, 4000, 4000, 4002]);
    }

    #[test]
    fn time_waits_for_a_clock_that_is_a_little_behind() {
        assert_eq!(times(&[1000, 1005, 1002, 1004, 1006]), [0, 5, 5, 5, 6]);
    }

    #[test]
    fn time_goes_on_when_the_clock_stays_far_behind() {
        assert_eq!(times(&[5000, 5001, 1401, 1403, 1503, 1504]), [0, 1, 1, 3, 103, 104]);
        assert_eq!(times(&[FUTURE, 1000, 1001, 1003]), [0, 0, 1, 3]);
        assert_eq!(times(&[0, FUTURE, FUTURE, 1, 3]), [0, FUTURE, FUTURE, FUTURE, FUTURE + 2]);
        assert_eq!(times(&[FUTURE, FUTURE + 1, 0, 1_000_000, FUTURE + 2]), [0, 1, 1, 1, 2]);
    }
}
