//! Capture files as people really save them.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use assert_cmd::Command;
use sevenz_rust2::{ArchiveEntry, ArchiveWriter, EncoderMethod};

use crate::support::{acreplay, corpus, json_lines, sample, stdout};

fn message_count(path: &Path) -> usize {
    json_lines(acreplay().args(["messages", "--json"]).arg(path)).len()
}

fn stderr(command: &mut Command, status: i32) -> String {
    String::from_utf8(command.assert().code(status).get_output().stderr.clone()).unwrap()
}

/// The sample's header, and each of its records.
fn header_and_records() -> (Vec<u8>, Vec<Vec<u8>>) {
    let file = fs::read(sample("inn-door.pcap")).unwrap();
    let (header, mut rest) = file.split_at(24);
    let mut records = Vec::new();
    while !rest.is_empty() {
        let size = u32::from_le_bytes(rest[8..12].try_into().unwrap());
        records.push(rest.split_off(..16 + size as usize).unwrap().to_vec());
    }
    (header.to_vec(), records)
}

/// The sample as the three files of a ring buffer called `run.pcap`.
fn ring() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let (header, records) = header_and_records();
    for (index, part) in records.chunks(records.len().div_ceil(3)).enumerate() {
        let name = format!("run_0000{index}_2026010112000{index}.pcap");
        fs::write(folder.path().join(name), [header.clone(), part.concat()].concat()).unwrap();
    }
    folder
}

#[test]
fn a_ring_buffer_reads_as_the_capture_that_it_was_cut_from() {
    let folder = ring();
    let whole = sample("inn-door.pcap");
    assert_eq!(message_count(&folder.path().join("run.pcap")), message_count(&whole));

    let state = |path: &Path| stdout(acreplay().args(["state", "--at", "12"]).arg(path));
    assert_eq!(state(&folder.path().join("run.pcap")), state(&whole));
    assert_eq!(state(folder.path()), state(&whole));
}

#[test]
fn a_ring_buffer_has_one_baseline() {
    let folder = ring();
    stderr(acreplay().current_dir(&folder).args(["bless", "run.pcap"]), 0);
    assert!(folder.path().join("run.pcap.baseline.ron").is_file());
    assert_eq!(stderr(acreplay().current_dir(&folder).args(["check", "run.pcap"]), 0), "");

    fs::remove_file(folder.path().join("run_00002_20260101120002.pcap")).unwrap();
    acreplay().current_dir(&folder).args(["check", "run.pcap"]).assert().failure();
}

#[test]
fn reading_a_rings_files_one_by_one_says_how_to_read_them_as_one() {
    let folder = ring();
    for path in [".", "run_00000_20260101120000.pcap"] {
        let told = stderr(acreplay().current_dir(&folder).args(["info", path]), 0);
        assert!(told.contains("2 more are files of one ring buffer") && told.contains("run.pcap\n"), "{told}");
    }
}

#[test]
fn what_is_not_read_is_a_warning_in_a_folder_and_an_error_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(sample("inn-door.pcap"), folder.path().join("a.pcap")).unwrap();
    fs::write(folder.path().join("b.rar"), b"Rar!\x1A\x07\x01\0").unwrap();

    for (path, status) in [(".", 0), ("b.rar", 2)] {
        let told = stderr(acreplay().current_dir(&folder).args(["info", path]), status);
        assert!(told.contains("b.rar: it is a RAR archive; unpack it first"), "{told}");
    }
    let told = stderr(acreplay().current_dir(&folder).args(["state", ".", "--at", "1"]), 0);
    assert!(told.contains("b.rar: it is a RAR archive; unpack it first"), "{told}");
}

/// A 7z whose member is too large to be unpacked in memory, and a compressed tar.
fn archives_that_need_a_temporary_file() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let (header, records) = header_and_records();
    let last_stamp = &records.last().unwrap()[..8];
    let filler = [last_stamp, &60_000u32.to_le_bytes(), &60_000u32.to_le_bytes(), &[0; 60_000]].concat();
    let capture = [header, records.concat(), filler.repeat(20)].concat();

    let mut seven = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    seven.set_content_methods(vec![EncoderMethod::COPY.into()]);
    seven.push_archive_entry(ArchiveEntry::new_file("a.pcap"), Some(&capture[..])).unwrap();
    fs::write(folder.path().join("a.7z"), seven.finish().unwrap().into_inner()).unwrap();

    let mut tar = tar::Builder::new(Vec::new());
    let mut entry = tar::Header::new_gnu();
    entry.set_size(capture.len() as u64);
    tar.append_data(&mut entry, "a.pcap", &capture[..]).unwrap();
    let mut lz4 = lz4_flex::frame::FrameEncoder::new(Vec::new());
    lz4.write_all(&tar.into_inner().unwrap()).unwrap();
    fs::write(folder.path().join("a.tar.lz4"), lz4.finish().unwrap()).unwrap();
    folder
}

#[test]
fn a_missing_temporary_folder_is_not_blamed_on_the_capture() {
    let folder = archives_that_need_a_temporary_file();
    let missing = folder.path().join("missing");
    for archive in ["a.7z", "a.tar.lz4", "a.7z/a.pcap", "a.tar.lz4/a.pcap"] {
        assert_eq!(message_count(&folder.path().join(archive)), message_count(&sample("inn-door.pcap")));
        for subcommand in ["info", "messages", "findings", "state --at 1", "bless", "check"] {
            let mut command = acreplay();
            command
                .current_dir(&folder)
                .env("TMPDIR", &missing)
                .env("TMP", &missing)
                .args(subcommand.split(' '))
                .arg(archive);

            let told = stderr(&mut command, 2);

            assert!(told.contains("the temporary folder") && !told.contains("damaged"), "{subcommand}: {told}");
        }
    }
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)] // Windows has no such limit.
#[test]
fn a_full_temporary_folder_is_not_blamed_on_the_capture() {
    let folder = archives_that_need_a_temporary_file();
    for archive in ["a.7z", "a.tar.lz4"] {
        let mut command = Command::new("sh");
        let script = r#"trap '' XFSZ; ulimit -f 100; exec "$0" info "$1""#;
        command.current_dir(&folder).args(["-c", script, env!("CARGO_BIN_EXE_acreplay"), archive]);

        let told = stderr(&mut command, 2);

        assert!(told.contains("the temporary folder") && !told.contains("damaged"), "{told}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_ordinary_files_of_the_corpus_are_read() {
    let cases = [
        ("door.pcap.zst", 74),
        ("door.tar.gz", 74),
        ("deflate64.zip", 74),
        ("bzip2.7z", 64),
        ("vxlan.pcap", 74),
        ("wifi-as-ethernet.pcap", 74),
    ];
    for (name, messages) in cases {
        assert_eq!(message_count(&corpus(&format!("cases/files/{name}"))), messages, "{name}");
    }
    assert_eq!(message_count(&corpus("cases/files")), cases.iter().map(|case| case.1).sum::<usize>());
}
