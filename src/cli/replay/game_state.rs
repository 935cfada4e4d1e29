//! The part of `state` that shows an entity's inventory and properties as text.

use std::io::{self, Write};

use crate::protocol::PropertyKind;
use crate::types::{Cursor, Guid, counted};
use crate::world::{Cause, Item, Property, Session};

/// A longer value pushes its own cause to the right.
const WIDEST_VALUE: usize = 48;

/// The properties under their headings, each with its cause, and then what the entity wears and carries.
pub(super) fn write_game_state(
    out: &mut impl Write,
    session: Session<'_>,
    guid: Guid,
    cursor: Cursor,
) -> io::Result<()> {
    for (heading, group) in session.properties_at(guid, cursor).groups() {
        writeln!(out, "\n{heading}")?;
        if group[0].kind == PropertyKind::Spell {
            writeln!(out, "  {}", Vec::from_iter(group.iter().map(|spell| spell.value.to_string())).join(", "))?;
            continue;
        }
        let row = |it: &&Property| (it.name.clone(), session.property_text(it, cursor), it.cause);
        write_rows(out, session, &Vec::from_iter(group.iter().map(row)))?;
    }
    let (worn, carried): (Vec<_>, Vec<_>) =
        session.inventory_at(guid, cursor).into_iter().partition(|item| item.is_worn);
    for (verb, items) in [("Wears", worn), ("Carries", carried)].into_iter().filter(|(_, items)| !items.is_empty()) {
        writeln!(out, "\n{verb} {}", counted(items.len(), "item"))?;
        let row =
            |item: &Item| ("  ".repeat(item.depth) + &session.label_at(item.guid, cursor), item.detail(), item.cause);
        write_rows(out, session, &Vec::from_iter(items.iter().map(row)))?;
    }
    Ok(())
}

fn write_rows(out: &mut impl Write, session: Session<'_>, rows: &[(String, String, Cause)]) -> io::Result<()> {
    let widest = |widths: &mut dyn Iterator<Item = &String>| {
        widths.map(|text| text.chars().count()).filter(|&width| width <= WIDEST_VALUE).max().unwrap_or(0)
    };
    let name_width = widest(&mut rows.iter().map(|row| &row.0));
    let value_width = widest(&mut rows.iter().map(|row| &row.1));
    for (name, value, cause) in rows {
        let cause = session.replay().name_cause(cause);
        writeln!(out, "  {name:name_width$}  {value:value_width$}  since {} s, by {cause}", cause.time)?;
    }
    Ok(())
}
