//! Verifying a client that is written in Rust, from one of its own tests.

use std::path::Path;

use super::answer::Answer;
use super::job::{SCENARIO_FOLDER, VerifyJob};
use super::judge::Judge;
use super::keys::KeySet;
use super::plan::Step;
use super::report::{VerifyReport, fail_if_not_compared, name_known_mistakes, overview};
use super::scenarios;
use crate::capture::Source;
use crate::protocol::Secrets;
use crate::regression::error::Error;
use crate::regression::job::CheckError;
use crate::regression::results::CaptureResult;
use crate::regression::subject::CaptureUnderTest;
use crate::types::{Direction, Guid, Time};

/// A game client's model of the world, as [`verify`] and [`verify_scenarios`] drive it. The times never go back.
pub trait Client {
    /// Takes one whole message, opcode first.
    fn receive(&mut self, time: Time, direction: Direction, bytes: &[u8]);

    /// What the client has for an object at this time, or `None` if it does not have the object.
    fn object(&mut self, guid: Guid, time: Time) -> Option<Answer>;
}

/// Holds a client to a capture and to the expectations beside it, as `acreplay verify PATH` does.
///
/// `new_client` is called once for each session. The built-in schema and the stand-ins are used.
pub fn verify<C: Client>(capture: impl AsRef<Path>, mut new_client: impl FnMut() -> C) -> Result<(), CheckError> {
    let source = CaptureUnderTest::only_one(&Source::new(capture));
    let report = VerifyJob::default().verify_source(&source, false, &mut |judge| drive(new_client(), judge));
    conclude(vec![report.map_err(CheckError::unreadable)?], "")
}

/// Holds a client to the built-in scenarios, as `acreplay verify` does with no path.
///
/// `new_client` is called once for each scenario.
pub fn verify_scenarios<C: Client>(mut new_client: impl FnMut() -> C) -> Result<(), CheckError> {
    let job = VerifyJob::default();
    let reports = scenarios::all().map(|it| job.examine_scenario(it, &mut |judge| drive(new_client(), judge)));
    let mut reports = reports.collect::<Result<Vec<_>, _>>().map_err(CheckError::unreadable)?;
    name_known_mistakes(&mut reports);
    conclude(reports, &export_hint())
}

/// Tells how to get the files that a failed scenario's command opens.
pub(crate) fn export_hint() -> String {
    format!("to see a scenario in the window, first run: acreplay verify --export {SCENARIO_FOLDER}\n")
}

pub(super) fn drive(mut client: impl Client, judge: &mut Judge<'_>) -> Result<Vec<String>, Error> {
    let plan = judge.plan;
    let schema = plan.session.replay().schema();
    for step in plan.steps() {
        match step {
            Step::Message(header, bytes) => {
                let bytes = schema.identify(header.direction, bytes).bytes(Secrets::Masked);
                client.receive(header.time, header.direction, &bytes);
            }
            Step::Probe(probe) => {
                let cursor = plan.cursor(probe);
                for question in plan.questions_of(probe) {
                    let answer = client.object(plan.questions[question].guid, cursor.time);
                    judge.take_answer(question, cursor, answer.as_ref());
                }
            }
        }
    }
    Ok(Vec::new())
}

fn conclude(mut reports: Vec<VerifyReport>, hint: &str) -> Result<(), CheckError> {
    fail_if_not_compared(&mut reports, KeySet::default());
    let failures: String = reports.iter().filter(|report| !report.has_passed()).map(ToString::to_string).collect();
    if failures.is_empty() {
        Ok(())
    } else {
        Err(CheckError::difference(format!("{failures}{}{hint}", overview(&reports))))
    }
}
