//! Remembering the panels and the place in each capture, and going back to that place.

use std::time::Duration;

use eframe::egui;

use super::Viewer;
use super::model::Model;
use super::notices::NoticeTopic;
use super::saved::{Arrangement, Place};
use crate::types::{Cursor, Guid, MessageId, SessionId, Time};
use crate::world::Replay;

/// A change is saved once nothing else has changed for this long, so that a window that is killed loses little.
const QUIET: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Memory {
    /// Nothing is saved for a screenshot, without a folder, or after a save has failed.
    is_on: bool,
    /// What the last frame showed.
    place: Option<Place>,
    panels: Option<Arrangement>,
    /// The window's clock at which to save.
    due: Option<f64>,
}

impl Memory {
    pub(super) fn new(is_on: bool) -> Self {
        Self { is_on, ..Self::default() }
    }
}

impl Viewer {
    /// Called after the panels are drawn, in every frame.
    pub(super) fn remember_soon(&mut self, ctx: &egui::Context) {
        if !self.memory.is_on {
            return;
        }
        let now = ctx.input(|input| input.time);
        let (place, panels) = (self.model.place(), self.workspace.rearranged());
        if (&place, &panels) != (&self.memory.place, &self.memory.panels) {
            self.memory = Memory { is_on: true, place, panels, due: Some(now + QUIET.as_secs_f64()) };
        }
        match self.memory.due {
            Some(due) if due > now => ctx.request_repaint_after_secs((due - now) as f32),
            Some(_) => self.remember(),
            None => {}
        }
    }

    /// Saves at once, as before the window or its capture closes.
    pub(super) fn remember(&mut self) {
        self.memory.due = None;
        let place = self.model.place().filter(|place| self.workspace.settings.place_in(&place.capture) != Some(place));
        let panels = self.workspace.rearranged();
        if !self.memory.is_on || (place.is_none() && panels.is_none()) {
            return;
        }
        let layout = self.workspace.layout.reference(self.workspace.home.as_deref());
        self.workspace.change_settings(|settings| {
            place.iter().for_each(|place| settings.leave(place.clone()));
            if panels.is_some() {
                settings.layout = Some(layout.clone());
                settings.panels.clone_from(&panels);
            }
        });
        self.workspace.note_arrangement();
        self.memory.is_on = self.workspace.notices.get(NoticeTopic::Settings).is_none();
    }
}

impl Model {
    /// `None` for a capture that is not remembered, or whose start point has not been reached.
    fn place(&self) -> Option<Place> {
        let capture = self.remembered_as.clone().filter(|_| self.start_point.is_none())?;
        Some(Place {
            capture,
            start: start_of(&self.document.replay.read()),
            session: self.session.0,
            time: self.cursor.time.0,
            message: self.cursor.message.0,
            selected: self.selected.map(|guid| guid.0),
            pinned: self.pinned.iter().map(|guid| guid.0).collect(),
            looped: self.playback.looped.map(|range| range.map(|time| time.0)),
        })
    }

    /// The session in which the user left this capture, once it has been read that far.
    pub(super) fn session_left(&self, replay: &Replay) -> Option<SessionId> {
        let place = self.place_left.as_ref().filter(|place| place.start == start_of(replay))?;
        replay.transport_sessions().iter().map(|session| session.id).find(|id| id.0 == place.session)
    }

    /// If the user left this capture in the open session, brings back its pins and its loop, and returns the cursor
    /// and the selection.
    pub(super) fn resume(&mut self, replay: &Replay) -> Option<(Cursor, Option<Guid>)> {
        let place = self.place_left.as_ref().filter(|_| self.session_left(replay) == Some(self.session))?;
        let within = |time| Time(time).clamp(Time::ZERO, replay.end());
        self.pinned = place.pinned.iter().copied().map(Guid).collect();
        self.playback.looped = place.looped.map(|range| range.map(within)).filter(|[start, end]| start < end);
        let cursor = Cursor { time: within(place.time), message: MessageId(place.message) };
        Some((replay.settle(cursor), place.selected.map(Guid)))
    }
}

fn start_of(replay: &Replay) -> i64 {
    replay.start_clock().timestamp_nanos_opt().unwrap_or(0)
}
