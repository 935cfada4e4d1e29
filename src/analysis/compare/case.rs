//! What makes two interactions, or two steps, alike once their ids, places and names are left out.

use std::fmt;

use crate::analysis::{Interaction, InteractionStep, ItemPlace, Outcome, Party};
use crate::protocol::{Rule, Schema, TypeId};
use crate::types::{DescriptionFlags, Direction, ItemType};
use crate::world::{Description, Replay};

/// The first flag that an object has says what it is.
const TARGET_FLAGS: [(DescriptionFlags, &str); 7] = [
    (DescriptionFlags::DOOR, "a door"),
    (DescriptionFlags::VENDOR, "a vendor"),
    (DescriptionFlags::CORPSE, "a corpse"),
    (DescriptionFlags::PORTAL, "a portal"),
    (DescriptionFlags::LIFE_STONE, "a lifestone"),
    (DescriptionFlags::BOOK, "a book or sign"),
    (DescriptionFlags::PLAYER, "another player"),
];

/// Interactions that a server should answer alike: the same request, to the same kind of target, with a like result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Case {
    /// The place of its kind among the schema's.
    pub(crate) kind: usize,
    /// `None` for a login.
    pub(crate) request: Option<TypeId>,
    /// Such as `a door`. `None` if it has no target but the player, or if its kind takes all targets alike.
    pub(crate) target: Option<&'static str>,
    /// Set for the results that call for other messages: `refused`, `closed`, `killed` and `cancelled`.
    pub(crate) result: Option<&'static str>,
}

impl Case {
    pub(crate) fn of(interaction: &Interaction, replay: &Replay) -> Self {
        let request = interaction.steps.first().filter(|step| rule_of(interaction, step, replay.schema()).is_request);
        let session = replay.session_or_empty(interaction.session);
        let kind = &replay.schema().interaction_kinds().kinds[interaction.kind_place];
        let has_target = !kind.targets_are_alike && request.is_some_and(|step| step.party == Party::Target);
        let target = interaction.entity.filter(|&guid| has_target && session.player_at(interaction.end) != Some(guid));
        let describe = |guid| match kind.goes_by_place {
            true => interaction.target_place.map(place_class),
            false => session.description_at(guid, interaction.start).map(|it| target_class(it)),
        };
        let calls_for_others =
            matches!(interaction.outcome, Outcome::Refused(_) | Outcome::Closed | Outcome::Killed | Outcome::Cancelled);
        Self {
            kind: interaction.kind_place,
            request: request.map(|step| step.message_type),
            target: target.map(|guid| describe(guid).unwrap_or("an unknown object")),
            result: calls_for_others.then(|| interaction.outcome.word()),
        }
    }

    /// Whether the client asked the same in both.
    pub(crate) fn asks_as(&self, other: &Self) -> bool {
        (self.kind, self.request, self.target) == (other.kind, other.request, other.target)
    }

    /// Greater for a closer match. `None` if they are of different kinds.
    pub(crate) fn likeness(&self, other: &Self) -> Option<[bool; 3]> {
        let agreements = [self.target == other.target, self.request == other.request, self.result == other.result];
        (self.kind == other.kind).then_some(agreements)
    }

    pub(crate) fn kind_name<'a>(&self, schema: &'a Schema) -> &'a str {
        &schema.interaction_kinds().kinds[self.kind].name
    }

    pub(crate) fn request_name<'a>(&self, schema: &'a Schema) -> &'a str {
        self.request.map_or("LoginRequest", |request| &schema.types()[request.index()].name)
    }

    /// Such as `Use on a door, refused`.
    pub(crate) fn title(&self, schema: &Schema) -> String {
        let target = self.target.map(|target| format!(" on {target}")).unwrap_or_default();
        let result = self.result.map(|result| format!(", {result}")).unwrap_or_default();
        format!("{}{target}{result}", self.request_name(schema))
    }
}

fn place_class(place: ItemPlace) -> &'static str {
    match place {
        ItemPlace::Ground => "an item on the ground",
        ItemPlace::Wielded => "a wielded item",
        ItemPlace::Carried => "a carried item",
        ItemPlace::Stored => "an item in a chest or corpse",
    }
}

fn target_class(description: &Description) -> &'static str {
    match TARGET_FLAGS.iter().find(|(flag, _)| description.flags.contains(*flag)) {
        Some((_, class)) => class,
        None if !description.item_type.is(ItemType::CREATURE) => {
            if description.item_type.is(ItemType::CONTAINER) {
                "a container"
            } else {
                "an item"
            }
        }
        None if description.flags.contains(DescriptionFlags::ATTACKABLE) => "a creature",
        None => "an NPC",
    }
}

pub(super) fn rule_of<'a>(interaction: &Interaction, step: &InteractionStep, schema: &'a Schema) -> &'a Rule {
    &schema.interaction_kinds().kinds[interaction.kind_place].rules[usize::from(step.rule)]
}

/// A step without its ids and names. Steps of two interactions of one [`Case`] match if these are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StepName<'a> {
    pub(crate) message: &'a str,
    pub(crate) direction: Direction,
    party: Party,
    /// Its rule's label, or the property that it sets.
    detail: Option<&'a str>,
    is_dropped: bool,
}

impl<'a> StepName<'a> {
    /// `property` is the name of the message's `key`, if it has one.
    pub(super) fn new(step: &InteractionStep, rule: &'a Rule, property: Option<&'a str>, schema: &'a Schema) -> Self {
        Self {
            message: &schema.types()[step.message_type.index()].name,
            direction: rule.direction,
            // The case already says what the request is for, and the player may be unknown until after it.
            party: if rule.direction == Direction::ToServer { Party::Unrelated } else { step.party },
            detail: rule.label.as_deref().or(property.filter(|_| !rule.varies)),
            is_dropped: step.is_dropped,
        }
    }

    /// Such as `SetState for the door (after Off)`.
    pub(crate) fn within(self, case: &Case) -> impl fmt::Display + use<'a> {
        let target = case.target.and_then(|target| target.split_once(' ')).map_or("target", |(_, noun)| noun);
        fmt::from_fn(move |f| {
            f.write_str(self.message)?;
            match self.party {
                Party::Player => f.write_str(" for the player")?,
                Party::Target if target == "player" => f.write_str(" for the other player")?,
                Party::Target => write!(f, " for the {target}")?,
                Party::Other => f.write_str(" for the second object")?,
                Party::Unrelated => {}
            }
            self.detail.map_or(Ok(()), |detail| write!(f, " ({detail})"))?;
            f.write_str(if self.is_dropped { " that the client drops" } else { "" })
        })
    }
}
