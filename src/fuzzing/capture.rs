//! The target for capture files and logs.

use super::exercise::{explore, load};
use crate::capture::Source;
use crate::ingest::Reader;
use crate::protocol::Schema;
use crate::transport::{Keep, dissect};
use crate::types::{MessageId, Time};

/// A capture or log, packed in any way, or an archive of one or of a ring buffer's files. Counts its messages.
pub fn capture(bytes: &[u8]) -> usize {
    let Some(count @ 1..) = count_messages(bytes) else { return 0 };
    // Setting up a replay takes far longer than reading a small file, so only one input in eight gets one.
    if bytes.len().is_multiple_of(8) {
        let replay = load(bytes.to_vec(), Schema::builtin()).unwrap();
        assert_eq!(replay.message_count(), count);
        explore(&replay);
    }
    count as usize
}

/// Checks that ids count up, that times never fall, and that every packet can be dissected.
fn count_messages(bytes: &[u8]) -> Option<u32> {
    let mut count = 0;
    let mut time = Time::ZERO;
    for batch in Reader::open(&Source::memory("input", bytes.to_vec()), Keep::Packets).ok()? {
        let batch = batch.ok()?;
        for (header, _) in batch.messages() {
            count += 1;
            assert_eq!(header.id, MessageId(count));
            assert!(std::mem::replace(&mut time, header.time) <= header.time);
        }
        for packet in batch.packets() {
            assert_eq!(dissect(packet.bytes, false).bytes.len(), packet.bytes.len());
        }
    }
    Some(count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::inputs::{SAMPLE, SAMPLE_REPLAY};

    #[test]
    fn a_sound_capture_gets_as_far_as_a_replay() {
        let padded = [SAMPLE, &[0; 7][..SAMPLE.len().wrapping_neg() % 8]].concat();

        assert_eq!(capture(&padded), SAMPLE_REPLAY.message_count() as usize);
    }

    #[test]
    fn a_log_gets_as_far_as_a_replay() {
        let line = r#"{"time": 1, "direction": "s2c", "bytes": "47f70000 01000080 01000000"}"#;

        assert_eq!(capture(format!("{line:96}").as_bytes()), 1);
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

        assert_eq!(capture(&packed), SAMPLE_REPLAY.message_count() as usize);
    }
}
