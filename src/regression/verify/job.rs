//! Verifying a client on one capture.

use std::sync::Arc;

use super::divergence::Divergence;
use super::judge::{Judge, Tally};
use super::kept::KeptAnswers;
use super::keys::{Key, KeySet};
use super::log::StatesLog;
use super::mistakes::explain;
use super::plan::Plan;
use super::protocol;
use super::report::{VerifyReport, name_known_mistakes};
use super::scenarios::Scenario;
use crate::assets::Assets;
use crate::capture::Source;
use crate::protocol::{EventReader, Schema};
use crate::regression::error::Error;
use crate::regression::expect::Expectations;
use crate::regression::place::CompanionPaths;
use crate::regression::process::UserProgram;
use crate::regression::subject::shell_word;
use crate::types::{MessageId, SessionId, counted};
use crate::world::Replay;

/// Where the commands of a report take the exported scenarios to be.
pub(crate) const SCENARIO_FOLDER: &str = "scenarios";

/// What tells a client's state.
#[derive(Clone)]
pub(crate) enum ClientUnderTest {
    Program(UserProgram),
    Log(StatesLog),
}

/// Gives a session's answers to the judge, and returns notes for the report.
pub(super) type Examiner<'a> = &'a mut dyn FnMut(&mut Judge<'_>) -> Result<Vec<String>, Error>;

/// How to treat each capture of a run.
pub(crate) struct VerifyJob {
    pub(crate) schema: Arc<Schema>,
    pub(crate) assets: Arc<Assets>,
    pub(crate) required: KeySet,
    /// By default a program runs on every session, and a log is of the one with the most messages.
    pub(crate) session: Option<SessionId>,
    /// The options with which the window shows the same replay, for the commands that a report suggests.
    pub(crate) options: Vec<String>,
}

impl Default for VerifyJob {
    fn default() -> Self {
        Self {
            schema: Schema::builtin(),
            assets: Assets::stand_ins(),
            required: KeySet::default(),
            session: None,
            options: Vec::new(),
        }
    }
}

/// A capture that has been read.
pub(super) struct Case<'a> {
    pub(super) file: String,
    pub(super) replay: &'a Replay,
    pub(super) expectations: Expectations,
    pub(super) only: Option<SessionId>,
}

impl VerifyJob {
    pub(crate) fn verify(&self, client: &ClientUnderTest, source: &Source) -> Result<VerifyReport, Error> {
        let is_log = matches!(client, ClientUnderTest::Log(_));
        self.verify_source(source, is_log, &mut |judge| client.examine(&source.to_string(), judge))
    }

    /// The report's mistakes are not named yet, since the other scenarios help to choose among them.
    pub(crate) fn verify_scenario(&self, program: &UserProgram, scenario: &Scenario) -> Result<VerifyReport, Error> {
        self.examine_scenario(scenario, &mut |judge| protocol::run(program, scenario.name, judge).map(|()| Vec::new()))
    }

    /// Verifies one session of a replay that is open already, and keeps the answers.
    pub(crate) fn verify_keeping(
        client: &ClientUnderTest,
        file: &str,
        replay: &Replay,
        session: SessionId,
    ) -> Result<(VerifyReport, KeptAnswers), Error> {
        let case = Case { file: file.to_owned(), replay, expectations: Expectations::NONE, only: Some(session) };
        let mut tally = Tally { kept: Some(KeptAnswers::default()), ..Tally::default() };
        let mut report = Self::default().examine(&case, &mut tally, &mut |judge| client.examine(file, judge))?;
        name_known_mistakes(std::slice::from_mut(&mut report));
        let mut kept = tally.kept.unwrap_or_default();
        kept.finish(tally.given);
        Ok((report, kept))
    }

    pub(super) fn replay(&self, source: &Source) -> Result<Replay, Error> {
        Ok(Replay::load(source, self.schema.clone(), self.assets.clone())?)
    }

    pub(super) fn verify_source(
        &self,
        source: &Source,
        is_log: bool,
        examiner: Examiner<'_>,
    ) -> Result<VerifyReport, Error> {
        let replay = self.replay(source)?;
        // A capture from a pipe has nothing beside it.
        let place = CompanionPaths::of(source).ok();
        let expectations = place.map_or(Ok(Expectations::NONE), |place| Expectations::load(&place.expectations()))?;
        let only = self.session.or(is_log.then(|| replay.main_session().id()));
        let case = Case { file: source.to_string(), replay: &replay, expectations, only };
        let mut report = self.examine(&case, &mut Tally::default(), examiner)?;
        name_known_mistakes(std::slice::from_mut(&mut report));
        Ok(report)
    }

    pub(super) fn examine_scenario(&self, scenario: &Scenario, examiner: Examiner<'_>) -> Result<VerifyReport, Error> {
        let replay = self.replay(&scenario.source())?;
        let file = format!("{SCENARIO_FOLDER}/{}.pcap", scenario.name);
        let case = Case { file, replay: &replay, expectations: Expectations::NONE, only: None };
        let report = self.examine(&case, &mut Tally::default(), examiner)?;
        Ok(VerifyReport { file: scenario.name.to_owned(), rule: Some(scenario.rule), ..report })
    }

    pub(super) fn examine(
        &self,
        case: &Case<'_>,
        tally: &mut Tally,
        examiner: Examiner<'_>,
    ) -> Result<VerifyReport, Error> {
        let Case { file, replay, expectations, only } = case;
        if let Some(id) = only.filter(|&id| replay.session(id).is_none()) {
            return Err(Error::Other(format!("{file}: there is no session {id}")));
        }
        let words = [file].into_iter().chain(&self.options);
        let opening = words.fold("acreplay".to_owned(), |line, word| line + " " + &shell_word(word));
        let moments = expectations.moments(replay);
        tally.required = self.required;
        tally.sightings = moments.iter().map(|&(session, _, guid)| ((session, guid), Vec::new())).collect();
        let mut reader = EventReader::new(replay.schema());
        let mut differences = Vec::new();
        let mut notes = Vec::new();
        for (session, messages) in replay.sessions().zip(messages_by_session(replay)) {
            if messages.is_empty() || only.is_some_and(|id| id != session.id()) {
                continue;
            }
            let extra = moments.iter().filter(|it| it.0 == session.id()).map(|&(_, time, guid)| (time, guid));
            let plan = Plan::new(session, &messages, &mut reader, extra);
            let mut judge = Judge::new(&plan, tally);
            notes.extend(examiner(&mut judge)?);
            let verdict = judge.finish();
            let mut explanations = explain(&plan, &verdict, &mut reader);
            let mut found = Vec::from_iter(verdict.series.iter().filter_map(|(&subject, series)| {
                let mut divergence = Divergence::of(session, subject, series, &opening, &mut reader)?;
                divergence.explanations = explanations.remove(&subject).unwrap_or_default();
                divergence.is_class_moved = verdict.moved.contains(divergence.class);
                Some((subject, divergence))
            }));
            found.sort_by_key(|(subject, divergence)| (divergence.cursor, *subject));
            differences.extend(found.into_iter().map(|(_, divergence)| divergence));
        }
        let count = |key: Key| tally.compared[key.index()];
        let names = |is_meant: &dyn Fn(Key) -> bool| Key::all().filter(|&key| is_meant(key)).map(Key::name).collect();
        Ok(VerifyReport {
            file: file.clone(),
            rule: None,
            compared: Key::all().map(count).sum(),
            asked: tally.asked,
            without_motion: tally.without_motion,
            objects: tally.objects,
            keys: Key::all().chain([Key::EXISTS]).map(|key| (key.name(), count(key))).filter(|it| it.1 > 0).collect(),
            never_given: names(&|key| !tally.given.has(key)),
            not_compared: names(&|key| tally.given.has(key) && count(key) == 0),
            problems: problems(tally),
            notes,
            differences,
            expectations: expectations.judge_sightings(replay, std::mem::take(&mut tally.sightings))?,
        })
    }
}

impl ClientUnderTest {
    fn examine(&self, file: &str, judge: &mut Judge<'_>) -> Result<Vec<String>, Error> {
        match self {
            Self::Program(program) => protocol::run(program, file, judge).map(|()| Vec::new()),
            Self::Log(log) => log.judge(judge),
        }
    }
}

fn problems(tally: &Tally) -> Vec<String> {
    let mut problems = Vec::new();
    if tally.objects > 0 && tally.given.is_empty() {
        problems.push("no value was compared: your client gave none of the keys".to_owned());
    }
    if tally.unlisted > 0 {
        problems.push(format!("{} in further objects are not listed", counted(tally.unlisted, "wrong value")));
    }
    problems
}

/// The numbers of each session's messages.
pub(super) fn messages_by_session(replay: &Replay) -> Vec<Vec<MessageId>> {
    let mut sessions = Vec::from_iter(replay.sessions().map(|_| Vec::new()));
    for (header, _) in replay.raw_messages_after(MessageId(0)) {
        sessions[header.session.0 as usize - 1].push(header.id);
    }
    sessions
}

/// The probes of a capture's busiest session, each with its right answer.
pub(crate) fn expected_answers(source: &Source) -> anyhow::Result<Vec<serde_json::Value>> {
    let replay = VerifyJob::default().replay(source)?;
    let session = replay.main_session();
    let messages = messages_by_session(&replay).into_iter().nth(session.id().0 as usize - 1).unwrap_or_default();
    let plan = Plan::new(session, &messages, &mut EventReader::new(replay.schema()), std::iter::empty());
    Ok(protocol::right_answers(&plan))
}
