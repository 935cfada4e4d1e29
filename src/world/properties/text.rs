//! Properties in words, for `state`, `trace` and the window.

use super::property::Property;
use crate::protocol::{PropertyId, PropertyKind, PropertyValue};
use crate::types::{Cursor, Guid, counted, printable};
use crate::world::{Cause, Session};

impl Session<'_> {
    /// A guid, with the object's name if it has one.
    pub(crate) fn label_at(&self, guid: Guid, cursor: Cursor) -> String {
        match self.description_at(guid, cursor) {
            Some(description) => format!("{guid} ({})", printable(&description.name)),
            None => guid.to_string(),
        }
    }

    /// Who wears an item, what it lies in, or that it is gone; and what made it so.
    pub(crate) fn whereabouts_text(&self, guid: Guid, cursor: Cursor) -> Option<(String, Cause)> {
        let properties = self.properties_at(guid, cursor);
        let words = [(PropertyId::GONE, "gone"), (PropertyId::WIELDER, "worn by"), (PropertyId::CONTAINER, "in")];
        let (property, word) = words.into_iter().find_map(|(id, word)| Some((properties.with_id(id)?, word)))?;
        let holder = property.value.as_guid().map(|holder| format!(" {}", self.label_at(holder, cursor)));
        Some((word.to_owned() + &holder.unwrap_or_default(), property.cause))
    }

    /// A property's value in a few words. JSON has the parts that this leaves out.
    pub(crate) fn property_text(&self, property: &Property, cursor: Cursor) -> String {
        let value = &property.value;
        let number = |name| value.part(name).and_then(PropertyValue::as_number);
        let named = |name| value.part(name).map(|part| format!("{name} {part}"));
        let plain = |name| value.part(name).map(PropertyValue::to_string);
        let ranks = number("ranks").filter(|&ranks| ranks != 0.0).map(|ranks| counted(ranks, "rank"));
        let words = match property.kind {
            PropertyKind::Vital => vec![
                plain("current")
                    .map(|current| current + &plain("max").map(|max| format!(" of {max}")).unwrap_or_default()),
                number("fraction").map(|fraction| format!("{:.0}%", fraction * 100.0)),
                ranks,
            ],
            PropertyKind::Attribute => {
                let trained = number("base").zip(number("ranks")).map(|(base, ranks)| base + ranks);
                let appraised = number("current").filter(|&current| Some(current) != trained);
                let note = if trained.is_some() { " when appraised" } else { "" };
                vec![trained.map(|it| it.to_string()), appraised.map(|it| format!("{it}{note}")), ranks]
            }
            PropertyKind::Skill => {
                vec![plain("training"), ranks, named("base").filter(|_| number("base") != Some(0.0))]
            }
            PropertyKind::Enchantment => vec![
                plain("category"),
                named("value"),
                number("duration").filter(|&seconds| seconds >= 0.0).map(|seconds| format!("lasts {seconds} s")),
            ],
            _ => return value.as_guid().map_or_else(|| value.to_string(), |guid| self.label_at(guid, cursor)),
        };
        Vec::from_iter(words.into_iter().flatten()).join(", ")
    }
}
