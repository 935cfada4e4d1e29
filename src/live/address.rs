//! The addresses that people type.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use super::Socket;

/// An address with a port and the port after it, as every server of the game has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PortPair(pub(crate) SocketAddr);

impl PortPair {
    pub(crate) fn first(self) -> SocketAddr {
        self.0
    }

    pub(crate) fn second(self) -> SocketAddr {
        SocketAddr::new(self.0.ip(), self.0.port().saturating_add(1))
    }

    /// The address of [`Socket::First`] or [`Socket::Second`].
    pub(super) fn address(self, socket: Socket) -> SocketAddr {
        if socket == Socket::Second { self.second() } else { self.first() }
    }

    /// Which of the two an address is, if either.
    pub(super) fn socket_at(self, address: SocketAddr) -> Option<Socket> {
        let is_it = |own: SocketAddr| own.ip() == address.ip() && own.port() == address.port();
        [Socket::First, Socket::Second].into_iter().find(|&socket| is_it(self.address(socket)))
    }

    /// Whether a listener on this pair would receive what is sent to the other.
    pub(super) fn overlaps(self, other: Self) -> bool {
        let [own, theirs] = [self, other].map(|pair| pair.0.ip().to_canonical());
        let is_same_host = own == theirs || own.is_unspecified() && theirs.is_loopback();
        is_same_host && self.0.port().abs_diff(other.0.port()) < 2
    }

    /// How to point a client at a listener on this pair.
    pub(crate) fn directions(self) -> String {
        let ip = self.0.ip();
        let host = if ip.is_unspecified() { "this machine's address".to_owned() } else { ip.to_string() };
        format!("Point your client at {host}, port {}.", self.0.port())
    }

    /// A warning, if other machines can reach a listener on this pair. `risk` says what they could do.
    pub(super) fn exposure(self, risk: &str) -> Option<String> {
        let is_private = self.0.ip().to_canonical().is_loopback();
        (!is_private).then(|| format!("listening on {self}, which is not loopback: anyone who can reach it {risk}"))
    }
}

impl fmt::Display for PortPair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `ADDRESS:PORT`, or a port of 127.0.0.1. Port 0 stands for any free pair.
pub(crate) fn parse_listen_address(text: &str) -> Result<PortPair, String> {
    let text = text.trim();
    let address = match text.strip_prefix(':').unwrap_or(text).parse::<u16>() {
        Ok(port) => (Ipv4Addr::LOCALHOST, port).into(),
        Err(_) => {
            let addresses = text.to_socket_addrs().map_err(|error| format!("{error}; write it as 127.0.0.1:9000"))?;
            // The game's clients and servers speak IPv4, and `localhost` often lists ::1 first.
            addresses.min_by_key(SocketAddr::is_ipv6).ok_or("that name has no address")?
        }
    };
    match address.port() {
        u16::MAX => Err("the next port is needed too, so the highest is 65534".to_owned()),
        _ => Ok(PortPair(address)),
    }
}

/// `HOST:PORT`, or a port of 127.0.0.1.
pub(crate) fn parse_server_address(text: &str) -> Result<PortPair, String> {
    let server = parse_listen_address(text)?;
    if server.0.port() == 0 || server.0.ip().is_unspecified() {
        return Err(format!("nothing can be sent to {server}; a server on this machine is usually 127.0.0.1:9000"));
    }
    Ok(server)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(text: &str) -> PortPair {
        parse_listen_address(text).unwrap()
    }

    #[test]
    fn a_bare_port_is_on_loopback() {
        assert_eq!([pair("9100"), pair(":9100")], [pair("127.0.0.1:9100"); 2]);
    }

    #[test]
    fn an_address_that_cannot_work_is_refused() {
        for text in ["", "127.0.0.1", "127.0.0.1:65535", "127.0.0.1:70000", "127.0.0.1:0", "0.0.0.0:9000"] {
            assert!(parse_server_address(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_an_address_beyond_loopback_is_warned_of() {
        let is_exposed = |text| pair(text).exposure("can log in").is_some();
        assert_eq!(["127.0.0.1:1", "[::1]:1", "0.0.0.0:1", "192.0.2.1:1"].map(is_exposed), [false, false, true, true]);
    }

    #[test]
    fn neighbouring_pairs_overlap() {
        let overlaps = |text| pair(text).overlaps(pair("9000"));
        assert_eq!(["8998", "8999", "9001", "9002", "0.0.0.0:9000"].map(overlaps), [false, true, true, false, true]);
    }
}
