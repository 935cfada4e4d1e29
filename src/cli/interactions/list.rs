//! The list of interactions, as text or as JSON Lines.

use std::io::{self, Write};

use super::spool::Spool;
use super::survey::{Digest, Read, Survey};
use crate::analysis::{Analysis, Interaction};
use crate::capture::Source;
use crate::export::write_interaction;
use crate::ingest::CaptureSet;
use crate::types::{Cursor, SessionId, counted, printable};
use crate::world::Replay;

pub(super) fn write<'a>(
    survey: &Survey<'a>,
    captures: &CaptureSet,
    json: bool,
    out: &mut impl Write,
) -> io::Result<Read<'a>> {
    let mut total = 0;
    let new = |source: &Source| CaptureList {
        file: source.name().to_owned(),
        json,
        spool: Spool::new(),
        entry: Vec::new(),
        has_several_sessions: false,
    };
    let read = survey.run(captures, new, |source, list| {
        total += list.spool.len();
        if !json && captures.has_several() && list.spool.len() > 0 {
            writeln!(out, "{}\n", printable(source.name()))?;
        }
        list.spool.for_each(|(start, frame, session), entry| {
            if !json {
                write!(out, "{} s, frame {frame}", start.time)?;
                list.has_several_sessions.then(|| write!(out, ", session {session}")).transpose()?;
            }
            out.write_all(entry)
        })?;
        out.flush()
    })?;
    if !json && read.has_any() {
        writeln!(out, "{} in {}", counted(total, "interaction"), counted(read.tally.read, "capture"))?;
    }
    Ok(read)
}

/// The entries of one capture.
struct CaptureList {
    file: String,
    json: bool,
    /// By start, frame and session. A text entry lacks those, as only the capture's end tells whether to name sessions.
    spool: Spool<(Cursor, u32, SessionId)>,
    entry: Vec<u8>,
    has_several_sessions: bool,
}

impl Digest for CaptureList {
    type Result = Self;

    fn analysis(session: Option<SessionId>) -> Analysis {
        Analysis::of_interactions(session)
    }

    fn add(&mut self, interaction: &Interaction, replay: &Replay) {
        self.entry.clear();
        let written = match self.json {
            true => write_interaction(&self.file, interaction, replay.schema(), &mut self.entry),
            false => write_text(interaction, &mut self.entry),
        };
        written.expect("writing to memory cannot fail");
        self.spool.push((interaction.start, interaction.frame, interaction.session), &self.entry);
    }

    fn finish(self, replay: &Replay) -> Self {
        Self { has_several_sessions: replay.sessions().count() > 1, ..self }
    }
}

fn write_text(interaction: &Interaction, out: &mut impl Write) -> io::Result<()> {
    if let Some(guid) = interaction.entity {
        write!(out, ", {guid}")?;
    }
    writeln!(out, ": {} [{}]: {}", interaction.title, interaction.kind(), interaction.outcome)?;
    for step in &interaction.steps {
        writeln!(out, "  {:+8.3} s  {}", step.delay.seconds(), step.text)?;
    }
    writeln!(out)
}
