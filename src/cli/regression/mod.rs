//! The subcommands that compare one reading of a capture with another, or with a user's client.

mod bless;
mod check;
mod diff;
mod options;
mod run;
mod verify;

pub(super) use verify::ClientOptions;

use super::Outcome;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Record how captures decode and replay now, as their baselines
    #[command(after_help = bless::EXAMPLES)]
    Bless(bless::Args),
    /// Compare captures with their baselines, and run their expectations
    #[command(after_help = check::EXAMPLES)]
    Check(check::Args),
    /// Compare two decoders: this build, schema folders or other programs
    #[command(after_help = diff::EXAMPLES)]
    Diff(diff::Args),
    /// Hold your own client to the replay: on captures, or on the built-in scenarios
    #[command(after_help = verify::EXAMPLES)]
    Verify(verify::Args),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Bless(args) => bless::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Diff(args) => diff::run(&args),
            Self::Verify(args) => verify::run(&args),
        }
    }
}
