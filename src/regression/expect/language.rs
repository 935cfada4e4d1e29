//! What an expectation can say, and the same in words.

use std::fmt;

use serde::Deserialize;

use crate::regression::values::NamedCommand;
use crate::types::{Guid, PhysicsState, Time, counted, parse_number};
use crate::world::EntityState;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) enum Expectation {
    AfterUse {
        of: EntityRef,
        /// Only the Use in this frame.
        frame: Option<u32>,
        session: Option<u32>,
        /// Only the Uses that find the entity so.
        when: Option<ExpectedState>,
        then: Vec<ExpectedStep>,
    },
    At {
        time: Seconds,
        entity: EntityRef,
        is: ExpectedState,
        session: Option<u32>,
    },
    Count {
        message: String,
        is: u64,
    },
    NoUnreadBytes,
    NoDecodeErrors,
}

/// What follows a Use. Times are counted from it.
#[derive(Clone, Deserialize)]
#[serde(rename = "Step")]
pub(super) enum ExpectedStep {
    /// The state holds at some moment up to this time.
    Within(Seconds, ExpectedState),
    /// The state sets in between these times.
    Between(Seconds, Seconds, ExpectedState),
    /// The state holds from the one time to the other.
    Throughout(Seconds, Seconds, ExpectedState),
}

impl ExpectedStep {
    pub(super) fn span_and_state(&self) -> (Time, Time, &ExpectedState) {
        match self {
            Self::Within(to, state) => (Time::ZERO, to.0, state),
            Self::Between(from, to, state) | Self::Throughout(from, to, state) => (from.0, to.0, state),
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Seconds(pub(super) Time);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let is_sound = seconds.is_finite() && seconds >= 0.0;
        is_sound.then(|| Self(Time::from_seconds(seconds))).ok_or("a time is a number of seconds, 0 or more")
    }
}

/// An entity by its guid, or every entity of a name.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a guid, or a name in quotes")]
pub(super) enum EntityRef {
    Guid(u32),
    Name(String),
}

impl EntityRef {
    pub(super) fn guid(&self) -> Option<Guid> {
        match self {
            Self::Guid(guid) => Some(Guid(*guid)),
            Self::Name(text) => parse_number(text).map(Guid),
        }
    }
}

/// One flag of a PhysicsState.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct PhysicsFlag(pub(super) PhysicsState);

impl PhysicsFlag {
    pub(super) fn all_of(state: PhysicsState) -> Vec<Self> {
        (0..32).map(|shift| Self(PhysicsState(1 << shift))).filter(|flag| state.contains(flag.0)).collect()
    }
}

impl TryFrom<String> for PhysicsFlag {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let flag =
            Self::all_of(PhysicsState(u32::MAX)).into_iter().find(|it| it.to_string().eq_ignore_ascii_case(&name));
        flag.ok_or_else(|| format!("PhysicsState has no flag \"{name}\""))
    }
}

/// Conditions on an entity, of which there is at least one.
#[derive(Clone, Deserialize)]
#[serde(try_from = "StateConditions")]
pub(super) struct ExpectedState(pub(super) StateConditions);

#[derive(Clone, Default, Deserialize)]
#[serde(rename = "Conditions", default, deny_unknown_fields)]
pub(super) struct StateConditions {
    pub(super) stance: Option<NamedCommand>,
    pub(super) cycle: Option<NamedCommand>,
    pub(super) has: Vec<PhysicsFlag>,
    pub(super) lacks: Vec<PhysicsFlag>,
    pub(super) in_scene: Option<bool>,
}

impl TryFrom<StateConditions> for ExpectedState {
    type Error = &'static str;

    fn try_from(conditions: StateConditions) -> Result<Self, Self::Error> {
        let state = Self(conditions);
        if state.words().is_empty() {
            Err("a state needs `stance`, `cycle`, `has`, `lacks` or `in_scene`")
        } else {
            Ok(state)
        }
    }
}

impl ExpectedState {
    pub(super) fn holds_for(&self, entity: &EntityState) -> bool {
        let StateConditions { stance, cycle, has, lacks, in_scene } = &self.0;
        let is_set = |flag: &PhysicsFlag| entity.physics_state.map(|state| state.contains(flag.0));
        stance.is_none_or(|stance| entity.stance.map(|it| it.command()) == Some(stance.0))
            && cycle.is_none_or(|cycle| entity.cycle == Some(cycle.0))
            && has.iter().all(|flag| is_set(flag) == Some(true))
            && lacks.iter().all(|flag| is_set(flag) == Some(false))
            && in_scene.is_none_or(|in_scene| entity.in_scene == in_scene)
    }

    /// What the entity has for the properties that this state speaks of.
    pub(super) fn as_found(&self, entity: &EntityState) -> String {
        let StateConditions { stance, cycle, has, lacks, in_scene } = &self.0;
        let flags = |set: bool| {
            let fits = |flag: &&PhysicsFlag| entity.physics_state.is_some_and(|state| state.contains(flag.0) == set);
            has.iter().chain(lacks).filter(fits).copied().collect()
        };
        let found = Self(StateConditions {
            stance: stance.and(entity.stance).map(|stance| NamedCommand(stance.command())),
            cycle: cycle.and(entity.cycle).map(NamedCommand),
            has: flags(true),
            lacks: flags(false),
            in_scene: in_scene.and(Some(entity.in_scene)),
        });
        if found.words().is_empty() { "in no known state".to_owned() } else { found.to_string() }
    }

    fn words(&self) -> Vec<String> {
        let StateConditions { stance, cycle, has, lacks, in_scene } = &self.0;
        let mut words = Vec::from_iter(stance.map(|stance| format!("in the stance {}", stance.0)));
        words.extend(cycle.map(|cycle| cycle.0.to_string()));
        words.extend(has.iter().map(PhysicsFlag::to_string).chain(lacks.iter().map(|flag| format!("not {flag}"))));
        words.extend(in_scene.map(|is| if is { "in the scene" } else { "out of the scene" }.to_owned()));
        words
    }
}

impl fmt::Display for PhysicsFlag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.names().try_for_each(|name| f.write_str(&name))
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.seconds().fmt(f)
    }
}

impl fmt::Display for EntityRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Guid(guid) => Guid(*guid).fmt(f),
            Self::Name(name) => write!(f, "\"{name}\""),
        }
    }
}

impl fmt::Display for ExpectedState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words().join(" and "))
    }
}

impl fmt::Display for ExpectedStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Within(to, state) => write!(f, "within {to} s it is {state}"),
            Self::Between(from, to, state) => write!(f, "{from} to {to} s later it becomes {state}"),
            Self::Throughout(from, to, state) => write!(f, "from {from} to {to} s later it stays {state}"),
        }
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = |session: &Option<u32>| session.map(|id| format!(" in session {id}")).unwrap_or_default();
        match self {
            Self::AfterUse { of, frame, session, when, then } => {
                match frame {
                    Some(frame) => write!(f, "after the Use of {of} in frame {frame}")?,
                    None => write!(f, "after each Use of {of}{}", scope(session))?,
                }
                when.iter().try_for_each(|state| write!(f, " that finds it {state}"))?;
                write!(f, ", {}", then.iter().map(ExpectedStep::to_string).collect::<Vec<_>>().join("; "))
            }
            Self::At { time, entity, is, session } => write!(f, "at {time} s{}, {entity} is {is}", scope(session)),
            Self::Count { message, is } => write!(f, "the capture has {}", counted(*is, format!("{message} message"))),
            Self::NoUnreadBytes => f.write_str("no message has unread bytes"),
            Self::NoDecodeErrors => f.write_str("no message fails to decode"),
        }
    }
}
