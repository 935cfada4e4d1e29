//! A creature's health as a fraction of its most.

use crate::protocol::PropertyValue;
use crate::types::Cursor;
use crate::world::reported::history::{RareHistory, Trigger};

#[derive(Default)]
pub(super) struct HealthHistory {
    fractions: RareHistory<Option<f32>>,
    /// The most health that a message has given it.
    peak: f64,
    /// Whether it is the player, whose health the server sends as a number at each change.
    is_counted: bool,
}

impl HealthHistory {
    pub(super) fn at(&self, cursor: Cursor) -> Option<f32> {
        self.fractions.at(cursor)?.value
    }

    pub(super) fn clear(&mut self, trigger: Trigger) {
        self.fractions.push(trigger, None);
        self.peak = 0.0;
        self.is_counted = false;
    }

    /// Takes the parts of Health that a message `sent`, and brings the other parts of `merged` into line with them.
    pub(super) fn take(
        &mut self,
        sent: &PropertyValue,
        merged: &mut PropertyValue,
        endurance: Option<&PropertyValue>,
        trigger: Trigger,
    ) {
        let max = number(merged, "max");
        let fraction = match (number(sent, "fraction"), number(sent, "current")) {
            (Some(fraction), _) => {
                if let Some(max) = max.filter(|_| !self.is_counted) {
                    merged.set_part("current", Some(PropertyValue::Int((fraction * max).round() as i64)));
                }
                fraction
            }
            (None, Some(current)) => {
                let appraised = number(sent, "max");
                self.is_counted |= appraised.is_none();
                self.peak = self.peak.max(current);
                let known = appraised.filter(|&max| max > 0.0).map(|max| (current / max) as f32);
                merged.set_part("fraction", known.map(PropertyValue::short_float));
                // No message gives the player its most health. Without spells, it is what was trained and half of Endurance.
                let unaided = trained(merged) + (endurance.map_or(0.0, trained) / 2.0).round();
                current / appraised.unwrap_or(unaided.max(self.peak).max(max.unwrap_or(0.0)))
            }
            (None, None) => return,
        };
        if self.is_counted {
            // It would be out of date from the next number on.
            merged.set_part("fraction", None);
        }
        self.fractions.push(trigger, fraction.is_finite().then(|| fraction.clamp(0.0, 1.0) as f32));
    }
}

fn number(value: &PropertyValue, part: &str) -> Option<f64> {
    value.part(part)?.as_number()
}

fn trained(value: &PropertyValue) -> f64 {
    number(value, "base").unwrap_or(0.0) + number(value, "ranks").unwrap_or(0.0)
}
