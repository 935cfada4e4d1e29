//! The list of messages.

use eframe::egui::Ui;

use super::field_columns::{self, FieldColumns};
use super::message_menu::copy_menu;
use crate::analysis::{Summarizer, Summary, filter_by};
use crate::export::Columns;
use crate::protocol::MessageView;
use crate::types::{Cursor, Direction, MessageHeader, Severity};
use crate::viewer::action::{Action, ModelAction};
use crate::viewer::labels::entity_label;
use crate::viewer::panels::Pane;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, ColumnReader, Row, Table, TableOptions, hint};
use crate::world::Replay;

/// The user's own columns stand before the last of these.
const COLUMNS: [Column; 9] = [
    Column::number("No.", 62.0).hidden_below(520.0),
    Column::number("Frame", 62.0).hidden_below(700.0),
    Column::number("Time", 56.0),
    Column::fixed("", 16.0),
    Column::fixed("Code", 56.0).hidden_below(820.0),
    Column::fixed("Type", 96.0),
    Column::fixed("Entity", 64.0),
    Column::number("Size", 44.0).hidden_below(900.0),
    Column::flexible("Summary", 1.0),
];

const FIRST_FIELD: usize = COLUMNS.len() - 1;

#[derive(Default)]
pub(super) struct Messages {
    /// With the names and the generation of the model that they were made for.
    fields: Option<(Vec<String>, u64, FieldColumns)>,
    pub(super) table: Table,
    summarizer: Option<Summarizer>,
}

pub(super) fn arrow(direction: Direction) -> &'static str {
    match direction {
        Direction::ToServer => "▲",
        Direction::ToClient => "▼",
    }
}

impl Messages {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let rows = view.model.index.rows();
        if rows.ids.is_empty() {
            let is_done = rows.reached.0 >= view.replay.message_count();
            return match (&view.model.filter, is_done) {
                (_, false) => hint(ui, "Looking…"),
                (Some(_), true) => hint(ui, "No message matches the filter."),
                (None, true) => hint(ui, "This session has no messages."),
            };
        }
        let summarizer = self.summarizer.get_or_insert_with(|| Summarizer::new(view.replay.schema()));
        let names = &view.settings.columns;
        let mut columns = COLUMNS.to_vec();
        columns
            .splice(FIRST_FIELD..FIRST_FIELD, names.iter().map(|name| Column::fixed(field_columns::title(name), 48.0)));
        let generation = view.model.generation;
        self.fields.take_if(|fields| (&fields.0, fields.1) != (names, generation));
        let make = || (names.clone(), generation, FieldColumns::new(view.model, view.replay, names, Columns::lenient));
        let cells = self.fields.get_or_insert_with(make).2.cells(view.replay);
        let reader = |column: usize| match column.checked_sub(FIRST_FIELD).filter(|&place| place < names.len()) {
            Some(place) => field_columns::reader(view, place),
            None => column_reader(view, column.min(FIRST_FIELD)),
        };
        let menu = |ui: &mut Ui| field_columns::menu(ui, view);
        let options = TableOptions { column_reader: Some(&reader), header_menu: Some(&menu), is_main: true };
        let table = self.table.listing(view.model.generation).following(view.model.jumps);
        table.show_with(ui, &columns, rows.ids.len(), rows.row_at(view.cursor.message), options, |row| {
            if let Some((header, bytes)) = view.replay.raw_message(rows.ids[row.index]) {
                draw(
                    row,
                    view,
                    &header,
                    bytes,
                    summarizer.summarize(view.replay, &header, bytes),
                    cells(header, bytes),
                );
            }
        });
    }
}

/// Reads one column of the listed messages, for a sort on another thread.
fn column_reader(view: &View<'_>, column: usize) -> ColumnReader {
    let ids = view.model.index.rows().ids.clone();
    let shared = view.model.document.replay.clone();
    let summarizer = Summarizer::new(view.replay.schema());
    Box::new(move |rows| {
        let replay = shared.read();
        let text = |(header, bytes)| sort_text(&replay, &summarizer, &header, bytes, COLUMNS[column].title());
        ids[rows].iter().map(|&id| replay.raw_message(id).map(text).unwrap_or_default()).collect()
    })
}

fn sort_text(replay: &Replay, summarizer: &Summarizer, header: &MessageHeader, bytes: &[u8], title: &str) -> String {
    let message = || replay.schema().identify(header.direction, bytes);
    let summary = || summarizer.summarize(replay, header, bytes);
    match title {
        "No." | "Time" => header.id.to_string(),
        "Frame" => header.frame.to_string(),
        "Code" => code(&message()),
        "Type" => type_name(&message()),
        "Entity" => {
            let at = Cursor { time: header.time, message: header.id };
            let label = |guid| entity_label(replay.session_or_empty(header.session), guid, at);
            summary().entity.map(label).unwrap_or_default()
        }
        "Size" => bytes.len().to_string(),
        "Summary" => summary().text,
        _ => arrow(header.direction).to_owned(),
    }
}

fn code(message: &MessageView<'_>) -> String {
    format!("0x{:04X}", message.code.subtype().unwrap_or(message.code.opcode()))
}

fn type_name(message: &MessageView<'_>) -> String {
    if message.kind.is_some() { message.name().to_owned() } else { format!("Unknown {}", code(message)) }
}

fn draw(
    row: &mut Row<'_>,
    view: &View<'_>,
    header: &MessageHeader,
    bytes: &[u8],
    summary: Summary,
    fields: Vec<String>,
) {
    let palette = view.palette;
    let at = Cursor { time: header.time, message: header.id };
    let text_colour = view.text_colour(at);
    let message = view.replay.schema().identify(header.direction, bytes);
    let decoded = message.validate();
    let handling = view.session.apply_outcome(header.id).map(|outcome| outcome.handling);
    let remark = match &decoded.error {
        Some(_) => Some(("cannot be decoded", Severity::Error)),
        None if message.kind.is_some() && decoded.unread > 0 => Some(("unread bytes", Severity::Warning)),
        None => handling.map(|handling| (handling.label(), view.model.index.severity(header))),
    };
    row.mono(header.id, palette.weak);
    row.mono(header.frame, palette.weak);
    row.mono(header.time, text_colour);
    row.mono(arrow(header.direction), palette.direction(header.direction));
    row.mono(code(&message), palette.weak);
    row.text(type_name(&message), text_colour);
    let is_selected = summary.entity.is_some() && summary.entity == view.model.selected;
    row.text(
        summary.entity.map(|guid| view.label(guid, at)).unwrap_or_default(),
        if is_selected { palette.accent } else { text_colour },
    );
    row.mono(bytes.len(), palette.weak);
    fields.into_iter().for_each(|text| _ = row.mono(text, text_colour));
    match remark {
        Some((remark, severity)) => {
            row.text(format!("[{remark}] {}", summary.text), palette.severity(severity));
            if severity > Severity::Note {
                row.flag(palette.severity(severity));
            }
        }
        None => _ = row.text(&summary.text, text_colour),
    }
    if row.response.double_clicked() {
        view.ask(ModelAction::FrameEntity(summary.entity));
        view.ask(Action::Reveal(Pane::Detail));
    } else if row.clicked() {
        view.ask(ModelAction::Jump(at, None));
    }
    row.response.context_menu(|ui| {
        view.button(
            ui,
            "Filter by this type",
            ModelAction::SetFilter(filter_by(&message, &message.tree(view.model.secrets).root)),
        );
        copy_menu(ui, view, header, &message);
        if let Some(guid) = summary.entity {
            ui.separator();
            view.entity_menu(ui, guid);
        }
    });
}
