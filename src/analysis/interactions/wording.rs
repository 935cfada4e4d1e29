//! The titles of interactions and the texts of their steps.

use crate::analysis::Summarizer;
use crate::analysis::observed::{ObservedMessage, name_at};
use crate::protocol::Parties;
use crate::types::{Cursor, Direction, Guid, MotionCommand, Movement, Time};
use crate::world::Session;

/// Fills in the names of the objects.
pub(super) fn title(template: &str, parties: Parties, session: Session<'_>, cursor: Cursor) -> String {
    let name = |guid: Option<Guid>| guid.map_or_else(|| "nothing".to_owned(), |guid| name_at(session, guid, cursor));
    // A name from the capture can itself hold braces, so what was filled in is not searched again.
    let fill_other = |part: &str| match part.contains("{other}") {
        true => part.replace("{other}", &name(parties.other)),
        false => part.to_owned(),
    };
    Vec::from_iter(template.split("{target}").map(fill_other)).join(&name(parties.target))
}

/// `opened` is since when the step's object stands open.
pub(super) fn step_text(observed: &ObservedMessage<'_>, summarizer: &Summarizer, opened: Option<Time>) -> String {
    let mut text = motion_text(observed, opened).unwrap_or_else(|| summary_text(observed, summarizer));
    if let Some(handling) = observed.rejection() {
        text += &format!(", but {handling}");
    }
    text
}

/// For a message that steers an object, opens it or closes it.
fn motion_text(observed: &ObservedMessage<'_>, opened: Option<Time>) -> Option<String> {
    let towards = |goal: &Option<Guid>| goal.map(|guid| format!(" to {}", observed.name_of(guid))).unwrap_or_default();
    let movement = observed.movement().filter(|_| observed.message.name() == "UpdateMotion")?;
    let order = match (movement, observed.cycle(), opened) {
        (Movement::MoveTo { target, .. }, ..) => format!("move{}", towards(target)),
        (Movement::TurnTo { target, .. }, ..) => format!("turn{}", towards(target)),
        (_, Some(MotionCommand::ON), _) => "open (On)".to_owned(),
        (_, Some(MotionCommand::OFF), Some(opened)) => {
            format!("close (Off), {:.1} s after it opened", observed.header.time - opened)
        }
        (_, Some(MotionCommand::OFF), None) => "close (Off)".to_owned(),
        _ => return None,
    };
    Some(format!("UpdateMotion tells {} to {order}", observed.name_of(observed.object()?)))
}

/// The message's type, whom it is about, and its summary.
fn summary_text(observed: &ObservedMessage<'_>, summarizer: &Summarizer) -> String {
    let summary = summarizer.summarize(observed.session.replay(), &observed.header, observed.bytes);
    let mut text = observed.message.name().to_owned();
    if let Some(guid) = summary.entity {
        text += if observed.header.direction == Direction::ToServer { " on " } else { " for " };
        text += &observed.name_of(guid);
    }
    if !matches!(summary.text.as_str(), "" | "no error") {
        text += ": ";
        text += &summary.text;
    }
    text.shrink_to_fit();
    text
}
