//! Writes an expectation from what followed one Use.

use std::path::PathBuf;

use ron::value::RawValue;

use super::judge::{OwnReplay, follows, frame_of};
use super::language::{ExpectedState, ExpectedStep, PhysicsFlag, Seconds, StateConditions};
use super::{Expectations, VERSION};
use crate::capture::Source;
use crate::files;
use crate::regression::error::Error;
use crate::regression::place::CompanionPaths;
use crate::regression::subject::CaptureUnderTest;
use crate::regression::values::NamedCommand;
use crate::types::{PhysicsState, Time, printable};
use crate::world::{Change, Session, Use, Value};

/// How long after a Use a change still counts as its result.
const LONGEST_DELAY: Time = Time(90_000_000_000);
/// The slack that is given to each side of a change.
const MARGIN: Time = Time(500_000_000);
/// How long an entity that does not react is expected to stay as it is.
const STILLNESS: Time = Time(2_000_000_000);
const MOST_STEPS: usize = 8;

/// An expectation that is now in a file.
#[derive(Debug)]
pub(crate) struct AddedExpectation {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

/// Adds what followed a Use to the capture's expectations, and leaves the rest of that file as it is.
pub(crate) fn expect_use(source: &Source, session: Session<'_>, interaction: Use) -> Result<AddedExpectation, Error> {
    let path = CompanionPaths::of(&CaptureUnderTest::only_one(source))?.expectations();
    let text = entry(session, interaction)?;
    let old = if path.is_file() { files::read_text(&path)? } else { format!("(version: {VERSION}, expect: [\n])\n") };
    let file = path.display().to_string();
    files::parse_ron::<Expectations>(&file, &old, VERSION)?;
    if !old.replace("\r\n", "\n").contains(&text) {
        let new =
            with_entry(&old, &text).ok_or_else(|| Error::Other(format!("{file}: its list cannot be added to")))?;
        files::parse_ron::<Expectations>(&file, &new, VERSION)?;
        files::save_versioned(&path, &new, VERSION)?;
    }
    Ok(AddedExpectation { path, text })
}

fn entry(session: Session<'_>, interaction: Use) -> Result<String, Error> {
    let Use { cursor, target } = interaction;
    let steps: String =
        steps(session, interaction).iter().map(|step| format!("        {},\n", step_text(step))).collect();
    if steps.is_empty() {
        return Err(Error::Other(format!("the capture shows no state of {target} after this Use")));
    }
    let name = session.description_at(target, cursor).map_or("an object", |it| &it.name);
    let name = printable(name);
    let time = cursor.time;
    let frame = frame_of(session.replay(), &interaction);
    let head = format!("AfterUse(of: {target}, frame: {frame}, then: [");
    Ok(format!(
        "    // The Use of {name} at {time} s. Without `frame` it speaks of every Use.\n    {head}\n{steps}    ]),\n"
    ))
}

/// A step for each change up to the entity's next Use. All of them are met by this replay.
fn steps(session: Session<'_>, interaction: Use) -> Vec<ExpectedStep> {
    let Use { cursor, target } = interaction;
    let next = session.uses().iter().find(|it| it.target == target && it.cursor > cursor);
    let end = session.replay().cursor_at((cursor.time + LONGEST_DELAY).min(session.span()[1]));
    let end = next.map_or(end, |next| next.cursor.min(end)).max(cursor);
    let is_met = |step: &ExpectedStep| follows(&OwnReplay, session, interaction, step) == Some(Ok(()));
    let tenths = |time: Time| Seconds(Time(time.0.max(0) / 100_000_000 * 100_000_000));
    let step_of = |change: &Change| {
        let state = ExpectedState::try_from(conditions(change.from, change.to)).ok()?;
        let delay = change.cause.at.time - cursor.time;
        let (from, to) = (tenths(delay - MARGIN), tenths(delay + MARGIN));
        Some(if from.0 == Time::ZERO {
            ExpectedStep::Within(to, state)
        } else {
            ExpectedStep::Between(from, to, state)
        })
    };
    let changes = session.changes_between(target, cursor, end);
    let steps: Vec<_> = changes.iter().filter_map(step_of).filter(is_met).take(MOST_STEPS).collect();
    let stillness = || {
        let entity = session.entity_at(target, cursor)?;
        let ethereal = entity.physics_state.map(|state| state.contains(PhysicsState::ETHEREAL));
        let flag = |set| Vec::from_iter((ethereal == Some(set)).then_some(PhysicsFlag(PhysicsState::ETHEREAL)));
        let conditions = StateConditions {
            cycle: entity.cycle.map(NamedCommand),
            has: flag(true),
            lacks: flag(false),
            ..Default::default()
        };
        let until = tenths((end.time - cursor.time).min(STILLNESS));
        Some(ExpectedStep::Throughout(Seconds(Time::ZERO), until, conditions.try_into().ok()?)).filter(is_met)
    };
    if steps.is_empty() { Vec::from_iter(stillness()) } else { steps }
}

fn conditions(from: Option<Value>, to: Value) -> StateConditions {
    let none = StateConditions::default();
    match (from, to) {
        (_, Value::Stance(stance)) => StateConditions { stance: Some(NamedCommand(stance.command())), ..none },
        (_, Value::Cycle(cycle)) => StateConditions { cycle: Some(NamedCommand(cycle)), ..none },
        (_, Value::Placed(placed)) => StateConditions { in_scene: Some(placed), ..none },
        (Some(Value::PhysicsState(old)), Value::PhysicsState(new)) => {
            let [has, lacks] = [new.0 & !old.0, old.0 & !new.0].map(|bits| PhysicsFlag::all_of(PhysicsState(bits)));
            StateConditions { has, lacks, ..none }
        }
        _ => none,
    }
}

fn step_text(step: &ExpectedStep) -> String {
    let (head, ExpectedState(state)) = match step {
        ExpectedStep::Within(to, state) => (format!("Within({to}"), state),
        ExpectedStep::Between(from, to, state) => (format!("Between({from}, {to}"), state),
        ExpectedStep::Throughout(from, to, state) => (format!("Throughout({from}, {to}"), state),
    };
    let commands = [("stance", state.stance), ("cycle", state.cycle)];
    let mut parts = Vec::from_iter(commands.iter().filter_map(|(key, it)| Some(format!("{key}: \"{}\"", (*it)?.0))));
    for (key, flags) in [("has", &state.has), ("lacks", &state.lacks)].into_iter().filter(|(_, it)| !it.is_empty()) {
        parts.push(format!("{key}: {:?}", Vec::from_iter(flags.iter().map(PhysicsFlag::to_string))));
    }
    parts.extend(state.in_scene.map(|in_scene| format!("in_scene: {in_scene}")));
    format!("{head}, ({}))", parts.join(", "))
}

/// Adds `entry` to the end of the list of a valid file, and keeps the file's comments and line ends.
fn with_entry(old: &str, entry: &str) -> Option<String> {
    #[derive(serde::Deserialize)]
    #[serde(rename = "Expectations")]
    struct Outline<'a> {
        #[serde(borrow)]
        expect: &'a RawValue,
    }
    // A raw value is a slice of `old`.
    let end_of = |value: &RawValue| value.trim().get_ron().as_bytes().as_ptr_range().end.addr() - old.as_ptr().addr();
    let list = ron::from_str::<Outline>(old).ok()?.expect;
    let close = end_of(list) - 1;
    let last = list.into_rust::<Vec<&RawValue>>().ok()?.pop().map(end_of);

    let mut new = old[..close].trim_end_matches([' ', '\t']).to_owned();
    if let Some(last) = last
        && !ron::Deserializer::from_str(&old[last..]).ok()?.remainder().starts_with(',')
    {
        new.insert(last, ',');
    }
    let entry = format!("{}{entry}", if new.ends_with('\n') { "" } else { "\n" });
    let entry = if old.contains("\r\n") { entry.replace('\n', "\r\n") } else { entry };
    Some(new + &entry + &old[close..])
}
