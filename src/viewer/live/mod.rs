//! `record` and `serve` in the window. Start from [`Live`].

mod bar;
mod record_form;

use std::collections::VecDeque;
use std::time::Duration;

use eframe::egui;
pub(super) use record_form::RecordForm;

use super::StartPoint;
use super::model::Model;
use super::notices::{NoticeTopic, Notices};
use super::task::POLL;
use crate::live::serve::Pace;
use crate::live::{Activity, ActivityKind, Notice, Serving};
use crate::types::Severity;

/// The service does not wake the window, so its status is asked for this often.
const REFRESH: Duration = Duration::from_millis(250);
const LONGEST_LOG: usize = 200;

/// A relay or a server that runs beside the window, with what it last said.
pub(super) struct Live {
    activity: Activity,
    status: String,
    /// Oldest first.
    log: VecDeque<Notice>,
    /// Why a served client does not see what the window shows.
    mismatch: Option<String>,
    is_stopped: bool,
}

impl Live {
    pub(super) fn new(activity: Activity) -> Self {
        Self { activity, status: String::new(), log: VecDeque::new(), mismatch: None, is_stopped: false }
    }

    pub(super) fn is_running(&self) -> bool {
        !self.is_stopped
    }

    pub(super) fn is_serving(&self) -> bool {
        matches!(self.activity.kind, ActivityKind::Serve(_))
    }

    fn is_shown_in(&self, model: &Model) -> bool {
        model.document.source.name() == self.activity.source.name()
    }

    pub(super) fn stop(&mut self) {
        self.activity.stop();
        self.is_stopped = true;
    }

    /// Gives a server the cursor, and takes the service's news.
    pub(super) fn poll(&mut self, model: &mut Model, notices: &mut Notices, ctx: &egui::Context) {
        match &self.activity.kind {
            // Until the start point is reached, the cursor can still go back.
            ActivityKind::Serve(serving) if model.start_point.is_none() => self.mismatch = drive(serving, model),
            ActivityKind::Record(_) if self.is_stopped && self.is_shown_in(model) => model.document.stop_following(),
            _ => {}
        }
        let (status, news) = self.activity.report();
        if status != self.status || !news.is_empty() {
            ctx.request_repaint_after(POLL);
        }
        self.status = status;
        for notice in news {
            if notice.severity == Severity::Error {
                notices.tell(NoticeTopic::Live, Severity::Error, &notice.text);
            }
            self.log.push_back(notice);
        }
        self.log.drain(..self.log.len().saturating_sub(LONGEST_LOG));
        if self.is_running() {
            ctx.request_repaint_after(REFRESH);
        }
    }
}

/// Lets clients have all up to the cursor. Returns what keeps them from seeing what the window shows.
fn drive(serving: &Serving, model: &Model) -> Option<String> {
    if model.session != serving.session {
        return Some(format!("Only session {} is served. Choose it again to go on.", serving.session));
    }
    let is_ahead = serving.server.with(|server| {
        server.set_pace(Pace::Cursor(model.cursor));
        server.has_sent_past(model.cursor.message)
    });
    if model.cursor.time < serving.start {
        return Some(format!("Serving starts at {} s, so a client is sent nothing of this moment.", serving.start));
    }
    is_ahead.then(|| "The client has been sent later messages. To see this moment, it must log in again.".to_owned())
}

/// Where the window opens on an activity's capture.
pub(super) fn start_point(activity: &Activity) -> StartPoint {
    match &activity.kind {
        ActivityKind::Record(_) => StartPoint::default(),
        ActivityKind::Serve(serving) => {
            StartPoint { session: Some(serving.session), at: serving.opens_at, ..StartPoint::default() }
        }
    }
}
