//! What a panel is given: the replay at the cursor, and a way to ask for changes.

use std::cell::{OnceCell, RefCell};

use eframe::egui::{self, RichText, Ui};

use super::action::{Action, ModelAction};
use super::client_check::{ClientCheck, ClientOutcome};
use super::labels::{entity_label, entity_name};
use super::model::Model;
use super::plot::Plot;
use super::saved::Settings;
use super::theme::Palette;
use super::widgets::copy_button;
use crate::regression::Comparison;
use crate::types::{Cursor, Guid, Time};
use crate::world::{Cause, EntityState, Replay, Session};

pub(super) struct View<'a> {
    pub(super) model: &'a Model,
    pub(super) settings: &'a Settings,
    pub(super) replay: &'a Replay,
    pub(super) session: Session<'a>,
    pub(super) cursor: Cursor,
    pub(super) palette: &'static Palette,
    /// What the differences panel last compared with.
    pub(super) comparison: Option<&'a Comparison>,
    /// The run of `--client` or `--states`.
    pub(super) client: Option<&'a ClientCheck>,
    selected: OnceCell<Option<EntityState>>,
    actions: RefCell<Vec<Action>>,
}

impl<'a> View<'a> {
    pub(super) fn new(
        model: &'a Model,
        settings: &'a Settings,
        replay: &'a Replay,
        comparison: Option<&'a Comparison>,
        ui: &Ui,
    ) -> Self {
        let session = model.session(replay);
        let cursor = model.cursor;
        let palette = Palette::of(ui);
        Self {
            model,
            settings,
            replay,
            session,
            cursor,
            palette,
            comparison,
            client: None,
            selected: OnceCell::new(),
            actions: RefCell::default(),
        }
    }

    pub(super) fn ask(&self, action: impl Into<Action>) {
        self.actions.borrow_mut().push(action.into());
    }

    pub(super) fn into_actions(self) -> Vec<Action> {
        self.actions.into_inner()
    }

    /// How the user's client came out on this session, once it has run.
    pub(super) fn client_outcome(&self) -> Option<&'a ClientOutcome> {
        self.client?.outcome(self.model.session)
    }

    /// The selected entity, if it exists at the cursor.
    pub(super) fn selected(&self) -> Option<&EntityState> {
        self.selected.get_or_init(|| self.session.entity_at(self.model.selected?, self.cursor)).as_ref()
    }

    /// The name that an entity had at a cursor, or else the first that it will get.
    pub(super) fn name_at(&self, guid: Guid, cursor: Cursor) -> Option<String> {
        entity_name(self.session, guid, cursor)
    }

    /// An entity's name, or else its guid.
    pub(super) fn label(&self, guid: Guid, cursor: Cursor) -> String {
        entity_label(self.session, guid, cursor)
    }

    /// The local wall clock at a time.
    pub(super) fn clock(&self, time: Time, format: &str) -> String {
        self.replay.shown_clock(time).with_timezone(&chrono::Local).format(format).to_string()
    }

    /// A link that jumps to what set a value.
    pub(super) fn cause_link(&self, ui: &mut Ui, cause: &Cause) {
        let named = self.replay.name_cause(cause);
        let link = ui.link(RichText::new(format!("{} at {}", named.brief(), named.time)).small());
        if link.on_hover_text(named.to_string()).clicked() {
            self.ask(ModelAction::Jump(cause.at, None));
        }
    }

    /// A link that selects an entity.
    pub(super) fn entity_link(&self, ui: &mut Ui, guid: Guid) {
        let link = ui.link(self.label(guid, self.cursor)).on_hover_text(guid.to_string());
        link.context_menu(|ui| self.entity_menu(ui, guid));
        if link.clicked() {
            self.ask(ModelAction::FrameEntity(Some(guid)));
        }
    }

    pub(super) fn entity_menu(&self, ui: &mut Ui, guid: Guid) {
        let pin = if self.model.pinned.contains(&guid) { "Unpin from the timeline" } else { "Pin to the timeline" };
        self.button(ui, "Select and frame", ModelAction::FrameEntity(Some(guid)));
        self.button(ui, pin, ModelAction::TogglePin(guid));
        Plot::vital_buttons(ui, self, guid);
        self.button(ui, "Filter by this entity", ModelAction::SetFilter(format!("entity == {guid}")));
        copy_button(ui, "Copy the guid", || guid.to_string());
        if let Some(position) = self.session.position_at(guid, self.cursor) {
            copy_button(ui, "Copy the position as @teleloc", || position.teleloc());
        }
    }

    pub(super) fn button(&self, ui: &mut Ui, label: &str, action: impl Into<Action>) -> egui::Response {
        let response = ui.button(label);
        if response.clicked() {
            self.ask(action);
        }
        response
    }

    /// The colour for a row's text. A row after the cursor has not happened yet, so it is dimmed.
    pub(super) fn text_colour(&self, at: Cursor) -> egui::Color32 {
        if at <= self.cursor { self.palette.text } else { self.palette.weak }
    }
}
