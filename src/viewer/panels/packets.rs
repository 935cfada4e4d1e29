//! The list of packets.

use eframe::egui::Ui;

use super::messages::arrow;
use crate::export::packet_contents;
use crate::transport::{ChecksumStatus, Packet, PacketOutline};
use crate::types::{Direction, MessageId};
use crate::viewer::action::{Action, ModelAction};
use crate::viewer::background_query::BackgroundQuery;
use crate::viewer::panels::Pane;
use crate::viewer::task::{ScanProgress, Task};
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Row, Table, hint};
use crate::world::Replay;

const COLUMNS: [Column; 8] = [
    Column::number("Frame", 62.0),
    Column::number("Time", 70.0),
    Column::fixed("", 16.0),
    Column::fixed("Server", 150.0).hidden_below(760.0),
    Column::number("Sequence", 70.0).hidden_below(480.0),
    Column::number("Size", 44.0).hidden_below(560.0),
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
}

impl Packets {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let model = view.model;
        let replay = view.replay;
        if replay.packet_count() == 0 && replay.message_count() > 0 {
            return hint(ui, "A log of whole messages has no packets.");
        }
        let rows = self.rows.results(model.generation, || find(view));
        if rows.is_empty() {
            return hint(ui, if model.filter.is_some() { "No packet matches the filter." } else { "No packets." });
        }
        let message = replay.raw_message(view.cursor.message).filter(|(header, _)| header.time == view.cursor.time);
        let frame = message.map_or_else(|| replay.frame_at(view.cursor.time), |(header, _)| header.frame);
        let seen = model.packet.map_or_else(|| replay.packets_through(frame), |index| index + 1);
        let current = rows.partition_point(|&index| (index as usize) < seen).checked_sub(1);
        self.table.show(ui, &COLUMNS, rows.len(), current, |row| {
            let index = rows[row.index] as usize;
            replay.packet(index).into_iter().for_each(|packet| draw(row, view, &packet, index < seen));
            if row.response.clicked() {
                view.ask(ModelAction::InspectPacket(index));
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

fn draw(row: &mut Row<'_>, view: &View<'_>, packet: &Packet<'_>, has_come: bool) {
    let palette = view.palette;
    let text_colour = if has_come { palette.text } else { palette.weak };
    let outline = PacketOutline::of(packet.bytes, false);
    let replay = view.replay;
    let messages = replay.messages_of_frame(packet.frame).filter_map(|id| replay.raw_message(MessageId(id)));
    let names: Vec<_> =
        messages.map(|(header, bytes)| view.replay.schema().identify(header.direction, bytes).name()).collect();
    row.mono(packet.frame, palette.weak);
    row.mono(packet.time, text_colour);
    row.mono(arrow(packet.direction), palette.direction(packet.direction));
    row.mono(if packet.direction == Direction::ToServer { packet.target } else { packet.source }, palette.weak);
    row.mono(outline.sequence.map(|number| number.to_string()).unwrap_or_default(), text_colour);
    row.mono(packet.bytes.len(), palette.weak);
    row.text(packet.checksum, if packet.checksum == ChecksumStatus::Invalid { palette.error } else { palette.weak });
    row.text(
        packet_contents(&outline, packet.duplicate, &names),
        if packet.duplicate { palette.weak } else { text_colour },
    );
    if packet.checksum == ChecksumStatus::Invalid {
        row.flag(palette.error);
    }
}
