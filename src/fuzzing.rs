//! What the fuzzers in `.ci/fuzz` run: one function a target, which takes any bytes.
//!
//! Each goes on from its parser into all that uses the result, and panics where two answers disagree.
//! It returns how many things it could read, so that a test can tell that an input gets that far.
#![cfg_attr(not(fuzzing), expect(unreachable_pub, reason = "the module is public for the fuzzers alone"))]

use std::sync::{Arc, LazyLock};

use crate::analysis::{Analysis, Filter, Summarizer, complete, filter_by};
use crate::assets::{Assets, DatFile, FileKind, Palette, Record, RecordKind, Rig, Survey, build, stand_in};
use crate::capture::Source;
use crate::motion::{Entry, Script, Sender, Sequencer};
use crate::protocol::{Code, EventReader, FieldNode, Message, Schema, Secrets};
use crate::regression::{Decoder, Job};
use crate::transport::{self, Conversation, Packet, Sink, dissect};
use crate::types::{
    Action, DescriptionFlags, Direction, Finding, ItemType, MessageHeader, MessageId, MotionState, Paced, Time,
    TimeSpec,
};
use crate::world::Replay;

const SAMPLE: &[u8] = include_bytes!("../captures/inn-door.pcap");

static STAND_INS: LazyLock<Arc<Assets>> = LazyLock::new(Assets::stand_ins);
static SAMPLE_REPLAY: LazyLock<Replay> = LazyLock::new(|| load(SAMPLE.to_vec(), Schema::builtin()).unwrap());

/// A capture file, packed in any way, or an archive of one or of a ring buffer's files. Counts its messages.
pub fn capture(bytes: &[u8]) -> usize {
    let mut listener = Listener::default();
    if transport::read(&Source::memory("input", bytes.to_vec()), &mut listener).is_err() || listener.messages == 0 {
        return 0;
    }
    // Setting up a replay takes far longer than reading a small file, so only one input in eight gets one.
    if bytes.len().is_multiple_of(8) {
        let replay = load(bytes.to_vec(), Schema::builtin()).unwrap();
        assert_eq!(replay.recording().message_count(), listener.messages);
        explore(&replay);
    }
    listener.messages as usize
}

#[derive(Default)]
struct Listener {
    messages: u32,
    time: Time,
}

impl Sink for Listener {
    fn message(&mut self, header: &MessageHeader, _: &[u8]) {
        self.messages += 1;
        assert_eq!(header.id, MessageId(self.messages));
        assert!(std::mem::replace(&mut self.time, header.time) <= header.time);
    }

    fn finding(&mut self, _: Finding) {}

    fn packet(&mut self, packet: &Packet<'_>) {
        assert_eq!(dissect(packet.bytes, false).bytes.len(), packet.bytes.len());
    }
}

/// Messages as [`pieces`], whose tags are a direction and a delay. Counts those that decode.
pub fn messages(bytes: &[u8]) -> usize {
    let direction = |tag: u32| if tag & 1 == 0 { Direction::ToClient } else { Direction::ToServer };
    converse(&Schema::builtin(), pieces(bytes).map(|(tag, bytes)| (tag >> 1, direction(tag), bytes.to_vec())))
}

/// Schema files with form feeds between them, a zero, and bodies of messages as [`pieces`], whose tags choose
/// the type. Counts the messages that decode.
pub fn schema(bytes: &[u8]) -> usize {
    let (text, bodies) = text_and_rest(bytes);
    let Some(schema) = Schema::of_only(text.split('\x0C')).ok().filter(|it| !it.types().is_empty()) else { return 0 };
    let message = |(tag, body): (u32, &[u8])| {
        let code = schema.types()[tag as usize % schema.types().len()].code;
        let words = match code {
            Code::Event(subtype) => vec![code.opcode(), 1, 1, subtype],
            Code::Action(subtype) => vec![code.opcode(), 1, subtype],
            _ => vec![code.opcode()],
        };
        let header = words.into_iter().flat_map(u32::to_le_bytes);
        (tag >> 16, code.direction(), header.chain(body.iter().copied()).collect())
    };
    converse(&schema, pieces(bodies).map(message))
}

/// After a first byte that chooses, a portal or cell file: whole, or its records as [`pieces`] with their ids as
/// tags. Counts the sound records.
pub fn dat(bytes: &[u8]) -> usize {
    let Some((&choice, bytes)) = bytes.split_first() else { return 0 };
    let (kind, data_set) = if choice & 1 == 0 { (FileKind::Portal, 1) } else { (FileKind::Cell, 2) };
    let mut records: build::Records = pieces(bytes).take(64).map(|(id, bytes)| (id, bytes.to_vec())).collect();
    records.sort();
    let file =
        if choice & 2 == 0 || records.is_empty() { bytes.to_vec() } else { build::container(data_set, &records) };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(kind.file_name()), file).unwrap();
    let assets = Assets::open(folder.path()).unwrap();
    assets.identity();
    assets.files().iter().map(|file| use_records(&assets, file)).sum()
}

/// A filter, which is also tried as a time. Counts the sample's messages that match.
pub fn filter(bytes: &[u8]) -> usize {
    let (text, replay) = (String::from_utf8_lossy(bytes), &*SAMPLE_REPLAY);
    if let Ok(Ok(cursor)) = text.parse::<TimeSpec>().map(|time| replay.recording().resolve(time)) {
        replay.main_session().scene_at(cursor);
    }
    for caret in [text.len() / 2, text.len()] {
        assert!(text.get(complete(&text, caret, replay.schema()).range).is_some());
    }
    let Ok(filter) = Filter::parse(&text, replay.schema()).map_err(|error| error.pointed(&text)) else { return 0 };
    let (matcher, mut stream) = (filter.on(replay), filter.stream(replay.recording().start));
    let matches = replay.recording().messages_after(MessageId(0)).filter(|(header, bytes)| {
        let matches = matcher.matches(header, bytes);
        assert_eq!(matches, stream.matches(header, bytes));
        matches
    });
    matches.count()
}

/// After a first byte that chooses, a baseline, expectations, a decoder's lines or a pose script. The first three
/// are checked against a sample. Counts 1 for input that is not refused.
pub fn regression(bytes: &[u8]) -> usize {
    let Some((&choice, bytes)) = bytes.split_first() else { return 0 };
    let Some(name) = ["a.baseline.ron", "a.expect.ron", "lines"].get(usize::from(choice % 4)) else {
        let Ok(script) = Script::parse("input", &String::from_utf8_lossy(bytes)) else { return 0 };
        let rig = stand_in::rig(DescriptionFlags::PLAYER, ItemType::default());
        play(&mut Sequencer::start(rig, Time::ZERO), script.commands);
        return 1;
    };
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("a"), include_bytes!("../captures/hook-door.pcap")).unwrap();
    std::fs::write(path(name), bytes).unwrap();
    let decoder = |program| Decoder { schema: Schema::builtin(), program };
    let job =
        Job { decoder: decoder(None), assets: STAND_INS.clone(), baselines: None, strict: false, options: vec![] };
    let report = if *name == "lines" {
        // `sh -c` takes the capture's path as `$0`, and passes over it.
        let program = format!("sh -c 'cat \"$1\"' {{}} '{}'", path(name).display()).parse().ok();
        job.diff(&decoder(program), &Source::new(path("a")))
    } else {
        job.check(&Source::new(path("a")))
    };
    report.map(|report| (report.to_string(), serde_json::to_string(&report).unwrap())).map_or(0, |_| 1)
}

/// Each piece is a tag of four bytes, a length of two, and that many bytes or all that are left.
fn pieces(mut bytes: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        let (&[a, b, c, d, low, high], rest) = bytes.split_first_chunk()?;
        let piece;
        (piece, bytes) = rest.split_at(usize::from(u16::from_le_bytes([low, high])).min(rest.len()));
        Some((u32::from_le_bytes([a, b, c, d]), piece))
    })
}

fn text_and_rest(bytes: &[u8]) -> (String, &[u8]) {
    let mut halves = bytes.splitn(2, |&byte| byte == 0);
    (String::from_utf8_lossy(halves.next().unwrap_or_default()).into_owned(), halves.next().unwrap_or_default())
}

fn load(file: Vec<u8>, schema: Arc<Schema>) -> Option<Replay> {
    Replay::load(&Source::memory("input", file), schema, STAND_INS.clone()).ok()
}

/// Sends each message, after its delay in milliseconds, through every sink and into a replay.
fn converse(schema: &Arc<Schema>, messages: impl Iterator<Item = (u32, Direction, Vec<u8>)>) -> usize {
    let (mut conversation, mut time, mut decoded) = (Conversation::default(), Time::ZERO, 0);
    conversation.handshake(time);
    for (delay, direction, bytes) in messages.take(200) {
        decoded += usize::from(decodes(schema, direction, &bytes));
        time = time + Time(i64::from(delay) * 1_000_000);
        conversation.send(time, direction, &[bytes]);
    }
    // A first message with an opcode of Asheron's Call 2 leaves nothing to replay.
    let Some(replay) = load(conversation.into_pcap(Default::default()).unwrap(), schema.clone()) else {
        return decoded;
    };
    let (summarizer, mut events) = (Summarizer::new(schema), EventReader::new(schema));
    for (header, bytes) in replay.recording().messages_after(MessageId(0)) {
        assert!(!summarizer.summarize(&replay, &header, bytes).text.contains(char::is_control));
        events.appearance(bytes);
    }
    explore(&replay);
    decoded
}

fn decodes(schema: &Arc<Schema>, direction: Direction, bytes: &[u8]) -> bool {
    let (message, mut json) = (schema.identify(direction, bytes), Vec::new());
    let (decoded, tree) = (message.validate(), message.tree(Secrets::Shown));
    assert_eq!(decoded, message.write_json(&mut json, Secrets::Shown));
    assert_eq!(decoded, message.guids(drop));
    assert_eq!(decoded, message.texts(|_, text| drop(text.decode())));
    assert_eq!((decoded.unread, decoded.error.as_deref()), (tree.unread, tree.error.as_ref()));
    assert_eq!(message.bytes(Secrets::Masked).len(), bytes.len());
    message.property_updates();
    show(&message, &tree.root, bytes);
    let fields = serde_json::from_slice(&json).unwrap();
    // Only its not panicking matters: what is written back can differ in padding and in the bits of a NaN.
    schema.encode(direction, message.name(), &fields).ok();
    message.kind.is_some() && decoded.error.is_none()
}

fn show(message: &Message<'_>, node: &FieldNode, bytes: &[u8]) {
    assert!(bytes.get(node.range.clone()).is_some(), "{} lies at {:?}", node.path, node.range);
    let _ = (node.value.to_string(), node.position(), filter_by(message, node));
    node.children.iter().take(32).for_each(|child| show(message, child, bytes));
}

/// Asks what the window would, out of order, and checks that the order makes no difference.
fn explore(replay: &Replay) {
    let mut analysis = Analysis::new(None);
    while analysis.advance(replay, 7) {}
    analysis.report();
    let end = replay.end();
    let cursors = [Time(end.0 / 2), end, Time::ZERO, Time::MAX].map(|time| replay.cursor_at(time));
    for session in replay.sessions().take(4) {
        let before = format!("{:?}", session.scene_at(cursors[0]));
        for guid in session.world.mentioned_at(cursors[1]).take(16) {
            for cursor in cursors {
                session.entity_at(guid, cursor);
            }
            for change in session.changes(guid).iter().take(32) {
                let _ = (change.summary(), replay.name_cause(&change.cause).to_string());
            }
            session.adjacent_change(guid, cursors[0], false);
            session.last_resolution(guid, cursors[1]);
            session.world.trail(guid, cursors[1], end, 16);
        }
        assert_eq!(format!("{:?}", session.scene_at(cursors[0])), before);
    }
}

fn use_records(assets: &Assets, file: &DatFile) -> usize {
    let survey = Survey::of(file, |_, _| {});
    let entries = file.directory().0;
    let ids_of = |kind| entries.iter().map(|it| it.id).filter(move |&id| RecordKind::of(file.kind, id) == Some(kind));
    for &entry in entries.iter().take(64) {
        let (id, Some(kind)) = (entry.id, RecordKind::of(file.kind, entry.id)) else { continue };
        match file.read(entry).and_then(|bytes| Record::parse(kind, id, &bytes)) {
            Ok(Record::GfxObj(_)) => drop((assets.setup(id), assets.gfx_obj(id).map(|it| it.mesh.triangles().count()))),
            Ok(Record::Environment(it)) => it.structures.values().for_each(|it| it.mesh.triangles().for_each(drop)),
            Ok(Record::SurfaceTexture(_)) => drop(assets.texture(id, None, true)),
            Ok(Record::RenderSurface(it)) => drop(it.decode(&Palette::default(), false)),
            Ok(Record::Setup(_)) => {
                let tables = ids_of(RecordKind::MotionTable).take(2).map(Some).chain([None]);
                tables.filter_map(|table| assets.read_rig(id, table).ok()).for_each(|rig| animate(&Arc::new(rig)));
            }
            _ => {}
        }
    }
    survey.kinds.values().map(|tally| tally.records - tally.damaged).sum()
}

/// Previews each entry of the rig's table, and sends the command that leads to it.
fn animate(rig: &Arc<Rig>) {
    let mut sequencer = Sequencer::start(rig.clone(), Time::ZERO);
    let mut script = Vec::new();
    for (stamp, (entry, _)) in (1..24).zip(rig.table.iter().flat_map(|table| Entry::all(table))) {
        play(&mut Sequencer::preview(rig.clone(), entry, Time::ZERO), [(Time(1 << 31), MotionState::default())]);
        let command = if let Entry::Link(_, to) = entry { Some(to) } else { entry.key().command() };
        let (command, speed) = (command.unwrap_or_default(), [1.0, -0.3, 900.0, 0.0][usize::from(stamp % 4)]);
        let state = MotionState {
            stance: entry.key().style().unwrap_or_default(),
            forward: Paced { command, speed },
            actions: [Action { command, speed, stamp, autonomous: false }].into(),
            ..MotionState::default()
        };
        script.push((Time(i64::from(stamp).pow(3) << 26), state));
    }
    play(&mut sequencer, script.into_iter().chain([(Time::MAX, MotionState::default())]));
}

fn play(sequencer: &mut Sequencer, script: impl IntoIterator<Item = (Time, MotionState)>) {
    for (time, state) in script {
        sequencer.advance_to(time, &mut |hook| assert!(hook.time <= time));
        assert_eq!(sequencer.smoothed_pose().len(), sequencer.rig().setup.parts.len());
        sequencer.explain(&state, Sender::Server).iter().for_each(|step| drop(step.outcome.to_string()));
        sequencer.apply(&state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn piece(tag: u32, bytes: &[u8]) -> Vec<u8> {
        [&tag.to_le_bytes()[..], &(bytes.len() as u16).to_le_bytes(), bytes].concat()
    }

    #[test]
    fn sound_input_gets_through_each_target() {
        let count = SAMPLE_REPLAY.recording().message_count() as usize;
        assert_eq!(capture(&[SAMPLE, &[0; 7][..SAMPLE.len().wrapping_neg() % 8]].concat()), count);

        let all = SAMPLE_REPLAY.recording().messages_after(MessageId(0));
        let all =
            all.flat_map(|(header, bytes)| piece(600 + u32::from(header.direction == Direction::ToServer), bytes));
        assert_eq!(messages(&Vec::from_iter(all)), count);

        let text = br#"(version: 1, messages: [(code: Event(1), name: "A", fields: [("a", List(U8))])])"#;
        assert_eq!(schema(&[&text[..], &[0], &piece(0, &[1, 0, 0, 0, 7]), &piece(0, &[9])].concat()), 1);

        let records = build::portal(4.0).into_iter().flat_map(|(id, bytes)| piece(id, &bytes));
        assert_eq!(dat(&Vec::from_iter([2].into_iter().chain(records))), 15);
        assert_eq!(dat(&[vec![1], build::container(2, &build::cell())].concat()), 3);

        assert_eq!((filter(b"size > 0"), filter(b"size >")), (count, 0));
    }

    #[test]
    fn the_capture_target_reaches_into_packed_files_and_ring_buffers() {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, bytes) in [("a_00001_20260101120000.pcap", SAMPLE), ("a_00002_20260101120001.pcap", &SAMPLE[..24])] {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            tar.append_data(&mut header, name, bytes).unwrap();
        }
        let level = ruzstd::encoding::CompressionLevel::Fastest;
        let packed = ruzstd::encoding::compress_to_vec(&tar.into_inner().unwrap()[..], level);

        assert_eq!(capture(&packed), SAMPLE_REPLAY.recording().message_count() as usize);
    }

    #[test]
    fn a_session_that_is_taken_for_the_other_game_is_no_fault() {
        assert_eq!(messages(&piece(0, &[0xB1, 0, 1, 0, 0, 0, 0, 0])), 0);
    }

    #[test]
    fn the_regression_target_tells_sound_input_from_bad() {
        let sound: [&[u8]; 4] = [
            include_bytes!("../captures/hook-door.pcap.baseline.ron"),
            include_bytes!("../captures/hook-door.pcap.expect.ron"),
            br#"{"frame": 5, "slot": 0}"#,
            br#"{"t": 1, "command": "Wave"}"#,
        ];
        // A decoder's lines come by way of `sh`.
        for (choice, text) in (0..).zip(sound).filter(|&(choice, _)| cfg!(unix) || choice != 2) {
            assert_eq!((regression(&[&[choice], text].concat()), regression(&[choice, b'?'])), (1, 0), "{choice}");
        }
    }
}
