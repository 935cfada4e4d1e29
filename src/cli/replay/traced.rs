//! Which properties `trace --property` chooses.

use crate::protocol::PropertyKind;
use crate::types::{Guid, suggestion};
use crate::world::{Incident, Session};

/// What `trace` lists without being asked.
const OF_THE_SCENE: [&str; 10] =
    ["status", "placed", "parent", "position", "stance", "cycle", "physics_state", "doorway", "hook", "dropped"];
/// Each stands for all that `state --json` has under that key.
const GROUPS: [&str; 6] = ["vitals", "attributes", "skills", "enchantments", "spells", "properties"];
const ALL: &str = "all";

pub(super) struct TracedProperties<'a>(&'a [String]);

impl<'a> TracedProperties<'a> {
    /// Refuses a name that neither the schema nor the entity has.
    pub(super) fn new(names: &'a [String], session: Session<'_>, guid: Guid) -> anyhow::Result<Self> {
        let own = Vec::from_iter(session.property_changes(guid).into_iter().map(|change| change.name));
        let mut known = session.replay().schema().property_names();
        known.extend(OF_THE_SCENE.into_iter().chain(GROUPS).chain([ALL]).chain(own.iter().map(String::as_str)));
        match names.iter().find(|name| !known.iter().any(|known| known.eq_ignore_ascii_case(name.trim()))) {
            Some(name) => anyhow::bail!(
                "--property: there is no property \"{name}\"{}\n  give a name that `state --entity` shows, or one of: {}, {ALL}",
                suggestion(name, known),
                GROUPS.join(", ")
            ),
            None => Ok(Self(names)),
        }
    }

    pub(super) fn names(&self, name: &str) -> bool {
        self.0.iter().any(|chosen| chosen.trim().eq_ignore_ascii_case(name))
    }

    pub(super) fn has_property(&self, kind: PropertyKind, name: &str) -> bool {
        self.names(ALL) || self.names(name) || self.names(kind.group())
    }

    pub(super) fn has(&self, incident: &Incident) -> bool {
        match incident {
            Incident::Property(change) => self.has_property(change.kind, &change.name),
            other => self.names(ALL) || self.names(other.property()),
        }
    }
}
