//! What `trace` and the history panel list for one entity: its changes, its hooks, and the messages that a client drops.

use super::cause::{Cause, CauseKind};
use super::changes::{BEGINNING, Change, Value};
use super::client::object::ClientEvent;
use super::properties::PropertyChange;
use super::reported::jump::{Jump, JumpKind};
use super::reported::outcome::Handling;
use super::session::Session;
use crate::assets::HookEffect;
use crate::protocol::PropertyKind;
use crate::types::{Cursor, Guid, Severity};

#[derive(Clone, Debug)]
pub(crate) enum Incident {
    Change(Change),
    /// It takes the place of the change of position that it makes.
    Jump(Cause, Jump),
    Property(Box<PropertyChange>),
    Hook(Cause, HookEffect),
    Dropped(Cause, Handling),
    /// The change before it has to wait, because someone stands in the door.
    Doorway(Cause),
}

impl Incident {
    pub(crate) fn cause(&self) -> Cause {
        match *self {
            Self::Change(Change { cause, .. })
            | Self::Jump(cause, _)
            | Self::Hook(cause, _)
            | Self::Doorway(cause)
            | Self::Dropped(cause, _) => cause,
            Self::Property(ref change) => change.cause,
        }
    }

    pub(crate) fn property(&self) -> &str {
        match self {
            Self::Change(change) => change.to.property(),
            Self::Jump(_, jump) => Value::Position(jump.to).property(),
            Self::Property(change) => &change.name,
            Self::Hook(..) => "hook",
            Self::Dropped(..) => "dropped",
            Self::Doorway(_) => "doorway",
        }
    }

    pub(crate) fn summary(&self) -> String {
        match self {
            Self::Change(change) => change.summary(),
            Self::Jump(_, jump) => {
                let kind = if jump.kind == JumpKind::Forced { "forced" } else { "teleport" };
                let distance = jump.distance().map(|metres| format!(", {metres:.2} m")).unwrap_or_default();
                format!("{} ({kind}{distance})", jump.to)
            }
            Self::Property(change) => change.summary(),
            Self::Hook(_, effect) => hook_label(effect),
            Self::Dropped(_, Handling::Stale(stale)) => {
                format!("stale: {} stamp {} after {}", stale.stamp, stale.sent, stale.current)
            }
            Self::Dropped(_, handling) => handling.label().to_owned(),
            Self::Doorway(_) => "stays Ethereal until it is free".to_owned(),
        }
    }
}

/// A hook's name, and for a switch which way it goes.
pub(crate) fn hook_label(effect: &HookEffect) -> String {
    match *effect {
        HookEffect::Ethereal(on) | HookEffect::NoDraw(on) | HookEffect::SetLight(on) => {
            format!("{} {}", effect.name(), if on { "on" } else { "off" })
        }
        _ => effect.name().to_owned(),
    }
}

impl Session<'_> {
    /// Every incident of an entity, up to the capture's end.
    pub(crate) fn incidents(&self, guid: Guid) -> Vec<Incident> {
        self.incidents_between(guid, BEGINNING, self.replay.cursor_at(self.replay.end()))
    }

    /// The incidents that `to` sees and `from` does not, in order. Of properties, it has only where an item is.
    pub(crate) fn incidents_between(&self, guid: Guid, from: Cursor, to: Cursor) -> Vec<Incident> {
        self.incidents_with_properties(guid, from, to, |kind, _| kind == PropertyKind::Inventory)
    }

    /// As [`Self::incidents_between`], with the properties that are `wanted` by kind and name.
    pub(crate) fn incidents_with_properties(
        &self,
        guid: Guid,
        from: Cursor,
        to: Cursor,
        wanted: impl Fn(PropertyKind, &str) -> bool,
    ) -> Vec<Incident> {
        let mut incidents = Vec::new();
        self.follow(guid, from, to, |event| {
            if let ClientEvent::Hook(hook, cause) = event {
                incidents.push(Incident::Hook(cause, hook.effect));
            }
        });
        let jumps = Vec::from_iter(self.jumps_between(guid, from, to));
        let is_jump = |change: &Change| {
            matches!(change.to, Value::Position(_))
                && jumps.binary_search_by_key(&change.cause.at, |it| it.0.at).is_ok()
        };
        incidents
            .extend(self.changes_between(guid, from, to).into_iter().filter(|it| !is_jump(it)).map(Incident::Change));
        incidents.extend(jumps.into_iter().map(|(cause, jump)| Incident::Jump(cause, jump)));
        let changes = self.property_changes_between(guid, from, to, wanted);
        incidents.extend(changes.into_iter().map(|change| Incident::Property(change.into())));
        let stale = self.stale_properties_between(guid, from, to);
        incidents.extend(stale.into_iter().map(|(cause, stale)| Incident::Dropped(cause, Handling::Stale(stale))));
        let held_up = Vec::from_iter(incidents.iter().filter_map(|incident| match incident {
            Incident::Change(change) => self.held_up_hook(guid, &change.cause),
            _ => None,
        }));
        incidents.extend(held_up.into_iter().map(Incident::Doorway));
        let outcomes = self.apply_outcomes();
        let outcomes = &outcomes[outcomes.partition_point(|outcome| outcome.message <= from.message)..];
        for outcome in outcomes.iter().take_while(|outcome| outcome.message <= to.message) {
            if outcome.entity == guid && outcome.handling.severity() > Severity::Note {
                let cause = |at| Cause { kind: CauseKind::Message, message: outcome.message, at };
                incidents.extend(
                    self.replay.cursor_after(outcome.message).map(|at| Incident::Dropped(cause(at), outcome.handling)),
                );
            }
        }
        incidents.sort_by_key(|incident| incident.cause().at);
        incidents
    }
}
