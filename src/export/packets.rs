//! Packets as JSON Lines, and in brief for people.

use std::io::{self, Write};
use std::net::SocketAddr;

use serde_json::{Map, Value};

use crate::protocol::{Schema, Secrets};
use crate::transport::{MessageBatch, PacketOutline};
use crate::types::{Direction, MessageId, SessionId, Time, counted};

/// The field names are keys of `packets --json`.
#[derive(serde::Serialize)]
struct Line<'a> {
    file: &'a str,
    frame: u32,
    time: Time,
    session: SessionId,
    direction: Direction,
    source: SocketAddr,
    target: SocketAddr,
    sequence: Option<u32>,
    ack: Option<u64>,
    flags: Option<String>,
    flag_names: Vec<String>,
    size: usize,
    checksum: String,
    duplicate: bool,
    damaged: bool,
    sections: Map<String, Value>,
    fragments: usize,
    messages: Vec<Completed<'a>>,
}

/// A message that a packet completes.
#[derive(serde::Serialize)]
struct Completed<'a> {
    message: MessageId,
    name: &'a str,
}

pub(crate) fn write_packets(
    file: &str,
    batch: &MessageBatch,
    schema: &Schema,
    secrets: Secrets,
    out: &mut impl Write,
) -> io::Result<()> {
    for packet in batch.packets() {
        let outline = PacketOutline::of(packet.bytes, secrets == Secrets::Shown);
        let messages = batch.messages_of_frame(packet.frame).map(|(header, bytes)| Completed {
            message: header.id,
            name: schema.identify(header.direction, bytes).name(),
        });
        let line = Line {
            file,
            frame: packet.frame,
            time: packet.time,
            session: packet.session,
            direction: packet.direction,
            source: packet.source,
            target: packet.target,
            sequence: outline.sequence,
            ack: outline.ack(),
            flags: outline.flags.map(|flags| format!("0x{flags:08X}")),
            flag_names: outline.flag_names(),
            size: packet.bytes.len(),
            checksum: packet.checksum.to_string(),
            duplicate: packet.duplicate,
            damaged: outline.is_damaged,
            sections: outline.sections,
            fragments: outline.fragments,
            messages: messages.collect(),
        };
        serde_json::to_writer(&mut *out, &line)?;
        out.write_all(b"\n")?;
    }
    Ok(())
}

/// What is odd about a packet, then the messages that it completes, then its sections with their values.
pub(crate) fn packet_contents(outline: &PacketOutline, is_duplicate: bool, messages: &[&str]) -> String {
    let mut parts = Vec::from_iter(outline.marks(is_duplicate).map(|mark| format!("[{mark}]")));
    if !messages.is_empty() {
        parts.push(messages.join(", "));
    } else if outline.fragments > 0 {
        parts.push(counted(outline.fragments, "fragment"));
    }
    for (name, fields) in &outline.sections {
        let fields = Vec::from_iter(fields.as_object().into_iter().flatten());
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        parts.push(match fields[..] {
            [] => name.clone(),
            [(_, value)] => format!("{name}={}", text(value)),
            _ => {
                let fields = Vec::from_iter(fields.iter().map(|(field, value)| format!("{field}={}", text(value))));
                format!("{name}={{{}}}", fields.join(", "))
            }
        });
    }
    parts.join("  ")
}
