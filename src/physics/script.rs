//! The script of `acreplay simulate`: one JSON object with objects and timed commands.

use std::cell::RefCell;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::{Destination, Kind, PkStatus, Steering, jump_speed, run_rate};
use crate::motion::{MOTION_KEYS, StandInKind, motion_state};
use crate::types::{CellId, DatId, Guid, MotionState, PhysicsState, Position, parse_number};

pub(super) const TICKS_A_SECOND: f64 = 30.0;
/// A time that was written to a few decimals counts as the tick that it was meant for.
const TICK_SLACK: f64 = 0.001;

const LONGEST_DURATION: f64 = 3600.0;
const MOST_OBJECTS: usize = 256;

/// What a trace says about a scenario, or expects of it. They are allowed so that a trace can be run as it is.
const TRACE_KEYS: [&str; 4] = ["name", "note", "steps", "start"];

#[derive(Debug)]
pub(super) struct Script {
    pub(super) ticks: u32,
    /// The height of a level floor, to use in place of the game files' land.
    pub(super) floor: Option<f32>,
    pub(super) objects: Vec<ScriptedObject>,
    /// An index into the objects.
    pub(super) subject: usize,
    /// In order of their ticks.
    pub(super) commands: Vec<TimedCommand>,
    pub(super) unknown_keys: Vec<String>,
}

#[derive(Debug)]
pub(super) struct ScriptedObject {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) setup: Option<DatId>,
    pub(super) table: Option<DatId>,
    /// Its model if it names no Setup.
    pub(super) stand_in: StandInKind,
    pub(super) state: PhysicsState,
    pub(super) scale: f32,
    pub(super) friction: Option<f32>,
    pub(super) elasticity: Option<f32>,
    pub(super) position: Position,
    pub(super) run_rate: Option<f32>,
    jump_skill: u32,
    burden: f32,
    pub(super) spawn: Option<MotionState>,
    pub(super) target: Option<Guid>,
}

#[derive(Debug)]
pub(super) struct TimedCommand {
    /// It acts just before this step.
    pub(super) tick: u32,
    /// An index into the objects.
    pub(super) object: usize,
    pub(super) command: Command,
}

#[derive(Debug)]
pub(super) enum Command {
    Motion(MotionState),
    SetState(PhysicsState),
    Vector { velocity: [f32; 3], omega: [f32; 3] },
    Jump { speed: f32 },
    Teleport(Position),
    Report(Position),
    Echo(Position),
    Steer(Steering),
}

impl Script {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let root: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}')).context("it is not JSON")?;
        ensure!(root.get("scenarios").is_none(), "it holds many scenarios, and a script is just one of them");
        let top = Fields::of(&root)?;
        let mut unknown_keys = Vec::new();

        let listed = top.list("objects")?;
        ensure!(!listed.is_empty(), "it has no objects");
        ensure!(listed.len() <= MOST_OBJECTS, "its {} objects are over the limit of {MOST_OBJECTS}", listed.len());
        let names = Names(listed.iter().map(|object| object["name"].as_str().unwrap_or_default()).collect());
        let objects = read_each("objects", listed, &mut unknown_keys, |fields| scripted_object(fields, &names))?;
        let read_command = |fields: &Fields<'_>| timed_command(fields, &names, &objects);
        let mut commands = read_each("commands", top.list("commands")?, &mut unknown_keys, read_command)?;
        commands.sort_by_key(|command| command.tick);
        stamp_actions(&mut commands);

        let ticks = tick_count(&top)?;
        let floor = top.number("floor")?;
        let subject = top.text("subject")?.map_or(Ok(0), |name| names.index(name)).context("subject")?;
        unknown_keys.extend(top.unknown_keys().map(str::to_owned));
        Ok(Self { ticks, floor, objects, subject, commands, unknown_keys })
    }
}

/// From `duration`, or else from the length of a trace's `ticks`.
fn tick_count(top: &Fields<'_>) -> Result<u32> {
    let traced = top.get("ticks").and_then(Value::as_array).map(|ticks| ticks.len() as f64 / TICKS_A_SECOND);
    let seconds = top.wide_number("duration")?.or(traced).context("it has no duration")?;
    ensure!((0.0..=LONGEST_DURATION).contains(&seconds), "its duration must be from 0 to {LONGEST_DURATION} seconds");
    Ok((seconds * TICKS_A_SECOND + TICK_SLACK) as u32)
}

fn read_each<T>(
    key: &str,
    items: &[Value],
    unknown_keys: &mut Vec<String>,
    read: impl Fn(&Fields<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let read_one = |(index, item)| {
        let fields = Fields::of(item).with_context(|| format!("{key}[{index}]"))?;
        let result = read(&fields).with_context(|| format!("{key}[{index}]"))?;
        unknown_keys.extend(fields.unknown_keys().map(|unknown| format!("{key}[{index}].{unknown}")));
        Ok(result)
    };
    items.iter().enumerate().map(read_one).collect()
}

fn scripted_object(fields: &Fields<'_>, names: &Names<'_>) -> Result<ScriptedObject> {
    let name = fields.need("name", Fields::text)?;
    ensure!(names.0.iter().filter(|&&other| other == name).count() == 1, "two objects are named {name:?}");
    let walker = PhysicsState(PhysicsState::GRAVITY.0 | PhysicsState::EDGE_SLIDE.0);
    let (kind, stand_in, usual_state) = match fields.need("kind", Fields::text)? {
        "player" => (Kind::Player(PkStatus::Peaceful), StandInKind::Player, walker),
        "creature" => (Kind::Creature, StandInKind::Creature, walker),
        "door" => (Kind::Item, StandInKind::Door, PhysicsState::HAS_PHYSICS_BSP),
        "item" => (Kind::Item, StandInKind::Marker, PhysicsState::GRAVITY),
        other => bail!("the kind {other:?} is unknown; it can be player, creature, door or item"),
    };
    let burden = fields.number("burden")?.unwrap_or(0.0);
    let by_skill = fields.word("run_skill")?.map(|skill| run_rate(skill, burden));
    Ok(ScriptedObject {
        name: name.to_owned(),
        kind,
        setup: fields.word("setup")?.map(DatId),
        table: fields.word("table")?.map(DatId),
        stand_in,
        state: fields.word("state")?.map_or(usual_state, PhysicsState),
        scale: fields.number("scale")?.unwrap_or(1.0),
        friction: fields.number("friction")?,
        elasticity: fields.number("elasticity")?,
        position: fields.position()?,
        run_rate: fields.number("run_rate")?.or(by_skill),
        jump_skill: fields.word("jump_skill")?.unwrap_or(0),
        burden,
        spawn: fields.get("spawn").map(|spawn| Fields::of(spawn)?.motion()).transpose().context("spawn")?,
        target: fields.text("target")?.map(|name| names.id(name)).transpose()?,
    })
}

fn timed_command(fields: &Fields<'_>, names: &Names<'_>, objects: &[ScriptedObject]) -> Result<TimedCommand> {
    let seconds = fields.need("t", Fields::wide_number)?;
    ensure!(seconds >= 0.0, "t is negative; an object's spawn gives its state at creation");
    let object = names.index(fields.need("object", Fields::text)?)?;
    let target = || names.id(fields.need("target", Fields::text)?);
    let command = match fields.need("type", Fields::text)? {
        "motion" => Command::Motion(fields.motion()?),
        "set_state" => Command::SetState(PhysicsState(fields.need("state", Fields::word)?)),
        "vector" => Command::Vector {
            velocity: fields.need("velocity", Fields::numbers)?,
            omega: fields.numbers("omega")?.unwrap_or_default(),
        },
        "jump" => {
            let ScriptedObject { jump_skill, burden, .. } = objects[object];
            Command::Jump { speed: jump_speed(jump_skill, fields.number("extent")?.unwrap_or(1.0), burden) }
        }
        "teleport" => Command::Teleport(fields.position()?),
        "report" => Command::Report(fields.position()?),
        "echo" => Command::Echo(fields.position()?),
        "move_to_position" => steering(fields, Destination::Position(fields.position()?))?,
        "move_to_object" => steering(fields, Destination::Object(target()?))?,
        "turn_to_heading" => steering(fields, Destination::Heading)?,
        "turn_to_object" => steering(fields, Destination::FacingObject(target()?))?,
        other => bail!(
            "the type {other:?} is unknown; it can be motion, set_state, vector, jump, teleport, report, echo, \
             move_to_position, move_to_object, turn_to_heading or turn_to_object"
        ),
    };
    Ok(TimedCommand { tick: ((seconds * TICKS_A_SECOND - TICK_SLACK).ceil() as u32).max(1), object, command })
}

fn steering(fields: &Fields<'_>, destination: Destination) -> Result<Command> {
    let usual = Steering::new(destination);
    Ok(Command::Steer(Steering {
        flags: fields.word("flags")?.unwrap_or(usual.flags),
        speed: fields.number("speed")?.unwrap_or(usual.speed),
        heading: fields.number("heading")?.unwrap_or(usual.heading),
        stop_distance: fields.number("stop_distance")?.unwrap_or(usual.stop_distance),
        least_distance: fields.number("least_distance")?.unwrap_or(usual.least_distance),
        fail_distance: fields.number("fail_distance")?.unwrap_or(usual.fail_distance),
        run_threshold: fields.number("run_threshold")?.unwrap_or(usual.run_threshold),
        ..usual
    }))
}

/// Gives each action a newer stamp than the one before it for the same object, so that all of them play.
fn stamp_actions(commands: &mut [TimedCommand]) {
    let mut stamps = [0u16; MOST_OBJECTS];
    for timed in commands {
        let Command::Motion(state) = &mut timed.command else { continue };
        for action in &mut state.actions {
            stamps[timed.object] = (stamps[timed.object] + 1) & 0x7FFF;
            action.stamp = stamps[timed.object];
        }
    }
}

/// The objects' names, in order.
struct Names<'a>(Vec<&'a str>);

impl Names<'_> {
    fn index(&self, name: &str) -> Result<usize> {
        self.0.iter().position(|&known| known == name).with_context(|| format!("no object is named {name:?}"))
    }

    fn id(&self, name: &str) -> Result<Guid> {
        Ok(Guid(self.index(name)? as u32))
    }
}

/// A JSON object that remembers which keys have been asked for. A key that is null counts as absent.
struct Fields<'a> {
    object: &'a Value,
    asked: RefCell<Vec<&'static str>>,
}

impl<'a> Fields<'a> {
    fn of(object: &'a Value) -> Result<Self> {
        ensure!(object.is_object(), "it is not a JSON object");
        Ok(Self { object, asked: RefCell::new(TRACE_KEYS.into()) })
    }

    fn unknown_keys(&self) -> impl Iterator<Item = &'a str> {
        let keys = self.object.as_object().into_iter().flat_map(|object| object.keys());
        keys.map(String::as_str).filter(|key| !self.asked.borrow().contains(key))
    }

    fn get(&self, key: &'static str) -> Option<&'a Value> {
        self.asked.borrow_mut().push(key);
        self.object.get(key).filter(|value| !value.is_null())
    }

    fn need<T>(&self, key: &'static str, read: fn(&Self, &'static str) -> Result<Option<T>>) -> Result<T> {
        read(self, key)?.with_context(|| format!("it has no {key}"))
    }

    /// `wanted` says what the value should have been.
    fn read<T>(&self, key: &'static str, wanted: &str, convert: impl Fn(&'a Value) -> Option<T>) -> Result<Option<T>> {
        self.get(key).map(|value| convert(value).ok_or_else(|| anyhow!("{key} is not {wanted}"))).transpose()
    }

    fn text(&self, key: &'static str) -> Result<Option<&'a str>> {
        self.read(key, "text", Value::as_str)
    }

    fn list(&self, key: &'static str) -> Result<&'a [Value]> {
        Ok(self.read(key, "a list", Value::as_array)?.map_or(&[], Vec::as_slice))
    }

    fn word(&self, key: &'static str) -> Result<Option<u32>> {
        self.read(key, "a whole number, such as 200 or \"0x02000001\"", |value| match value {
            Value::String(text) => parse_number(text),
            other => other.as_u64()?.try_into().ok(),
        })
    }

    fn wide_number(&self, key: &'static str) -> Result<Option<f64>> {
        self.read(key, "a number", Value::as_f64)
    }

    fn number(&self, key: &'static str) -> Result<Option<f32>> {
        self.read(key, "a finite number", finite)
    }

    fn numbers<const N: usize>(&self, key: &'static str) -> Result<Option<[f32; N]>> {
        self.read(key, &format!("a list of {N} finite numbers"), |value| {
            value.as_array()?.iter().map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
        })
    }

    fn position(&self) -> Result<Position> {
        Ok(Position {
            cell: CellId(self.need("cell", Self::word)?),
            origin: self.need("origin", Self::numbers)?,
            rotation: self.numbers("rotation")?.unwrap_or([1.0, 0.0, 0.0, 0.0]),
        })
    }

    fn motion(&self) -> Result<MotionState> {
        self.asked.borrow_mut().extend(MOTION_KEYS);
        motion_state(self.object)
    }
}

fn finite(value: &Value) -> Option<f32> {
    Some(value.as_f64()? as f32).filter(|number| number.is_finite())
}
