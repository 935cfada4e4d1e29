//! Which table has the keyboard, and what the keys ask of it. The one that was last clicked has it, until a click
//! elsewhere.

use eframe::egui::{self, Event, Id, Key, Modifiers, Rect, Ui};

#[derive(Clone, Copy)]
struct Holder {
    table: Id,
    takes_arrows: bool,
    /// The last pass in which it was on the screen.
    pass: u64,
}

fn holder_id() -> Id {
    Id::unique("table with the keyboard")
}

fn holder(ctx: &egui::Context) -> Option<Holder> {
    let pass = ctx.cumulative_pass_nr();
    ctx.data(|data| data.get_temp::<Holder>(holder_id())).filter(|holder| holder.pass + 1 >= pass)
}

/// Whether ↑ and ↓ move within a table, and so are no shortcuts.
pub(in crate::viewer) fn table_takes_arrows(ctx: &egui::Context) -> bool {
    holder(ctx).is_some_and(|holder| holder.takes_arrows)
}

/// Takes or gives up the keyboard after a click, and returns whether this table has it.
pub(super) fn hold(ui: &Ui, table: Id, rect: Rect, takes_arrows: bool, insists: bool) -> bool {
    let ctx = ui.ctx();
    let had_it = holder(ctx).is_some_and(|holder| holder.table == table);
    let is_pressed = ui.input(|input| input.pointer.any_pressed()) && !egui::Popup::is_any_open(ctx);
    let has_it = insists || if is_pressed { ui.rect_contains_pointer(rect) } else { had_it };
    let pass = ctx.cumulative_pass_nr();
    if has_it {
        ctx.data_mut(|data| _ = data.insert_temp(holder_id(), Holder { table, takes_arrows, pass }));
    } else if had_it {
        ctx.data_mut(|data| data.remove::<Holder>(holder_id()));
    }
    has_it
}

pub(super) fn is_free(ctx: &egui::Context) -> bool {
    holder(ctx).is_none()
}

#[derive(Default)]
pub(super) struct KeyRequests {
    /// How many rows to move down.
    pub(super) rows: isize,
    /// Whether the move extends the selection.
    pub(super) extends: bool,
    pub(super) selects_all: bool,
    pub(super) copies: bool,
}

/// Consumes the keys that work on a table of which `page` rows are in view.
pub(super) fn take(ui: &Ui, page: isize) -> KeyRequests {
    if ui.ctx().text_edit_focused() || !ui.memory(|memory| memory.allows_interaction(ui.layer_id())) {
        return KeyRequests::default();
    }
    ui.input_mut(|input| {
        let mut requests = KeyRequests {
            selects_all: input.consume_key(Modifiers::COMMAND, Key::A),
            // The event stays, so that selected text elsewhere, which is copied at the end of the pass, wins.
            copies: input.events.contains(&Event::Copy),
            ..KeyRequests::default()
        };
        for (key, rows) in [(Key::ArrowDown, 1), (Key::ArrowUp, -1), (Key::PageDown, page), (Key::PageUp, -page)] {
            let extending = input.count_and_consume_key(Modifiers::SHIFT, key);
            requests.extends |= extending > 0;
            requests.rows += rows * (extending + input.count_and_consume_key(Modifiers::NONE, key)) as isize;
        }
        requests
    })
}
