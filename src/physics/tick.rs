//! What a scenario gives after each step, and its forms as JSON and as text.

use std::collections::BTreeMap;
use std::fmt;

use super::{Contact, SteeringEnd};
use crate::types::{CellId, DatId, MotionCommand, PhysicsState, Position, printable};

/// Every object after one step. As JSON, it is a line of `acreplay simulate --json`.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Tick {
    /// Seconds since the objects entered the world.
    #[serde(rename = "t")]
    pub time: f64,
    /// The object that the script names as its subject.
    #[serde(flatten)]
    pub subject: BodyState,
    /// The other objects, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub others: BTreeMap<String, BodyState>,
}

/// One object at a tick.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct BodyState {
    /// The cell that holds its foot.
    pub cell: CellId,
    /// Metres from the corner of that cell's landblock.
    pub origin: [f32; 3],
    /// A quaternion: w, x, y, z.
    pub rotation: [f32; 4],
    /// Metres a second, apart from what the animation does.
    pub velocity: [f32; 3],
    /// What it rests on.
    pub contact: Contact,
    /// Its flags.
    pub state: PhysicsState,
    /// Whether it is a door that is waiting to turn solid.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub held_ethereal: bool,
    /// The command that its animation holds, if it has a MotionTable.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_hex")]
    pub substate: Option<MotionCommand>,
    /// The animation that is playing.
    #[serde(rename = "anim", skip_serializing_if = "Option::is_none")]
    pub animation: Option<DatId>,
    /// The place in that animation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<f64>,
    /// The normal of the plane that it rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normal: Option<[f32; 3]>,
    /// The normal of the wall that it is sliding along.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sliding: Option<[f32; 3]>,
    /// The names of the objects that it touched in this step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub touched: Vec<String>,
    /// What stopped it or turned it aside in this step: an object's name, or words such as `the terrain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<String>,
    /// How its steering ended, if it did since the tick before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steering_ended: Option<SteeringEnd>,
}

fn as_hex<S: serde::Serializer>(command: &Option<MotionCommand>, out: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&command.map(|command| format!("0x{:08X}", command.0)), out)
}

/// The time and the subject, on one line.
impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}  {}", self.time, self.subject)
    }
}

impl fmt::Display for BodyState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}  {}", Position::new(self.cell, self.origin, self.rotation), self.contact)?;
        if let Some(substate) = self.substate {
            write!(f, "  {substate}")?;
        }
        if self.velocity != [0.0; 3] {
            let [x, y, z] = self.velocity;
            write!(f, "  velocity [{x:.3} {y:.3} {z:.3}]")?;
        }
        if let Some(blocker) = &self.blocked_by {
            write!(f, "  blocked by {}", printable(blocker))?;
        }
        for name in self.touched.iter().filter(|&name| Some(name) != self.blocked_by.as_ref()) {
            write!(f, "  touches {}", printable(name))?;
        }
        if self.held_ethereal {
            f.write_str("  waiting to turn solid")?;
        }
        match self.steering_ended {
            Some(SteeringEnd::Arrived) => f.write_str("  arrived"),
            Some(SteeringEnd::Cancelled) => f.write_str("  steering cancelled"),
            None => Ok(()),
        }
    }
}
