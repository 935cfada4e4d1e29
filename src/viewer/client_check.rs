//! Verifies the user's client on the session in view, and again whenever the client is rebuilt.

use std::path::{Path, PathBuf};

use eframe::egui;

use super::document::LoadState;
use super::file_watch::FileWatch;
use super::model::Model;
use super::notices::{NoticeTopic, Notices};
use super::task::Task;
use crate::regression::verify::{ClientUnderTest, DifferingSpan, KeptAnswers, VerifyJob, VerifyReport};
use crate::types::{Cursor, SessionId, Severity};

/// How the client came out on one session.
pub(super) struct ClientOutcome {
    pub(super) session: SessionId,
    pub(super) report: VerifyReport,
    pub(super) answers: KeptAnswers,
    pub(super) spans: Vec<DifferingSpan>,
    /// How many runs have ended before this one, for caches.
    pub(super) run: u64,
}

impl ClientOutcome {
    /// The stretches in which an object differs at the cursor.
    pub(super) fn spans_at(&self, cursor: Cursor) -> impl Iterator<Item = &DifferingSpan> {
        let begun = &self.spans[..self.spans.partition_point(|span| span.start.time <= cursor.time)];
        begun.iter().filter(move |span| cursor.time < span.end)
    }
}

pub(super) struct ClientCheck {
    client: ClientUnderTest,
    watches: Vec<FileWatch>,
    task: Option<Task<Result<ClientOutcome, String>>>,
    /// The session of the last run, and whether the capture could still grow. With `None`, a run is due.
    ran_on: Option<(SessionId, bool)>,
    runs: u64,
    /// The last outcome stays on show while the client runs again.
    outcome: Option<ClientOutcome>,
}

impl ClientCheck {
    pub(super) fn new(client: ClientUnderTest, ctx: &egui::Context, notices: &mut Notices) -> Self {
        let watch = |path: PathBuf| {
            let started = FileWatch::new(&std::path::absolute(path).ok()?, ctx);
            started.map_err(|error| notices.tell(NoticeTopic::ClientFiles, Severity::Warning, error)).ok()
        };
        let watches = files_of(&client).into_iter().filter_map(watch).collect();
        Self { client, watches, task: None, ran_on: None, runs: 0, outcome: None }
    }

    pub(super) fn outcome(&self, session: SessionId) -> Option<&ClientOutcome> {
        self.outcome.as_ref().filter(|outcome| outcome.session == session)
    }

    /// Whether a run is under way or due.
    pub(super) fn is_running(&self) -> bool {
        self.task.is_some() || self.ran_on.is_none()
    }

    /// Starts over for another replay. A log belongs to one capture, so the check ends if `is_other_capture`.
    pub(super) fn restarted(self, is_other_capture: bool) -> Option<Self> {
        let has_ended = is_other_capture && matches!(self.client, ClientUnderTest::Log(_));
        (!has_ended).then_some(Self { task: None, ran_on: None, outcome: None, ..self })
    }

    pub(super) fn poll(&mut self, model: &Model, ctx: &egui::Context, notices: &mut Notices) {
        if let Some(result) = self.task.as_ref().and_then(|task| task.take().next()) {
            self.task = None;
            self.outcome = notices.report(NoticeTopic::Client, result);
        }
        // Each watch is asked, so that one build leads to one run.
        if self.watches.iter().filter(|watch| watch.take(ctx)).count() > 0 {
            self.ran_on = None;
        }
        let subject = Some((model.session, model.document.load == LoadState::Following));
        if self.ran_on != subject && self.task.is_none() && !model.document.is_loading() {
            self.ran_on = subject;
            self.start(model);
        }
    }

    fn start(&mut self, model: &Model) {
        let shared = model.document.replay.clone();
        let file = model.document.source.to_string();
        let session = model.session;
        let client = self.client.clone();
        let run = self.runs;
        self.runs += 1;
        self.task = Some(model.workers.spawn(move |task_sender| {
            // The client can take long, and nobody may hold the window's replay for long.
            let replay = {
                let replay = shared.read();
                replay.read_again(replay.schema().clone(), replay.assets().clone())
            };
            let result = VerifyJob::verify_keeping(&client, &file, &replay, session).map_err(|error| error.to_string());
            task_sender.send(result.map(|(report, answers)| ClientOutcome {
                session,
                report,
                spans: answers.differing_spans(),
                answers,
                run,
            }));
        }));
    }
}

/// The files whose change is a reason to run again. A program that has not been built yet is among them.
fn files_of(client: &ClientUnderTest) -> Vec<PathBuf> {
    let may_be_built = |path: &Path| path.is_relative() && !path.exists() && path.parent().is_some_and(Path::is_dir);
    let mut files = match client {
        ClientUnderTest::Program(program) => program.paths(),
        ClientUnderTest::Log(log) => vec![log.path.clone()],
    };
    files.retain(|path| path.is_file() || may_be_built(path));
    files.sort();
    files.dedup();
    files
}
