//! Judges a log of a client's states, in place of its answers to probes.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::answer::AnsweredObject;
use super::judge::{Judge, is_met_at_any, times_around};
use super::keys::{Key, Moment};
use super::plan::{Plan, Question};
use super::terms::Terms;
use super::wanted::Given;
use crate::files::FileError;
use crate::files::lines::Lines;
use crate::regression::error::Error;
use crate::regression::values::float;
use crate::types::{Cursor, Guid, Time, TimeSpec, counted};
use crate::world::Replay;

/// A number of seconds above this, in 2001, counts from 1970 and not from the capture's start.
const LEAST_UNIX_TIME: f64 = 1e9;
/// How long after a session's last packet its log still counts.
const AFTER_SESSION: Time = Time(5_000_000_000);

#[derive(Clone)]
pub(crate) struct StatesLog {
    pub(crate) path: PathBuf,
    /// How far a line's time may be from the moment at which its value is right.
    pub(crate) slack: Time,
}

impl StatesLog {
    pub(crate) const DEFAULT_SLACK: Time = Time(500_000_000);

    /// Returns notes on the lines that were passed over.
    pub(super) fn judge(&self, judge: &mut Judge<'_>) -> Result<Vec<String>, Error> {
        if self.path == Path::new("-") {
            return self.judge_lines(std::io::stdin().lock(), judge);
        }
        self.judge_lines(File::open(&self.path).map_err(|cause| FileError::io(&self.path, cause))?, judge)
    }

    pub(super) fn judge_lines(&self, input: impl Read, judge: &mut Judge<'_>) -> Result<Vec<String>, Error> {
        let plan = judge.plan;
        let session = plan.session;
        let history = TermsHistory::of(plan);
        let [start, end] = session.span();
        let mut outside = 0_u64;
        let mut unknown = 0_u64;
        let mut notes = Vec::new();
        let mut lines = Lines::new(input).peekable();
        while let Some(line) = lines.next() {
            let line = line.map_err(|cause| FileError::io(&self.path, cause))?;
            let bad = |why: &dyn ToString| {
                Error::Other(format!("{}:{}: {}", self.path.display(), line.number, why.to_string()))
            };
            let text = line.text.as_ref().map_err(|cause| bad(cause))?;
            let AnsweredObject { guid, time, answer } = match serde_json::from_str(text) {
                // The log of a client that was stopped can end within a line.
                Err(error) if error.is_eof() && lines.peek().is_none() => {
                    notes.push(format!("the log's last line, {}, is cut short and was passed over", line.number));
                    break;
                }
                read => read.map_err(|error| bad(&format!("it is not an object's state ({error})")))?,
            };
            let time = time_of(&time, session.replay()).map_err(|why| bad(&why))?;
            if time < start - self.slack || time > end + AFTER_SESSION {
                outside += 1;
                continue;
            }
            unknown += u64::from(session.first_mention(guid).is_none());
            let (terms, changes) = history.around(guid, time, self.slack);
            let question = Question { guid, terms };
            judge.take_line(question, session.replay().cursor_at(time), &answer, |key, given| {
                self.is_excused(plan, question, key, given, time, changes)
            });
        }
        if outside > 0 {
            notes.push(format!(
                "passed over: {} outside session {}, {start} to {end} s",
                counted(outside, "line"),
                session.id()
            ));
        }
        if unknown > 0 {
            notes.push(format!(
                "passed over: {} about objects that the session never mentions",
                counted(unknown, "line")
            ));
        }
        Ok(notes)
    }

    /// Whether a value is right, or not compared, at some moment within the slack.
    fn is_excused(
        &self,
        plan: &Plan<'_>,
        question: Question,
        key: Key,
        given: Given<'_>,
        time: Time,
        changes: &[(Time, Terms)],
    ) -> bool {
        let session = plan.session;
        let span = time - self.slack..=time + self.slack;
        let mut times =
            changes.iter().map(|it| it.0).filter(|it| span.contains(it)).chain([*span.start(), *span.end()]);
        let is_excused_at = |time| {
            session.entity_at(question.guid, Cursor::after_all_at(time)).is_none_or(|entity| {
                let wanted = key.wanted(Moment { session, entity: &entity, terms: question.terms });
                wanted.is_none_or(|wanted| wanted.accepts(given))
            })
        };
        let is_animated = key.is_timed() && session.replay().assets().has_files();
        times.any(is_excused_at)
            || (is_animated && is_met_at_any(session, question, key, given, times_around(time, self.slack)))
    }
}

fn time_of(value: &Value, replay: &Replay) -> Result<Time, String> {
    match (float(value).filter(|seconds| seconds.is_finite()), value.as_str()) {
        (Some(seconds), _) if seconds > LEAST_UNIX_TIME => {
            Ok(Time::from_seconds(seconds - replay.start_clock().timestamp_micros() as f64 / 1e6))
        }
        (Some(seconds), _) => Ok(Time::from_seconds(seconds)),
        // A clock time from before the capture lies outside every session.
        (None, Some(text)) => {
            Ok(replay.resolve(text.parse::<TimeSpec>()?).map_or(Time(i64::MIN), |cursor| cursor.time))
        }
        (None, None) => Err("it has no `time`".to_owned()),
    }
}

/// Each object's terms at the times when a client would be asked for it, which lie on both sides of every change.
struct TermsHistory(FxHashMap<Guid, Vec<(Time, Terms)>>);

impl TermsHistory {
    fn of(plan: &Plan<'_>) -> Self {
        let mut history = FxHashMap::<_, Vec<_>>::default();
        for probe in 0..plan.probe_count() {
            for question in &plan.questions[plan.questions_of(probe)] {
                history.entry(question.guid).or_default().push((plan.cursor(probe).time, question.terms));
            }
        }
        Self(history)
    }

    /// The terms that hold throughout the slack around a time, and the entries from just before it to just after.
    fn around(&self, guid: Guid, time: Time, slack: Time) -> (Terms, &[(Time, Terms)]) {
        let entries = self.0.get(&guid).map_or(&[][..], Vec::as_slice);
        let Some(first) =
            entries.partition_point(|it| it.0 <= time - slack).checked_sub(1).or(entries.first().map(|_| 0))
        else {
            return (Terms::NONE, entries);
        };
        let last = entries.partition_point(|it| it.0 < time + slack).clamp(first, entries.len() - 1);
        let entries = &entries[first..=last];
        (entries.iter().fold(Terms::ALL, |terms, it| terms & it.1), entries)
    }
}
