//! The fields of a message or packet, flattened into lines of text.

use std::ops::Range;

use crate::protocol::{FieldNode, FieldValue};
use crate::transport::PacketField;
use crate::types::{CellId, Cursor, DatId, Guid};
use crate::viewer::view::View;

/// A list longer than this starts closed.
const LONGEST_OPEN_LIST: usize = 6;

/// One field of a flattened tree.
pub(super) struct FieldLine<'a> {
    pub(super) depth: usize,
    pub(super) name: String,
    pub(super) value: String,
    pub(super) range: Range<usize>,
    pub(super) children: usize,
    pub(super) starts_open: bool,
    pub(super) guid: Option<Guid>,
    pub(super) node: Option<&'a FieldNode>,
}

impl<'a> FieldLine<'a> {
    pub(super) fn of_message(root: &'a FieldNode, view: &View<'_>, at: Cursor, radix: Radix) -> Vec<Self> {
        let mut lines = Vec::new();
        let mut stack: Vec<_> = root.children.iter().rev().map(|node| (0, node)).collect();
        while let Some((depth, node)) = stack.pop() {
            let guid = if let FieldValue::Guid(guid @ Guid(1..)) = node.value { Some(guid) } else { None };
            let mut value = radix.write(&node.value);
            value.extend(guid.and_then(|guid| view.name_at(guid, at)).map(|name| format!(" {name}")));
            let children = node.children.len();
            let range = node.range.clone();
            let starts_open = !matches!(node.value, FieldValue::List(count) if count > LONGEST_OPEN_LIST);
            lines.push(Self {
                depth,
                name: node.name.clone(),
                value,
                range,
                children,
                starts_open,
                guid,
                node: Some(node),
            });
            stack.extend(node.children.iter().rev().map(|child| (depth + 1, child)));
        }
        lines
    }

    pub(super) fn of_packet(fields: &[PacketField]) -> Vec<Self> {
        let mut lines = Vec::new();
        let mut stack: Vec<_> = fields.iter().rev().map(|field| (0, field)).collect();
        while let Some((depth, field)) = stack.pop() {
            let name = field.name.to_owned();
            let value = field.value.clone();
            let range = field.range.clone();
            lines.push(Self {
                depth,
                name,
                value,
                range,
                children: field.children.len(),
                starts_open: true,
                guid: None,
                node: None,
            });
            stack.extend(field.children.iter().rev().map(|child| (depth + 1, child)));
        }
        lines
    }

    pub(super) fn text(&self) -> String {
        format!("{:indent$}{} {}", "", self.name, self.value, indent = self.depth * 2).trim_end().to_owned()
    }
}

/// How whole numbers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Radix {
    /// Ids and flags in hex, and counts in decimal.
    #[default]
    Auto,
    Hex,
    Decimal,
}

impl Radix {
    fn write(self, value: &FieldValue) -> String {
        let (number, name) = match value {
            &FieldValue::Unsigned(number) | &FieldValue::Hex(number) => (number, None),
            FieldValue::Guid(Guid(id)) | FieldValue::DatId(DatId(id)) | FieldValue::Cell(CellId(id)) => {
                ((*id).into(), None)
            }
            FieldValue::Enum { value, name } => (*value, name.clone()),
            FieldValue::Flags { value, names } => (*value, Some(names.join(" | ")).filter(|names| !names.is_empty())),
            FieldValue::Command { value, command } => ((*value).into(), command.name().map(str::to_owned)),
            &FieldValue::Signed(number @ 0..) => (number as u64, None),
            _ => return value.to_string(),
        };
        match (self, value) {
            (Self::Hex, FieldValue::Unsigned(_) | FieldValue::Signed(_)) => format!("0x{number:X}"),
            (Self::Decimal, _) => name.map_or_else(|| number.to_string(), |name| format!("{number} ({name})")),
            _ => value.to_string(),
        }
    }
}

/// The lines as indented text, for the clipboard.
pub(super) fn text_of(lines: &[FieldLine<'_>]) -> String {
    lines.iter().map(|line| line.text() + "\n").collect()
}
