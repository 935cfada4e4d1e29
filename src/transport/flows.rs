//! Which UDP flows are Asheron's Call, which end is the client, and which flows make one connection.
//!
//! A server listens on two ports, P and P + 1, of any value. Nothing here relies on their being 9000 and 9001.
//!
//! A *flow* is the datagrams from one address and port to another. A *path* is a client's address and a server's pair
//! of ports, so it has up to four flows. A connection has one path, or several where addresses are translated. Its
//! *slot* is its index in the tracker's list.

use std::net::SocketAddr;

use rustc_hash::FxHashMap;

use super::checksum::checksum;
use super::packet::{HEADER_SIZE, PacketView, flag};
use crate::capture::Datagram;
use crate::types::Direction::{self, ToClient, ToServer};

/// How many paths one connection can have.
const MAX_PATHS: usize = 8;

/// Where the datagrams of one flow go.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub(super) slot: usize,
    /// The index among the connection's paths.
    pub(super) path: u8,
    pub(super) direction: Direction,
}

/// The two ends of a connection.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub(super) client: SocketAddr,
    /// Port P if `certain`, and else either of the two.
    pub(super) server: SocketAddr,
    pub(super) certain: bool,
}

impl Ends {
    /// The ends as one packet shows them. A client sends to P, except for two kinds of packet; a server sends from either port.
    pub(super) fn of(datagram: &Datagram<'_>, view: &PacketView<'_>, direction: Direction) -> Self {
        if direction == ToClient {
            return Self { client: datagram.target, server: datagram.source, certain: false };
        }
        let to_second = view.header.has(flag::TO_SECOND_PORT);
        let port = datagram.target.port().wrapping_sub(to_second.into());
        Self { client: datagram.source, server: SocketAddr::new(datagram.target.ip(), port), certain: true }
    }

    fn has_server_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.server.port(), other.server.port());
        self.server.ip() == other.server.ip()
            && match (self.certain, other.certain) {
                (true, true) => ours == theirs,
                (true, false) => theirs.wrapping_sub(ours) < 2,
                (false, true) => ours.wrapping_sub(theirs) < 2,
                (false, false) => ours | 1 == theirs | 1,
            }
    }
}

/// A source and a target.
type UdpFlow = (SocketAddr, SocketAddr);

#[derive(Default)]
struct ConnectionFlows {
    paths: Vec<Ends>,
    flows: Vec<UdpFlow>,
}

#[derive(Default)]
pub(super) struct Flows {
    routes: FxHashMap<UdpFlow, Route>,
    /// The flow last seen in each direction. Nearly every datagram belongs to one of them, and needs no look-up.
    latest: [Option<(UdpFlow, Route)>; 2],
    slots: Vec<ConnectionFlows>,
    /// The slots of each client.
    clients: FxHashMap<SocketAddr, Vec<usize>>,
}

impl Flows {
    #[inline(always)]
    pub(super) fn route(&mut self, datagram: &Datagram<'_>) -> Option<Route> {
        let Datagram { source, target, .. } = datagram;
        let is_known = |((from, to), _): &&(UdpFlow, Route)| from == source && to == target;
        if let Some(&(_, route)) = self.latest.iter().flatten().find(is_known) {
            return Some(route);
        }
        let flow = (*source, *target);
        let route = *self.routes.get(&flow)?;
        self.latest[route.direction as usize] = Some((flow, route));
        Some(route)
    }

    /// The ends between which a connection was first seen.
    pub(super) fn ends(&self, slot: usize) -> Ends {
        self.slots[slot].paths[0]
    }

    #[inline]
    pub(super) fn has_several_paths(&self, slot: usize) -> bool {
        self.slots[slot].paths.len() > 1
    }

    pub(super) fn has_room(&self, slot: usize) -> bool {
        (1..MAX_PATHS).contains(&self.slots[slot].paths.len())
    }

    /// Whether a connection has a path that differs from these ends in the client's port at most.
    pub(super) fn has_hosts(&self, slot: usize, ends: &Ends) -> bool {
        self.slots[slot].paths.iter().any(|path| path.client.ip() == ends.client.ip() && path.has_server_of(ends))
    }

    pub(super) fn has_client(&self, slot: usize, client: SocketAddr) -> bool {
        self.slots[slot].paths.iter().any(|path| path.client == client)
    }

    /// Adds a new flow to the path that it belongs to, if that is known.
    pub(super) fn attach(&mut self, datagram: &Datagram<'_>, view: &PacketView<'_>) -> Option<Route> {
        let (route, seen) = [ToServer, ToClient].into_iter().find_map(|direction| {
            let seen = Ends::of(datagram, view, direction);
            let is_seen = |path: &Ends| path.client == seen.client && path.has_server_of(&seen);
            self.clients.get(&seen.client)?.iter().find_map(|&slot| {
                let path = self.slots[slot].paths.iter().position(is_seen)? as u8;
                Some((Route { slot, path, direction }, seen))
            })
        })?;
        if seen.certain && view.fault.is_none() {
            self.slots[route.slot].paths[usize::from(route.path)] = seen;
        }
        self.add_flow(datagram, route);
        Some(route)
    }

    /// Starts a path with this flow. The slot is one in use, one that was cleared, or the next.
    pub(super) fn add_path(&mut self, datagram: &Datagram<'_>, ends: Ends, slot: usize, direction: Direction) -> Route {
        if slot == self.slots.len() {
            self.slots.push(ConnectionFlows::default());
        }
        if !self.has_client(slot, ends.client) {
            self.clients.entry(ends.client).or_default().push(slot);
        }
        let paths = &mut self.slots[slot].paths;
        let route = Route { slot, path: paths.len() as u8, direction };
        paths.push(ends);
        self.add_flow(datagram, route);
        route
    }

    fn add_flow(&mut self, datagram: &Datagram<'_>, route: Route) {
        let flow = (datagram.source, datagram.target);
        self.routes.insert(flow, route);
        self.slots[route.slot].flows.push(flow);
    }

    /// Forgets the paths and flows of a slot.
    pub(super) fn clear(&mut self, slot: usize) {
        self.latest = [None; 2];
        let ConnectionFlows { paths, flows } = std::mem::take(&mut self.slots[slot]);
        for flow in flows {
            self.routes.remove(&flow);
        }
        for path in paths {
            let slots = self.clients.entry(path.client).or_default();
            slots.retain(|&other| other != slot);
            if slots.is_empty() {
                self.clients.remove(&path.client);
            }
        }
    }
}

/// Whether a datagram of an unknown flow has the form of a packet.
pub(super) fn is_packet(view: &PacketView<'_>, is_whole: bool) -> bool {
    if view.fault.is_some() {
        return false;
    }
    // Much other traffic would pass for a short keyed packet with bytes after it.
    let is_padded = view.bytes.len() > HEADER_SIZE + usize::from(view.header.size);
    let is_keyed = view.header.has(flag::ENCRYPTED_CHECKSUM) && !(is_padded && view.fragments.is_empty());
    // A client under development gets its first checksum wrong, and its author wants to be told.
    if is_keyed || view.header.flags == flag::LOGIN {
        return true;
    }
    if is_whole {
        has_plain_checksum(view)
    } else {
        view.header.has(flag::FRAGMENTS | flag::LOGIN | flag::CONNECT_REQUEST)
    }
}

/// Whether a whole, well-formed packet has a right plain checksum, which no other traffic has by chance.
pub(super) fn has_plain_checksum(view: &PacketView<'_>) -> bool {
    checksum(view, 0) == view.header.checksum
}

/// The direction that a packet's contents show. Acknowledgements and clock packets show none.
pub(super) fn direction_of(view: &PacketView<'_>) -> Option<Direction> {
    use flag::*;
    if view.header.has(LOGIN | WORLD_LOGIN | CONNECT_RESPONSE | ECHO_REQUEST | COMMAND) {
        return Some(ToServer);
    }
    if view.header.has(CONNECT_REQUEST | ECHO_RESPONSE | REFERRAL | SERVER_SWITCH) {
        return Some(ToClient);
    }
    // Opcodes go first: third-party clients are free with queues and ids.
    view.fragments().next().map(|fragment| match (fragment.opcode(), fragment.queue) {
        (Some(0xF7B1 | 0xF7C8 | 0xF7E6 | 0xF656 | 0xF657), _) => ToServer,
        (Some(0xF7B0 | 0xF7DF | 0xF7E5 | 0xF7E1 | 0xF658 | 0xF745..=0xF755), _) | (_, 9 | 10) => ToClient,
        (_, 2 | 3) => ToServer,
        _ if fragment.id & 0x80FF_0000 == 0 => ToServer,
        _ => ToClient,
    })
}

/// The last resort, for a flow of nothing but acknowledgements: a server has the lower port, as a rule.
pub(super) fn guess_direction(datagram: &Datagram<'_>) -> Direction {
    if datagram.source.port() < datagram.target.port() { ToClient } else { ToServer }
}
