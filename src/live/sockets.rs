//! The only code that opens sockets. A thread waits on each, and another keeps the time.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{Output, PortPair, Service, Socket};
use crate::types::Time;

/// How soon a thread that waits on a socket notices that it is no longer wanted.
const READ_TIMEOUT: Duration = Duration::from_millis(100);
/// Room for a burst while the process is not scheduled. The system may grant less.
const RECEIVE_BUFFER: usize = 4 << 20;
const TRIES_FOR_A_FREE_PAIR: usize = 200;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ListenError {
    #[error("{0} is in use; two free ports in a row are needed, so stop what has it, or listen on another port")]
    InUse(SocketAddr),
    #[error("cannot listen on {0}: {1}")]
    Other(SocketAddr, io::Error),
}

/// A pair of ports that is bound, and not yet read.
pub(crate) struct Listener {
    pub(crate) address: PortPair,
    sockets: [UdpSocket; 2],
}

impl Listener {
    /// With port 0 it finds a free pair, whose first port is even as every real server's is.
    pub(crate) fn bind(address: PortPair) -> Result<Self, ListenError> {
        let is_any_port = address.first().port() == 0;
        for _ in 0..TRIES_FOR_A_FREE_PAIR {
            let first = bind(address.first())?;
            let bound = PortPair(first.local_addr().map_err(|error| ListenError::Other(address.first(), error))?);
            if is_any_port && bound.first().port() % 2 == 1 {
                continue;
            }
            match bind(bound.second()) {
                Err(ListenError::InUse(_)) if is_any_port => {}
                second => return Ok(Self { address: bound, sockets: [first, second?] }),
            }
        }
        Err(ListenError::InUse(address.first()))
    }

    pub(crate) fn run<S: Service>(self, service: S) -> Running<S> {
        let state = State { service, sockets: HashMap::new(), readers: Vec::new(), is_stopped: false };
        let shared = Arc::new(Shared { state: Mutex::new(state), start: Instant::now() });
        for (name, socket) in [Socket::First, Socket::Second].into_iter().zip(self.sockets) {
            if let Err(error) = shared.watch(&mut shared.lock(), name, socket) {
                shared.lock().service.notices().error(format_args!("cannot read from {}: {error}", self.address));
            }
        }
        let clock = shared.clone();
        thread::spawn(move || {
            while clock.call(S::tick) {
                thread::sleep(S::TICK);
            }
        });
        Running { address: self.address, shared }
    }
}

/// Address reuse stays off: on Windows a second bind would then succeed, and receive nothing.
fn bind(address: SocketAddr) -> Result<UdpSocket, ListenError> {
    let socket = UdpSocket::bind(address).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => ListenError::InUse(address),
        _ => ListenError::Other(address, error),
    })?;
    let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER);
    Ok(socket)
}

/// A service at work. Dropping it stops the service.
pub(crate) struct Running<S: Service> {
    pub(crate) address: PortPair,
    shared: Arc<Shared<S>>,
}

impl<S: Service> Running<S> {
    /// No datagram is handled meanwhile, so `look` must be quick.
    pub(crate) fn with<T>(&self, look: impl FnOnce(&mut S) -> T) -> T {
        look(&mut self.shared.lock().service)
    }

    /// Lets the service finish, and frees the ports.
    pub(crate) fn stop(&self) {
        let mut state = self.shared.lock();
        if !std::mem::replace(&mut state.is_stopped, true) {
            let outputs = state.service.finish(self.shared.now());
            self.shared.carry_out(state, outputs);
            state = self.shared.lock();
        }
        state.sockets.clear();
        let readers = std::mem::take(&mut state.readers);
        drop(state);
        readers.into_iter().for_each(|reader| _ = reader.join());
    }
}

impl<S: Service> Drop for Running<S> {
    fn drop(&mut self) {
        self.stop();
    }
}

struct Shared<S> {
    state: Mutex<State<S>>,
    start: Instant,
}

struct State<S> {
    service: S,
    /// Each has a thread, which ends when it holds the last reference.
    sockets: HashMap<Socket, Arc<UdpSocket>>,
    readers: Vec<JoinHandle<()>>,
    is_stopped: bool,
}

impl<S: Service> Shared<S> {
    fn lock(&self) -> MutexGuard<'_, State<S>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn now(&self) -> Time {
        Time(self.start.elapsed().as_nanos() as i64)
    }

    /// Calls the service, and sends what it returns. False once it has stopped.
    fn call(self: &Arc<Self>, step: impl FnOnce(&mut S, Time) -> Vec<Output>) -> bool {
        let mut state = self.lock();
        if state.is_stopped {
            return false;
        }
        let outputs = step(&mut state.service, self.now());
        self.carry_out(state, outputs);
        true
    }

    fn carry_out(self: &Arc<Self>, mut state: MutexGuard<'_, State<S>>, outputs: Vec<Output>) {
        let mut sends = Vec::new();
        for output in outputs {
            match output {
                Output::Close(socket) => _ = state.sockets.remove(&socket),
                Output::Send { socket, to, payload } => sends.push((self.socket(&mut state, socket, to), to, payload)),
            }
        }
        // Sending takes longer than all the rest, and every other thread waits while the lock is held.
        let held = S::SENDS_IN_ORDER.then_some(state);
        let failures = Vec::from_iter(sends.into_iter().filter_map(|(socket, to, payload)| {
            socket.and_then(|socket| socket.send_to(&payload, to)).err().map(|error| (to, error))
        }));
        drop(held);
        for (to, error) in failures {
            self.lock().service.notices().warn("send", format_args!("cannot send to {to}: {error}"));
        }
    }

    /// The socket of this name, which is opened if it is new.
    fn socket(self: &Arc<Self>, state: &mut State<S>, name: Socket, to: SocketAddr) -> io::Result<Arc<UdpSocket>> {
        if !state.sockets.contains_key(&name) {
            let local: IpAddr = match to.ip() {
                IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
                IpAddr::V6(ip) if ip.is_loopback() => ip.into(),
                IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
                IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
            };
            self.watch(state, name, bind((local, 0).into()).map_err(io::Error::other)?)?;
        }
        Ok(state.sockets[&name].clone())
    }

    fn watch(self: &Arc<Self>, state: &mut State<S>, name: Socket, socket: UdpSocket) -> io::Result<()> {
        socket.set_read_timeout(Some(READ_TIMEOUT))?;
        let socket = Arc::new(socket);
        let shared = self.clone();
        let own = socket.clone();
        state.readers.retain(|reader| !reader.is_finished());
        state.readers.push(thread::Builder::new().spawn(move || shared.read(name, &own))?);
        state.sockets.insert(name, socket);
        Ok(())
    }

    fn read(self: &Arc<Self>, name: Socket, socket: &Arc<UdpSocket>) {
        let mut buffer = vec![0; usize::from(u16::MAX)];
        while Arc::strong_count(socket) > 1 {
            match socket.recv_from(&mut buffer) {
                Ok((size, from)) => _ = self.call(|service, now| service.receive(now, name, from, &buffer[..size])),
                Err(error) if is_passing(&error) => {}
                Err(error) => {
                    self.lock().service.notices().warn("receive", format_args!("cannot receive: {error}"));
                    thread::sleep(READ_TIMEOUT);
                }
            }
        }
    }
}

/// Windows reports an earlier send to a closed port as a reset on a later receive. The socket is still good.
fn is_passing(error: &io::Error) -> bool {
    use ErrorKind::{ConnectionRefused, ConnectionReset, Interrupted, TimedOut, WouldBlock};
    matches!(error.kind(), WouldBlock | TimedOut | Interrupted | ConnectionReset | ConnectionRefused)
}
