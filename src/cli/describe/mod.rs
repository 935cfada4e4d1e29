//! The subcommands that describe the protocol.

mod names;
mod schema;

use super::Outcome;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Schema(schema::Args),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Schema(command) => command.run(),
        }
    }
}
