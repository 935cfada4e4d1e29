//! Stories made large, for the benchmarks and the tests of growth.

use std::collections::HashSet;
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};

use chrono::{DateTime, Utc};

use crate::capture::PcapWriter;
use crate::story::{Story, pcap_of, seconds, story_start};
use crate::transport::Conversation;
use crate::types::Time;

const CREATE_OBJECT: [u8; 4] = 0xF745_u32.to_le_bytes();
/// What each round adds to the guids. A story's own guids must lie closer together than this, or far apart.
const GUID_STEP: u32 = 0x1001;
const PCAP_HEADER_SIZE: usize = 24;

impl Story {
    /// The story told by so many clients, one after another, each in a session of its own.
    pub(crate) fn told_by_many(self, clients: u32) -> Conversation {
        let mut all = self.conversation();
        let once = std::mem::take(&mut all.datagrams);
        let length = once.last().map_or(Time::ZERO, |sent| sent.time);
        for number in 0..clients {
            let client = SocketAddr::new(Ipv4Addr::from_bits(0x0A00_0001 + number).into(), Conversation::CLIENT.port());
            for mut sent in once.iter().cloned() {
                sent.time = sent.time + Time(length.0 * i64::from(number));
                if sent.source == Conversation::CLIENT {
                    sent.source = client;
                } else {
                    sent.target = client;
                }
                all.datagrams.push(sent);
            }
        }
        all
    }

    /// A pcap file in which so many clients tell the story, one after another.
    #[cfg_attr(not(feature = "bench"), allow(dead_code))]
    pub fn pcap_of_many(self, clients: u32) -> Vec<u8> {
        pcap_of(self.told_by_many(clients))
    }

    /// Writes a pcap file of one session with no handshake, which repeats the story until the file has `least_bytes`.
    ///
    /// Each round has new guids for the objects that the story creates, so that no update is stale.
    pub fn write_rounds(mut self, mut out: impl Write, least_bytes: u64) -> io::Result<()> {
        let mut bursts = self.encode();
        let length = bursts.last().map_or(Time::ZERO, |burst| burst.time) + seconds(1.0);
        let messages = Vec::from_iter(bursts.iter().flat_map(|burst| &burst.messages));
        let created: HashSet<_> = messages.iter().filter_map(|it| it.strip_prefix(&CREATE_OBJECT)?.get(..4)).collect();
        let guid_offsets = Vec::from_iter(messages.iter().map(|message| {
            let words = message.windows(4).enumerate();
            Vec::from_iter(words.filter(|(_, word)| created.contains(word)).map(|(offset, _)| offset))
        }));

        let mut conversation = Conversation::default();
        let mut written = 0;
        loop {
            for burst in &mut bursts {
                conversation.send(burst.time, burst.direction, &burst.messages);
                burst.time = burst.time + length;
            }
            let mut file = Vec::new();
            conversation.flush(&mut PcapWriter::new(&mut file, story_start(), false)?)?;
            let records = if written == 0 { &file[..] } else { &file[PCAP_HEADER_SIZE..] };
            out.write_all(records)?;
            written += records.len() as u64;
            if written >= least_bytes {
                return out.flush();
            }
            for (message, offsets) in bursts.iter_mut().flat_map(|burst| &mut burst.messages).zip(&guid_offsets) {
                for &offset in offsets {
                    let guid = message[offset..].first_chunk_mut().expect("a guid was found there");
                    *guid = u32::from_le_bytes(*guid).wrapping_add(GUID_STEP).to_le_bytes();
                }
            }
        }
    }

    /// The story as records to append to a pcap file, which continue its session between `client` and `server`.
    #[cfg_attr(not(feature = "bench"), allow(dead_code))]
    pub fn records_to_append(
        self,
        client: SocketAddr,
        server: SocketAddr,
        start: DateTime<Utc>,
    ) -> io::Result<Vec<u8>> {
        let mut conversation = self.conversation();
        for sent in &mut conversation.datagrams {
            let is_from_client = sent.source == Conversation::CLIENT;
            (sent.source, sent.target) = if is_from_client { (client, server) } else { (server, client) };
            // The top byte of the sequence number. Past every number in the file, no packet counts as a duplicate.
            sent.payload[3] += 0x10;
        }
        Ok(conversation.into_pcap(start)?.split_off(PCAP_HEADER_SIZE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::DOOR;
    use crate::types::{Guid, MotionCommand};
    use crate::world::Replay;

    #[test]
    fn each_round_tells_the_story_with_new_objects() {
        let mut file = tempfile::NamedTempFile::new().unwrap();

        Story::new().door(DOOR).at(9.0).motion(DOOR, "On").write_rounds(&mut file, 2000).unwrap();

        let replay = Replay::open(file.path()).unwrap();
        let door = replay.main_session().entity_at(Guid(DOOR.0 + 2 * GUID_STEP), replay.cursor_at(seconds(29.5)));
        assert_eq!(door.unwrap().wire_cycle, Some(MotionCommand::ON));
        assert_eq!(replay.findings().len(), 0);
        assert!(file.path().metadata().unwrap().len() >= 2000);
    }
}
