//! One message or packet in full: what became of it, what it changed, its fields and its bytes.

mod field_tree;

use eframe::egui::{self, RichText, Ui};
use field_tree::FieldTree;

use super::field_lines::{FieldLine, Radix};
use super::message_menu::{copy_menu, dissect_for_show, packet_copy_menu};
use crate::analysis::{FieldSeries, code_text, filter_by};
use crate::protocol::MessageView;
use crate::transport::Packet;
use crate::types::{Cursor, Direction, MessageHeader, MessageId, counted};
use crate::viewer::action::ModelAction;
use crate::viewer::plot::Plot;
use crate::viewer::saved::SettingsChange;
use crate::viewer::view::View;
use crate::viewer::widgets::{copy_button, hint, padded};
use crate::world::{Change, Value};

/// Changes are listed for the player and the entities that a message names, up to this many.
const MOST_ENTITIES: usize = 8;

#[derive(Default)]
pub(super) struct Detail {
    fields: FieldTree,
    /// The message and packet that `fields` has its selection in.
    subject: (Option<MessageId>, Option<usize>),
    radix: Radix,
}

impl Detail {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let replay = view.replay;
        let rows = view.model.index.rows();
        // A jump to a message that the filter hides still shows that message.
        let landed = replay.raw_message(view.cursor.message).map(|(header, _)| header);
        let landed = landed.filter(|header| header.time == view.cursor.time && header.session == view.model.session);
        let message = landed.map(|header| header.id).or(rows.row_at(view.cursor.message).map(|row| rows.ids[row]));
        if std::mem::replace(&mut self.subject, (message, view.model.packet)) != (message, view.model.packet) {
            self.fields = FieldTree::default();
        }
        match (view.model.packet.and_then(|index| replay.packet(index)), message.and_then(|id| replay.raw_message(id)))
        {
            (Some(packet), _) => self.packet(ui, view, &packet),
            (None, Some((header, bytes))) => self.message(ui, view, &header, bytes),
            (None, None) => hint(ui, "No message has arrived yet."),
        }
    }

    fn message(&mut self, ui: &mut Ui, view: &View<'_>, header: &MessageHeader, bytes: &[u8]) {
        let message = view.replay.schema().identify(header.direction, bytes);
        let palette = view.palette;
        let tree = message.tree(view.model.secrets);
        let at = Cursor { time: header.time, message: header.id };
        heading(ui, message.name(), |ui| {
            ui.menu_button("Copy ▾", |ui| copy_menu(ui, view, header, &message));
            ui.menu_button(format!("{:?} ▾", self.radix), |ui| {
                for radix in [Radix::Auto, Radix::Hex, Radix::Decimal] {
                    ui.radio_value(&mut self.radix, radix, format!("{radix:?}"));
                }
            });
        });
        remarks(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(palette.direction(header.direction), sender(header.direction));
                ui.weak(format!(
                    "{} · {} · no. {} ·",
                    code_text(message.code),
                    counted(bytes.len(), "byte"),
                    header.id
                ));
                let frame = format!("frame {}", header.frame);
                if view.replay.packet_count() == 0 {
                    ui.weak(frame);
                } else if ui.link(frame).on_hover_text("Show its packet").clicked() {
                    view.ask(ModelAction::InspectPacket(view.replay.packets_through(header.frame).saturating_sub(1)));
                }
            });
            if let Some(outcome) = view.session.apply_outcome(header.id) {
                let text = format!("{} · {}.", view.label(outcome.entity, at), outcome.handling);
                ui.colored_label(palette.severity(view.model.index.severity(header)), text);
            }
            match (&tree.error, message.kind) {
                (Some(error), _) => _ = ui.colored_label(palette.error, format!("It cannot be decoded: {error}.")),
                (None, None) => _ = ui.colored_label(palette.warning, "The schema has no such message."),
                _ if tree.unread > 0 => {
                    _ = ui.colored_label(palette.warning, format!("Unread: {}.", counted(tree.unread, "byte")))
                }
                _ => {}
            }
            changes(ui, view, &message, at);
        });
        let lines = FieldLine::of_message(&tree.root, view, at, self.radix);
        self.fields.show(ui, view, &lines, (&message.bytes(view.model.secrets), tree.unread), |ui, line| {
            let Some(node) = line.node else { return };
            view.button(ui, "Filter by this", ModelAction::SetFilter(filter_by(&message, node)));
            view.button(ui, "Add as a column", SettingsChange::AddColumn(format!("fields.{}", node.path)));
            for series in FieldSeries::all_of(message.code, &tree.root, node) {
                Plot::Field(series).button(ui, view);
            }
            if let Some(position) = node.position() {
                copy_button(ui, "Copy as @teleloc", || position.teleloc());
            }
        });
    }

    fn packet(&mut self, ui: &mut Ui, view: &View<'_>, packet: &Packet<'_>) {
        let replay = view.replay;
        let dissection = dissect_for_show(view, packet);
        let lines = FieldLine::of_packet(&dissection.fields);
        heading(ui, &format!("Frame {}", packet.frame), |ui| {
            ui.menu_button("Copy ▾", |ui| packet_copy_menu(ui, view, packet));
        });
        remarks(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(view.palette.direction(packet.direction), sender(packet.direction));
                ui.weak(format!("{} → {} · checksum {}", packet.source, packet.target, packet.checksum));
            });
            if packet.duplicate {
                ui.weak("An earlier frame brought the same packet, so its messages count only there.");
            }
            ui.horizontal_wrapped(|ui| {
                for (header, bytes) in
                    replay.messages_of_frame(packet.frame).filter_map(|id| replay.raw_message(MessageId(id)))
                {
                    if ui.link(view.replay.schema().identify(header.direction, bytes).name()).clicked() {
                        view.ask(ModelAction::Jump(Cursor { time: header.time, message: header.id }, None));
                    }
                }
            });
        });
        self.fields.show(ui, view, &lines, (&dissection.bytes, 0), |_, _| {});
    }
}

fn sender(direction: Direction) -> &'static str {
    if direction == Direction::ToServer { "from the client" } else { "from the server" }
}

fn heading(ui: &mut Ui, title: &str, controls: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    padded(ui, |ui| {
        let title = |ui: &mut Ui| ui.label(RichText::new(title).strong().size(14.5));
        egui::Sides::new().shrink_left().truncate().show(ui, title, controls);
    });
}

/// Small text under the heading, which scrolls rather than crowd out the fields.
fn remarks(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let area = egui::ScrollArea::vertical().id_salt("remarks").auto_shrink([false, true]).min_scrolled_height(0.0);
    area.max_height((ui.available_height() * 0.36).min(130.0)).show(ui, |ui| {
        egui::Frame::NONE.inner_margin(egui::Margin { left: 8, right: 8, top: 0, bottom: 4 }).show(ui, |ui| {
            ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
            ui.spacing_mut().item_spacing = egui::vec2(5.0, 1.0);
            ui.spacing_mut().interact_size.y = 14.0;
            content(ui);
        });
    });
}

/// Each value that the message changed, before and after.
fn changes(ui: &mut Ui, view: &View<'_>, message: &MessageView<'_>, at: Cursor) {
    let mut guids = Vec::from_iter(view.session.player_at(at));
    message.guids(|guid| guids.extend((guids.len() < MOST_ENTITIES && !guids.contains(&guid)).then_some(guid)));
    let before = Cursor { message: MessageId(at.message.0 - 1), ..at };
    for guid in guids {
        let mut changes = view.session.changes_between(guid, before, at);
        // Every value of a new entity is a change, so only its creation is listed.
        if changes.iter().any(|change| change.from.is_none() && matches!(change.to, Value::Status(_))) {
            changes.truncate(1);
        }
        for change in changes {
            let summary = match change {
                Change { from: Some(from @ Value::Position(_)), to, .. } => match from.to_string() == to.to_string() {
                    true => format!("{to}, all but unchanged"),
                    false => format!("{from} → {to}"),
                },
                _ => change.summary(),
            };
            let text = format!("{} {}: {summary}", view.label(guid, at), change.to.property().replace('_', " "));
            ui.colored_label(view.palette.changed, text);
        }
    }
}
