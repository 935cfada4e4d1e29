//! What the entity wears and carries, as a tree of packs and their items.

use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{Label, RichText, Ui};

use super::properties::{Search, line};
use super::rows::is_fresh;
use crate::types::counted;
use crate::viewer::action::ModelAction;
use crate::viewer::view::View;
use crate::world::Item;

/// Returns whether the search left any item.
pub(super) fn show(ui: &mut Ui, view: &View<'_>, items: &[Item], search: &Search) -> bool {
    let is_found =
        |item: &Item| search.finds(|| format!("{} {}", view.session.label_at(item.guid, view.cursor), item.detail()));
    let (worn, carried) =
        items.split_at(items.iter().position(|it| it.depth == 0 && !it.is_worn).unwrap_or(items.len()));
    let mut has_found = false;
    for (verb, items) in [("Wears", worn), ("Carries", carried)] {
        if items.iter().any(is_found) {
            has_found = true;
            let title = RichText::new(format!("{verb} {}", counted(items.len(), "item")));
            let has_changed = items.iter().any(|item| is_fresh(view, Some(&item.cause)));
            let title = if has_changed { title.color(view.palette.changed) } else { title };
            search.heading(title, verb, false).show(ui, |ui| show_level(ui, view, items, &is_found));
        }
    }
    has_found
}

/// Each item of one container, with all that it holds. A pack stays if one of its items is found.
fn show_level(ui: &mut Ui, view: &View<'_>, items: &[Item], is_found: &impl Fn(&Item) -> bool) {
    let depth = items.first().map_or(0, |item| item.depth);
    for branch in items.chunk_by(|_, next| next.depth > depth).filter(|branch| branch.iter().any(is_found)) {
        match branch {
            [pack, contents @ ..] if !contents.is_empty() => {
                CollapsingState::load_with_default_open(ui.ctx(), ui.make_persistent_id(pack.guid), true)
                    .show_header(ui, |ui| show_item(ui, view, pack))
                    .body(|ui| show_level(ui, view, contents, is_found));
            }
            _ => show_item(ui, view, &branch[0]),
        }
    }
}

fn show_item(ui: &mut Ui, view: &View<'_>, item: &Item) {
    line(ui, view, &item.cause, |ui| {
        let link = ui.link(view.label(item.guid, view.cursor)).on_hover_text(item.guid.to_string());
        link.context_menu(|ui| view.entity_menu(ui, item.guid));
        if link.clicked() {
            view.ask(ModelAction::Select(Some(item.guid)));
        }
        ui.add(Label::new(RichText::new(item.detail()).weak()).truncate());
    });
}
