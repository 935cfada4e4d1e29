//! What the panels about the selected entity show when there is none.

use eframe::egui::Ui;

use crate::viewer::action::ModelAction;
use crate::viewer::view::View;
use crate::viewer::widgets::hint;

/// Says that nothing is selected, or why the selected entity does not exist at the cursor.
pub(super) fn show(ui: &mut Ui, view: &View<'_>) {
    let Some(guid) = view.model.selected else {
        return hint(ui, "Select an entity in the viewport or the list, or press U for the next Use.");
    };
    let Some(first) = view.session.first_mention(guid) else {
        return hint(ui, &format!("No message creates or moves {guid}."));
    };
    hint(ui, &format!("{} does not exist yet.", view.label(guid, view.cursor)));
    ui.vertical_centered(|ui| {
        view.button(ui, &format!("Go to its first mention, at {} s", first.time), ModelAction::Jump(first, None))
    });
}
