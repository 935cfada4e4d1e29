//! The target for filters and times.

use super::inputs::SAMPLE_REPLAY;
use crate::analysis::{Filter, Follow, complete};
use crate::types::{MessageId, TimeSpec};

/// A filter, which is also tried as a time. Counts the sample's messages that match.
pub fn filter(bytes: &[u8]) -> usize {
    let text = String::from_utf8_lossy(bytes);
    let replay = &*SAMPLE_REPLAY;
    if let Ok(Ok(cursor)) = text.parse::<TimeSpec>().map(|time| replay.resolve(time)) {
        replay.main_session().scene_at(cursor);
    }
    for caret in [text.len() / 2, text.len()] {
        assert!(text.get(complete(&text, caret, replay.schema()).range).is_some());
    }
    if let Ok(filter) = Filter::parse_with_packets(&text, replay.schema()) {
        let matcher = filter.on(replay);
        let mut stream = filter.stream(Follow::Names);
        stream.set_start(replay.start_clock());
        for packet in (0..replay.packet_count()).filter_map(|index| replay.packet(index)) {
            let messages = replay.messages_of_frame(packet.frame).filter_map(|id| replay.raw_message(MessageId(id)));
            assert_eq!(matcher.packet(packet), stream.matches_packet(packet, &Vec::from_iter(messages)));
        }
    }
    let Ok(filter) = Filter::parse(&text, replay.schema()).map_err(|error| error.pointed(&text)) else { return 0 };
    let matcher = filter.on(replay);
    let mut stream = filter.stream(Follow::Names);
    stream.set_start(replay.start_clock());
    let matches = replay.raw_messages_after(MessageId(0)).filter(|(header, bytes)| {
        let matches = matcher.matches(header, bytes);
        assert_eq!(matches, stream.matches(header, bytes));
        matches
    });
    matches.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sound_filter_is_matched_and_a_cut_one_is_refused() {
        assert_eq!(filter(b"size > 0"), SAMPLE_REPLAY.message_count() as usize);
        assert_eq!(filter(b"size >"), 0);
        assert!(SAMPLE_REPLAY.packet_count() > 0);
    }
}
