//! Passes datagrams between each client and the server, unchanged.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use super::recording::{Passage, Recording};
use crate::live::{Notices, Output, PortPair, Service, Socket, seconds};
use crate::transport::packet::PacketView;
use crate::types::{Direction, Time, counted};

/// Each takes a socket and a thread.
pub(super) const MOST_CLIENTS: usize = 250;
/// Longer than the 140 s after which the retail client gives a connection up.
const LONGEST_SILENCE: Time = seconds(180);
/// A server answers a login at once.
const LATEST_ANSWER: Time = seconds(3);

pub(crate) struct Relay {
    listen: PortPair,
    server: PortPair,
    clients: HashMap<SocketAddr, Client>,
    /// When the server last sent anything.
    last_answer: Option<Time>,
    recording: Recording,
    notices: Notices,
}

struct Client {
    first_heard: Time,
    /// In either direction.
    last_traffic: Time,
    answer: Answer,
}

/// Whether the server has sent a client anything.
#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Awaited,
    Overdue,
    Given,
}

impl Relay {
    pub(crate) fn new(listen: PortPair, server: PortPair, recording: Recording) -> Self {
        let mut notices = Notices::default();
        if let Some(warning) = listen.exposure("can reach the server through it, and add to the recording") {
            notices.warn("exposure", warning);
        }
        Self { listen, server, clients: HashMap::new(), last_answer: None, recording, notices }
    }

    /// Whether no datagram has passed.
    pub(crate) fn is_unused(&self) -> bool {
        self.recording.is_empty()
    }

    fn pass_to_server(&mut self, now: Time, socket: Socket, client: SocketAddr, payload: &[u8]) -> Vec<Output> {
        let mut outputs = Vec::new();
        if !self.clients.contains_key(&client) {
            if self.clients.len() == MOST_CLIENTS {
                let Some(unanswered) = self.drop_an_unanswered_client() else {
                    self.notices
                        .warn("full", format_args!("{client} is not relayed: {MOST_CLIENTS} clients is the limit"));
                    return outputs;
                };
                outputs.push(Output::Close(Socket::Upstream(unanswered)));
            }
            if PacketView::as_received(payload, 0).fault.is_some() {
                let text = format_args!("{client} began with a malformed datagram, which is relayed as it is");
                self.notices.warn("junk", text);
            }
        }
        let fresh = Client { first_heard: now, last_traffic: now, answer: Answer::Awaited };
        self.clients.entry(client).or_insert(fresh).last_traffic = now;
        self.record(now, client, socket, Direction::ToServer, payload);
        let to = self.server.address(socket);
        outputs.push(Output::Send { socket: Socket::Upstream(client), to, payload: payload.to_vec() });
        outputs
    }

    /// So that strangers whom the server ignores cannot keep a real client out.
    fn drop_an_unanswered_client(&mut self) -> Option<SocketAddr> {
        let unanswered = self.clients.iter().filter(|(_, client)| client.answer == Answer::Overdue);
        let (&address, _) = unanswered.min_by_key(|(_, client)| client.last_traffic)?;
        self.clients.remove(&address).map(|_| address)
    }

    fn pass_to_client(&mut self, now: Time, from: SocketAddr, to: SocketAddr, payload: &[u8]) -> Option<Output> {
        let Some(socket) = self.server.socket_at(from) else {
            self.notices.warn("stranger", format_args!("a datagram from {from} is dropped: that is not the server"));
            return None;
        };
        let client = self.clients.get_mut(&to)?;
        client.last_traffic = now;
        self.last_answer = Some(now);
        if std::mem::replace(&mut client.answer, Answer::Given) != Answer::Given {
            self.notices.note(format_args!("{to} has reached the server"));
        }
        self.record(now, to, socket, Direction::ToClient, payload);
        Some(Output::Send { socket, to, payload: payload.to_vec() })
    }

    /// This comes before forwarding, so that no answer is written before its cause, and a kill loses nothing sent.
    fn record(&mut self, time: Time, client: SocketAddr, socket: Socket, direction: Direction, payload: &[u8]) {
        self.recording.push(Passage { time, client, relay: self.listen.address(socket), direction }, payload);
    }
}

impl Service for Relay {
    const TICK: Duration = Duration::from_millis(50);
    /// Each socket has one thread, so what came in on it leaves in order all the same.
    const SENDS_IN_ORDER: bool = false;

    fn receive(&mut self, now: Time, socket: Socket, from: SocketAddr, payload: &[u8]) -> Vec<Output> {
        match socket {
            Socket::Upstream(client) => Vec::from_iter(self.pass_to_client(now, from, client, payload)),
            Socket::First | Socket::Second => self.pass_to_server(now, socket, from, payload),
        }
    }

    fn tick(&mut self, now: Time) -> Vec<Output> {
        self.recording.report(&mut self.notices, false);
        for (address, client) in &mut self.clients {
            if client.answer == Answer::Awaited && now - client.first_heard >= LATEST_ANSWER {
                client.answer = Answer::Overdue;
                let is_up = self.last_answer >= Some(client.first_heard);
                let hint = if is_up { ", though it answers others" } else { "; is it down?" };
                let text = format_args!("no answer from the server at {} for {address}{hint}", self.server);
                self.notices.warn("no-answer", text);
            }
        }
        let silent = self.clients.extract_if(|_, client| now - client.last_traffic > LONGEST_SILENCE);
        silent.map(|(address, _)| Output::Close(Socket::Upstream(address))).collect()
    }

    fn finish(&mut self, _: Time) -> Vec<Output> {
        self.recording.report(&mut self.notices, true);
        Vec::new()
    }

    fn notices(&mut self) -> &mut Notices {
        &mut self.notices
    }

    fn status(&self) -> String {
        format!("{}, {}", counted(self.clients.len(), "client"), self.recording.status())
    }
}
