//! A row for each lifetime of an object, as JSON Lines or CSV.

use std::io::{self, Write};

use serde_json::Value;

use super::csv::{cell, row_writer};
use super::properties::Group;
use crate::protocol::PropertyKind;
use crate::types::{CellId, DatId, DescriptionFlags, Guid, ItemType, MessageId, SessionId, Time};
use crate::world::{Lifetime, Session};

/// The field names are keys of `entities --json`.
#[derive(serde::Serialize)]
pub(crate) struct EntityRow<'a> {
    file: &'a str,
    session: SessionId,
    guid: Guid,
    name: &'a str,
    wcid: u32,
    item_type: ItemType,
    description_flags: DescriptionFlags,
    setup: Option<DatId>,
    scale: f32,
    created: Time,
    message: MessageId,
    removed: Option<Time>,
    ending: Option<&'static str>,
    cell: Option<CellId>,
    origin: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    container: Option<Guid>,
    wielder: Option<Guid>,
    stack_size: Option<i64>,
    properties: Group<'a>,
    attributes: Group<'a>,
    vitals: Group<'a>,
}

impl<'a> EntityRow<'a> {
    /// The keys of the JSON, with a column for each component of the position.
    pub(crate) const CSV_HEADING: &'static str = "file,session,guid,name,wcid,item_type,description_flags,setup,scale,\
        created,message,removed,ending,cell,origin_x,origin_y,origin_z,rotation_w,rotation_x,rotation_y,rotation_z,\
        container,wielder,stack_size,properties,attributes,vitals";

    pub(crate) fn new(file: &'a str, session: Session<'_>, lifetime: &'a Lifetime) -> Self {
        let Lifetime { description, position, appraisal, .. } = lifetime;
        Self {
            file,
            session: session.id(),
            guid: lifetime.guid,
            name: &description.name,
            wcid: description.wcid,
            item_type: description.item_type,
            description_flags: description.flags,
            setup: description.setup,
            scale: description.scale,
            created: lifetime.created.time,
            message: lifetime.created.message,
            removed: lifetime.end.map(|(at, _)| at.time),
            ending: lifetime.end.map(|(_, ending)| ending.as_str()),
            cell: position.map(|it| it.cell),
            origin: position.map(|it| it.origin),
            rotation: position.map(|it| it.rotation),
            container: lifetime.container,
            wielder: lifetime.wielder,
            stack_size: lifetime.stack_size,
            properties: Group(appraisal, PropertyKind::Int),
            attributes: Group(appraisal, PropertyKind::Attribute),
            vitals: Group(appraisal, PropertyKind::Vital),
        }
    }

    pub(crate) fn write_json(rows: impl Iterator<Item = Self>, out: &mut impl Write) -> io::Result<()> {
        for row in rows {
            serde_json::to_writer(&mut *out, &row)?;
            writeln!(out)?;
        }
        Ok(())
    }

    pub(crate) fn write_csv(rows: impl Iterator<Item = Self>, out: &mut impl Write) -> io::Result<()> {
        let mut writer = row_writer(out);
        for row in rows {
            writer.write_record(row.cells()?)?;
        }
        writer.flush()
    }

    fn cells(&self) -> serde_json::Result<Vec<String>> {
        fn or_empty(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let text = |text: &str| cell(Value::from(text));
        // A spreadsheet would take `-inf` for a formula.
        let finite = |number: Option<f32>| or_empty(number.filter(|number| number.is_finite()));
        let mut cells = vec![
            text(self.file),
            self.session.to_string(),
            self.guid.to_string(),
            text(self.name),
            self.wcid.to_string(),
            self.item_type.to_string(),
            self.description_flags.to_string(),
            or_empty(self.setup),
            finite(Some(self.scale)),
            self.created.seconds().to_string(),
            self.message.to_string(),
            or_empty(self.removed.map(Time::seconds)),
            or_empty(self.ending),
            or_empty(self.cell),
        ];
        cells.extend((0..3).map(|axis| finite(self.origin.map(|origin| origin[axis]))));
        cells.extend((0..4).map(|axis| finite(self.rotation.map(|rotation| rotation[axis]))));
        cells.extend([or_empty(self.container), or_empty(self.wielder), or_empty(self.stack_size)]);
        for group in [&self.properties, &self.attributes, &self.vitals] {
            cells.push(text(&serde_json::to_string(group)?));
        }
        Ok(cells)
    }
}
