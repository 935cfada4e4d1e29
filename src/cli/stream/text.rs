//! Messages as text for people: one line each, with every field, so that `grep` finds it whole.

use std::io::{self, Write};

use crate::analysis::{Mentions, Warnings, code_text};
use crate::export::MessageStyle;
use crate::protocol::{Decoded, FieldNode, FieldValue};
use crate::transport::MessageBatch;
use crate::types::{Guid, MessageHeader, printable};

pub(super) const HEADING: &str = "  index   frame       time  session  dir  message\n";

pub(super) fn write(
    style: MessageStyle<'_>,
    file: Option<&str>,
    batch: &MessageBatch,
    mentions: &Mentions,
    warnings: &mut Warnings,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let file = file.map(|name| format!("{}:", printable(name))).unwrap_or_default();
    for (header, bytes) in batch.messages() {
        let message = style.schema.identify(header.direction, bytes);
        let tree = message.tree(style.secrets);
        let MessageHeader { id, frame, time, session, direction, .. } = header;
        write!(out, "{file}{id:7} {frame:7} {time:10}  {session:7}  {direction}  {}", message.name())?;
        if message.kind.is_none() {
            write!(out, " {}", code_text(message.code))?;
        }
        for field in &tree.root.children {
            write!(out, "  {}=", field.name)?;
            write_value(field, &|guid| mentions.name(id, guid), out)?;
        }
        match &tree.error {
            Some(error) => write!(out, "  [error: {error}]")?,
            None if tree.unread > 0 => write!(out, "  [{} bytes unread]", tree.unread)?,
            None => {}
        }
        if style.bytes {
            write!(out, "  bytes={}", hex::encode(message.bytes(style.secrets)))?;
        }
        out.push(b'\n');
        warnings.check_decoding(&header, &message, &Decoded { unread: tree.unread, error: tree.error.map(Box::new) });
    }
    Ok(())
}

fn write_value<'a>(node: &FieldNode, name_of: &impl Fn(Guid) -> Option<&'a str>, out: &mut Vec<u8>) -> io::Result<()> {
    let is_list = match &node.value {
        FieldValue::Struct => false,
        FieldValue::List(_) => true,
        FieldValue::Guid(guid) => {
            write!(out, "{guid}")?;
            return name_of(*guid)
                .filter(|name| !name.is_empty())
                .map_or(Ok(()), |name| write!(out, " ({})", printable(name)));
        }
        value => return write!(out, "{value}"),
    };
    out.push(if is_list { b'[' } else { b'{' });
    for (place, child) in node.children.iter().enumerate() {
        out.extend(if place > 0 { &b", "[..] } else { b"" });
        if !is_list {
            write!(out, "{}=", child.name)?;
        }
        write_value(child, name_of, out)?;
    }
    out.write_all(if is_list { b"]" } else { b"}" })
}
