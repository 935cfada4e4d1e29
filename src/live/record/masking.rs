//! Takes the secrets out of a datagram, and leaves its length, its layout and the verdict on its checksum alone.

use std::net::SocketAddr;
use std::ops::Range;
use std::sync::Arc;

use super::split_messages::{SplitMessages, star_text};
use crate::protocol::{Schema, Secrets};
use crate::transport::checksum::{ChecksumParts, checksum};
use crate::transport::dissect::secrets_start;
use crate::transport::packet::section::LoginRequest;
use crate::transport::packet::{HEADER_SIZE, PacketFault, PacketPart, PacketView, flag};
use crate::types::{Direction, text_runs};

const CHECKSUM_FIELD: Range<usize> = 8..12;
/// Some clients repeat an acknowledgement's number after it.
const HARMLESS_SURPLUS: usize = 4;

pub(super) struct Masker {
    schema: Arc<Schema>,
    split_messages: SplitMessages,
}

pub(super) struct MaskedDatagram {
    pub(super) payload: Vec<u8>,
    /// Whether it has a part of a message whose other parts are still to come, so that its masking may change.
    pub(super) is_provisional: bool,
    /// The earlier frames whose messages it completes.
    pub(super) settles: Vec<u64>,
}

impl Masker {
    pub(super) fn new(schema: Arc<Schema>) -> Self {
        Self { split_messages: SplitMessages::new(schema.clone()), schema }
    }

    /// A frame can be masked again once more is known of its messages.
    pub(super) fn mask(&mut self, frame: u64, client: SocketAddr, way: Direction, payload: &[u8]) -> MaskedDatagram {
        let view = PacketView::as_received(payload, 0);
        let mut masked = MaskedDatagram { payload: payload.to_vec(), is_provisional: false, settles: Vec::new() };
        if view.header.has(flag::LOGIN) && view.fault.is_none() {
            self.split_messages.forget(client);
        }
        let mut end = view.fragments.start;
        for fragment in view.fragments() {
            end += fragment.size();
            let data = &mut masked.payload[end - fragment.data.len()..end];
            if fragment.count == 1 {
                data.copy_from_slice(&self.schema.identify(way, fragment.data).bytes(Secrets::Masked));
            } else {
                match self.split_messages.mask(frame, client, way, &fragment, data) {
                    Some(frames) => masked.settles.extend(frames),
                    None => masked.is_provisional = true,
                }
            }
        }
        match masked_login(&view) {
            Some(login) => masked.payload[HEADER_SIZE..].copy_from_slice(&login),
            None => star_text(&mut masked.payload[unexplained_start(&view)..]),
        }
        if masked.payload != payload && payload.len() >= HEADER_SIZE {
            reseal(&view, &mut masked.payload);
        }
        masked
    }
}

/// The body of a sound login, with asterisks for its accounts and its password. An account can have the password in it.
fn masked_login(view: &PacketView<'_>) -> Option<Vec<u8>> {
    let bytes_of = |login: &LoginRequest| {
        let mut bytes = Vec::new();
        login.write(&mut bytes);
        bytes
    };
    let mut login = view.section::<LoginRequest>().filter(|_| secrets_start(view) > HEADER_SIZE)?;
    if bytes_of(&login) != view.bytes[HEADER_SIZE..] {
        return None;
    }
    [&mut login.account.0, &mut login.log_in_as.0, &mut login.password.0].into_iter().for_each(|it| it.fill(b'*'));
    Some(bytes_of(&login))
}

/// Where the bytes start that no sound section or fragment accounts for. A mangled login can be anywhere in them.
fn unexplained_start(view: &PacketView<'_>) -> usize {
    let size = view.bytes.len();
    let start = secrets_start(view).min(size);
    match view.fault {
        None if size - view.fragments.end <= HARMLESS_SURPLUS => start,
        None => start.min(view.fragments.end),
        Some((_, PacketFault::NoHeader)) => 0,
        // A developer needs the header most of all, so it stays unless it reads as text.
        Some(_) if text_runs(view.bytes).iter().any(|run| run.start < HEADER_SIZE - 4) => 0,
        // With a wrong flag, a section has taken the bytes of a fragment.
        Some(_) if view.fragments.is_empty() => HEADER_SIZE,
        Some(_) => start.clamp(HEADER_SIZE, view.fragments.end),
    }
}

/// Uses the key that the old checksum implies, so a right checksum stays right and a wrong one wrong.
fn reseal(original: &PacketView<'_>, masked: &mut [u8]) {
    let key = ChecksumParts::of(original).key(original.header.checksum);
    let sum = checksum(&PacketView::new(&masked[..original.fragments.end], 0), key);
    masked[CHECKSUM_FIELD].copy_from_slice(&sum.to_le_bytes());
}
