//! The program with no subcommand: the window.

use std::path::PathBuf;

use super::dat::DatOption;
use super::options::{SchemaOption, SecretsOption, SessionOption};
use super::regression::ClientOptions;
use super::replay::trace;
use super::tell;
use crate::assets::Assets;
use crate::protocol::Schema;
use crate::sample;
use crate::types::TimeSpec;
use crate::world::Replay;

#[derive(clap::Args)]
#[command(next_help_heading = "Window")]
pub(super) struct Args {
    /// The capture to open, or - for standard input [default: a constructed sample]
    #[arg(help_heading = "Arguments")]
    capture: Option<PathBuf>,
    /// Open at this moment: 438.9, 7:18.9, a clock time, frame:810 or msg:123
    #[arg(long, value_name = "TIME")]
    at: Option<TimeSpec>,
    /// Select and frame this entity: a guid, or a name that only one entity has
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    entity: Option<String>,
    /// Start with this filter, such as 'type == Use && entity.flags has Door'
    #[arg(long, value_name = "EXPR")]
    filter: Option<String>,
    /// door, protocol, 3d, regression, one of your own, or a file, which reloads when edited
    #[arg(long, value_name = "NAME|FILE")]
    layout: Option<String>,
    /// Go on reading while the capture is being recorded
    #[arg(long, requires = "capture")]
    follow: bool,
    /// Save a picture of the window once all is loaded, and end; - is standard output
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
    /// The window's size [default: 1440x900]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = super::parse_size)]
    size: Option<[u32; 2]>,
    #[command(flatten)]
    client: ClientOptions,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    dat: DatOption,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    secrets: SecretsOption,
}

#[cfg(all(windows, feature = "window"))]
impl Args {
    /// A run that takes a screenshot is a script's, with no one to close an error's box.
    pub(super) fn takes_screenshot(&self) -> bool {
        self.screenshot.is_some()
    }
}

#[cfg(feature = "window")]
pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    use crate::files::output;
    use crate::viewer::{self, Options, RunError, StartPoint};
    if let Some(picture) = &args.screenshot {
        output::refuse_terminal(picture, "a PNG")?;
        output::check_replaceable(picture, b"\x89PNG", "a PNG")?;
    }
    let options = Options {
        source: args.capture.as_deref().map(super::options::one_capture).transpose()?,
        start_point: StartPoint {
            session: args.session.get(),
            at: args.at,
            entity: args.entity.clone(),
            first_use: false,
        },
        follow: args.follow,
        activity: None,
        filter: args.filter.clone(),
        layout: args.layout.clone(),
        schema: args.schema.schema.clone(),
        game_folder: args.dat.folder().map(Into::into),
        secrets: args.secrets.get(),
        client: args.client.get(),
        home: crate::files::user_folder(),
        screenshot: args.screenshot.clone(),
        size: args.size,
    };
    match viewer::run(&options) {
        Err(error @ RunError::NoDisplay) => without_window(args, error),
        outcome => Ok(outcome?),
    }
}

#[cfg(not(feature = "window"))]
pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    without_window(args, "this build has no window")
}

/// Shows what the sample would have; for anything else, that is a failure.
fn without_window(args: &Args, why: impl std::fmt::Display) -> anyhow::Result<()> {
    if args.capture.is_some() || args.screenshot.is_some() || args.client.get().is_some() {
        anyhow::bail!("{why}\n  `info`, `messages`, `state`, `trace` and `findings` need none; see --help");
    }
    tell("note", format_args!("{why}, so here is the trace of the constructed sample's door"));
    let replay = Replay::load(&sample::source(), Schema::builtin(), Assets::stand_ins())?;
    let session = replay.main_session();
    session.uses().first().map_or(Ok(()), |used| trace::print_text(session, used.target, false))
}
