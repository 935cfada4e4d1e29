//! A field tree as a table for people: every byte of the message, beside the field that it belongs to.

use std::io::{self, Write};
use std::ops::Range;

use super::{FieldNode, FieldTree, FieldValue};
use crate::types::{Direction, counted};

/// A vector fits in one row.
const BYTES_IN_A_ROW: usize = 12;
const BYTES_WIDTH: usize = 3 * BYTES_IN_A_ROW - 1;
const WORD: usize = 4;

pub(super) fn write_annotated(tree: &FieldTree, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "offset  {:BYTES_WIDTH$}  field", "bytes")?;
    let mut table = Table { tree, out, shown: 0 };
    tree.root.children.iter().try_for_each(|node| table.node(node, 0))?;
    let size = tree.bytes.len();
    table.fill_up_to(size - tree.unread, 0)?;
    if table.shown < size {
        table.row(table.shown..size, 0, &format!("({} unread)", counted(size - table.shown, "byte")))?;
    }
    tree.error.as_ref().map_or(Ok(()), |error| writeln!(out, "error: {error}"))
}

struct Table<'a, W> {
    tree: &'a FieldTree,
    out: &'a mut W,
    /// The offset up to which every byte has a row.
    shown: usize,
}

impl<W: Write> Table<'_, W> {
    fn node(&mut self, node: &FieldNode, depth: usize) -> io::Result<()> {
        self.fill_up_to(node.range.start, depth)?;
        // A list's own bytes are its count, and a struct has none.
        let own_end = node.children.first().map_or(node.range.end, |first| first.range.start);
        let is_item = node.name.starts_with(|first: char| first.is_ascii_digit());
        let name = if is_item { format!("[{}]", node.name) } else { node.name.clone() };
        let text = match node.value {
            FieldValue::Struct => name,
            _ => format!("{name}: {}", node.value),
        };
        self.row(node.range.start..own_end, depth, &text)?;
        node.children.iter().try_for_each(|child| self.node(child, depth + 1))
    }

    /// Adds rows for the bytes that are no field: the codes, and padding.
    fn fill_up_to(&mut self, end: usize, depth: usize) -> io::Result<()> {
        let (subtype_name, subtype_at) = match self.tree.direction {
            Direction::ToClient => ("event", 12),
            Direction::ToServer => ("action", 8),
        };
        while self.shown < end {
            let (next, text) = match self.tree.subtype {
                _ if self.shown == 0 => (WORD, format!("opcode: 0x{:04X}", self.tree.opcode)),
                Some(_) if self.shown < subtype_at => (subtype_at, "(envelope)".to_owned()),
                Some(code) if self.shown == subtype_at => (subtype_at + WORD, format!("{subtype_name}: 0x{code:04X}")),
                _ if end - self.shown < WORD => (end, "(padding)".to_owned()),
                _ => (end, "(unread)".to_owned()),
            };
            self.row(self.shown..next.min(end), depth, &text)?;
        }
        Ok(())
    }

    /// Bytes that do not fit go on in further rows.
    fn row(&mut self, range: Range<usize>, depth: usize, text: &str) -> io::Result<()> {
        let spaced = |bytes: &[u8]| Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join(" ");
        let mut rows = self.tree.bytes[range.clone()].chunks(BYTES_IN_A_ROW).map(spaced);
        let first = rows.next().unwrap_or_default();
        writeln!(self.out, "{:6}  {first:BYTES_WIDTH$}  {}{text}", range.start, "  ".repeat(depth))?;
        rows.try_for_each(|row| writeln!(self.out, "        {row}"))?;
        self.shown = self.shown.max(range.end);
        Ok(())
    }
}
