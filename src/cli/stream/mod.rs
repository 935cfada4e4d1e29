//! The subcommands that read captures in one pass and keep nothing.

mod info;
mod messages;
mod packets;
pub(super) mod progress;
mod text;
pub(super) mod warnings;

use super::Outcome;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show a capture's sessions, its messages by type, and what was skipped and why
    #[command(after_help = info::EXAMPLES)]
    Info(info::Args),
    /// List the messages of captures, folders and archives, as text, JSON Lines or CSV
    #[command(after_help = messages::EXAMPLES)]
    Messages(messages::Args),
    /// List the datagrams of captures, with their sections, acknowledgements and checksums
    #[command(after_help = packets::EXAMPLES)]
    Packets(packets::Args),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Info(args) => info::run(&args),
            Self::Messages(args) => messages::run(&args),
            Self::Packets(args) => packets::run(&args),
        }?;
        Ok(Outcome::Done)
    }
}
