//! The subcommands that read DAT files and need no capture.

mod option;

pub(super) use option::DatOption;

use super::Outcome;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {}
    }
}
