//! The datagram log of the holtburger client.
//!
//! It has no header. Each record is, in little-endian: a u8 direction (0 is from the server), u64 milliseconds since
//! 1970, a u16 length and the server's `address:port`, and a u32 length and the datagram.

use std::net::SocketAddr;

use super::{EntryKind, EntryParser, LogEntry, LogForm, LogKind};
use crate::capture::buffer::{DamagedStretch, ReadBuffer};
use crate::capture::frames::CaptureItem;
use crate::types::{Direction, Time};

pub(super) const FORM: LogForm = LogForm {
    recognize: |head| RecordHeader::parse(head).ok().map(|_| LogKind::Datagrams),
    open: || Box::new(Holtburger::default()),
};

/// Room for an IPv6 address with a scope and a port.
const MAX_ADDRESS: u16 = 64;

/// A record up to its datagram.
struct RecordHeader {
    direction: Direction,
    stamp: Time,
    server: SocketAddr,
    size: usize,
    datagram_size: usize,
}

enum HeaderError {
    Incomplete,
    Damaged(&'static str),
}

impl RecordHeader {
    fn parse(record: &[u8]) -> Result<Self, HeaderError> {
        use HeaderError::{Damaged, Incomplete};
        let (direction, rest) = match record {
            [] => return Err(Incomplete),
            [0, rest @ ..] => (Direction::ToClient, rest),
            [1, rest @ ..] => (Direction::ToServer, rest),
            _ => return Err(Damaged("a record has no direction")),
        };
        let (&milliseconds, rest) = rest.split_first_chunk().ok_or(Incomplete)?;
        let stamp = i64::from_le_bytes(milliseconds).checked_mul(1_000_000).filter(|&stamp| stamp >= 0);
        let stamp = Time(stamp.ok_or(Damaged("a record has an impossible time"))?);

        let (&address_size, rest) = rest.split_first_chunk().ok_or(Incomplete)?;
        let address_size = u16::from_le_bytes(address_size).min(MAX_ADDRESS);
        let (address, rest) = rest.split_at_checked(address_size.into()).ok_or(Incomplete)?;
        let server = str::from_utf8(address).ok().and_then(|text| text.parse().ok());
        let server = server.ok_or(Damaged("a record has no server address"))?;

        let (&datagram_size, rest) = rest.split_first_chunk().ok_or(Incomplete)?;
        let datagram_size = u16::try_from(u32::from_le_bytes(datagram_size))
            .map_err(|_| Damaged("a record claims more bytes than a datagram can have"))?;
        Ok(Self { direction, stamp, server, size: record.len() - rest.len(), datagram_size: datagram_size.into() })
    }
}

#[derive(Default)]
struct Holtburger {
    /// The damage through which a record is being sought.
    damage: Option<DamagedStretch>,
}

impl EntryParser for Holtburger {
    fn next(&mut self, buffer: &mut ReadBuffer) -> Option<Result<LogEntry, String>> {
        let header = loop {
            match RecordHeader::parse(buffer.unparsed()) {
                Ok(header) => break header,
                Err(HeaderError::Incomplete) => return None,
                Err(HeaderError::Damaged(cause)) => {
                    self.damage.get_or_insert_with(|| DamagedStretch { start: buffer.position(), cause: cause.into() });
                    buffer.take(1);
                }
            }
        };
        if let Some(damage) = self.damage.take() {
            return Some(Err(damage.describe(buffer)));
        }
        let record_size = header.size + header.datagram_size;
        let bytes = buffer.unparsed().get(header.size..record_size)?.to_vec();
        buffer.take(record_size);
        let kind = EntryKind::datagram(header.server);
        Some(Ok(LogEntry { stamp: header.stamp, wall_clock: None, direction: header.direction, kind, bytes }))
    }

    fn finish(&mut self, buffer: &mut ReadBuffer) -> Option<CaptureItem<'static>> {
        buffer.finish_records(self.damage.take())
    }
}
