//! What is worked out about the open session in the background: its rows, log, floors, interactions and findings.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::document::Document;
use super::footprint_task;
use super::message_rows::{MESSAGES_PER_STEP, MessageRows};
use super::session_log::SessionLog;
use super::task::{ScanProgress, Task, Workers};
use crate::analysis::{Analysis, Report};
use crate::scene::Footprints;
use crate::types::{Finding, MessageHeader, SessionId, Severity};
use crate::world::Replay;

pub(super) struct SessionIndex {
    pub(super) all: MessageRows,
    /// The messages that match the filter, if there is one.
    pub(super) matching: Option<MessageRows>,
    pub(super) log: SessionLog,
    pub(super) footprints: Arc<Footprints>,
    survey: Task<Footprints>,
    pub(super) report: Report,
    /// The report's warnings and errors, in time order.
    pub(super) faults: Vec<Arc<Finding>>,
    /// How many reports have arrived. With the model's generation, it identifies the current one.
    pub(super) report_count: u64,
    analysis: Task<Report>,
    _checkpoints: Task<()>,
}

impl SessionIndex {
    pub(super) fn new(document: &Document, session: SessionId, workers: &Workers) -> Self {
        let mut analysis = Analysis::new(Some(session));
        let mut reported = Instant::now();
        let analyse = move |replay: &Replay| {
            let more = analysis.advance(replay, MESSAGES_PER_STEP);
            let is_due = !more || reported.elapsed() > Duration::from_millis(300);
            if is_due {
                reported = Instant::now();
            }
            ScanProgress { found: is_due.then(|| analysis.report()), more }
        };
        let mut marks = None;
        let lay_checkpoints = move |replay: &Replay| {
            let session = replay.session_or_empty(session);
            if replay.is_complete() {
                let marks = marks.get_or_insert_with(|| session.checkpoint_marks().into_iter());
                return ScanProgress {
                    found: None,
                    more: marks.next().and_then(|(guid, at)| session.entity_at(guid, at)).is_some(),
                };
            }
            ScanProgress { found: None, more: false }
        };
        Self {
            all: MessageRows::find(&document.replay, session, None, workers),
            matching: None,
            log: SessionLog::read(&document.replay, session, workers),
            footprints: Arc::default(),
            survey: footprint_task::start(&document.replay, session, workers),
            report: Report::default(),
            faults: Vec::new(),
            report_count: 0,
            analysis: workers.scan(&document.replay, analyse),
            _checkpoints: workers.scan(&document.replay, lay_checkpoints),
        }
    }

    /// The messages that the lists show.
    pub(super) fn rows(&self) -> &MessageRows {
        self.matching.as_ref().unwrap_or(&self.all)
    }

    /// The severity of the worst finding about a message. That a client drops a message does not settle this, as the
    /// retail servers often sent stale ones that did no harm.
    pub(super) fn severity(&self, header: &MessageHeader) -> Severity {
        let from = self.faults.partition_point(|finding| finding.time < header.time);
        let at_once = self.faults[from..].iter().take_while(|finding| finding.time == header.time);
        at_once
            .filter(|finding| finding.message == Some(header.id))
            .map(|finding| finding.severity)
            .max()
            .unwrap_or(Severity::Note)
    }

    pub(super) fn poll(&mut self) {
        self.all.poll();
        self.log.poll();
        if let Some(footprints) = self.survey.take().last() {
            self.footprints = Arc::new(footprints);
        }
        self.matching.iter_mut().for_each(MessageRows::poll);
        if let Some(report) = self.analysis.take().last() {
            self.faults = report.findings.iter().filter(|finding| finding.severity > Severity::Note).cloned().collect();
            self.report = report;
            self.report_count += 1;
        }
    }
}
