//! What is worked out about the open session in the background: its rows, interactions and findings.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::document::Document;
use super::job::{Job, Scanned, Workers};
use super::rows::{Rows, STEP};
use crate::analysis::{Analysis, Report};
use crate::types::{Finding, MessageHeader, SessionId, Severity};
use crate::world::Replay;

pub(super) struct Index {
    pub(super) all: Rows,
    /// There if there is a filter.
    pub(super) matching: Option<Rows>,
    pub(super) report: Report,
    /// The report's warnings and errors, in time order.
    pub(super) faults: Vec<Arc<Finding>>,
    /// Rises with each report. With the model's edition it tells reports apart.
    pub(super) reports: u64,
    analysis: Job<Report>,
    _checkpoints: Job<()>,
}

impl Index {
    pub(super) fn new(document: &Document, session: SessionId, workers: &Workers) -> Self {
        let (mut analysis, mut reported) = (Analysis::new(Some(session)), Instant::now());
        let analyse = move |replay: &Replay| {
            let more = analysis.advance(replay, STEP);
            let is_due = !more || reported.elapsed() > Duration::from_millis(300);
            if is_due {
                reported = Instant::now();
            }
            Scanned { found: is_due.then(|| analysis.report()), more }
        };
        let mut marks = None;
        let lay_checkpoints = move |replay: &Replay| {
            let session = replay.session_or_empty(session);
            if replay.is_complete() {
                let marks = marks.get_or_insert_with(|| session.checkpoint_marks().into_iter());
                return Scanned {
                    found: None,
                    more: marks.next().and_then(|(guid, at)| session.entity_at(guid, at)).is_some(),
                };
            }
            Scanned { found: None, more: false }
        };
        Self {
            all: Rows::find(&document.replay, session, None, workers),
            matching: None,
            report: Report::default(),
            faults: Vec::new(),
            reports: 0,
            analysis: workers.scan(&document.replay, analyse),
            _checkpoints: workers.scan(&document.replay, lay_checkpoints),
        }
    }

    /// The messages that the lists show.
    pub(super) fn rows(&self) -> &Rows {
        self.matching.as_ref().unwrap_or(&self.all)
    }

    /// How much a message's verdict matters. The analysis tells the harmless stale ones, which retail often sent.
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
        self.matching.iter_mut().for_each(Rows::poll);
        if let Some(report) = self.analysis.take().last() {
            self.faults = report.findings.iter().filter(|finding| finding.severity > Severity::Note).cloned().collect();
            (self.report, self.reports) = (report, self.reports + 1);
        }
    }
}
