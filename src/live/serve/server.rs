//! Takes logins, and keeps a link and a playback for each client.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::time::Duration;

use lru::LruCache;

use super::answers;
use super::link::{self, Link};
use super::playback::{Milestone, Pace, Playback};
use super::script::Script;
use crate::live::{Notices, Output, PortPair, Service, Socket, seconds};
use crate::protocol::Schema;
use crate::transport::packet::section::{ConnectRequest, ConnectResponse, LoginRequest};
use crate::transport::packet::{PacketBody, PacketView, flag};
use crate::types::{Direction, MessageId, Time, counted};

pub(super) const MOST_CLIENTS: usize = 64;
const MOST_HANDSHAKES: NonZeroUsize = NonZeroUsize::new(256).unwrap();
/// As long as ACE waits.
const LONGEST_SILENCE: Time = seconds(60);
/// The size of the answer, so that a forged login cannot be used to multiply traffic. Every real one is longer.
const SHORTEST_LOGIN: usize = 52;

pub(crate) struct Server {
    script: Script,
    pace: Pace,
    /// How long a client's LoginComplete is waited for.
    patience: Time,
    /// Gives cookies and seeds.
    random: Box<dyn FnMut() -> u64 + Send>,
    /// Logins whose cookie has not come back, by their source.
    handshakes: LruCache<SocketAddr, Handshake>,
    /// By the source of their login.
    clients: BTreeMap<SocketAddr, Client>,
    notices: Notices,
}

struct Handshake {
    request: ConnectRequest,
    game_epoch: f64,
    account: String,
    last_heard: Time,
}

struct Client {
    /// The source of its ConnectResponse, which need not be that of its login.
    reply_to: SocketAddr,
    link: Link,
    playback: Playback,
    last_heard: Time,
    has_sent_a_message: bool,
}

impl Server {
    pub(crate) fn new(
        address: PortPair,
        script: Script,
        pace: Pace,
        patience: Time,
        random: impl FnMut() -> u64 + Send + 'static,
    ) -> Self {
        let mut notices = Notices::default();
        if let Some(warning) = address.exposure("can log in, and is sent the recording with its names and chat") {
            notices.warn("exposure", warning);
        }
        let handshakes = LruCache::new(MOST_HANDSHAKES);
        Self { script, pace, patience, random: Box::new(random), handshakes, clients: BTreeMap::new(), notices }
    }

    pub(crate) fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
    }

    /// Whether a client has been sent a message after this one. It cannot be taken back.
    pub(crate) fn has_sent_past(&self, message: MessageId) -> bool {
        self.clients.values().any(|client| client.playback.last_sent() > Some(message))
    }

    /// Sends a stranger nothing but the handshake's answer, and the same one for each repeat of its login.
    fn answer_login(&mut self, now: Time, from: SocketAddr, packet: &PacketView<'_>) -> Option<Output> {
        if packet.bytes.len() < SHORTEST_LOGIN {
            self.notices.warn("junk", format_args!("a login from {from} is ignored: it is too short to be one"));
            return None;
        }
        // A repeat that crossed the answer must not restart the connection.
        if self.clients.get(&from).is_some_and(|client| !client.has_sent_a_message) {
            return None;
        }
        self.clients.remove(&from);
        if !self.has_room_for(from) {
            return None;
        }
        let game_epoch = self.script.game_time - now.seconds();
        let handshake = self.handshakes.get_or_insert_mut(from, || {
            let request = ConnectRequest {
                server_time: 0.0,
                cookie: (self.random)(),
                net_id: 1,
                server_seed: (self.random)() as u32,
                client_seed: (self.random)() as u32,
                padding: [0; 4],
            };
            Handshake { request, game_epoch, account: account_of(packet), last_heard: now }
        });
        handshake.last_heard = now;
        handshake.request.server_time = handshake.game_epoch + now.seconds();
        let payload = PacketBody::of(&handshake.request).to_packet(link::header(now, 0, 0), None);
        Some(Output::Send { socket: Socket::First, to: from, payload })
    }

    fn has_room_for(&mut self, client: SocketAddr) -> bool {
        let has_room = self.clients.len() < MOST_CLIENTS;
        if !has_room {
            self.notices.warn("full", format_args!("{client} is not served: {MOST_CLIENTS} clients is the limit"));
        }
        has_room
    }

    /// Returns the new client's name in `clients`.
    fn connect(&mut self, now: Time, from: SocketAddr, cookie: u64) -> Option<SocketAddr> {
        let is_its = |login: &SocketAddr, it: &Handshake| it.request.cookie == cookie && login.ip() == from.ip();
        let (&login, _) = self.handshakes.iter().find(|(login, handshake)| is_its(login, handshake))?;
        let handshake = self.handshakes.pop(&login).filter(|_| self.has_room_for(login))?;
        let mut link = Link::new(now, handshake.request.server_seed, handshake.game_epoch);
        let playback = Playback::new(handshake.account, &self.script, &mut link);
        self.clients
            .insert(login, Client { reply_to: from, link, playback, last_heard: now, has_sent_a_message: false });
        self.notices.note(format_args!("{login} has logged in"));
        Some(login)
    }

    fn hear(&mut self, now: Time, from: SocketAddr, packet: &PacketView<'_>) {
        let Some(client) = self.clients.get_mut(&from) else {
            let text = format_args!("a packet from {from} is ignored: that client has to log in first");
            return self.notices.warn("stranger", text);
        };
        client.last_heard = now;
        client.link.receive(packet);
        // Only a request's type matters, and its first fragment tells that.
        for fragment in packet.fragments().filter(|fragment| fragment.index == 0) {
            client.has_sent_a_message = true;
            let request = Schema::builtin().identify(Direction::ToServer, fragment.data).code;
            if let Some(milestone) = client.playback.hear(now, request, &self.script, &mut client.link) {
                tell(&mut self.notices, from, milestone, self.patience);
            }
        }
        if packet.header.has(flag::DISCONNECT | flag::NET_ERROR_DISCONNECT) {
            self.clients.remove(&from);
            self.notices.note(format_args!("{from} has disconnected"));
        }
    }

    /// What is due for one client.
    fn poll(&mut self, now: Time, address: SocketAddr) -> Vec<Output> {
        let Some(client) = self.clients.get_mut(&address) else { return Vec::new() };
        if let Some(milestone) = client.playback.advance(now, &self.script, self.pace, self.patience, &mut client.link)
        {
            tell(&mut self.notices, address, milestone, self.patience);
        }
        client.outputs(now)
    }
}

impl Client {
    fn outputs(&mut self, now: Time) -> Vec<Output> {
        let send = |payload| Output::Send { socket: Socket::Second, to: self.reply_to, payload };
        self.link.poll(now).into_iter().map(send).collect()
    }
}

impl Service for Server {
    const TICK: Duration = Duration::from_millis(5);

    fn receive(&mut self, now: Time, socket: Socket, from: SocketAddr, payload: &[u8]) -> Vec<Output> {
        let packet = PacketView::as_received(payload, 0);
        if packet.fault.is_some() {
            let size = counted(payload.len(), "byte");
            self.notices.warn("junk", format_args!("a malformed datagram of {size} from {from} is ignored"));
            return Vec::new();
        }
        match socket {
            Socket::First if packet.header.has(flag::LOGIN) => Vec::from_iter(self.answer_login(now, from, &packet)),
            Socket::First => {
                self.hear(now, from, &packet);
                self.poll(now, from)
            }
            _ => {
                let client = packet.section().and_then(|ConnectResponse { cookie }| self.connect(now, from, cookie));
                client.map_or_else(Vec::new, |client| self.poll(now, client))
            }
        }
    }

    fn tick(&mut self, now: Time) -> Vec<Output> {
        while self.handshakes.peek_lru().is_some_and(|(_, oldest)| now - oldest.last_heard > LONGEST_SILENCE) {
            self.handshakes.pop_lru();
        }
        for (address, _) in self.clients.extract_if(.., |_, client| now - client.last_heard > LONGEST_SILENCE) {
            self.notices.note(format_args!("{address} is dropped after {LONGEST_SILENCE:.0} s of silence"));
        }
        let addresses = Vec::from_iter(self.clients.keys().copied());
        addresses.into_iter().flat_map(|address| self.poll(now, address)).collect()
    }

    fn finish(&mut self, now: Time) -> Vec<Output> {
        let dismiss = |mut client: Client| {
            client.link.interrupt(&answers::farewell());
            client.outputs(now)
        };
        std::mem::take(&mut self.clients).into_values().flat_map(dismiss).collect()
    }

    fn notices(&mut self) -> &mut Notices {
        &mut self.notices
    }

    fn status(&self) -> String {
        match (self.clients.len(), self.clients.first_key_value()) {
            (1, Some((address, client))) => format!("{address} {}", client.playback.status(&self.script)),
            (count, _) => counted(count, "client"),
        }
    }
}

/// The account that a login names, without a password that is joined to it.
fn account_of(packet: &PacketView<'_>) -> String {
    let account = packet.section::<LoginRequest>().map_or_else(|| b"account".to_vec(), |login| login.account.0);
    answers::plain_name(account.into_iter().take_while(|&byte| byte != b':').map(char::from))
}

fn tell(notices: &mut Notices, client: SocketAddr, milestone: Milestone, patience: Time) {
    let patience = patience.seconds();
    match milestone {
        Milestone::Entered => notices.note(format_args!("{client} has entered the world")),
        Milestone::LoggedOff => notices.note(format_args!("{client} has logged off")),
        Milestone::Finished => notices.note(format_args!("{client} has reached the end, and can log in again")),
        Milestone::WaitedInVain { after_teleport } => {
            let cause = if after_teleport { "a teleport" } else { "entering the world" };
            let text =
                format_args!("{client} sent no LoginComplete after {cause}; going on after a wait of {patience} s");
            notices.warn("wait", text);
        }
    }
}
