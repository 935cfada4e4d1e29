//! The values of an enum, or the bits of a flag word, for `acreplay schema NAME`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde_json::json;

use crate::protocol::{FieldKind, Meaning, Schema};
use crate::types::MotionCommand;

/// The names of some numbers.
pub(super) struct NameTable<'a> {
    pub(super) title: &'a str,
    /// `enum` or `flags`.
    kind: &'static str,
    values: Vec<(u64, &'a str)>,
    /// The message types that have a field of it.
    users: BTreeSet<&'a str>,
}

/// Every table that a field of the schema uses.
pub(super) fn name_tables(schema: &Schema) -> Vec<NameTable<'_>> {
    let mut tables = BTreeMap::new();
    for message in schema.types() {
        for field in schema.fields_of(message) {
            let (title, kind, names) = match &field.kind {
                FieldKind::Number(Meaning::Enum(names)) => (&*names.title, "enum", Some(names)),
                FieldKind::Number(Meaning::Flags(names)) => (&*names.title, "flags", Some(names)),
                FieldKind::Number(Meaning::Command | Meaning::ShortCommand) => ("MotionCommand", "enum", None),
                _ => continue,
            };
            let values = || match names {
                Some(names) => names.iter().collect(),
                None => MotionCommand::all().filter_map(|command| Some((command.0.into(), command.name()?))).collect(),
            };
            let table = tables.entry((title, kind)).or_insert_with(|| NameTable {
                title,
                kind,
                values: values(),
                users: BTreeSet::new(),
            });
            table.users.insert(message.name.as_str());
        }
    }
    tables.into_values().collect()
}

impl NameTable<'_> {
    /// ACE's names for the keys of properties work too, such as `PropertyInt` for `IntProperty`.
    pub(super) fn is_called(&self, name: &str) -> bool {
        let in_ace = self.title.strip_suffix("Property").map(|kind| format!("Property{kind}"));
        self.title.eq_ignore_ascii_case(name) || in_ace.is_some_and(|it| it.eq_ignore_ascii_case(name))
    }

    pub(super) fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let values = self
            .values
            .iter()
            .map(|(value, name)| json!({"value": value, "hex": format!("0x{value:08X}"), "name": name}));
        let values = Vec::from_iter(values);
        writeln!(out, "{}", json!({"name": self.title, "kind": self.kind, "values": values, "used_by": self.users}))
    }

    pub(super) fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(
            out,
            "{} {}, used by {}",
            self.kind,
            self.title,
            Vec::from_iter(self.users.iter().copied()).join(", ")
        )?;
        self.values.iter().try_for_each(|(value, name)| writeln!(out, "    0x{value:08X} {value:10}  {name}"))
    }
}
