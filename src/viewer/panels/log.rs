//! Chat, combat and notices, as sentences.

use eframe::egui::{self, Color32, Ui};

use crate::analysis::{EntryKind, LogEntry, LogTopic};
use crate::viewer::action::ModelAction;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Table, hint, toolbar};

const COLUMNS: [Column; 3] =
    [Column::number("Time", 70.0), Column::fixed("Topic", 62.0).hidden_below(520.0), Column::flexible("Sentence", 1.0)];
/// How many entries are sifted in a frame.
const ENTRIES_PER_FRAME: usize = 20_000;
/// A sentence of more bytes than this is also shown whole, beneath the list.
const LONG_SENTENCE: usize = 60;

pub(super) struct Log {
    table: Table,
    /// Whether each of [`LogTopic::ALL`] is listed.
    topics: [bool; 4],
    listing: Listing,
}

/// The entries that the topics and the filter let through.
#[derive(Default)]
struct Listing {
    /// The topics and the model's generation that it is for.
    key: ([bool; 4], u64),
    places: Vec<usize>,
    /// How many entries have been looked at.
    sifted: usize,
}

impl Default for Log {
    fn default() -> Self {
        let topics = LogTopic::ALL.map(|topic| topic != LogTopic::Effects);
        Self { table: Table::default(), topics, listing: Listing::default() }
    }
}

impl Log {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        toolbar(ui, |ui| {
            for (topic, is_listed) in LogTopic::ALL.iter().zip(&mut self.topics) {
                ui.checkbox(is_listed, format!("{topic:?}"));
            }
        });
        self.sift(ui, view);
        let log = &view.model.index.log;
        let Listing { places, sifted, .. } = &self.listing;
        if places.is_empty() {
            let is_done = *sifted == log.entries.len() && log.reached.0 >= view.replay.message_count();
            return match (&view.model.filter, is_done) {
                (_, false) => hint(ui, "Looking…"),
                (Some(_), true) => hint(ui, "Nothing on these topics matches the filter."),
                (None, true) => hint(ui, "This session has nothing on these topics."),
            };
        }
        let sentence = |entry: &LogEntry| entry.sentence(view.session, view.model.secrets);
        let current = places.partition_point(|&place| log.entries[place].at <= view.cursor).checked_sub(1);
        let chosen = current.map(|row| &log.entries[places[row]]).filter(|entry| entry.at == view.cursor);
        if let Some(text) = chosen.map(sentence).filter(|text| text.len() > LONG_SENTENCE) {
            let frame = egui::Frame::NONE.fill(view.palette.stripe).inner_margin(egui::Margin::symmetric(8, 4));
            let height = ui.available_height() * 0.35;
            egui::Panel::bottom("sentence").frame(frame).resizable(false).show(ui, |ui| {
                egui::ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height)
                    .show(ui, |ui| ui.label(text));
            });
        }
        self.table.listing(self.listing.key).following(view.model.jumps).show(
            ui,
            &COLUMNS,
            places.len(),
            current,
            |row| {
                let entry = &log.entries[places[row.index]];
                row.mono(entry.at.time, view.text_colour(entry.at));
                row.text(format!("{:?}", entry.topic()), view.palette.weak);
                row.text(sentence(entry), colour(view, entry));
                if row.clicked() {
                    let player = view.session.player_at(entry.at);
                    let is_there = |guid| Some(guid) != player && view.session.may_be_present(guid, entry.at);
                    view.ask(ModelAction::Jump(
                        entry.at,
                        entry.source.into_iter().chain(entry.target).find(|&guid| is_there(guid)),
                    ));
                }
            },
        );
    }

    fn sift(&mut self, ui: &Ui, view: &View<'_>) {
        let key = (self.topics, view.model.generation);
        if self.listing.key != key {
            self.listing = Listing { key, ..Listing::default() };
        }
        let Listing { places, sifted, .. } = &mut self.listing;
        let matching = view.model.index.matching.as_ref();
        let unsifted = view.model.index.log.entries[*sifted..].iter();
        let mut ready = unsifted.take_while(|entry| matching.is_none_or(|rows| entry.at.message <= rows.reached));
        for entry in ready.by_ref().take(ENTRIES_PER_FRAME) {
            let matches = || matching.is_none_or(|rows| rows.ids.binary_search(&entry.at.message).is_ok());
            places.extend((self.topics[entry.topic() as usize] && matches()).then_some(*sifted));
            *sifted += 1;
        }
        if ready.next().is_some() {
            ui.ctx().request_repaint();
        }
    }
}

fn colour(view: &View<'_>, entry: &LogEntry) -> Color32 {
    let palette = view.palette;
    match entry.kind {
        _ if entry.at > view.cursor => palette.weak,
        EntryKind::Hit { .. } | EntryKind::Death if entry.target == view.session.player_at(entry.at) => palette.error,
        EntryKind::Hit { .. } | EntryKind::Death => palette.warning,
        _ if entry.topic() == LogTopic::Chat => palette.good,
        _ if entry.topic() == LogTopic::Effects => palette.hook,
        _ => palette.text,
    }
}
