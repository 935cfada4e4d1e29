//! The subcommands that describe the protocol.

use super::Outcome;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {}
    }
}
