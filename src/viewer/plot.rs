//! A number that the timeline plots, and how its values are found.

use eframe::egui::Ui;

use super::action::ModelAction;
use super::message_rows::MESSAGES_PER_STEP;
use super::task::{ScanProgress, Task};
use super::view::View;
use crate::analysis::FieldSeries;
use crate::types::{Cursor, Guid, ItemType, MessageId};
use crate::world::{BEGINNING, Replay};

/// Decoding a message whole costs as much as passing over this many.
const COST_OF_DECODING: usize = 16;

/// A value, from a cursor on.
pub(super) type PlotPoint = (Cursor, f64);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Plot {
    Field(FieldSeries),
    /// A creature's `Health`, `Stamina` or `Mana`.
    Vital(Guid, &'static str),
}

impl Plot {
    /// A menu entry that adds the plot to the timeline, or takes it away.
    pub(super) fn button(self, ui: &mut Ui, view: &View<'_>) {
        let verb = if view.model.plots.contains(&self) { "Stop plotting" } else { "Plot" };
        view.button(ui, &format!("{verb} {}", self.name()), ModelAction::TogglePlot(self));
    }

    /// The entries for an entity's vitals, if it is a creature.
    pub(super) fn vital_buttons(ui: &mut Ui, view: &View<'_>, guid: Guid) {
        if view.session.description_at(guid, view.cursor).is_none_or(|it| it.item_type.is(ItemType::CREATURE)) {
            ["Health", "Stamina", "Mana"].into_iter().for_each(|vital| Self::Vital(guid, vital).button(ui, view));
        }
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Field(series) => &series.name,
            Self::Vital(_, vital) => vital,
        }
    }

    /// Whose it is, and which messages it comes from.
    pub(super) fn origin(&self, view: &View<'_>) -> String {
        let of = |guid| format!("of {}", view.label(guid, view.cursor));
        match self {
            Self::Field(series) => {
                series.entity().map(|guid| of(guid) + " ").unwrap_or_default() + "in " + &series.message_name
            }
            Self::Vital(guid, _) => of(*guid),
        }
    }

    /// Whether its values are percentages. The server tells only the player's own health in points.
    pub(super) fn is_percentage(&self, view: &View<'_>) -> bool {
        matches!(self, &Self::Vital(guid, "Health") if !view.session.is_ever_player(guid))
    }

    /// Finds its values in the background, in order.
    pub(super) fn start(&self, view: &View<'_>) -> Task<Vec<PlotPoint>> {
        let (plot, session, secrets) = (self.clone(), view.model.session, view.model.secrets);
        let (part, scale) = if self.is_percentage(view) { ("fraction", 100.0) } else { ("current", 1.0) };
        let mut reached = BEGINNING;
        view.model.workers.scan(&view.model.document.replay, move |replay: &Replay| {
            let mut found = Vec::new();
            match &plot {
                Self::Field(series) => {
                    let mut cost = 0;
                    for (header, bytes) in replay.raw_messages_after(reached.message) {
                        reached = Cursor { time: header.time, message: header.id };
                        let message = replay.schema().identify(header.direction, bytes);
                        cost += 1;
                        if header.session == session && series.concerns(&message) {
                            found.extend(series.value_in(&message, secrets).map(|value| (reached, value)));
                            cost += COST_OF_DECODING;
                        }
                        if cost >= MESSAGES_PER_STEP {
                            break;
                        }
                    }
                }
                Self::Vital(guid, vital) => {
                    let last = reached.message.0.saturating_add(MESSAGES_PER_STEP as u32).min(replay.message_count());
                    let to = replay.cursor_after(MessageId(last)).unwrap_or(reached);
                    let from = std::mem::replace(&mut reached, to);
                    found = replay.session_or_empty(session).vital_history(*guid, vital, part, from, to);
                    found.iter_mut().for_each(|(_, value)| *value *= scale);
                }
            }
            ScanProgress {
                found: (!found.is_empty()).then_some(found),
                more: reached.message.0 < replay.message_count(),
            }
        })
    }
}
