//! The script of `acreplay pose`: JSON Lines, one UpdateMotion a line.

use std::collections::BTreeSet;

use anyhow::{Context, anyhow, bail};
use serde_json::{Map, Value};

use crate::types::{Action, MotionCommand, MotionState, Paced, Stance, Time};

/// `after` is what a trace file expects of a command, and is allowed so that its lines can be used as they are.
const LINE_KEYS: [&str; 2] = ["t", "after"];
pub(crate) const MOTION_KEYS: [&str; 8] =
    ["stance", "command", "speed", "sidestep", "sidestep_speed", "turn", "turn_speed", "actions"];

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Script {
    pub(crate) at_creation: Vec<MotionState>,
    /// In order of time.
    pub(crate) commands: Vec<(Time, MotionState)>,
    pub(crate) unknown_keys: BTreeSet<String>,
}

impl Script {
    pub(crate) fn parse(file: &str, text: &str) -> anyhow::Result<Self> {
        let mut script = Self::default();
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{FEFF}').lines()) {
            if !line.trim().is_empty() {
                lines.push(script.line(line).with_context(|| format!("{file}:{number}"))?);
            }
        }
        lines.sort_by_key(|&(time, _)| time);
        let mut stamp = 0;
        for (time, mut state) in lines {
            for action in &mut state.actions {
                stamp = (stamp + 1) & 0x7FFF;
                action.stamp = stamp;
            }
            match time {
                Some(time) => script.commands.push((time, state)),
                None => script.at_creation.push(state),
            }
        }
        Ok(script)
    }

    fn line(&mut self, line: &str) -> anyhow::Result<(Option<Time>, MotionState)> {
        let fields: Map<String, Value> = serde_json::from_str(line)
            .map_err(|error| anyhow!("not a JSON object (see column {})", error.column().max(1)))?;
        let is_known = |key: &str| LINE_KEYS.contains(&key) || MOTION_KEYS.contains(&key);
        self.unknown_keys.extend(fields.keys().filter(|key| !is_known(key)).cloned());
        let fields = Value::Object(fields);
        let seconds = number(&fields, "t")?;
        if seconds.is_some_and(|seconds| seconds < 0.0) {
            bail!("t is negative; leave it out for the state at creation");
        }
        Ok((seconds.map(Time::from_seconds), motion_state(&fields)?))
    }
}

/// Reads the [`MOTION_KEYS`] of a JSON object. Its actions have no stamps yet.
pub(crate) fn motion_state(fields: &Value) -> anyhow::Result<MotionState> {
    let actions = match &fields["actions"] {
        Value::Null => &[][..],
        other => other.as_array().context("actions is not a list")?,
    };
    let default = MotionState::default();
    Ok(MotionState {
        stance: command(&fields["stance"])?.map_or(default.stance, |style| Stance(style.0)),
        forward: Paced {
            command: command(&fields["command"])?.unwrap_or(default.forward.command),
            speed: speed(fields, "speed")?,
        },
        sidestep: paced(fields, "sidestep", "sidestep_speed")?,
        turn: paced(fields, "turn", "turn_speed")?,
        actions: actions.iter().map(action).collect::<Result<_, _>>()?,
    })
}

/// A command alone, or an object with `command` and `speed`.
fn action(value: &Value) -> anyhow::Result<Action> {
    let motion = if value.is_object() { paced(value, "command", "speed")? } else { command(value)?.map(Paced::normal) };
    let Paced { command, speed } = motion.context("an action has no command")?;
    Ok(Action { command, speed, stamp: 0, autonomous: false })
}

fn paced(fields: &Value, command_key: &str, speed_key: &str) -> anyhow::Result<Option<Paced>> {
    let speed = speed(fields, speed_key)?;
    Ok(command(&fields[command_key])?.map(|command| Paced { command, speed }))
}

fn command(value: &Value) -> anyhow::Result<Option<MotionCommand>> {
    let parsed = match value {
        Value::Null => return Ok(None),
        Value::String(text) => MotionCommand::parse(text),
        other => MotionCommand::parse(&other.to_string()),
    };
    parsed.map(Some).with_context(|| format!("{value} is not the name or number of a motion command"))
}

fn speed(fields: &Value, key: &str) -> anyhow::Result<f32> {
    Ok(number(fields, key)?.unwrap_or(1.0) as f32)
}

fn number(fields: &Value, key: &str) -> anyhow::Result<Option<f64>> {
    match &fields[key] {
        Value::Null => Ok(None),
        value => value.as_f64().map(Some).with_context(|| format!("{key} is {value}, which is not a number")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SCRIPT: &str = "{\"t\": 2, \"command\": 12, \"actions\": [\"wave\", {\"command\": \"0x87\", \"speed\": 2}]}\r\n\r\n\
        {\"t\": 1, \"stance\": \"HandCombat\", \"turn\": \"TurnRight\", \"turn_speed\": -1, \"sped\": 3}\n{\"command\": \"On\"}";

    #[test]
    fn lines_are_put_in_order_and_each_action_gets_a_new_stamp() {
        let script = Script::parse("a", SCRIPT).unwrap();
        assert_eq!(script.at_creation[0].forward, Paced::normal(MotionCommand::ON));
        let [(_, first), (_, second)] = &script.commands[..] else { panic!("{script:?}") };
        assert_eq!((first.stance, first.turn.unwrap().speed), (Stance::HAND_COMBAT, -1.0));
        assert_eq!(second.forward.command, MotionCommand::OFF);
        assert_eq!(second.actions.iter().map(|it| (it.stamp, it.speed)).collect::<Vec<_>>(), [(1, 1.0), (2, 2.0)]);
        assert_eq!(Vec::from_iter(script.unknown_keys), ["sped"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_mutated_script_is_read_or_its_line_is_named(at in 0..SCRIPT.len(), text in "[-0-9a-z\\[\\]{}\":,]{0,3}") {
            let mutated = format!("{}{text}{}", &SCRIPT[..at], &SCRIPT[at + 1..]);
            if let Err(error) = Script::parse("a", &mutated) {
                prop_assert!(error.to_string().starts_with("a:"));
            }
        }
    }
}
