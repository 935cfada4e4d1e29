//! The changes of one entity, as JSON Lines.

use std::io::{self, Write};

use crate::types::{Guid, Time};
use crate::world::{Change, Incident, NamedCause, Session};

#[derive(serde::Serialize)]
struct Line<'a, T> {
    time: Time,
    property: &'static str,
    from: Option<T>,
    to: T,
    cause: NamedCause<'a>,
}

/// With `events`, hooks and dropped messages get lines too.
pub(crate) fn write_trace(out: &mut impl Write, session: Session<'_>, guid: Guid, events: bool) -> io::Result<()> {
    for incident in session.incidents(guid) {
        let cause = session.replay().name_cause(&incident.cause());
        let property = incident.property();
        let time = cause.time;
        match incident {
            Incident::Change(Change { from, to, .. }) => {
                serde_json::to_writer(&mut *out, &Line { time, property, from, to, cause })?
            }
            _ if events => {
                serde_json::to_writer(&mut *out, &Line { time, property, from: None, to: incident.summary(), cause })?
            }
            _ => continue,
        }
        writeln!(out)?;
    }
    Ok(())
}
