//! The subcommands that read DAT files and need no capture, and the [`DatOption`] that others share.

mod assets;
mod option;
mod outline;
mod pose;

pub(super) use option::DatOption;

use super::Outcome;
use crate::types::{DatId, parse_number};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Verify every record of the game's DAT files, or show one
    #[command(after_help = assets::EXAMPLES)]
    Assets(assets::Args),
    /// Play motion commands on a model, and print its pose at given times
    #[command(after_help = pose::EXAMPLES)]
    Pose(pose::Args),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Assets(args) => args.run(),
            Self::Pose(args) => args.run(),
        }
    }
}

fn parse_id(text: &str) -> Result<DatId, &'static str> {
    parse_number(text).map(DatId).ok_or("not an id; write hex (0x020019FF) or decimal")
}
