//! The properties that messages have given an entity, as they stand at the cursor.

use std::collections::BTreeMap;

use eframe::egui::{self, RichText, Ui};

use crate::protocol::{FieldNode, PropertyUpdate};
use crate::types::{Cursor, Guid, MessageId};
use crate::viewer::action::ModelAction;
use crate::viewer::background_query::BackgroundQuery;
use crate::viewer::message_rows::MESSAGES_PER_STEP;
use crate::viewer::task::{ScanProgress, Task};
use crate::viewer::view::View;
use crate::world::Replay;

/// A property's name and kind.
type PropertyKey = (String, &'static str);
/// A value from some moment on; `None` removes the property.
type Setting = (Cursor, Option<String>);

#[derive(Default)]
pub(super) struct Properties {
    histories: BackgroundQuery<(Guid, u64), (PropertyKey, Setting), Histories>,
}

#[derive(Default)]
struct Histories(BTreeMap<PropertyKey, Vec<Setting>>);

impl Extend<(PropertyKey, Setting)> for Histories {
    fn extend<I: IntoIterator<Item = (PropertyKey, Setting)>>(&mut self, settings: I) {
        settings.into_iter().for_each(|(key, setting)| self.0.entry(key).or_default().push(setting));
    }
}

impl Properties {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>, guid: Guid) {
        let histories = self.histories.results((guid, view.model.generation), || start_query(view, guid));
        let mut count = 0;
        for ((name, kind), history) in &histories.0 {
            let Some((since, Some(value))) = history[..history.partition_point(|it| it.0 <= view.cursor)].last() else {
                continue;
            };
            count += 1;
            ui.horizontal_wrapped(|ui| {
                let link =
                    ui.link(RichText::new(name).weak()).on_hover_text(format!("{kind}, set at {} s", since.time));
                ui.add(egui::Label::new(value).wrap());
                if link.clicked() {
                    view.ask(ModelAction::Jump(*since, None));
                }
            });
        }
        if count == 0 {
            ui.weak("No message so far has set one. An appraisal would.");
        }
    }
}

fn start_query(view: &View<'_>, guid: Guid) -> Task<Vec<(PropertyKey, Setting)>> {
    let session = view.model.session;
    let mut reached = MessageId(0);
    let mut stamps = BTreeMap::new();
    view.model.workers.scan(&view.model.document.replay, move |replay: &Replay| {
        let replayed = replay.session_or_empty(session);
        let mut found = Vec::new();
        for (header, bytes) in replay.raw_messages_after(reached).take(MESSAGES_PER_STEP) {
            reached = header.id;
            let message = replay.schema().identify(header.direction, bytes);
            let at = Cursor { time: header.time, message: header.id };
            if header.session != session || !message.kind.is_some_and(|kind| kind.has_properties) {
                continue;
            }
            let player = replayed.player_at(at);
            let mut is_named = false;
            message.guids(|named| is_named |= named == guid);
            let updates = if is_named || player == Some(guid) { message.property_updates() } else { Vec::new() };
            let life = replayed.spawns_at(guid, at);
            for PropertyUpdate { kind, key, name, value, stamp, .. } in
                updates.into_iter().filter(|it| it.guid.or(player) == Some(guid))
            {
                // A client keeps a stamp for each property of each life of an object, and drops an update with an older one.
                let last = stamp.map(|stamp| (stamp, stamps.entry((life, kind, key)).or_insert(stamp)));
                if let Some((stamp, last)) = last {
                    if stamp.wrapping_sub(*last) >= 0x80 {
                        continue;
                    }
                    *last = stamp;
                }
                found.push(((name, kind), (at, value.as_ref().map(in_one_line))));
            }
        }
        ScanProgress { found: (!found.is_empty()).then_some(found), more: reached.0 < replay.message_count() }
    })
}

fn in_one_line(node: &FieldNode) -> String {
    if node.children.is_empty() {
        return node.value.to_string();
    }
    node.children.iter().map(|child| format!("{} {}", child.name, in_one_line(child))).collect::<Vec<_>>().join(", ")
}
