//! The changes of one entity, as JSON Lines.

use std::io::{self, Write};

use crate::types::{Guid, Time};
use crate::world::{Change, Incident, JumpKind, NamedCause, Session, Value};

#[derive(serde::Serialize)]
struct Line<'a, T> {
    time: Time,
    property: &'a str,
    from: Option<T>,
    to: T,
    #[serde(flatten)]
    travel: Option<Travel>,
    cause: NamedCause<'a>,
}

/// How an entity came to a position.
#[derive(serde::Serialize)]
struct Travel {
    teleport: bool,
    forced: bool,
    /// Metres from the position before.
    distance: Option<f64>,
    /// Metres from where the simulation had it.
    drift: Option<f64>,
}

impl Travel {
    fn of(session: Session<'_>, guid: Guid, change: &Change, jump: Option<JumpKind>) -> Option<Self> {
        let Value::Position(to) = change.to else { return None };
        let distance = match change.from {
            Some(Value::Position(from)) => Some(to_the_millimetre(from.world().distance(to.world()))),
            _ => None,
        };
        let drift = session.drift_at(guid, change.cause.at).map(|drift| to_the_millimetre(drift.metres()));
        Some(Self {
            teleport: jump == Some(JumpKind::Teleport),
            forced: jump == Some(JumpKind::Forced),
            distance,
            drift,
        })
    }
}

fn to_the_millimetre(metres: f64) -> f64 {
    (metres * 1000.0).round() / 1000.0
}

/// With `events`, hooks and dropped messages get lines too.
pub(crate) fn write_trace(
    out: &mut impl Write,
    session: Session<'_>,
    guid: Guid,
    incidents: &[Incident],
    events: bool,
) -> io::Result<()> {
    for incident in incidents {
        let cause = session.replay().name_cause(&incident.cause());
        let property = incident.property();
        let time = cause.time;
        let change = match *incident {
            Incident::Change(change) => Some((change, None)),
            Incident::Jump(cause, jump) => Some((
                Change { from: jump.from.map(Value::Position), to: Value::Position(jump.to), cause },
                Some(jump.kind),
            )),
            Incident::Property(ref change) => {
                let from = change.from.as_ref();
                let line = Line { time, property, from: from.map(Some), to: change.to.as_ref(), travel: None, cause };
                serde_json::to_writer(&mut *out, &line)?;
                writeln!(out)?;
                continue;
            }
            Incident::Hook(..) | Incident::Dropped(..) | Incident::Doorway(_) => None,
        };
        match change {
            Some((change @ Change { from, to, .. }, jump)) => serde_json::to_writer(
                &mut *out,
                &Line { time, property, from, to, travel: Travel::of(session, guid, &change, jump), cause },
            )?,
            None if events || matches!(incident, Incident::Doorway(_)) => {
                let to = incident.summary();
                serde_json::to_writer(&mut *out, &Line { time, property, from: None, to, travel: None, cause })?
            }
            None => continue,
        }
        writeln!(out)?;
    }
    Ok(())
}
