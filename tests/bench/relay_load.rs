//! Clients, a server and two relays on loopback, for the rows about `record`.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use anyhow::Context;

use crate::strict_client::{message_packet, word, words};

pub(crate) const CLIENTS: u32 = 50;
/// For each client. The server answers every datagram.
pub(crate) const DATAGRAMS_A_SECOND: u32 = 200;
/// How soon a thread notices that the run is over.
const READ_TIMEOUT: Duration = Duration::from_millis(100);
/// An answer that takes longer counts as lost.
const LATEST_ANSWER: Duration = Duration::from_secs(1);
/// Where the last word of a client's Use lies in its packet, and that of the server's UseDone in its.
const STAMP_IN_REQUEST: usize = 48;
const STAMP_IN_ANSWER: usize = 52;

fn loopback_socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").expect("loopback has a free port");
    socket.set_read_timeout(Some(READ_TIMEOUT)).expect("the time-out is not zero");
    // As `record` does, so that the harness is not where a burst is lost.
    let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20);
    socket
}

/// Hands each datagram to `take` until the run is over.
fn receive(socket: &UdpSocket, is_over: &AtomicBool, mut take: impl FnMut(&[u8], SocketAddr)) {
    let mut buffer = [0; 2048];
    while !is_over.load(Relaxed) {
        if let Ok((size, from)) = socket.recv_from(&mut buffer) {
            take(&buffer[..size], from);
        }
    }
}

/// Ends the threads that watch the flag, however their scope is left.
struct EndOnDrop<'a>(&'a AtomicBool);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// Runs `work` with the address of a server that answers each Use with a UseDone, and of a bare relay to it.
pub(crate) fn with_server<T>(work: impl FnOnce(SocketAddr, SocketAddr) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let server = loopback_socket();
    let relay = loopback_socket();
    let [server_address, relay_address] = [server.local_addr()?, relay.local_addr()?];
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        let _end = EndOnDrop(&is_over);
        scope.spawn(|| {
            receive(&server, &is_over, |request, client| {
                let sequence = word(request, 0);
                let use_done = words(&[0xF7B0, 0x5000_0001, sequence, 0x01C7, word(request, STAMP_IN_REQUEST)]);
                let _ = server.send_to(&message_packet(sequence, 9, &use_done), client);
            });
        });
        scope.spawn(|| bare_relay(scope, &relay, server_address, &is_over));
        work(server_address, relay_address)
    })
}

/// The least that a relay can do: a socket and a thread for each client, and nothing written or read.
fn bare_relay<'a>(scope: &'a Scope<'a, '_>, listener: &'a UdpSocket, server: SocketAddr, is_over: &'a AtomicBool) {
    let mut upstreams = HashMap::new();
    receive(listener, is_over, |datagram, client| {
        let upstream = upstreams.entry(client).or_insert_with(|| {
            let upstream = std::sync::Arc::new(loopback_socket());
            let own = upstream.clone();
            scope.spawn(move || receive(&own, is_over, |answer, _| _ = listener.send_to(answer, client)));
            upstream
        });
        let _ = upstream.send_to(datagram, server);
    });
}

/// Clients that keep their ports and their packet numbers from one spell of sending to the next.
pub(crate) struct Clients {
    sockets: Vec<UdpSocket>,
    relay: SocketAddr,
    pub(crate) sent: u32,
}

impl Clients {
    pub(crate) fn of(relay: SocketAddr) -> Self {
        Self { sockets: (0..CLIENTS).map(|_| loopback_socket()).collect(), relay, sent: 0 }
    }

    /// Sends at the full rate, whether or not answers come. Returns the round trip of each that was answered.
    pub(crate) fn send_for(&mut self, seconds: u32) -> anyhow::Result<Vec<Duration>> {
        let count = seconds * CLIENTS * DATAGRAMS_A_SECOND;
        let first = self.sent;
        self.sent += count;
        let start = Instant::now();
        let is_over = AtomicBool::new(false);
        let listen = |socket| {
            let mut trips = Vec::new();
            receive(socket, &is_over, |answer, _| {
                let sent_at = Duration::from_micros(word(answer, STAMP_IN_ANSWER).into());
                trips.push(start.elapsed().saturating_sub(sent_at));
            });
            trips
        };
        thread::scope(|scope| {
            let end = EndOnDrop(&is_over);
            let listeners = Vec::from_iter(self.sockets.iter().map(|socket| scope.spawn(move || listen(socket))));
            for (number, socket) in (0..count).zip(self.sockets.iter().cycle()) {
                let due = Duration::from_secs(number.into()) / (CLIENTS * DATAGRAMS_A_SECOND);
                thread::sleep(due.saturating_sub(start.elapsed()));
                let sequence = 2 + (first + number) / CLIENTS;
                let use_object = words(&[0xF7B1, sequence, 0x36, start.elapsed().as_micros() as u32]);
                socket.send_to(&message_packet(sequence, 3, &use_object), self.relay)?;
            }
            thread::sleep(LATEST_ANSWER);
            drop(end);
            Ok(listeners.into_iter().flat_map(|listener| listener.join().expect("a listener does not panic")).collect())
        })
    }
}

/// A running `acreplay record`, which is killed when dropped.
pub(crate) struct Recorder {
    child: Child,
    pub(crate) address: SocketAddr,
}

impl Recorder {
    pub(crate) fn start(server: SocketAddr, file: &Path) -> anyhow::Result<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_acreplay"));
        command.args(["record", "--listen", "0", "--server", &server.to_string(), "-o"]).arg(file);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let first_line = child.stdout.take().and_then(|out| BufReader::new(out).lines().next()?.ok());
        let address = first_line.and_then(|line| line.split(' ').nth(1)?.parse().ok());
        Ok(Self { child, address: address.context("`record` did not say where it listens")? })
    }

    /// Its resident size in bytes, where the system has a `/proc` to tell it.
    pub(crate) fn memory(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(size.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
