//! Times, the cursor, and the ways that people write a time.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, FixedOffset, NaiveDateTime, NaiveTime};

use super::MessageId;

const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// Nanoseconds since the capture's first frame, or a span of them. Arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Time {
    /// The capture's first frame.
    pub const ZERO: Self = Self(0);
    /// Later than any message.
    pub const MAX: Self = Self(i64::MAX);
    /// One frame at 30 a second, rounded up so that a step always reaches the next key frame.
    pub(crate) const ANIMATION_STEP: Self = Self(33_333_334);

    /// The nearest time to a number of seconds.
    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * NANOS_PER_SECOND as f64).round() as i64)
    }

    /// The time in seconds.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / NANOS_PER_SECOND as f64
    }
}

impl std::ops::Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::ops::Sub for Time {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// Seconds, to the millisecond unless a precision is given.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = f.width().unwrap_or(0);
        let precision = f.precision().unwrap_or(3);
        write!(f, "{:width$.precision$}", self.seconds())
    }
}

impl serde::Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.seconds())
    }
}

/// A moment of a replay. Time alone is not enough, because many messages share a timestamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Cursor {
    /// The time, which animations follow.
    pub time: Time,
    /// The last message that has arrived; 0 before the first.
    pub message: MessageId,
}

impl Cursor {
    /// A cursor that sees every message of a time, for looking into histories. It names no real message.
    pub(crate) fn after_all_at(time: Time) -> Self {
        Self { time, message: MessageId(u32::MAX) }
    }
}

/// A time as a person writes it. All but `Elapsed` need a capture to resolve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TimeSpec {
    /// `438.9` or `7:18.9`.
    Elapsed(Time),
    /// `22:16:30.5`, in the local zone.
    Clock(NaiveTime),
    /// `2017-01-24 22:16:30.5`, in the local zone.
    LocalDate(NaiveDateTime),
    /// `2017-01-24T22:16:30.5Z`.
    Date(DateTime<FixedOffset>),
    /// `frame:810`.
    Frame(u32),
    /// `msg:123`.
    Message(MessageId),
}

impl FromStr for TimeSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(&text.trim().to_ascii_uppercase()).ok_or_else(|| {
            "not a time; write seconds (438.9), minutes and seconds (7:18.9), a clock time (22:16:30.5 or \
             2017-01-24T22:16:30Z), frame:810 or msg:123"
                .to_owned()
        })
    }
}

impl TimeSpec {
    fn parse(text: &str) -> Option<Self> {
        if let Some(number) = text.strip_prefix("FRAME:") {
            return number.trim().parse().ok().filter(|&n| n > 0).map(Self::Frame);
        }
        if let Some(number) = text.strip_prefix("MSG:") {
            return number.trim().parse().ok().filter(|&n| n > 0).map(|n| Self::Message(MessageId(n)));
        }
        if let Ok(date) = DateTime::parse_from_rfc3339(text) {
            return Some(Self::Date(date));
        }
        if let Ok(date) = text.replacen(' ', "T", 1).parse() {
            return Some(Self::LocalDate(date));
        }
        let (minutes, seconds) = match text.split_once(':') {
            Some((_, rest)) if rest.contains(':') => return text.parse().ok().map(Self::Clock),
            Some((minutes, seconds)) => (minutes.parse::<u32>().ok()?, seconds),
            None => (0, text.strip_suffix('S').unwrap_or(text).trim_end()),
        };
        let seconds: f64 = seconds.parse().ok()?;
        let limit = if text.contains(':') { 60.0 } else { f64::INFINITY };
        (0.0..limit).contains(&seconds).then(|| Self::Elapsed(Time::from_seconds(f64::from(minutes) * 60.0 + seconds)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_written_form_parses() {
        let parse = |text: &str| text.parse::<TimeSpec>().unwrap();
        assert_eq!(parse("438.9"), TimeSpec::Elapsed(Time(438_900_000_000)));
        assert_eq!(parse("7:18.9"), parse("438.9"));
        assert_eq!(parse("Frame:810"), TimeSpec::Frame(810));
        assert_eq!(parse("msg:123"), TimeSpec::Message(MessageId(123)));
        assert_eq!(parse("22:16:30.5"), TimeSpec::Clock(NaiveTime::from_hms_milli_opt(22, 16, 30, 500).unwrap()));
        assert!(matches!(parse("2017-01-24 22:16:30"), TimeSpec::LocalDate(_)));
        assert!(matches!(parse("2017-01-24T22:16:30Z"), TimeSpec::Date(_)));
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "-1", "nan", "inf", "7:61", "frame:0", "msg:x", "25:00:00"] {
            assert!(text.parse::<TimeSpec>().is_err(), "{text}");
        }
    }
}
