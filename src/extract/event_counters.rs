//! The counter by which a client puts game events in order. It holds back every event behind a gap.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::protocol::Code;
use crate::types::{Direction, MessageId, SessionId};
use crate::world::Replay;

const EVENT_OPCODE: [u8; 4] = 0xF7B0_u32.to_le_bytes();
const COUNTER_OFFSET: usize = 8;

/// The counter of a message from the server, if it is a game event.
pub(crate) fn event_counter(message: &[u8]) -> Option<u32> {
    let counter = message.get(COUNTER_OFFSET..)?.first_chunk()?;
    message.starts_with(&EVENT_OPCODE).then(|| u32::from_le_bytes(*counter))
}

/// The message must be one that has an [`event_counter`].
pub(crate) fn set_event_counter(message: &mut [u8], counter: u32) {
    message[COUNTER_OFFSET..][..4].copy_from_slice(&counter.to_le_bytes());
}

/// The events of one session since its counter last started.
#[derive(Default)]
struct Run {
    kept: Vec<(MessageId, u32)>,
    left_out: Vec<u32>,
    highest: u32,
    /// Whether the character has left or entered the world since the last event.
    may_restart: bool,
}

/// A counter for each kept event, lowered by the number of earlier events that are left out.
///
/// So leaving events out makes no gap, while a gap that the capture has stays to be seen.
pub(super) fn close_gaps(replay: &Replay, kept: &FxHashSet<MessageId>) -> FxHashMap<MessageId, u32> {
    let mut runs = FxHashMap::<SessionId, Run>::default();
    let mut ended = Vec::new();
    for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
        let run = runs.entry(header.session).or_default();
        let code = replay.schema().identify(header.direction, bytes).code;
        // CharacterEnterWorld, the server's leave to send it, and CharacterLogOff.
        run.may_restart |= matches!(code, Code::C2s(0xF657) | Code::S2c(0xF7DF | 0xF653));
        let Some(counter) = event_counter(bytes).filter(|_| header.direction == Direction::ToClient) else { continue };
        if std::mem::take(&mut run.may_restart) && counter <= run.highest {
            ended.push(std::mem::take(run));
        }
        run.highest = run.highest.max(counter);
        if kept.contains(&header.id) { run.kept.push((header.id, counter)) } else { run.left_out.push(counter) }
    }
    ended.into_iter().chain(runs.into_values()).flat_map(Run::renumbered).collect()
}

impl Run {
    fn renumbered(mut self) -> impl Iterator<Item = (MessageId, u32)> {
        let kept_counters = FxHashSet::from_iter(self.kept.iter().map(|&(_, counter)| counter));
        self.left_out.retain(|counter| *counter > 0 && !kept_counters.contains(counter));
        self.left_out.sort_unstable();
        self.left_out.dedup();
        let lowered = move |counter| counter - self.left_out.partition_point(|&other| other < counter) as u32;
        self.kept.into_iter().map(move |(id, counter)| (id, lowered(counter)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::Source;
    use crate::extract::{People, Slice, SliceRange};
    use crate::testing::{Story, pcap_of, seconds};
    use crate::types::TimeSpec;

    #[test]
    fn an_extract_has_only_the_gaps_that_its_source_has() {
        let story = (1..=6).fold(Story::new(), |story, second| story.at(second.into()).use_done());
        let mut conversation = story.conversation();
        conversation.datagrams.retain(|sent| sent.time != seconds(5.0));
        let load = |pcap: Vec<u8>| {
            let source = Source::memory("test.pcap", pcap);
            Replay::load(&source, crate::protocol::Schema::builtin(), crate::assets::Assets::stand_ins()).unwrap()
        };
        let source = load(pcap_of(conversation));
        let range = SliceRange::resolve(&source, Some(TimeSpec::Elapsed(seconds(2.5))), None).unwrap();

        let mut pcap = Vec::new();
        Slice::of(&source, range, None).write_pcap(&mut pcap, People::Kept).unwrap();

        let extract = load(pcap);
        let counters = extract.raw_messages_after(MessageId(0)).filter_map(|(_, bytes)| event_counter(bytes));
        assert_eq!(Vec::from_iter(counters), [1, 2, 4]);
    }
}
