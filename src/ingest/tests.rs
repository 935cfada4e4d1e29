use std::io::Write;

use serde_json::json;

use super::*;
use crate::capture::{Error, Source};
use crate::testing::Story;
use crate::transport::{Keep, MessageBatch};

fn pcap() -> Vec<u8> {
    Story::new().pcap()
}

#[test]
fn a_file_that_grows_byte_by_byte_is_followed_and_one_that_shrinks_is_reported() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let mut reader = Reader::open(&Source::new(file.path()), Keep::Messages).unwrap();
    reader.set_following(true);
    let mut followed = Vec::new();
    for byte in pcap() {
        file.write_all(&[byte]).unwrap();
        let batch = reader.next().unwrap().unwrap();
        assert_eq!(batch.findings(), []);
        followed.extend(batch.messages().map(|(header, bytes)| (header, bytes.to_vec())));
    }
    let whole = Reader::open(&Source::memory("whole", pcap()), Keep::Messages).unwrap().next().unwrap().unwrap();
    assert!(!followed.is_empty());
    assert_eq!(followed, Vec::from_iter(whole.messages().map(|(header, bytes)| (header, bytes.to_vec()))));

    file.as_file().set_len(100).unwrap();
    assert!(reader.next().unwrap().unwrap().is_last);
    assert!(matches!(reader.next(), Some(Err(Error::Shrank { .. }))));
    assert!(reader.next().is_none());
}

#[test]
fn an_error_from_the_taker_stops_endless_reading() {
    for count in [1, 3] {
        let folder = tempfile::tempdir().unwrap();
        (0..count).for_each(|number| std::fs::write(folder.path().join(format!("{number}.pcap")), pcap()).unwrap());
        let captures = CaptureSet::new(&[folder.path()]);
        let follow = |source| {
            let mut reader = captures.open(source, Keep::Messages)?;
            reader.set_following(true);
            Ok(reader)
        };
        assert_eq!(captures.map_parts(follow, |batch| [batch.map(drop)], |_, ()| Err("closed")).unwrap_err(), "closed");
    }
}

#[test]
fn pending_batches_give_the_same_messages_whichever_is_completed_first() {
    let say = |story: Story, number: u32| story.server("ServerMessage", json!({"text": format!("{number:1000}")}));
    let source = Source::memory("chatter", (0..1200).fold(Story::new(), say).pcap());
    let open = || Reader::open(&source, Keep::Messages).unwrap();
    let contents = |batch: MessageBatch| Vec::from_iter(batch.messages().map(|(it, bytes)| (it, bytes.to_vec())));

    let pending = Vec::from_iter(open().into_pending());
    let completed = std::thread::scope(|scope| {
        let threads = Vec::from_iter(pending.into_iter().rev().map(|it| scope.spawn(move || it.complete(contents))));
        Vec::from_iter(threads.into_iter().rev().map(|thread| thread.join().unwrap().unwrap().0))
    });

    assert!(completed.len() > 2);
    assert!(completed == Vec::from_iter(open().map(|batch| contents(batch.unwrap()))));
}
