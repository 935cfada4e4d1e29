//! The menu that copies a message to the clipboard.

use eframe::egui::Ui;

use super::field_lines::{FieldLine, Radix, text_of};
use crate::analysis::Warnings;
use crate::export::{JsonLines, MessageStyle};
use crate::protocol::MessageView;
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

/// The message's line of `messages --json`, indented.
fn json(view: &View<'_>, header: MessageHeader) -> String {
    let style = MessageStyle { schema: view.replay.schema(), secrets: view.model.secrets, bytes: false };
    let (file, start) = (view.model.document.source.name(), view.replay.start_clock());
    let mut line = Vec::new();
    let message = view.replay.raw_message(header.id).into_iter();
    JsonLines::new(style).write(file, start, message, &mut Warnings::default(), &mut line);
    format!("{:#}", serde_json::from_slice::<serde_json::Value>(&line).unwrap_or_default())
}
