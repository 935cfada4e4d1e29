//! The subcommands that replay one session of a capture.

mod game_state;
mod state;
pub(super) mod trace;
mod traced;

use std::path::PathBuf;

use anyhow::anyhow;

use super::dat::DatOption;
use super::options::{SchemaOption, SessionOption, one_capture};
use super::stream::warnings::tell_warnings;
use super::{Outcome, tell};
use crate::analysis::Warnings;
use crate::types::{Cursor, Guid, TimeSpec};
use crate::world::{Replay, Session};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show the entities at one moment
    #[command(after_help = state::EXAMPLES)]
    State(state::Args),
    /// List each change of one entity, with its cause
    #[command(after_help = trace::EXAMPLES)]
    Trace(trace::Args),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::State(args) => state::run(&args),
            Self::Trace(args) => trace::run(&args),
        }?;
        Ok(Outcome::Done)
    }
}

/// A capture, and how to read and animate it.
#[derive(clap::Args)]
pub(super) struct ReplayOptions {
    /// The capture to read, or - for standard input
    pub(super) capture: PathBuf,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    dat: DatOption,
    #[command(flatten)]
    schema: SchemaOption,
    // These subcommands print no secret. The flag is accepted so that a script can give all of them the same options.
    #[arg(long = "show-secrets", hide = true)]
    _show_secrets: bool,
}

impl ReplayOptions {
    /// Replays the capture and hands the chosen session to `work`, with warnings before and after.
    pub(super) fn with_session<T>(&self, work: impl FnOnce(Session<'_>) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let source = one_capture(&self.capture)?;
        let replay = Replay::load(&source, self.schema.load()?, self.dat.assets()?)?;
        self.session.check(replay.sessions().count())?;
        tell_warnings(&source, &Warnings::of(replay.transport_findings().iter().chain(replay.undecoded())));
        let session = self.session.get().and_then(|id| replay.session(id)).unwrap_or_else(|| replay.main_session());
        let count = replay.transport_sessions().iter().filter(|session| session.messages > 0).count();
        if self.session.get().is_none() && count > 1 {
            let [start, end] = session.span();
            let chosen = format!("session {}, from {start} s to {end} s", session.id());
            tell("note", format_args!("of {count} sessions this is the busiest, {chosen}; --session chooses another"));
        }
        let result = work(session);
        DatOption::warn_of_records(replay.assets());
        // The process is about to end, so there is no need to free each history.
        std::mem::forget(replay);
        result
    }
}

pub(super) fn find_entity(session: Session<'_>, text: &str) -> anyhow::Result<Guid> {
    session.find(text).map_err(|cause| anyhow!(cause))
}

/// The cursor for a time, with a warning if it is past the end or in another session.
pub(super) fn find_cursor(session: Session<'_>, spec: TimeSpec) -> anyhow::Result<Cursor> {
    let replay = session.replay();
    let cursor = replay.resolve(spec).map_err(|cause| anyhow!(cause))?;
    if cursor.time > replay.end() {
        tell("warning", format_args!("{} s is past the capture's end, at {} s", cursor.time, replay.end()));
    }
    let holds = |session: &Session<'_>| (session.span()[0]..=session.span()[1]).contains(&cursor.time);
    if let Some(other) = replay.sessions().find(holds).filter(|_| !holds(&session)) {
        let place = format!("is outside session {}; it is in --session {}", session.id(), other.id());
        tell("warning", format_args!("{} s {place}", cursor.time));
    }
    Ok(cursor)
}
