//! Moving the cursor and the selection.

use super::action::ModelAction;
use super::key_frames;
use super::model::Model;
use super::saved::Note;
use crate::types::{Cursor, Guid, MessageId, Time};
use crate::world::Replay;

/// How many jumps Back remembers.
const LONGEST_HISTORY: usize = 200;

impl Model {
    /// Returns an error to show to the user if a note cannot be saved.
    pub(super) fn apply(&mut self, change: ModelAction, replay: &Replay) -> Result<(), String> {
        if !matches!(
            change,
            ModelAction::SetFilter(_)
                | ModelAction::TypeFilter(_)
                | ModelAction::SetSpeed(_)
                | ModelAction::StepSpeed { .. }
        ) {
            self.start_point = None;
        }
        let session = self.session(replay);
        match change {
            ModelAction::Seek(cursor) => self.seek(cursor, replay),
            ModelAction::Jump(cursor, entity) => self.jump(cursor, entity, replay),
            ModelAction::Select(entity) => self.selected = entity,
            ModelAction::FrameEntity(entity) => {
                self.selected = entity.or(self.selected);
                self.frame_requests += 1;
            }
            ModelAction::TogglePin(guid) => match self.pinned.iter().position(|&pinned| pinned == guid) {
                Some(place) => _ = self.pinned.remove(place),
                None => self.pinned.push(guid),
            },
            ModelAction::TogglePlot(plot) => match self.plots.iter().position(|plotted| *plotted == plot) {
                Some(place) => _ = self.plots.remove(place),
                None => self.plots.push(plot),
            },
            ModelAction::InspectPacket(index) => {
                let frame = replay.packet(index).map(|packet| packet.frame);
                if let Some(cursor) = frame.and_then(|frame| replay.cursor_after_frame(frame)) {
                    self.step(cursor, replay);
                    self.packet = Some(index);
                }
            }
            ModelAction::StepTime { forward } => {
                let step = if forward { Time::ANIMATION_STEP } else { Time::ZERO - Time::ANIMATION_STEP };
                self.step(replay.cursor_at(self.cursor.time + step), replay);
            }
            ModelAction::StepKeyFrame { forward } => {
                let guid = self.selected.or_else(|| session.player_at(self.cursor));
                let time = guid.and_then(|guid| key_frames::adjacent(session, guid, self.cursor.time, forward));
                time.into_iter().for_each(|time| self.step(replay.cursor_at(time), replay));
            }
            ModelAction::StepMessage { forward } => {
                if let Some(cursor) = self.adjacent_message(forward, replay).and_then(|id| replay.cursor_after(id)) {
                    // Among a filter's matches the next Use can be far away, so its target is brought into view.
                    match self.filter.is_some() && session.use_at(cursor).is_some() {
                        true => self.jump(cursor, None, replay),
                        false => self.step(cursor, replay),
                    }
                }
            }
            ModelAction::StepChange { forward } => {
                let change = self.selected.and_then(|guid| session.adjacent_change(guid, self.cursor, forward));
                change.into_iter().for_each(|change| self.step(change.cause.at, replay));
            }
            ModelAction::StepUse { forward } => self.step_use(forward, replay),
            ModelAction::JumpToEdge { forward } => {
                self.jump(replay.cursor_at(session.span()[usize::from(forward)]), None, replay)
            }
            ModelAction::StepHistory { forward } => {
                if let Some((cursor, selected)) = self.history[usize::from(forward)].pop() {
                    self.history[usize::from(!forward)].push((self.cursor, self.selected));
                    self.step(cursor, replay);
                    self.frame_requests += u64::from(std::mem::replace(&mut self.selected, selected) != selected);
                }
            }
            ModelAction::ToggleStayAtNewest => {
                self.playback.set_playing(false);
                self.playback.stays_at_newest ^= true;
            }
            ModelAction::TogglePlay if self.playback.stays_at_newest => self.playback.stays_at_newest = false,
            ModelAction::TogglePlay => {
                if !self.playback.is_playing() && self.cursor.time >= replay.end() && replay.is_complete() {
                    self.seek(replay.cursor_at(session.span()[0]), replay);
                }
                self.playback.set_playing(!self.playback.is_playing());
            }
            ModelAction::SetSpeed(speed) => self.playback.speed = speed,
            ModelAction::StepSpeed { forward } => self.playback.step_speed(forward),
            ModelAction::SetLoop(range) => self.playback.looped = range.filter(|[start, end]| start < end),
            ModelAction::MarkLoop { end } => {
                let whole = session.span();
                let time = self.cursor.time;
                let mut range = self.playback.looped.unwrap_or(whole);
                range[usize::from(end)] = time;
                if range[0] >= range[1] {
                    range[usize::from(!end)] = whole[usize::from(!end)];
                }
                self.playback.looped = Some(range).filter(|[start, end]| start < end);
            }
            ModelAction::TogglePauseOnMatch => self.playback.pauses_on_match ^= true,
            ModelAction::SetFilter(text) => self.set_filter(text, replay),
            ModelAction::TypeFilter(text) => self.type_filter(text, replay),
            ModelAction::SetSession(id) => {
                self.start_point = Some(super::StartPoint { session: Some(id), ..Default::default() });
                self.playback = Default::default();
            }
            ModelAction::ChangeNote(old, new) => return self.change_note(old, new),
            ModelAction::ToggleBookmark => {
                let old =
                    self.notes.all.iter().find(|note| note.cursor() == self.cursor && note.text.is_empty()).cloned();
                let new = old.is_none().then(|| Note::new(self.cursor, self.selected, String::new()));
                return self.change_note(old, new);
            }
        }
        Ok(())
    }

    fn change_note(&mut self, old: Option<Note>, new: Option<Note>) -> Result<(), String> {
        self.notes.change(old, new).map_err(|error| format!("The note is not saved yet. {error}"))
    }

    fn seek(&mut self, cursor: Cursor, replay: &Replay) {
        let time = cursor.time.clamp(Time::ZERO, replay.end());
        self.cursor = replay.settle(Cursor { time, ..cursor });
        self.packet = None;
        self.playback.stays_at_newest = false;
    }

    fn step(&mut self, cursor: Cursor, replay: &Replay) {
        self.playback.set_playing(false);
        self.seek(cursor, replay);
    }

    fn jump(&mut self, cursor: Cursor, entity: Option<Guid>, replay: &Replay) {
        let here = (self.cursor, self.selected);
        self.step(cursor, replay);
        let used = self.session(replay).use_at(self.cursor).map(|used| used.target);
        self.jumps += 1;
        self.use_jumps += u64::from(used.is_some());
        if let Some(entity) = entity.or(used) {
            self.frame_requests += u64::from(used.is_some() || self.selected != Some(entity));
            self.selected = Some(entity);
        }
        if here != (self.cursor, self.selected) {
            let [back, forward] = &mut self.history;
            back.drain(..back.len().saturating_sub(LONGEST_HISTORY));
            back.push(here);
            forward.clear();
        }
    }

    /// If the cursor lies between two messages, a step back goes to the earlier of them.
    fn adjacent_message(&self, forward: bool, replay: &Replay) -> Option<MessageId> {
        let rows = self.index.rows();
        if forward {
            return rows.after(self.cursor.message);
        }
        let row = rows.row_at(self.cursor.message)?;
        let is_on_it = replay.cursor_after(rows.ids[row]) == Some(self.cursor);
        Some(rows.ids[row.checked_sub(usize::from(is_on_it))?])
    }

    /// If the filter matches any Use, only matching Uses are visited.
    fn step_use(&mut self, forward: bool, replay: &Replay) {
        let uses = self.session(replay).uses();
        let matches = |id| self.index.rows().ids.binary_search(&id).is_ok();
        let narrows = self.filter.is_some() && uses.iter().any(|used| matches(used.cursor.message));
        let mut eligible = uses.iter().filter(|used| !narrows || matches(used.cursor.message));
        let found = match forward {
            true => eligible.find(|used| used.cursor > self.cursor),
            false => eligible.rfind(|used| used.cursor < self.cursor),
        };
        if let Some(used) = found {
            self.jump(used.cursor, Some(used.target), replay);
        }
    }

    /// Goes to the end of a growing capture. Once the session has fallen silent and another has begun, as when a
    /// client logs in again, it goes on in that one.
    fn go_to_newest(&mut self, replay: &Replay) {
        let [_, end] = self.session(replay).span();
        let latest = replay.transport_sessions().iter().rfind(|session| session.messages > 0);
        if let Some(latest) = latest.filter(|latest| latest.start > end) {
            self.set_session(latest.id, replay);
        }
        let session = self.session(replay);
        let player_before = session.player_at(self.cursor);
        self.cursor = replay.cursor_at(replay.end());
        self.packet = None;
        let player = session.player_at(self.cursor);
        if player != player_before && (self.selected.is_none() || self.selected == player_before) {
            self.selected = player;
            self.frame_requests += 1;
        }
        self.playback.stays_at_newest = !replay.is_complete();
    }

    /// Moves the cursor on if the replay is playing. `now` is the window's clock.
    pub(super) fn play(&mut self, replay: &Replay, now: f64) {
        if self.playback.stays_at_newest && self.start_point.is_none() {
            return self.go_to_newest(replay);
        }
        let Some(time) = self.playback.tick(self.cursor.time, now) else { return };
        let mut next = if time == self.cursor.time { self.cursor } else { replay.cursor_at(time) };
        if let Some(rows) = self.index.matching.as_ref().filter(|_| self.playback.pauses_on_match) {
            let hit = rows.after(self.cursor.message).filter(|&hit| hit <= next.message);
            if let Some(hit) = hit.and_then(|hit| replay.cursor_after(hit)) {
                return self.step(hit, replay);
            }
            // Wait for the filter to catch up, or a match could be missed.
            if rows.reached < next.message {
                next = self.cursor;
            }
        }
        self.seek(next, replay);
        if time >= replay.end() && replay.is_complete() && self.playback.looped.is_none() {
            self.playback.set_playing(false);
        }
    }
}
