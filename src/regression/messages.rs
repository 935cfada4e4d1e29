//! Compares two streams of readings: line by line as bytes, and where they differ a frame at a time, by value.

use std::collections::{BTreeSet, HashMap};

use super::align::align;
use super::amend::Amendments;
use super::comparison::{
    Comparison, DecoderCoverage, DifferenceExample, DifferenceGroup, DifferenceKind, DifferingMessage,
};
use super::coverage::ReportedFields;
use super::error::Error;
use super::fields::{self, ComparisonRules, Difference, without_indexes};
use super::flags::RenamedFlags;
use super::reading::{MessageReading, ReadingLines, ReadingStream, message_at};
use crate::protocol::{EventReader, Field, MessageType, Schema, Secrets};
use crate::types::{MessageHeader, Time};
use crate::world::Replay;

/// More messages than any datagram has room for. It limits the work of aligning them.
const MOST_IN_A_FRAME: usize = 4096;
/// A decoder that invents names must not fill the memory with groups. The messages are still counted.
const MOST_GROUPS: usize = 10_000;

/// What one decoder made of a capture.
pub(super) struct ComparisonSide<'a, S> {
    pub(super) readings: S,
    pub(super) is_external: bool,
    /// Set if it may leave types and fields out.
    pub(super) coverage: Option<&'a ReportedFields>,
}

/// Fills in the groups and messages of `comparison`. `replay` says where each message and field lies.
///
/// Where another program takes part, it returns what is needed to replay that program's reading.
pub(super) fn compare(
    old: ComparisonSide<'_, impl ReadingStream>,
    new: ComparisonSide<'_, ReadingLines<'_>>,
    replay: &Replay,
    renamed_flags: RenamedFlags,
    comparison: &mut Comparison,
) -> Result<Amendments, Error> {
    let mut comparer = MessageComparer {
        replay,
        events: EventReader::new(replay.schema()),
        lenient: old.is_external || new.is_external,
        coverage: [old.coverage, new.coverage],
        renamed_flags,
        comparison,
        groups: HashMap::new(),
        partial: DecoderCoverage::default(),
        amendments: Amendments::default(),
    };
    let (mut old, mut new) = (old.readings, new.readings);
    loop {
        while let Some(Ok(line)) = new.peek()
            && old.skip_if_same(line)?
        {
            // Equal lines must still be read for a decoder's coverage, and for a flag that has another name.
            if comparer.lenient
                || comparer.renamed_flags.range((line.frame, 0)..=(line.frame, u16::MAX)).next().is_some()
            {
                let reading = line.parse()?;
                comparer.pair(&reading, &reading);
            } else {
                comparer.comparison.compared += 1;
            }
            new.next();
        }
        let Some(frame) = old.next_frame()?.into_iter().chain(new.next_frame()?).min() else { break };
        comparer.frame(&take_frame(&mut old, frame)?, &take_frame(&mut new, frame)?);
    }
    comparer.comparison.partial = comparer.lenient.then_some(comparer.partial);
    Ok(comparer.amendments)
}

fn take_frame(stream: &mut impl ReadingStream, frame: u32) -> Result<Vec<MessageReading>, Error> {
    let mut readings = Vec::new();
    while readings.len() < MOST_IN_A_FRAME && stream.next_frame()? == Some(frame) {
        readings.extend(stream.next_reading()?);
    }
    Ok(readings)
}

/// Compares the readings that differ, and groups their differences.
struct MessageComparer<'a> {
    replay: &'a Replay,
    events: EventReader,
    /// Whether one side is another program.
    lenient: bool,
    coverage: [Option<&'a ReportedFields>; 2],
    renamed_flags: RenamedFlags,
    comparison: &'a mut Comparison,
    groups: HashMap<(DifferenceKind, String, String), usize>,
    partial: DecoderCoverage,
    amendments: Amendments,
}

impl<'a> MessageComparer<'a> {
    fn frame(&mut self, old: &[MessageReading], new: &[MessageReading]) {
        let agree = |old: &MessageReading, new: &MessageReading| {
            fields::compare(old, new, self.rules(old, new)).differences.is_empty()
        };
        for [before, after] in align(old, new, agree) {
            match [before.map(|index| &old[index]), after.map(|index| &new[index])] {
                [Some(old), Some(new)] => self.pair(old, new),
                both @ [Some(only), None] => self.single(only, 1, both),
                both @ [None, Some(only)] => self.single(only, 0, both),
                [None, None] => {}
            }
        }
    }

    /// The message that two readings speak of, as the capture has it.
    fn find(&self, both: [Option<&MessageReading>; 2]) -> Option<(MessageHeader, &'a [u8])> {
        both.into_iter().flatten().find_map(|reading| message_at(self.replay, reading.frame, reading.slot?))
    }

    fn type_of(&self, both: [Option<&MessageReading>; 2]) -> Option<&'a MessageType> {
        let schema = self.replay.schema();
        let by_code = |it: &MessageReading| {
            let fits = |kind: &&MessageType| it.direction.is_none_or(|to| to == kind.code.direction());
            let is_it =
                |kind: &&MessageType| (Some(kind.code.opcode()), kind.code.subtype()) == (it.opcode, it.subtype);
            schema.types().iter().filter(fits).find(is_it)
        };
        let found = self.find(both).and_then(|(header, bytes)| schema.identify(header.direction, bytes).kind);
        found.or_else(|| both.into_iter().flatten().find_map(by_code))
    }

    fn rules(&self, old: &MessageReading, new: &MessageReading) -> ComparisonRules<'a> {
        let lenient = self.lenient.then(|| (&**self.replay.schema(), self.type_of([Some(old), Some(new)])));
        ComparisonRules {
            lenient,
            reported: [self.coverage[0].and_then(|it| it.of(old)), self.coverage[1].and_then(|it| it.of(new))],
        }
    }

    /// The name that a person knows the type by.
    fn title(&self, both: [Option<&MessageReading>; 2]) -> String {
        let mut readings = both.into_iter().flatten();
        let named = readings.clone().find(|it| it.name.is_some() && !it.is_unknown()).map(MessageReading::title);
        let known = || self.type_of(both).map(|kind| kind.name.clone());
        named.or_else(known).or_else(|| readings.next().map(MessageReading::title)).unwrap_or_default()
    }

    fn pair(&mut self, old: &MessageReading, new: &MessageReading) {
        let both = [Some(old), Some(new)];
        let mut found = fields::compare(old, new, self.rules(old, new));
        let renamed_flags = new.slot.and_then(|slot| self.renamed_flags.remove(&(new.frame, slot)));
        found.differences.extend(renamed_flags.unwrap_or_default());
        self.comparison.compared += u64::from(found.values > 0);
        if self.lenient && found.values > 0 {
            let title = self.title(both);
            self.partial.values += found.values;
            for path in &found.left_out {
                let name = format!("{title} {path}");
                if !self.partial.fields_left_out.contains(&name) {
                    self.note_if_needed(&name, both, path.strip_prefix("fields."));
                    bounded_insert(&mut self.partial.fields_left_out, name);
                }
            }
            bounded_insert(&mut self.partial.types, title);
        }
        self.record(both, found.differences);
    }

    /// A message that only one side has. `lacking` is the other side: 0 for the old and 1 for the new.
    fn single(&mut self, only: &MessageReading, lacking: usize, both: [Option<&MessageReading>; 2]) {
        let title = self.title(both);
        if self.coverage[lacking].is_some_and(|coverage| coverage.of(only).is_none()) {
            if !self.partial.types_left_out.contains(&title) {
                self.note_if_needed(&title, both, None);
            }
            return bounded_insert(&mut self.partial.types_left_out, title);
        }
        bounded_insert(&mut self.partial.types, title);
        let [old, new] = both.map(|reading| reading.and_then(|reading| reading.fields.clone()));
        self.record(
            both,
            vec![Difference::new([DifferenceKind::Extra, DifferenceKind::Missing][lacking], "", old, new)],
        );
    }

    /// Notes a left-out field, or without `path` a whole type, if the replay uses anything in it.
    fn note_if_needed(&mut self, name: &str, both: [Option<&MessageReading>; 2], path: Option<&str>) {
        let is_within = |field: &&Field| {
            let rest = path.map_or(Some(""), |path| field.path.strip_prefix(path));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let fields = self.type_of(both).map_or(&[][..], |kind| self.replay.schema().fields_of(kind));
        if fields.iter().filter(is_within).any(|field| self.events.reads(field)) {
            bounded_insert(&mut self.partial.needed_by_replay, name.to_owned());
        }
    }

    fn record(&mut self, both: [Option<&MessageReading>; 2], differences: Vec<Difference>) {
        let Some(frame) = both[0].or(both[1]).map(|reading| reading.frame).filter(|_| !differences.is_empty()) else {
            return;
        };
        let message = self.find(both);
        let message_type = self.title(both);
        if let Some(message) = message.filter(|_| self.lenient) {
            self.amendments.note(self.replay.schema(), message, both, &differences);
        }
        let stated = || both[0].or(both[1]).and_then(|reading| reading.time);
        let time = self.replay.frame_time(frame).or_else(stated).unwrap_or(Time::ZERO);
        let id = message.map(|(header, _)| header.id);
        let slot = both.iter().flatten().find_map(|it| it.slot);
        let mut groups = Vec::new();
        for Difference { kind, path, old, new } in differences {
            let key = (kind, message_type.clone(), without_indexes(&path));
            let known = self.groups.get(&key).copied();
            let index = known.unwrap_or(self.groups.len());
            if index == MOST_GROUPS || groups.contains(&index) {
                continue;
            }
            if known.is_none() {
                let offset = message.and_then(|(header, bytes)| offset_of(self.replay.schema(), &header, bytes, &path));
                let first = DifferenceExample { old, new, time, frame, slot, index: id, path, offset };
                let (kind, message_type, path) = key.clone();
                self.comparison.groups.push(DifferenceGroup { kind, message_type, path, count: 0, first });
                self.groups.insert(key, index);
            }
            self.comparison.groups[index].count += 1;
            groups.push(index);
        }
        self.comparison.differing += 1;
        if self.comparison.messages.len() < self.comparison.keep {
            let readings = both.map(|reading| reading.map(MessageReading::line));
            self.comparison.messages.push(DifferingMessage { id, time, frame, message_type, groups, readings });
        }
    }
}

fn bounded_insert(set: &mut BTreeSet<String>, name: String) {
    if set.len() < MOST_GROUPS {
        set.insert(name);
    }
}

/// Where a field starts in its message: as `schema` has it, or else as the built-in one does.
fn offset_of(schema: &Schema, header: &MessageHeader, bytes: &[u8], path: &str) -> Option<usize> {
    let in_tree = |schema: &Schema| {
        let tree = schema.identify(header.direction, bytes).tree(Secrets::Masked);
        let Some(path) = path.strip_prefix("fields.") else {
            let end = tree.error.map(|error| error.offset).or((path == "unread").then(|| bytes.len() - tree.unread));
            return end.filter(|_| matches!(path, "" | "unread"));
        };
        // The tree has no node for a vector's component, so the vector's own offset is used.
        let node = tree.root.get(path).or_else(|| tree.root.get(path.strip_suffix(']')?.rsplit_once('[')?.0));
        let failed = tree.error.as_ref().filter(|error| error.path == without_indexes(path));
        node.map(|node| node.range.start).or(failed.map(|error| error.offset))
    };
    in_tree(schema).or_else(|| in_tree(&Schema::builtin()).filter(|_| path.starts_with("fields.")))
}
