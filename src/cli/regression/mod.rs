//! The subcommands that compare one reading of a capture with another.

mod bless;
mod check;
mod diff;
mod options;
mod run;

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
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Bless(args) => bless::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Diff(args) => diff::run(&args),
        }
    }
}
