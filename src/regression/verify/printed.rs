//! Judges text as if a client had printed it, with no process and no file. It is for the fuzzer and the tests.

use super::job::{Case, Examiner, VerifyJob};
use super::judge::Tally;
use super::log::StatesLog;
use super::protocol::{AnswerReader, right_answers};
use super::report::{VerifyReport, name_known_mistakes};
use crate::regression::error::Error;
use crate::regression::expect::Expectations;
use crate::world::Replay;

/// Takes the lines as answers to probes. Those that are left out are no fault here.
pub(crate) fn judge_answers(replay: &Replay, lines: &[u8]) -> Result<VerifyReport, Error> {
    examine(replay, &mut |judge| {
        let mut reader = AnswerReader::new(judge);
        lines.split(|&byte| byte == b'\n').try_for_each(|line| reader.take(line)).map_err(Error::Other)?;
        Ok(Vec::new())
    })
}

/// Takes the lines as a log of states.
pub(crate) fn judge_log(replay: &Replay, lines: &[u8]) -> Result<VerifyReport, Error> {
    let log = StatesLog { path: "log".into(), slack: StatesLog::DEFAULT_SLACK };
    examine(replay, &mut |judge| log.judge_lines(lines, judge))
}

/// Answers each probe with what `edit` makes of the answer that `--export` writes.
pub(crate) fn judge_right_answers(
    replay: &Replay,
    edit: impl Fn(&mut serde_json::Value),
) -> Result<VerifyReport, Error> {
    examine(replay, &mut |judge| {
        let answers = right_answers(judge.plan);
        let mut reader = AnswerReader::new(judge);
        for mut answer in answers {
            edit(&mut answer);
            reader.take(answer.to_string().as_bytes()).map_err(Error::Other)?;
        }
        Ok(Vec::new())
    })
}

fn examine(replay: &Replay, examiner: Examiner<'_>) -> Result<VerifyReport, Error> {
    let case = Case { file: "input".to_owned(), replay, expectations: Expectations::NONE, only: None };
    let mut report = VerifyJob::default().examine(&case, &mut Tally::default(), examiner)?;
    name_known_mistakes(std::slice::from_mut(&mut report));
    Ok(report)
}
