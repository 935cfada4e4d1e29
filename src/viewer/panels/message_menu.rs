//! The menu that copies a message to the clipboard.

use eframe::egui::Ui;

use super::field_lines::{FieldLine, Radix, text_of};
use crate::protocol::{MessageView, Secrets};
use crate::types::{Cursor, MessageHeader};
use crate::viewer::view::View;
use crate::viewer::widgets::{copy_button, hex_dump};

pub(super) fn copy_menu(ui: &mut Ui, view: &View<'_>, header: &MessageHeader, message: &MessageView<'_>) {
    let secrets = view.model.secrets;
    let at = Cursor { time: header.time, message: header.id };
    let root = message.tree(secrets).root;
    copy_button(ui, "Copy as JSON", || json(header, message, secrets));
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

/// The keys are those of `messages --json`.
fn json(header: &MessageHeader, message: &MessageView<'_>, secrets: Secrets) -> String {
    let mut fields = Vec::new();
    let decoded = message.write_json(&mut fields, secrets);
    let hex = |code: u32| format!("0x{code:04X}");
    let whole = serde_json::json!({
        "index": header.id,
        "frame": header.frame,
        "slot": header.slot,
        "time": header.time,
        "session": header.session,
        "direction": header.direction,
        "opcode": hex(message.code.opcode()),
        "subtype": message.code.subtype().map(hex),
        "name": message.name(),
        "size": message.bytes(secrets).len(),
        "unread": decoded.unread,
        "error": decoded.error.map(|error| error.to_string()),
        "fields": serde_json::from_slice::<serde_json::Value>(&fields).ok(),
    });
    format!("{whole:#}")
}
