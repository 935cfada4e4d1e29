//! The subcommands that compare one reading of a capture with another.

use super::Outcome;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {}
    }
}
