//! `state`: the entities at one moment.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anyhow::Context;

use super::game_state::write_game_state;
use super::{ReplayOptions, find_cursor, find_entity};
use crate::export::write_state;
use crate::types::{Cursor, PhysicsState, Time, TimeSpec, printable};
use crate::world::{Cause, CauseKind, EntityState, Session, Status, animation_label};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay state captures/inn-door.pcap --at 10.5
  acreplay state captures/inn-door.pcap --at 10.5 --entity 0x7A9B4015
  acreplay state session.pcap --at frame:810 --all --json";

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    replay: ReplayOptions,
    /// The moment: 438.9, 7:18.9, a clock time, frame:810 or msg:123
    #[arg(long, value_name = "TIME")]
    at: TimeSpec,
    /// Only this entity, in full: a guid, or a name that only one entity has
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    entity: Option<String>,
    /// Every entity mentioned so far, and not only those in the scene
    #[arg(long, conflicts_with = "entity")]
    all: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    args.replay.with_session(|session| {
        let cursor = find_cursor(session, args.at)?;
        let entities: Box<dyn Iterator<Item = EntityState>> = match &args.entity {
            Some(text) => Box::new([one_entity(session, text, cursor)?].into_iter()),
            None if args.all => Box::new(session.entities_at(cursor)),
            None => Box::new(session.scene_at(cursor).into_iter()),
        };
        let mut out = BufWriter::new(io::stdout().lock());
        if args.json {
            write_state(&mut out, session, cursor, entities)?;
        } else {
            let clock = session.replay().shown_clock(cursor.time).with_timezone(&chrono::Local);
            let clock = clock.format("%Y-%m-%d %H:%M:%S%.3f");
            writeln!(out, "{} s ({clock}), after message {}, session {}\n", cursor.time, cursor.message, session.id())?;
            match args.entity {
                Some(_) => entities.into_iter().try_for_each(|entity| write_details(&mut out, session, entity))?,
                None => write_table(&mut out, session, entities)?,
            }
        }
        Ok(out.flush()?)
    })
}

fn one_entity(session: Session<'_>, text: &str, cursor: Cursor) -> anyhow::Result<EntityState> {
    let guid = find_entity(session, text)?;
    session.entity_at(guid, cursor).with_context(|| {
        let first = session.first_mention(guid).map_or(Time::ZERO, |first| first.time);
        format!("{guid} does not exist yet at {} s; it is first mentioned at {first:.6} s", cursor.time)
    })
}

fn or_dash(value: Option<impl Display>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

fn name(entity: &EntityState) -> Cow<'_, str> {
    entity.name().map_or("(not created)".into(), printable)
}

const HEADINGS: [&str; 7] = ["guid", "name", "stance", "cycle", "frame", "physics state", "position"];
/// The flags that the table names, as they explain why something is walked through or not seen.
const LABELLED: [PhysicsState; 3] = [PhysicsState::ETHEREAL, PhysicsState::NO_DRAW, PhysicsState::HIDDEN];
/// The table cuts a longer name, which would widen every row.
const LONGEST_NAME: usize = 60;

/// Each column is as wide as its widest value.
fn write_table(
    out: &mut impl Write,
    session: Session<'_>,
    entities: impl Iterator<Item = EntityState>,
) -> io::Result<()> {
    let mut rows = vec![HEADINGS.map(str::to_owned)];
    rows.extend(entities.map(|entity| table_row(session, &entity)));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; 6] = std::array::from_fn(width);
    for [cells @ .., position] in &rows {
        for ((cell, width), heading) in cells.iter().zip(widths).zip(HEADINGS) {
            if heading == "frame" { write!(out, "{cell:>width$}  ")? } else { write!(out, "{cell:width$}  ")? }
        }
        writeln!(out, "{position}")?;
    }
    Ok(())
}

fn table_row(session: Session<'_>, entity: &EntityState) -> [String; 7] {
    let mut name = name(entity).into_owned();
    if name.chars().count() > LONGEST_NAME {
        name = name.chars().take(LONGEST_NAME - 1).chain(['…']).collect();
    }
    let mut physics = or_dash(entity.physics_state);
    let labelled = LABELLED.into_iter().filter(|&flag| entity.physics_state.is_some_and(|state| state.contains(flag)));
    for label in labelled.flat_map(|flag| Vec::from_iter(flag.names())) {
        physics += &format!(" {label}");
    }
    let place = match entity.parent {
        Some(holder) => format!("held by {}", session.label_at(holder, entity.cursor)),
        None if entity.in_scene => or_dash(entity.position),
        None if entity.causes.status.kind == CauseKind::OutOfRange => {
            "not in the scene (forgotten for its distance; sources disagree)".to_owned()
        }
        None => match session.whereabouts_text(entity.guid, entity.cursor).filter(|_| entity.status == Status::Created)
        {
            Some((whereabouts, _)) => whereabouts,
            None => format!("not in the scene ({})", entity.status),
        },
    };
    let frame = entity.animation().map(|playing| format!("{:.2}", (playing.1 * 100.0).floor() / 100.0));
    [entity.guid.to_string(), name, or_dash(entity.stance), or_dash(entity.cycle), or_dash(frame), physics, place]
}

fn write_details(out: &mut impl Write, session: Session<'_>, mut entity: EntityState) -> io::Result<()> {
    session.locate(&mut entity);
    let entity = &entity;
    let replay = session.replay();
    writeln!(out, "{} {}", entity.guid, name(entity))?;
    let mut row = |label: &str, value: String, cause: Option<Cause>| {
        writeln!(out, "  {label:14} {value}")?;
        let cause = cause.map(|cause| replay.name_cause(&cause));
        cause.map_or(Ok(()), |cause| writeln!(out, "  {:14}   since {} s, by {cause}", "", cause.time))
    };
    let causes = entity.causes;
    let scene = if entity.in_scene { "in the scene" } else { "not in the scene" };
    row("status", format!("{}, {scene}", entity.status), Some(causes.status))?;
    row("stance", or_dash(entity.stance), causes.stance)?;
    row("cycle", or_dash(entity.cycle), causes.cycle)?;
    let flags = entity.physics_state.map(|state| format!("{state} {}", Vec::from_iter(state.names()).join(" ")));
    row("physics state", or_dash(flags), causes.physics_state)?;
    row("position", or_dash(entity.position), causes.position)?;
    if let Some(simulated) = session.simulated_at(entity.guid, entity.cursor).filter(|it| it.adds_to(entity)) {
        row("simulated", format!("{}, {} (inferred)", simulated.position, simulated.contact), None)?;
        if simulated.velocity != [0.0; 3] {
            let [x, y, z] = simulated.velocity;
            row("", format!("velocity [{x:.3} {y:.3} {z:.3}]"), None)?;
        }
        if let Some(blocker) = simulated.blocked_by {
            row("", format!("blocked by {}", session.name_blocker(blocker, entity.cursor)), None)?;
        }
        if let Some(error) = simulated.error {
            row("", format!("stopped: {error}"), None)?;
        }
    }
    let reported = entity.position.map(|position| position.heading());
    let has_turned = |drawn: &f32| reported.is_some_and(|reported| (1.0..359.0).contains(&(drawn - reported).abs()));
    if let Some(heading) = entity.drawn_heading().filter(has_turned) {
        row("facing", format!("{:.0}° (inferred)", heading.round() % 360.0), None)?;
    }
    if let Some(holder) = entity.parent {
        row("held by", session.label_at(holder, entity.cursor), causes.parent)?;
    }
    let wire = [or_dash(entity.wire_stance), or_dash(entity.wire_cycle), or_dash(entity.wire_physics_state)];
    row("on the wire", wire.join(", "), None)?;
    let playing = entity.animation().map(|(id, frame)| format!("{}, frame {frame:.3}", animation_label(id)));
    row("animation", or_dash(playing), None)?;
    for clip in entity.sequencer.queue() {
        let label = animation_label(clip.animation);
        let kind = if clip.is_link() { "link" } else { "cycle" };
        row("", format!("{kind}: {label}, frames {} to {} at {} a second", clip.low, clip.high, clip.rate), None)?;
    }
    row("assets", entity.sequencer.rig().source.to_string(), None)?;
    write_game_state(out, session, entity.guid, entity.cursor)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{DOOR, Object, PLAYER, Story, held, seconds};

    #[test]
    fn the_table_keeps_its_columns_and_labels_hidden() {
        let story = Story::new().create(Object::door(DOOR).set("description.name", "é".repeat(200)));
        let replay = story.movement(PLAYER, held("SwordShieldCombat", "Ready")).set_state(PLAYER, 0x4414).replay();
        let mut out = Vec::new();

        write_table(
            &mut out,
            replay.main_session(),
            replay.main_session().scene_at(replay.cursor_at(seconds(2.0))).into_iter(),
        )
        .unwrap();

        let table = String::from_utf8(out).unwrap();
        let lines = Vec::from_iter(table.lines());
        let column = |line: usize, text: &str| lines[line][..lines[line].find(text).unwrap()].chars().count();
        assert_eq!([column(1, "SwordShieldCombat"), column(2, "NonCombat")], [column(0, "stance"); 2], "{table}");
        assert_eq!([column(1, "0xA9B40021"), column(2, "0xA9B40021")], [column(0, "position"); 2], "{table}");
        assert!(lines[1].contains("0x00004414 Ethereal Hidden") && lines[2].contains("é…"), "{table}");
    }
}
