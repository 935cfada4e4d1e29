//! The entities at one moment, as one JSON object.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::properties::add_game_state;
use crate::physics::Blocker;
use crate::types::Cursor;
use crate::world::{Cause, EntityState, Replay, Session, Simulated};

/// Writes the entities one at a time, as a long session has too many to hold as JSON.
pub(crate) fn write_state(
    out: &mut impl Write,
    session: Session<'_>,
    cursor: Cursor,
    entities: impl Iterator<Item = EntityState>,
) -> io::Result<()> {
    let heading = json!({
        "time": cursor.time,
        "clock": session.replay().clock(cursor.time).to_rfc3339_opts(chrono::SecondsFormat::Micros, true),
        "message": cursor.message,
        "session": session.id(),
        "player": session.player_at(cursor),
    });
    write!(out, r#"{},"entities":["#, heading.to_string().trim_end_matches('}'))?;
    for (index, mut entity) in entities.enumerate() {
        session.locate(&mut entity);
        if index > 0 {
            out.write_all(b",")?;
        }
        let mut json = entity_json(session.replay(), &entity);
        add_game_state(&mut json, session, entity.guid, cursor);
        json["simulated"] =
            json!(session.simulated_at(entity.guid, cursor).map(|it| simulated_json(session, cursor, &it)));
        serde_json::to_writer(&mut *out, &json)?;
    }
    writeln!(out, "]}}")
}

/// The shortest decimal that gives the same `f32`, where widening would show its binary tail.
fn short(number: f32) -> Value {
    number.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn simulated_json(session: Session<'_>, cursor: Cursor, simulated: &Simulated) -> Value {
    json!({
        "cell": simulated.position.cell,
        "origin": simulated.position.origin.map(short),
        "rotation": simulated.position.rotation.map(short),
        "velocity": simulated.velocity.map(short),
        "contact": simulated.contact,
        "blocked_by": simulated.blocked_by.map(|blocker| session.name_blocker(blocker, cursor)),
        "blocker": if let Some(Blocker::Object(guid)) = simulated.blocked_by { Some(guid) } else { None },
        "error": simulated.error.as_ref().map(ToString::to_string),
        "inferred": true,
    })
}

fn entity_json(replay: &Replay, entity: &EntityState) -> Value {
    let EntityState { position, causes, .. } = entity;
    let description = entity.description.as_deref();
    let cause = |cause: Option<Cause>| json!(cause.map(|cause| replay.name_cause(&cause)));
    let parts = entity.pose().into_iter();
    let parts = parts.map(|part| json!({"origin": part.origin.map(short), "rotation": part.rotation.map(short)}));
    let queue = entity.sequencer.queue().map(|clip| {
        json!({
            "animation": clip.animation,
            "low": clip.low,
            "high": clip.high,
            "rate": short(clip.rate),
            "link": clip.is_link(),
        })
    });
    json!({
        "guid": entity.guid,
        "name": entity.name(),
        "status": entity.status,
        "in_scene": entity.in_scene,
        "wcid": description.map(|it| it.wcid),
        "description_flags": description.map(|it| it.flags),
        "setup": description.and_then(|it| it.setup),
        "motion_table": description.and_then(|it| it.motion_table),
        "scale": short(entity.scale),
        "parent": entity.parent,
        "cell": position.map(|it| it.cell),
        "origin": position.map(|it| it.origin.map(short)),
        "rotation": position.map(|it| it.rotation.map(short)),
        "drawn_heading": entity.drawn_heading().map(short),
        "physics_state": entity.physics_state,
        "physics_flags": Vec::from_iter(entity.physics_state.unwrap_or_default().names()),
        "stance": entity.stance,
        "cycle": entity.cycle,
        "wire_physics_state": entity.wire_physics_state,
        "wire_stance": entity.wire_stance,
        "wire_cycle": entity.wire_cycle,
        "animation": entity.animation().map(|playing| playing.0),
        "animation_frame": entity.animation().map(|playing| playing.1),
        "queue": Vec::from_iter(queue),
        "parts": Vec::from_iter(parts),
        "assets": if entity.is_stand_in() { "stand-in" } else { "dat" },
        "causes": {
            "status": cause(Some(causes.status)),
            "stance": cause(causes.stance),
            "cycle": cause(causes.cycle),
            "physics_state": cause(causes.physics_state),
            "position": cause(causes.position),
        },
    })
}
