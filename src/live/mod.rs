//! `record` and `serve`: a relay that writes a capture, and a server that plays one.
//!
//! Each is a [`Service`], which takes datagrams and a time and returns datagrams. Only [`sockets`] touches the network.

mod activity;
mod address;
mod notices;
pub(crate) mod record;
pub(crate) mod serve;
mod sockets;

use std::net::SocketAddr;
use std::time::Duration;

pub(crate) use activity::{Activity, ActivityKind, Serving};
pub(crate) use address::{PortPair, parse_listen_address, parse_server_address};
pub(crate) use notices::{Notice, Notices};
pub(crate) use sockets::{Listener, Running};

use crate::types::Time;

/// One of a service's own sockets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Socket {
    /// The port that a client logs in at.
    First,
    /// The port after it.
    Second,
    /// The relay's socket towards the server, for the client with this address.
    Upstream(SocketAddr),
}

/// What a service wants of its sockets.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Output {
    /// An upstream socket is opened by its first use.
    Send {
        socket: Socket,
        to: SocketAddr,
        payload: Vec<u8>,
    },
    Close(Socket),
}

/// The logic behind a pair of ports. Its times count from its start, and never fall.
pub(crate) trait Service: Send + 'static {
    /// How often [`Self::tick`] is to be called.
    const TICK: Duration;
    /// Whether datagrams must leave in the order of the calls that returned them, also those of different threads.
    const SENDS_IN_ORDER: bool = true;

    fn receive(&mut self, now: Time, socket: Socket, from: SocketAddr, payload: &[u8]) -> Vec<Output>;

    /// Does what is due by now.
    fn tick(&mut self, now: Time) -> Vec<Output>;

    /// Ends it. Nothing is received or due afterwards.
    fn finish(&mut self, now: Time) -> Vec<Output>;

    fn notices(&mut self) -> &mut Notices;

    /// A line that says how far it has come.
    fn status(&self) -> String;
}

const fn milliseconds(count: i64) -> Time {
    Time(count * 1_000_000)
}

const fn seconds(count: i64) -> Time {
    milliseconds(count * 1000)
}
