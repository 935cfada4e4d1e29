//! A server that plays a recorded session to real clients.
//!
//! A [`Script`] is what every client is to be sent. The [`Server`] takes logins, and gives each client a `Link`, which
//! frames and resends packets, and a `Playback`, which answers the character screen and walks through the script.

mod answers;
mod link;
mod made_up_entry;
mod playback;
mod script;
mod server;
mod starting_place;
mod stay;
#[cfg(test)]
pub(crate) mod strict_client;
#[cfg(test)]
mod tests;

pub(crate) use playback::Pace;
pub(crate) use script::Script;
pub(crate) use server::Server;

pub(crate) const DEFAULT_ADDRESS: &str = "127.0.0.1:9000";

/// The messages that serving acts on.
mod code {
    use crate::protocol::Code::{self, Action, C2s, Event, S2c};

    pub(super) const DATA_FILES_ANSWER: Code = C2s(0xF7E6);
    pub(super) const ENTER_WORLD_REQUEST: Code = C2s(0xF7C8);
    pub(super) const ENTER_WORLD: Code = C2s(0xF657);
    pub(super) const LOG_OFF: Code = C2s(0xF653);
    pub(super) const LOGIN_COMPLETE: Code = Action(0x00A1);

    pub(super) const PLAYER_DESCRIPTION: Code = Event(0x0013);
    pub(super) const CREATE_PLAYER: Code = S2c(0xF746);
    pub(super) const TELEPORT: Code = S2c(0xF751);
    pub(super) const LOGGED_OFF: Code = S2c(0xF653);
}
