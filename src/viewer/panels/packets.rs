//! The list of packets.

use eframe::egui::Ui;

use super::message_menu::packet_copy_menu;
use super::messages::arrow;
use crate::export::packet_contents;
use crate::transport::{ChecksumStatus, Packet, PacketOutline};
use crate::types::{Direction, MessageId};
use crate::viewer::action::{Action, ModelAction};
use crate::viewer::background_query::BackgroundQuery;
use crate::viewer::panels::Pane;
use crate::viewer::task::{ScanProgress, Task};
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, ColumnReader, Row, Table, TableOptions, hint};
use crate::world::Replay;

const COLUMNS: [Column; 9] = [
    Column::number("Frame", 62.0),
    Column::number("Time", 70.0),
    Column::fixed("", 16.0),
    Column::fixed("Server", 150.0).hidden_below(760.0),
    Column::number("Sequence", 70.0).hidden_below(480.0),
    Column::number("Size", 44.0).hidden_below(560.0),
    Column::fixed("Flags", 60.0).hidden_below(1200.0),
    Column::fixed("Checksum", 82.0),
    Column::flexible("Contents", 1.0),
];
/// Packets in one step of the scan.
const PACKETS_PER_STEP: usize = 4000;

#[derive(Default)]
pub(super) struct Packets {
    table: Table,
    /// The indices of the session's packets. With a filter, only of those that match.
    rows: BackgroundQuery<u64, u32>,
    /// The last pass in which the panel was on the screen.
    shown_in: Option<u64>,
}

impl Packets {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let model = view.model;
        let replay = view.replay;
        if replay.packet_count() == 0 && replay.message_count() > 0 {
            return hint(ui, "A log of whole messages has no packets.");
        }
        // Whoever turns to this panel means ↓ for the next packet, and not for the next message.
        let pass = ui.ctx().cumulative_pass_nr();
        if self.shown_in.replace(pass).is_none_or(|last| last + 1 < pass) {
            self.table.take_keyboard();
        }
        let rows = self.rows.results(model.generation, || find(view));
        if rows.is_empty() {
            return hint(ui, if model.filter.is_some() { "No packet matches the filter." } else { "No packets." });
        }
        let message = replay.raw_message(view.cursor.message).filter(|(header, _)| header.time == view.cursor.time);
        let frame = message.map_or_else(|| replay.frame_at(view.cursor.time), |(header, _)| header.frame);
        let seen = model.packet.map_or_else(|| replay.packets_through(frame), |index| index + 1);
        let current = rows.partition_point(|&index| (index as usize) < seen).checked_sub(1);
        let reader = |column| column_reader(view, rows.clone(), column);
        let options = TableOptions { column_reader: Some(&reader), ..TableOptions::default() };
        let table = self.table.listing(model.generation).following(model.jumps);
        table.show_with(ui, &COLUMNS, rows.len(), current, options, |row| {
            let index = rows[row.index] as usize;
            replay.packet(index).into_iter().for_each(|packet| draw(row, view, &packet, index < seen));
            if row.clicked() {
                view.ask(ModelAction::InspectPacket(index));
            }
            if row.clicked() && row.response.clicked() {
                view.ask(Action::Reveal(Pane::Detail));
            }
        });
    }
}

fn find(view: &View<'_>) -> Task<Vec<u32>> {
    let session = view.model.session;
    let filter = view.model.filter.clone();
    let mut next = 0;
    view.model.workers.scan(&view.model.document.replay, move |replay: &Replay| {
        let matcher = filter.as_ref().map(|filter| filter.on(replay));
        let is_listed = |packet: Packet<'_>| {
            packet.session == session && matcher.as_ref().is_none_or(|matcher| matcher.packet(packet))
        };
        let range = next..replay.packet_count().min(next + PACKETS_PER_STEP);
        next = range.end;
        let found: Vec<_> =
            range.filter(|&index| replay.packet(index).is_some_and(is_listed)).map(|it| it as u32).collect();
        ScanProgress { found: (!found.is_empty()).then_some(found), more: next < replay.packet_count() }
    })
}

/// A packet's text in each column.
fn cells(replay: &Replay, packet: &Packet<'_>) -> [String; COLUMNS.len()] {
    let outline = PacketOutline::of(packet.bytes, false);
    let messages = replay.messages_of_frame(packet.frame).filter_map(|id| replay.raw_message(MessageId(id)));
    let names: Vec<_> =
        messages.map(|(header, bytes)| replay.schema().identify(header.direction, bytes).name()).collect();
    [
        packet.frame.to_string(),
        packet.time.to_string(),
        arrow(packet.direction).to_owned(),
        if packet.direction == Direction::ToServer { packet.target } else { packet.source }.to_string(),
        outline.sequence.map(|number| number.to_string()).unwrap_or_default(),
        packet.bytes.len().to_string(),
        outline.flag_names().join(" "),
        packet.checksum.to_string(),
        packet_contents(&outline, packet.duplicate, &names),
    ]
}

/// Reads one column of the listed packets, for a sort on another thread.
fn column_reader(view: &View<'_>, indices: Vec<u32>, column: usize) -> ColumnReader {
    let shared = view.model.document.replay.clone();
    Box::new(move |rows| {
        let replay = shared.read();
        let text = |packet| std::mem::take(&mut cells(&replay, &packet)[column]);
        indices[rows].iter().map(|&index| replay.packet(index as usize).map(text).unwrap_or_default()).collect()
    })
}

fn draw(row: &mut Row<'_>, view: &View<'_>, packet: &Packet<'_>, has_come: bool) {
    let palette = view.palette;
    let text_colour = if has_come { palette.text } else { palette.weak };
    let is_invalid = packet.checksum == ChecksumStatus::Invalid;
    let [frame, time, direction, server, sequence, size, flags, checksum, contents] = cells(view.replay, packet);
    row.mono(frame, palette.weak);
    row.mono(time, text_colour);
    row.mono(direction, palette.direction(packet.direction));
    row.mono(server, palette.weak);
    row.mono(sequence, text_colour);
    row.mono(size, palette.weak);
    row.text(flags, palette.weak);
    row.text(checksum, if is_invalid { palette.error } else { palette.weak });
    row.text(contents, if packet.duplicate { palette.weak } else { text_colour });
    if is_invalid {
        row.flag(palette.error);
    }
    row.response.context_menu(|ui| menu(ui, view, packet));
}

fn menu(ui: &mut Ui, view: &View<'_>, packet: &Packet<'_>) {
    let outline = PacketOutline::of(packet.bytes, false);
    let mut filter = |label: &str, text| _ = view.button(ui, label, ModelAction::SetFilter(text));
    filter("Filter by this frame", format!("frame == {}", packet.frame));
    if let Some(sequence) = outline.sequence {
        filter("Filter by this sequence", format!("sequence == {sequence} && source == \"{}\"", packet.source));
    }
    for name in outline.sections.keys() {
        filter(&format!("Filter by {name}"), format!("sections == {name}"));
    }
    ui.separator();
    packet_copy_menu(ui, view, packet);
}
