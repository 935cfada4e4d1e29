//! The entity's vitals, skills, other properties and inventory at the cursor, in groups that can be searched.

use eframe::egui::{self, Align, CollapsingHeader, Label, Layout, RichText, TextEdit, Ui, vec2};

use super::inventory;
use super::rows::is_fresh;
use crate::protocol::{PropertyKind, PropertyValue};
use crate::types::Guid;
use crate::viewer::action::ModelAction;
use crate::viewer::view::View;
use crate::world::{Cause, Property};

const LINE_HEIGHT: f32 = 17.0;

#[derive(Default)]
pub(super) struct PropertyGroups {
    search: String,
}

impl PropertyGroups {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>, guid: Guid) {
        let properties = view.session.properties_at(guid, view.cursor);
        let items = view.session.inventory_at(guid, view.cursor);
        if properties.iter().next().is_none() && items.is_empty() {
            let heading = Search::default().heading("Properties", "Properties", false);
            heading.show(ui, |ui| ui.weak("No message so far has set one. An appraisal would."));
            return;
        }
        let field = TextEdit::singleline(&mut self.search).hint_text("Find a property or an item");
        ui.add(field.desired_width(f32::INFINITY)).accessible_name("Property search");
        let search = Search(self.search.trim().to_lowercase());
        let mut has_found = false;
        let mut groups = properties.groups();
        // The inventory stands after what is most often looked for, and before the long lists.
        let long_lists = groups.split_off(groups.partition_point(|group| group.1[0].kind <= PropertyKind::Vital));
        for (heading, members) in groups {
            has_found |= show_group(ui, view, heading, members, &search);
        }
        has_found |= inventory::show(ui, view, &items, &search);
        for (heading, members) in long_lists {
            has_found |= show_group(ui, view, heading, members, &search);
        }
        if !has_found {
            ui.weak("No property or item matches.");
        }
    }
}

/// What the user is looking for, in lower case.
#[derive(Default)]
pub(super) struct Search(String);

impl Search {
    pub(super) fn finds(&self, text: impl FnOnce() -> String) -> bool {
        self.0.is_empty() || text().to_lowercase().contains(&self.0)
    }

    /// A heading that stands open during a search, and afterwards is as the user left it.
    pub(super) fn heading(
        &self,
        text: impl Into<egui::WidgetText>,
        id: &str,
        is_open_at_first: bool,
    ) -> CollapsingHeader {
        let is_searching = !self.0.is_empty();
        CollapsingHeader::new(text).id_salt((id, is_searching)).default_open(is_open_at_first || is_searching)
    }
}

/// Returns whether the search left any of the group.
fn show_group(ui: &mut Ui, view: &View<'_>, heading: &str, mut members: Vec<&Property>, search: &Search) -> bool {
    let text = |property: &Property| view.session.property_text(property, view.cursor);
    members.retain(|property| search.finds(|| format!("{heading} {} {}", property.name, text(property))));
    let Some(kind) = members.first().map(|property| property.kind) else { return false };
    let has_changed = members.iter().any(|property| is_fresh(view, Some(&property.cause)));
    let title = RichText::new(format!("{heading} ({})", members.len()));
    let title = if has_changed { title.color(view.palette.changed) } else { title };
    search.heading(title, heading, kind <= PropertyKind::Vital).show(ui, |ui| {
        if kind == PropertyKind::Spell {
            ui.add(Label::new(Vec::from_iter(members.iter().map(|spell| text(spell))).join(", ")).wrap());
            return;
        }
        for property in members {
            line(ui, view, &property.cause, |ui| {
                name_cell(ui, view, property);
                match property.value {
                    PropertyValue::Guid(guid) => view.entity_link(ui, guid),
                    _ => _ = ui.add(Label::new(text(property)).wrap()),
                }
            });
        }
    });
    true
}

fn name_cell(ui: &mut Ui, view: &View<'_>, property: &Property) {
    let width = (ui.available_width() * 0.42).min(190.0);
    let colour = if is_fresh(view, Some(&property.cause)) { view.palette.changed } else { view.palette.weak };
    ui.allocate_ui_with_layout(vec2(width, LINE_HEIGHT), Layout::left_to_right(Align::Min), |ui| {
        ui.set_min_width(width);
        ui.add(Label::new(RichText::new(&property.name).color(colour)).truncate());
    });
}

/// A line with the time of its cause at the right, which is a link to that moment.
pub(super) fn line(ui: &mut Ui, view: &View<'_>, cause: &Cause, content: impl FnOnce(&mut Ui)) {
    const TIME_WIDTH: f32 = 52.0;
    ui.spacing_mut().interact_size.y = LINE_HEIGHT;
    ui.horizontal_top(|ui| {
        let width = (ui.available_width() - TIME_WIDTH).max(0.0);
        ui.allocate_ui_with_layout(vec2(width, LINE_HEIGHT), Layout::left_to_right(Align::Min), content);
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let link = ui.link(RichText::new(cause.at.time.to_string()).small());
            if link.on_hover_ui(|ui| _ = ui.label(view.replay.name_cause(cause).to_string())).clicked() {
                view.ask(ModelAction::Jump(cause.at, None));
            }
        });
    });
}
