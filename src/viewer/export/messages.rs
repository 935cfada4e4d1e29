//! The messages that the filter lets through, as `messages --csv` or `messages --json` writes them.

use super::Content;
use crate::analysis::Warnings;
use crate::export::{Columns, JsonLines, MessageStyle};
use crate::types::{MessageId, counted};
use crate::viewer::model::Model;
use crate::viewer::panels::FieldColumns;

/// Messages between two releases of the replay's lock.
const MESSAGES_PER_STEP: u32 = 1000;

/// CSV, with the user's own columns after the usual ones, or without `own_columns` JSON Lines.
pub(super) fn listed(model: &Model, own_columns: Option<&[String]>) -> Content {
    let shared = model.document.replay.clone();
    let file = model.document.source.name().to_owned();
    let (session, secrets, filter) = (model.session, model.secrets, model.filter.clone());
    let fields = own_columns.map(|names| FieldColumns::new(model, &shared.read(), names, Columns::usual_and));
    Box::new(move |out, exporter| {
        let schema = shared.read().schema().clone();
        let total = shared.read().message_count();
        let bytes = fields.as_ref().is_some_and(|fields| fields.columns.needs_bytes());
        let json = JsonLines::new(MessageStyle { schema: &schema, secrets, bytes });
        if let Some(fields) = &fields {
            out.write_all(&fields.columns.heading()?)?;
        }
        let mut count = 0;
        let mut lines = Vec::new();
        for done in (0..total).step_by(MESSAGES_PER_STEP as usize) {
            exporter.reach(done as f32 / total as f32)?;
            let replay = shared.read();
            let matcher = filter.as_ref().map(|filter| filter.on(&replay));
            let step = replay.raw_messages_after(MessageId(done)).take(MESSAGES_PER_STEP.min(total - done) as usize);
            let listed = step.filter(|(header, bytes)| {
                header.session == session && matcher.as_ref().is_none_or(|it| it.matches(header, bytes))
            });
            let listed = listed.inspect(|_| count += 1);
            let (start, warnings) = (replay.start_clock(), &mut Warnings::default());
            lines.clear();
            match &fields {
                Some(fields) => {
                    let rows = listed.map(|(header, bytes)| fields.row(&replay, header, bytes));
                    fields.columns.write_rows(&json, &file, start, rows, warnings, &mut lines)?;
                }
                None => json.write(&file, start, listed, warnings, &mut lines),
            }
            drop(replay);
            out.write_all(&lines)?;
        }
        Ok(counted(count, "message"))
    })
}
