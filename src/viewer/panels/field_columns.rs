//! The columns that the user has added to the list of messages. A cell holds what `messages --csv --fields` gives.

use eframe::egui::Ui;

use crate::analysis::{Filter, Summarizer};
use crate::export::{Columns, JsonLines, MainEntity, MessageRow, MessageStyle};
use crate::protocol::Secrets;
use crate::types::{Cursor, MessageHeader, printable};
use crate::viewer::action::{Action, Question};
use crate::viewer::model::Model;
use crate::viewer::saved::SettingsChange;
use crate::viewer::view::View;
use crate::viewer::widgets::ColumnReader;
use crate::world::Replay;

/// Some columns, with all that filling them takes on any thread.
pub(in crate::viewer) struct FieldColumns {
    pub(in crate::viewer) columns: Columns,
    /// Finds a message's entity, if a column is about that.
    summarizer: Option<Summarizer>,
    file: String,
    secrets: Secrets,
}

/// A name is looked up among the messages that the filter can match, as on the command line.
fn filter_in_force(model: &Model, replay: &Replay) -> Option<Filter> {
    model.filter.clone().or_else(|| Filter::parse("", replay.schema()).ok())
}

/// Says what is wrong with the name of a new column.
pub(in crate::viewer) fn check_column(name: &str, model: &Model) -> Result<(), String> {
    filter_in_force(model, &model.document.replay.read()).map_or(Ok(()), |filter| Columns::check(name, &filter))
}

pub(super) fn title(name: &str) -> &str {
    name.strip_prefix("fields.").unwrap_or(name)
}

impl FieldColumns {
    pub(in crate::viewer) fn new(
        model: &Model,
        replay: &Replay,
        names: &[String],
        resolve: fn(&[String], &Filter) -> Columns,
    ) -> Self {
        let columns = filter_in_force(model, replay).map(|filter| resolve(names, &filter)).unwrap_or_default();
        let summarizer = columns.needs_entities().then(|| Summarizer::new(replay.schema()));
        Self { columns, summarizer, file: model.document.source.name().to_owned(), secrets: model.secrets }
    }

    pub(in crate::viewer) fn row<'a>(
        &self,
        replay: &'a Replay,
        header: MessageHeader,
        bytes: &'a [u8],
    ) -> MessageRow<'a> {
        let guid = self.summarizer.as_ref().and_then(|summarizer| summarizer.summarize(replay, &header, bytes).entity);
        let entity = guid.map(|guid| {
            let at = Cursor { time: header.time, message: header.id };
            let description = replay.session_or_empty(header.session).description_at(guid, at);
            MainEntity { guid, name: description.map(|it| &*it.name), wcid: description.map(|it| it.wcid) }
        });
        (header, bytes, entity)
    }

    /// Gives a function from a message to its cells.
    pub(super) fn cells<'a>(&'a self, replay: &'a Replay) -> impl Fn(MessageHeader, &'a [u8]) -> Vec<String> {
        let style = MessageStyle { schema: replay.schema(), secrets: self.secrets, bytes: self.columns.needs_bytes() };
        let json = (!self.columns.is_empty()).then(|| JsonLines::new(style));
        move |header, bytes| {
            let texts =
                |json| self.columns.texts(json, &self.file, replay.start_clock(), self.row(replay, header, bytes));
            json.as_ref().map(texts).unwrap_or_default()
        }
    }
}

/// Reads one of them for the listed messages, for a sort on another thread.
pub(super) fn reader(view: &View<'_>, place: usize) -> ColumnReader {
    let column = FieldColumns::new(view.model, view.replay, &view.settings.columns[place..=place], Columns::lenient);
    let ids = view.model.index.rows().ids.clone();
    let shared = view.model.document.replay.clone();
    Box::new(move |rows| {
        let replay = shared.read();
        let cells = column.cells(&replay);
        let text = |&id| replay.raw_message(id).and_then(|(header, bytes)| cells(header, bytes).pop());
        ids[rows].iter().map(|id| text(id).unwrap_or_default()).collect()
    })
}

/// For the menu of a column's title.
pub(super) fn menu(ui: &mut Ui, view: &View<'_>) {
    view.button(ui, "Add a field as a column…", Action::Ask(Question::ColumnPath));
    for name in &view.settings.columns {
        let label = format!("Remove the column {}", printable(title(name)));
        view.button(ui, &label, SettingsChange::RemoveColumn(name.clone()));
    }
}
