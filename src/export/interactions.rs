//! Interactions as JSON Lines.

use std::io::{self, Write};

use serde::Serialize;

use crate::analysis::{Interaction, InteractionStep, Outcome};
use crate::protocol::Schema;
use crate::types::{Direction, Guid, MessageId, SessionId, Time};

/// The field names are keys of `interactions --json`.
#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    session: SessionId,
    time: Time,
    frame: u32,
    kind: &'a str,
    entity: Option<Guid>,
    title: &'a str,
    outcome: &'static str,
    /// Why it was refused, or the type of message that the client drops.
    reason: Option<&'a str>,
    answer_time: Option<Time>,
    steps: Vec<Step<'a>>,
    hooks: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    time: Time,
    message: MessageId,
    name: &'a str,
    delay: Time,
    direction: Direction,
    entity: Option<Guid>,
    text: &'a str,
}

impl<'a> Step<'a> {
    fn of(step: &'a InteractionStep, schema: &'a Schema) -> Self {
        let kind = &schema.types()[step.message_type.index()];
        Self {
            time: step.at.time,
            message: step.message,
            name: &kind.name,
            delay: step.delay,
            direction: kind.code.direction(),
            entity: step.entity,
            text: &step.text,
        }
    }
}

pub(crate) fn write_interaction(
    file: &str,
    interaction: &Interaction,
    schema: &Schema,
    out: &mut impl Write,
) -> io::Result<()> {
    let steps = |are_hooks: bool| {
        interaction.steps.iter().filter(|step| step.is_hook == are_hooks).map(|step| Step::of(step, schema)).collect()
    };
    let line = Line {
        file,
        session: interaction.session,
        time: interaction.start.time,
        frame: interaction.frame,
        kind: interaction.kind(),
        entity: interaction.entity,
        title: &interaction.title,
        outcome: interaction.outcome.word(),
        reason: if let Outcome::Refused(why) | Outcome::Dropped(why) = &interaction.outcome { Some(why) } else { None },
        answer_time: interaction.answer_time(),
        steps: steps(false),
        hooks: steps(true),
    };
    serde_json::to_writer(&mut *out, &line)?;
    out.write_all(b"\n")
}
