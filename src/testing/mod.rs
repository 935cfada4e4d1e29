//! What the unit tests of all modules share. Start from [`Story`], which constructs captures.

mod corpus;
mod samples;
mod story;

pub(crate) use corpus::corpus;
pub(crate) use story::{DOOR, Object, PLAYER, Story, held, pcap_of, seconds, spot};
