//! Writes whole messages as a pcap, with a placeholder login for each session.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::net::{IpAddr, SocketAddr};

use chrono::{DateTime, Utc};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::capture::PcapWriter;
use crate::transport::Conversation;
use crate::types::{Direction, SessionId, Time};

#[derive(Clone, Copy)]
pub(super) struct Endpoints {
    pub(super) client: SocketAddr,
    pub(super) server: SocketAddr,
}

pub(super) struct CaptureWriter<W> {
    pcap: PcapWriter<W>,
    conversations: BTreeMap<SessionId, Conversation>,
    clients: FxHashSet<SocketAddr>,
    latest_ports: FxHashMap<IpAddr, u16>,
}

impl<W: Write> CaptureWriter<W> {
    /// `start` is the clock at time zero. `times` are those of the messages, which decide the file's precision.
    pub(super) fn new(out: W, start: DateTime<Utc>, mut times: impl Iterator<Item = Time>) -> io::Result<Self> {
        let needs_nanoseconds =
            !start.timestamp_subsec_nanos().is_multiple_of(1000) || times.any(|it| it.0 % 1000 != 0);
        Ok(Self {
            pcap: PcapWriter::new(out, start, needs_nanoseconds)?,
            conversations: BTreeMap::new(),
            clients: FxHashSet::default(),
            latest_ports: FxHashMap::default(),
        })
    }

    /// Sends messages in as few datagrams as will hold them. Without `endpoints`, the session gets example addresses.
    pub(super) fn send(
        &mut self,
        session: SessionId,
        endpoints: Option<Endpoints>,
        time: Time,
        direction: Direction,
        messages: &[impl AsRef<[u8]>],
    ) -> io::Result<()> {
        let mut conversation = match self.conversations.remove(&session) {
            Some(conversation) => conversation,
            None => self.log_in(endpoints, time),
        };
        conversation.send(time, direction, messages);
        conversation.flush(&mut self.pcap)?;
        self.conversations.insert(session, conversation);
        Ok(())
    }

    /// Adds a frame with no message, so that a replay runs until `end`.
    pub(super) fn finish(mut self, end: Time) -> io::Result<()> {
        let Some(conversation) = self.conversations.values_mut().next_back() else { return Ok(()) };
        conversation.acknowledge(end, Direction::ToServer);
        conversation.flush(&mut self.pcap)
    }

    fn log_in(&mut self, endpoints: Option<Endpoints>, time: Time) -> Conversation {
        let example = Endpoints { client: Conversation::CLIENT, server: Conversation::SERVER };
        let Endpoints { client, server } = endpoints.unwrap_or(example);
        // A reader counts time from the first frame, so the first login stands at time zero.
        let time = if self.clients.is_empty() { Time::ZERO } else { time };
        let mut conversation = Conversation::new(self.free_address(client), server);
        conversation.handshake(time);
        conversation
    }

    /// Sessions of one client can overlap, so each gets a port of its own for as long as there are any.
    fn free_address(&mut self, wanted: SocketAddr) -> SocketAddr {
        let mut address = wanted;
        if self.clients.contains(&wanted) {
            let latest = self.latest_ports.entry(wanted.ip()).or_insert(wanted.port());
            let mut later = (*latest..=u16::MAX).map(|port| SocketAddr::new(wanted.ip(), port));
            address = later.find(|other| !self.clients.contains(other)).unwrap_or(wanted);
            *latest = address.port().max(*latest);
        }
        self.clients.insert(address);
        address
    }
}
