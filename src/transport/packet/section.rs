//! The optional sections of a packet. They follow the header in the order of their flags, and both directions use
//! the same ones.

use std::net::SocketAddrV4;

use super::flag;
use super::layout::{FieldLayout, LoginSecret, PacketPart, PaddedText, WireValue, layout};

/// A part that a packet has if its header has the flag.
pub(crate) trait Section: PacketPart {
    const FLAG: u32;
}

/// One kind of [`Section`], for code that lists sections without knowing them.
pub(crate) struct SectionLayout {
    pub(crate) flag: u32,
    pub(crate) name: &'static str,
    pub(crate) fields: &'static [FieldLayout],
}

impl SectionLayout {
    pub(crate) fn of(flag: u32) -> Option<&'static Self> {
        SECTIONS.iter().find(|section| section.flag == flag)
    }
}

macro_rules! sections {
    ($($(#[$doc:meta])* $flag:ident => $name:ident $fields:tt)*) => {
        $(
            layout! { $(#[$doc])* $name $fields }

            impl Section for $name {
                const FLAG: u32 = flag::$flag;
            }
        )*

        pub(super) const SECTIONS: &[SectionLayout] =
            &[$(SectionLayout { flag: flag::$flag, name: stringify!($name), fields: $name::FIELDS }),*];

        /// The flags that bring a section.
        pub(super) const SECTION_FLAGS: u32 = $(flag::$flag)|*;

        /// How many bytes of `rest` the section of one flag takes. That is more than there are if it is cut off.
        #[inline]
        pub(super) fn section_size(flag: u32, rest: &[u8]) -> usize {
            // A login is the rest of its packet, even if a client under development has mangled its fields.
            if flag == flag::LOGIN {
                return rest.len();
            }
            match flag {
                $(flag::$flag => $name::size(rest),)*
                _ => 0,
            }
        }
    };
}

sections! {
    /// Retail only: the client is to use this connection from now on. `kind` is 0 for a world server, 1 for login.
    SERVER_SWITCH => ServerSwitch { counter: u32, kind: u32 }
    LOGON_SERVER => LogonServerAddr { address: SocketAddrV4 }
    EMPTY_HEADER => EmptyHeader1 {}
    /// Retail only: the client is to send a WorldLoginRequest with this cookie to another server.
    REFERRAL => Referral { cookie: u64 as hex, address: SocketAddrV4, server_id: u16, padding: [u8; 6] }
    /// Asks for the packets with these numbers again.
    REQUEST_RETRANSMIT => RequestRetransmit { sequences: Vec<u32> }
    /// Says that the packets with these numbers will not be sent again.
    REJECT_RETRANSMIT => RejectRetransmit { sequences: Vec<u32> }
    /// The highest packet number that has come with no gap before it.
    ACK => AckSequence { sequence: u32 }
    DISCONNECT => Disconnect {}
    /// The first step of the handshake.
    LOGIN => LoginRequest {
        client_version: PaddedText,
        /// How many bytes follow.
        size: u32,
        /// 1 is an account alone, 2 has a password too, and 0x40000002 a ticket.
        auth_type: u32 as hex,
        auth_flags: u32 as hex,
        unix_time: u32,
        account: PaddedText,
        log_in_as: PaddedText,
        password: LoginSecret,
    }
    /// Retail only: the first step of the handshake after a Referral.
    WORLD_LOGIN => WorldLoginRequest { cookie: u64 as hex }
    /// The second step of the handshake, from the server. Each seed starts the checksum keys of what that end sends.
    CONNECT_REQUEST => ConnectRequest {
        server_time: f64,
        cookie: u64 as hex,
        net_id: u32,
        server_seed: u32 as hex,
        client_seed: u32 as hex,
        padding: [u8; 4],
    }
    /// The last step of the handshake, sent to the server's second port.
    CONNECT_RESPONSE => ConnectResponse { cookie: u64 as hex }
    NET_ERROR => NetError { string_id: u32 as hex, table_id: u32 as hex }
    NET_ERROR_DISCONNECT => NetErrorDisconnect { string_id: u32 as hex, table_id: u32 as hex }
    /// The client's keep-alive, sent to the server's second port.
    COMMAND => CICMDCommand { command: u32, parameter: u32 }
    TIME_SYNC => TimeSync { game_time: f64 }
    ECHO_REQUEST => EchoRequest { client_time: f32 }
    ECHO_RESPONSE => EchoResponse { client_time: f32, holding_time: f32 }
    /// How many bytes the sender received in one interval.
    FLOW => Flow { bytes: u32, interval: u16 }
}

impl LoginRequest {
    /// A login as the retail client sends it. The password can be empty.
    pub(crate) fn new(account: &str, password: &str, unix_time: u32) -> Self {
        let mut login = Self {
            client_version: PaddedText(b"1802".to_vec()),
            size: 0,
            auth_type: if password.is_empty() { 1 } else { 2 },
            auth_flags: 0,
            unix_time,
            account: PaddedText(account.into()),
            log_in_as: PaddedText(Vec::new()),
            password: LoginSecret(password.into()),
        };
        let mut bytes = Vec::new();
        login.write(&mut bytes);
        login.size = (bytes.len() - PaddedText::size(&bytes) - size_of_val(&login.size)) as u32;
        login
    }
}
