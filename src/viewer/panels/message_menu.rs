//! The menus that copy a message or a packet to the clipboard.

use eframe::egui::Ui;

use super::field_lines::{FieldLine, Radix, text_of};
use crate::analysis::Warnings;
use crate::export::{JsonLines, MessageStyle};
use crate::protocol::{MessageView, Secrets};
use crate::transport::dissect::Dissection;
use crate::transport::{Packet, dissect};
use crate::types::{Cursor, MessageHeader};
use crate::viewer::view::View;
use crate::viewer::widgets::{copy_button, hex_dump};

pub(super) fn copy_menu(ui: &mut Ui, view: &View<'_>, header: &MessageHeader, message: &MessageView<'_>) {
    let secrets = view.model.secrets;
    let at = Cursor { time: header.time, message: header.id };
    let root = message.tree(secrets).root;
    copy_button(ui, "Copy as JSON", || json(view, *header));
    copy_button(ui, "Copy as text", || {
        let lines = text_of(&FieldLine::of_message(&root, view, at, Radix::Auto));
        format!("{} {} at {:.6} s, frame {}\n{lines}", message.name(), header.direction, header.time, header.frame)
    });
    copy_button(ui, "Copy as hex", || hex_dump(&message.bytes(secrets)));
    let places = [Some(&root), root.get("position"), root.get("physics.position"), root.get("movement.goal")];
    if let Some(position) = places.into_iter().flatten().find_map(|node| node.position()) {
        copy_button(ui, "Copy its position as @teleloc", || position.teleloc());
    }
}

pub(super) fn packet_copy_menu(ui: &mut Ui, view: &View<'_>, packet: &Packet<'_>) {
    copy_button(ui, "Copy as text", || text_of(&FieldLine::of_packet(&dissect_for_show(view, packet).fields)));
    copy_button(ui, "Copy as hex", || hex_dump(&dissect_for_show(view, packet).bytes));
}

/// A packet's fields and bytes, with its secrets masked unless they are asked for.
pub(super) fn dissect_for_show(view: &View<'_>, packet: &Packet<'_>) -> Dissection {
    let mut dissection = dissect(packet.bytes, view.model.secrets == Secrets::Shown);
    dissection.show_messages(packet.bytes, |message| {
        view.replay.schema().identify(packet.direction, message).bytes(Secrets::Masked).into_owned()
    });
    dissection
}

/// The message's line of `messages --json`, indented.
fn json(view: &View<'_>, header: MessageHeader) -> String {
    let style = MessageStyle { schema: view.replay.schema(), secrets: view.model.secrets, bytes: false };
    let (file, start) = (view.model.document.source.name(), view.replay.start_clock());
    let mut line = Vec::new();
    let message = view.replay.raw_message(header.id).into_iter();
    JsonLines::new(style).write(file, start, message, &mut Warnings::default(), &mut line);
    format!("{:#}", serde_json::from_slice::<serde_json::Value>(&line).unwrap_or_default())
}
