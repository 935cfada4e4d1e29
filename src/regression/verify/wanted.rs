//! A value that a client must have: the forms that it may take, and how near it must be.

use glam::{DVec3, Vec3, Vec4};
use serde_json::{Value, json};

use super::properties::Table;
use crate::motion::Sequencer;
use crate::regression::values::{command, float, truth, word};
use crate::types::{CellId, LANDBLOCK_SIZE, LocalTransform, MotionCommand, PhysicsState, Position, Stance};

/// In metres. A client with physics leaves an object alone that is this near its report.
const ORIGIN_TOLERANCE: f64 = 0.05;
const ROTATION_TOLERANCE_DEGREES: f32 = 1.0;
const SCALE_TOLERANCE: f64 = 0.001;
/// It lets a client give the whole key frame.
const FRAME_TOLERANCE: f64 = 1.0;
const PART_TOLERANCE: f32 = 0.03;
const PART_TOLERANCE_DEGREES: f32 = 3.0;
/// The side of an outdoor cell in metres.
const CELL_SIZE: f64 = 24.0;

#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    Truth(bool),
    Text(&'a str),
    Count(u32),
    /// A guid, a record's id or a flag word. For none, a client gives null or 0.
    Id(Option<u32>),
    Scale(f32),
    Cell(Position),
    /// An object with gravity may be lower, since a client with physics lets it drop to the ground.
    Origin {
        position: Position,
        may_fall: bool,
    },
    Rotation([f32; 4]),
    Stance(Stance),
    /// As sent.
    Command(MotionCommand),
    /// As played. A client with physics has an object in Falling whenever it is off the ground.
    Cycle(MotionCommand),
    /// The `free` flags may have either value.
    State {
        state: PhysicsState,
        free: PhysicsState,
    },
    Frame(f64),
    Pose(&'a Sequencer),
    Table(Table<'a>),
}

/// One value of a client's answer.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub(super) value: &'a Value,
    /// The cell in the same answer, from whose landblock an origin counts.
    pub(super) cell: Option<CellId>,
}

impl Wanted<'_> {
    pub(super) fn exactly(state: PhysicsState) -> Self {
        Self::State { state, free: PhysicsState(0) }
    }

    /// Whether a test can compare it with `==`, since no flag of it is free and no entry left out.
    pub(super) fn is_exact(&self) -> bool {
        !matches!(self, Self::State { free, .. } if free.0 != 0) && !matches!(self, Self::Table(_))
    }

    pub(super) fn accepts(&self, given: Given<'_>) -> bool {
        let value = given.value;
        match *self {
            Self::Truth(wanted) => truth(value) == Some(wanted),
            Self::Text(wanted) => value.as_str().is_some_and(|text| is_same_text(text, wanted)),
            Self::Count(wanted) => word(value) == Some(wanted),
            Self::Id(wanted) => (if value.is_null() { Some(0) } else { word(value) }) == Some(wanted.unwrap_or(0)),
            Self::Scale(1.0) if value.is_null() => true,
            Self::Scale(wanted) => float(value).is_some_and(|it| (it - f64::from(wanted)).abs() <= SCALE_TOLERANCE),
            Self::Cell(position) => word(value).is_some_and(|cell| is_cell_of(CellId(cell), &position)),
            Self::Origin { position, may_fall } => offset_from(&position, given).is_some_and(|offset| {
                offset.with_z(if may_fall { offset.z.max(0.0) } else { offset.z }).length() <= ORIGIN_TOLERANCE
            }),
            Self::Rotation(wanted) => rotation(value).is_some_and(|it| is_same_rotation(it, wanted)),
            Self::Stance(wanted) => is_command(value, wanted.command(), Stance::NON_COMBAT.command()),
            Self::Command(wanted) => is_command(value, wanted, MotionCommand::READY),
            Self::Cycle(wanted) => {
                is_command(value, wanted, MotionCommand::READY) || command(value) == Some(MotionCommand::FALLING)
            }
            Self::State { state, free } => physics_state(value).is_some_and(|it| (it.0 ^ state.0) & !free.0 == 0),
            Self::Table(table) => value.is_object() && table.first_difference(value).is_none(),
            Self::Frame(wanted) => float(value).is_some_and(|it| (it - wanted).abs() <= FRAME_TOLERANCE),
            Self::Pose(sequencer) => {
                first_wrong_part(value, &sequencer.pose()).is_none()
                    || first_wrong_part(value, &sequencer.smoothed_pose()).is_none()
            }
        }
    }

    /// As `state --json` writes it.
    pub(super) fn to_json(self) -> Value {
        let short = |number: f32| number.to_string().parse::<f64>().map_or(Value::Null, Value::from);
        match self {
            Self::Truth(wanted) => json!(wanted),
            Self::Text(text) => json!(text),
            Self::Count(count) => json!(count),
            Self::Id(id) => json!(id.map(|id| format!("0x{id:08X}"))),
            Self::Scale(scale) => short(scale),
            Self::Cell(position) => json!(position.cell),
            Self::Origin { position, .. } => json!(position.origin.map(short)),
            Self::Rotation(rotation) => json!(rotation.map(short)),
            Self::Stance(stance) => json!(stance),
            Self::Command(command) | Self::Cycle(command) => json!(command),
            Self::State { state, .. } => json!(state),
            Self::Table(table) => table.to_json(),
            Self::Frame(frame) => json!(frame),
            Self::Pose(sequencer) => {
                let parts = sequencer.parts().into_iter();
                parts.map(|it| json!({"origin": it.origin.map(short), "rotation": it.rotation.map(short)})).collect()
            }
        }
    }

    /// A client's value in the form of [`Self::to_json`], or as it stands if it cannot be read as one.
    pub(super) fn normalized(&self, value: &Value) -> Value {
        let read = match self {
            Self::Id(_) | Self::Cell(_) => word(value).map(|id| json!(format!("0x{id:08X}"))),
            Self::Stance(_) | Self::Command(_) | Self::Cycle(_) => command(value).map(|command| json!(command)),
            Self::State { .. } => physics_state(value).map(|state| json!(state)),
            _ => None,
        };
        read.unwrap_or_else(|| value.clone())
    }

    /// The client's value and the wanted one, in words.
    pub(super) fn words(&self, value: &Value) -> [String; 2] {
        let mut words = [self.normalized(value), self.to_json()].map(|value| plain(&value));
        match *self {
            Self::Text(_) => words = [value, &self.to_json()].map(excerpt),
            Self::Table(table) => words = table.first_difference(value).unwrap_or(words),
            Self::State { state, free } => {
                if let Some(theirs) = physics_state(value) {
                    let [theirs, ours] = [theirs, state].map(|it| it.with(free, false));
                    words[1] += &format!(" ({})", ours.since(theirs));
                }
            }
            Self::Pose(sequencer) => {
                let pose = sequencer.parts();
                let index = first_wrong_part(value, &sequencer.pose()).unwrap_or(0);
                words = match value.as_array() {
                    Some(parts) if parts.len() == pose.len() && !parts.is_empty() => {
                        [value, &self.to_json()].map(|parts| {
                            let part = &parts[index];
                            format!("part {index} at {} turned {}", plain(&part["origin"]), plain(&part["rotation"]))
                        })
                    }
                    Some(parts) => [parts.len(), pose.len()].map(|count| crate::types::counted(count, "part")),
                    None => [plain(value), crate::types::counted(pose.len(), "part")],
                };
            }
            _ => {}
        }
        words
    }
}

/// A value for a sentence.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(text) if text.len() <= 60 => text.clone(),
        Value::Number(number) if number.is_f64() => {
            let text = format!("{:.3}", number.as_f64().unwrap_or_default() + 0.0);
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        Value::Array(items) if items.len() <= 4 && items.iter().all(Value::is_number) => {
            format!("[{}]", Vec::from_iter(items.iter().map(plain)).join(", "))
        }
        other => excerpt(other),
    }
}

fn excerpt(value: &Value) -> String {
    const LONGEST: usize = 100;
    let text = value.to_string();
    if text.chars().count() <= LONGEST { text } else { text.chars().take(LONGEST).chain(['…']).collect() }
}

/// Clients read the bytes above 127 in several ways, so only the ASCII characters count.
pub(super) fn is_same_text(given: &str, wanted: &str) -> bool {
    given.bytes().filter(u8::is_ascii).eq(wanted.bytes().filter(u8::is_ascii))
}

/// The wire has 0 for the default.
fn is_command(value: &Value, wanted: MotionCommand, default: MotionCommand) -> bool {
    command(value).is_some_and(|given| given.0 as u16 == wanted.0 as u16 || (given.0 as u16 == 0 && wanted == default))
}

/// A number, or the names of flags in a list or joined by `|`.
pub(super) fn physics_state(value: &Value) -> Option<PhysicsState> {
    let flag = |name: &str| {
        let is_it = |flag: &PhysicsState| flag.names().any(|own| own.eq_ignore_ascii_case(name.trim()));
        crate::types::parse_number(name).or_else(|| PhysicsState(u32::MAX).flags().find(is_it).map(|flag| flag.0))
    };
    let bits = word(value).or_else(|| match value {
        Value::Array(names) => names.iter().try_fold(0, |bits, name| Some(bits | flag(name.as_str()?)?)),
        Value::String(names) => names.split('|').try_fold(0, |bits, name| Some(bits | flag(name)?)),
        _ => None,
    });
    bits.map(PhysicsState)
}

/// A list of numbers, or an object with these names.
fn floats<const N: usize>(value: &Value, names: [&str; N]) -> Option<[f32; N]> {
    let mut numbers = [0.0; N];
    for (index, name) in names.into_iter().enumerate() {
        let item = match value {
            Value::Array(items) if items.len() == N => &items[index],
            other => other.get(name)?,
        };
        numbers[index] = float(item)? as f32;
    }
    Some(numbers)
}

pub(super) fn origin(value: &Value) -> Option<[f32; 3]> {
    floats(value, ["x", "y", "z"])
}

pub(super) fn rotation(value: &Value) -> Option<[f32; 4]> {
    floats(value, ["w", "x", "y", "z"])
}

/// How far a client's origin is from the position, across landblocks.
pub(super) fn offset_from(position: &Position, given: Given<'_>) -> Option<DVec3> {
    let theirs = Position { cell: given.cell.unwrap_or(position.cell), origin: origin(given.value)?, ..*position };
    Some(theirs.world() - position.world())
}

/// Outdoors, a client may correct the cell that was sent to the one that the position lies in.
fn is_cell_of(cell: CellId, position: &Position) -> bool {
    let holds_it = || {
        let index = (cell.0 & 0xFFFF).checked_sub(1).filter(|&index| index < 64 && !position.cell.is_indoors())?;
        let [east, north] = cell.landblock().map(|number| f64::from(number) * f64::from(LANDBLOCK_SIZE));
        let corner = DVec3::new(east + f64::from(index / 8) * CELL_SIZE, north + f64::from(index % 8) * CELL_SIZE, 0.0);
        let within = (position.world() - corner).truncate();
        Some(within.min_element() >= -ORIGIN_TOLERANCE && within.max_element() <= CELL_SIZE + ORIGIN_TOLERANCE)
    };
    cell == position.cell || holds_it() == Some(true)
}

pub(super) fn is_same_rotation(a: [f32; 4], b: [f32; 4]) -> bool {
    is_turned_within(a, b, ROTATION_TOLERANCE_DEGREES)
}

/// A quaternion and its negative are the same rotation.
fn is_turned_within(a: [f32; 4], b: [f32; 4], degrees: f32) -> bool {
    let [unit_a, unit_b] = [a, b].map(|it| Vec4::from(it).as_dvec4().try_normalize());
    let least = (f64::from(degrees).to_radians() / 2.0).cos();
    a == b || unit_a.zip(unit_b).is_some_and(|(a, b)| a.dot(b).abs() >= least)
}

fn first_wrong_part(value: &Value, pose: &[LocalTransform]) -> Option<usize> {
    let Some(parts) = value.as_array().filter(|parts| parts.len() == pose.len()) else { return Some(0) };
    parts.iter().zip(pose).position(|(theirs, ours)| {
        let is_near =
            origin(&theirs["origin"]).is_some_and(|it| Vec3::from(it).distance(ours.origin) <= PART_TOLERANCE);
        let is_aligned = |it| is_turned_within(it, ours.wxyz(), PART_TOLERANCE_DEGREES);
        !is_near || !rotation(&theirs["rotation"]).is_some_and(is_aligned)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::spot;

    fn accepts(wanted: Wanted<'_>, value: Value) -> bool {
        wanted.accepts(Given { value: &value, cell: None })
    }

    #[test]
    fn a_command_is_a_name_or_a_number_of_either_width() {
        let on = Wanted::Command(MotionCommand::ON);
        for value in [json!("On"), json!("on"), json!(11), json!("0xB"), json!(0x4000_000B), json!("0x4000000b")] {
            assert!(accepts(on, value.clone()), "{value}");
        }
        assert!(!accepts(on, json!("Off")) && !accepts(on, json!(0)) && !accepts(on, Value::Null));
        assert!(accepts(Wanted::Stance(Stance::NON_COMBAT), json!(0)));
        assert!(accepts(Wanted::Stance(Stance::NON_COMBAT), json!(0x8000_003D_u32.cast_signed())));
    }

    #[test]
    fn flags_are_a_number_or_names_and_free_ones_do_not_count() {
        let wanted = Wanted::State { state: PhysicsState(0xC), free: PhysicsState::NO_DRAW };
        for value in [json!(12), json!("0x2C"), json!(["ReportCollisions", "ethereal"]), json!("Ethereal | 0x8")] {
            assert!(accepts(wanted, value.clone()), "{value}");
        }
        assert!(!accepts(wanted, json!(8)) && !accepts(wanted, json!(["Ethereal", "Solid"])));
    }

    #[test]
    fn an_origin_counts_from_the_clients_own_cell() {
        let wanted = Wanted::Origin { position: spot(193.0, 14.0, 0.0), may_fall: false };
        let next = CellId(0xAAB4_0001);
        assert!(wanted.accepts(Given { value: &json!([1.01, 14, 94]), cell: Some(next) }));
        assert!(accepts(Wanted::Cell(spot(193.0, 14.0, 0.0)), json!(next)));
        assert!(!accepts(wanted, json!([1.0, 14, 94])) && !accepts(wanted, json!([193, 14, 93])));
    }

    #[test]
    fn a_rotation_may_have_either_sign() {
        let east = Wanted::Rotation(spot(0.0, 0.0, 90.0).rotation);
        assert!(accepts(east, json!([-0.707, 0, 0, 0.707])) && accepts(east, json!({"x": 0, "y": 0, "z": -1, "w": 1})));
        assert!(!accepts(east, json!([0.707, 0, 0, 0.707])) && !accepts(east, json!([0, 0, 0, 0])));
    }
}
