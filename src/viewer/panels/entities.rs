//! The list of entities.

use eframe::egui::{TextEdit, Ui};

use crate::types::{Cursor, Guid, MessageId, PhysicsState, parse_number};
use crate::viewer::action::ModelAction;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Row, Table, hint, toolbar};
use crate::world::{EntityState, Status};

const COLUMNS: [Column; 5] = [
    Column::flexible("Name", 1.7),
    Column::fixed("Guid", 82.0),
    Column::flexible("Stance", 1.0).hidden_below(520.0),
    Column::flexible("Cycle", 1.0),
    Column::fixed("State", 66.0).hidden_below(330.0),
];

#[derive(Default)]
pub(super) struct Entities {
    table: Table,
    search: String,
    /// Whether to list every entity mentioned so far, and not only the scene.
    lists_all: bool,
    /// The list of all is long, so it is made again only when its key changes.
    all: Option<(ListKey, Vec<Guid>)>,
}

/// What the list of all entities depends on.
#[derive(PartialEq)]
struct ListKey {
    entity_count: usize,
    search: String,
    generation: u64,
    /// The last message that the filter has tested.
    filtered_through: MessageId,
}

impl Entities {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        toolbar(ui, |ui| {
            ui.selectable_value(&mut self.lists_all, false, "In the scene");
            ui.selectable_value(&mut self.lists_all, true, "All").on_hover_text("Every entity mentioned so far");
            let search = TextEdit::singleline(&mut self.search).hint_text("Name or guid");
            ui.add(search.desired_width(ui.available_size_before_wrap().x - 8.0)).accessible_name("Entity search");
        });
        let search = self.search.trim().to_lowercase();
        let number = parse_number(&search);
        let matching = view.model.index.matching.as_ref();
        let is_listed = |guid: &Guid| {
            let is_named = || {
                view.session
                    .description_at(*guid, view.cursor)
                    .is_some_and(|it| it.name.to_lowercase().contains(&search))
            };
            matching.is_none_or(|rows| rows.mentioned.contains(guid))
                && (search.is_empty()
                    || number == Some(guid.0)
                    || is_named()
                    || format!("{:#010x}", guid.0).contains(&search))
        };
        let scene: Vec<_>;
        let guids = if self.lists_all {
            let key = ListKey {
                entity_count: view.session.mention_count_at(view.cursor),
                search: search.clone(),
                generation: view.model.generation,
                filtered_through: view.model.index.rows().reached,
            };
            self.all.take_if(|all| all.0 != key);
            &self.all.get_or_insert_with(|| (key, view.session.mentioned_at(view.cursor).filter(is_listed).collect())).1
        } else {
            scene = view.session.guids_in_scene(view.cursor).into_iter().filter(is_listed).collect();
            &scene
        };
        if guids.is_empty() {
            let is_narrowed = matching.is_some() || !search.is_empty();
            return hint(
                ui,
                if is_narrowed { "No entity matches at this moment." } else { "There is no entity at this moment." },
            );
        }
        let current = guids.iter().position(|&guid| Some(guid) == view.model.selected);
        self.table.listing(guids).show(ui, &COLUMNS, guids.len(), current, |row| {
            view.session
                .entity_at(guids[row.index], view.cursor)
                .into_iter()
                .for_each(|it| draw(row, view, &it, view.cursor));
        });
    }
}

fn draw(row: &mut Row<'_>, view: &View<'_>, entity: &EntityState, cursor: Cursor) {
    let palette = view.palette;
    let text_colour = if entity.in_scene { palette.text } else { palette.weak };
    let name = view.name_at(entity.guid, cursor).unwrap_or_else(|| "(not created)".to_owned());
    let is_player = view.session.player_at(cursor) == Some(entity.guid);
    row.text(if is_player { format!("{name} (player)") } else { name }, text_colour);
    row.mono(entity.guid, palette.weak);
    row.text(entity.stance.map(|stance| stance.to_string()).unwrap_or_default(), text_colour);
    row.text(entity.cycle.map(|cycle| cycle.to_string()).unwrap_or_default(), text_colour);
    match entity.status {
        Status::Deleted | Status::Forgotten => row.text(entity.status, palette.weak),
        _ if entity.parent.is_some() => row.text("held", palette.weak),
        _ if !entity.in_scene => row.text("no place", palette.weak),
        _ if entity.physics_state.is_some_and(|it| it.contains(PhysicsState::ETHEREAL)) => {
            row.text("Ethereal", palette.ethereal)
        }
        _ => row.text("", text_colour),
    };
    if row.clicked() {
        view.ask(ModelAction::FrameEntity(Some(entity.guid)));
    }
    row.response.context_menu(|ui| view.entity_menu(ui, entity.guid));
}
