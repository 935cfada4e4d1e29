//! The subcommands that read captures in one pass and keep nothing.

use super::Outcome;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {}
    }
}
