//! Puts what a target has read to use, as the window and the subcommands would.

use std::sync::Arc;

use super::inputs::STAND_INS;
use crate::analysis::{Analysis, Behaviour, Comparison, Summarizer, filter_by};
use crate::capture::Source;
use crate::motion::{Sender, Sequencer};
use crate::protocol::{EventReader, FieldNode, MessageView, Schema, Secrets};
use crate::types::{Direction, MessageId, MotionState, Time};
use crate::{Replay, ReplayBuilder};

pub(super) fn load(file: Vec<u8>, schema: Arc<Schema>) -> Option<Replay> {
    Replay::load(&Source::memory("input", file), schema, STAND_INS.clone()).ok()
}

/// Decodes each message in every way, and replays it after its delay in milliseconds. Counts those that decode.
pub(super) fn converse(schema: &Arc<Schema>, messages: impl Iterator<Item = (u32, Direction, Vec<u8>)>) -> usize {
    let mut builder = ReplayBuilder::new(schema.clone());
    let mut time = Time::ZERO;
    let mut decoded = 0;
    for (delay, direction, bytes) in messages.take(200) {
        decoded += usize::from(decodes(schema, direction, &bytes));
        time = time + Time(i64::from(delay) * 1_000_000);
        builder.push_message(time, direction, &bytes);
    }
    let replay = builder.finish();
    let summarizer = Summarizer::new(schema);
    let mut events = EventReader::new(schema);
    for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
        assert!(!summarizer.summarize(&replay, &header, bytes).text.contains(char::is_control));
        events.appearance(bytes);
    }
    explore(&replay);
    decoded
}

fn decodes(schema: &Arc<Schema>, direction: Direction, bytes: &[u8]) -> bool {
    let message = schema.identify(direction, bytes);
    let decoded = message.validate();
    let tree = schema.decode_with_secrets(direction, bytes);
    let mut json = Vec::new();
    assert_eq!(decoded, message.write_json(&mut json, Secrets::Shown));
    assert_eq!(decoded, message.guids(drop));
    assert_eq!(decoded, message.texts(|_, text| drop(text.decode())));
    assert_eq!((decoded.unread, decoded.error.as_deref()), (tree.unread, tree.error.as_ref()));
    assert_eq!(message.bytes(Secrets::Masked).len(), bytes.len());
    show(&message, &tree.root, bytes);
    let fields = serde_json::from_slice(&json).unwrap();
    // Only its not panicking matters: what is written back can differ in padding and in the bits of a NaN.
    schema.encode(direction, message.name(), &fields).ok();
    schema.encode_tree(&tree).ok();
    message.kind.is_some() && decoded.error.is_none()
}

fn show(message: &MessageView<'_>, node: &FieldNode, bytes: &[u8]) {
    assert!(bytes.get(node.range.clone()).is_some(), "{} lies at {:?}", node.path, node.range);
    let _ = (node.value.to_string(), node.position(), filter_by(message, node));
    node.children.iter().take(32).for_each(|child| show(message, child, bytes));
}

/// Asks what the window would, out of order, and checks that the order makes no difference.
pub(super) fn explore(replay: &Replay) {
    let mut analysis = Analysis::new(None);
    while analysis.advance(replay, 7) {}
    let behaviour = Behaviour::of(replay.schema(), replay, analysis.report().interactions.iter());
    assert_eq!(Comparison::of([&behaviour; 2]).difference_count(), 0);
    let end = replay.end();
    let cursors = [Time(end.0 / 2), end, Time::ZERO, Time::MAX].map(|time| replay.cursor_at(time));
    for session in replay.sessions().take(4) {
        let before = format!("{:?}", session.scene_in_play(cursors[0]));
        for guid in session.mentioned_at(cursors[1]).take(16) {
            for cursor in cursors {
                session.entity_at(guid, cursor);
                session.inventory_at(guid, cursor);
                session.health_at(guid, cursor);
                session.properties_at(guid, cursor).iter().for_each(|it| drop(session.property_text(it, cursor)));
                session.simulated_at(guid, cursor);
                session.drift_at(guid, cursor);
            }
            for change in session.changes(guid).iter().take(32) {
                let _ = (change.summary(), replay.name_cause(&change.cause).to_string());
            }
            session.property_changes(guid).iter().take(32).for_each(|change| drop(change.summary()));
            session.adjacent_change(guid, cursors[0], false);
            session.last_resolution(guid, cursors[1]);
            session.trail(guid, cursors[1], end, 16);
        }
        session.lifetimes();
        assert_eq!(format!("{:?}", session.scene_in_play(cursors[0])), before);
    }
}

pub(super) fn play(sequencer: &mut Sequencer, script: impl IntoIterator<Item = (Time, MotionState)>) {
    for (time, state) in script {
        sequencer.advance_to(time, &mut |hook| assert!(hook.time <= time));
        assert_eq!(sequencer.smoothed_pose().len(), sequencer.rig().setup.parts.len());
        sequencer.explain(&state, Sender::Server).iter().for_each(|step| drop(step.outcome.to_string()));
        sequencer.apply(&state);
    }
}
