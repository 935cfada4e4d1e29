//! Folders, archives and file forms that the tests build, read as far as their datagrams.

mod damage;
mod logs;
mod packing;
mod rings;
mod tunnels;

use std::io::{Cursor, Write};
use std::path::Path;

use chrono::DateTime;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sevenz_rust2::{ArchiveEntry, ArchiveWriter, SourceReader};

use super::notes::Note;
use super::*;
use crate::ingest::CaptureSet;
use crate::types::Time;

/// A capture of one datagram, whose payload is `mark`.
fn pcap(mark: &str) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = PcapWriter::new(&mut file, DateTime::from_timestamp_nanos(1 << 60), false).unwrap();
    let (from, to) = ("192.0.2.1:1".parse().unwrap(), "192.0.2.2:2".parse().unwrap());
    writer.datagram(Time::ZERO, from, to, mark.as_bytes()).unwrap();
    file
}

fn ethernet(mark: &str) -> Vec<u8> {
    pcap(mark).split_off(24 + 16)
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn pcap_of(link: u32, frames: &[Vec<u8>]) -> Vec<u8> {
    let record = |frame: &Vec<u8>| [words(&[1, 0, frame.len() as u32, frame.len() as u32]), frame.clone()].concat();
    [words(&[0xA1B2_C3D4, 0x4_0002, 0, 0, 0xFFFF, link]), frames.iter().flat_map(record).collect()].concat()
}

/// Two interfaces, one in microseconds and one in 1/1024 s, with a frame on each and a comment on the second.
fn pcapng() -> Vec<u8> {
    let block = |kind: u32, mut body: Vec<u8>| {
        body.resize(body.len().next_multiple_of(4), 0);
        let length = body.len() as u32 + 12;
        [words(&[kind, length]), body, words(&[length])].concat()
    };
    let packet = |interface, ticks, frame: &[u8], options: &[u8]| {
        let length = frame.len() as u32;
        block(6, [&words(&[interface, 0, ticks, length, length]), frame, options].concat())
    };
    [
        block(0x0A0D_0D0A, words(&[0x1A2B_3C4D, 1, u32::MAX, u32::MAX])),
        block(1, words(&[1, 0])),
        block(1, words(&[101, 0, 0x1_0009, 0x8A])),
        packet(0, 1_000_000, &ethernet("ab"), &[]),
        packet(1, 2560, &ethernet("cdef")[14..], b"\x01\0\x04\0here"),
    ]
    .concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut writer = ::zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(*name, ::zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn solid_7z(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut writer = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    let entries = members.iter().map(|member| ArchiveEntry::new_file(member.0)).collect();
    writer
        .push_archive_entries(entries, members.iter().map(|member| SourceReader::new(&member.1[..])).collect())
        .unwrap();
    writer.finish().unwrap().into_inner()
}

/// One line for each item: a payload, or what else was there.
fn contents(source: &Source) -> Result<Vec<String>, Error> {
    let mut frames = FrameReader::open(source)?;
    let mut network = Network::default();
    let mut lines = Vec::new();
    let mut describe = |item: CaptureItem<'_>| match item {
        CaptureItem::Frame(frame) => match network.datagram(&frame) {
            Ok(datagram) if frame.time == Time::ZERO => datagram.payload.escape_ascii().to_string(),
            Ok(datagram) => format!("{} at {}", datagram.payload.escape_ascii(), frame.time),
            Err(why) => why.to_string(),
        },
        CaptureItem::Message(LoggedMessage { time, session, direction, bytes }) => {
            format!("{} {direction} in {session} at {time}", bytes.escape_ascii())
        }
        CaptureItem::Comment(text) | CaptureItem::Damage(text) | CaptureItem::Cut(text) => text,
        CaptureItem::ClockFault(clock_fault) => format!("{clock_fault:?}"),
    };
    let mut more = true;
    while more {
        more = frames.fill()?;
        while let Some(item) = frames.next() {
            lines.push(describe(item));
        }
    }
    lines.extend(frames.finish()?.map(describe));
    Ok(lines)
}

fn read(bytes: Vec<u8>) -> String {
    contents(&Source::memory("x", bytes)).map_or_else(|error| error.to_string(), |lines| lines.join(" | "))
}

fn folder(files: &[(&str, Vec<u8>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

#[test]
fn each_interface_has_its_own_link_and_clock() {
    assert_eq!(read(pcapng()), "ab | cdef at 1.500 | here");
}

#[test]
fn a_stray_timestamp_is_known_by_the_next_frame_wherever_a_buffer_ends() {
    let record = |seconds: u32, size: u32| [words(&[seconds, 0, size, size]), vec![0; size as usize]].concat();
    for gap in 0..24 {
        let filler = (128 << 10) - 24 - 32 - 20 - gap;
        let file = [pcap_of(127, &[]), record(1, filler), record(9999, 20), record(2, 20), record(7000, 20)].concat();
        let (mut frames, mut times) = (FrameReader::open(&Source::memory("a", file)).unwrap(), Vec::new());
        for _ in 0..4 {
            frames.fill().unwrap();
            while let Some(item) = frames.next() {
                times.extend(if let CaptureItem::Frame(frame) = item { Some(frame.time.seconds()) } else { None });
            }
        }
        assert_eq!(times, [0.0, 0.0, 1.0, 6999.0], "{gap}");
    }
}

#[test]
fn what_passes_for_a_record_after_a_false_length_does_not_hide_the_real_ones() {
    let mut file = pcap("first");
    let false_record = words(&[7, 0, 20, 20, 0, 0, 0, 0, 0, 7, 0, u32::MAX, 0]);
    file.extend([&false_record, &pcap("second")[24..], &pcap("third")[24..]].concat());
    let lines = read(file);
    assert!(lines.ends_with("16 bytes were passed over. | second | third"), "{lines}");
}

#[test]
fn layers_of_gzip_that_unpack_to_nothing_are_refused_too() {
    let padded = [&[0x1F, 0x8B, 8, 4, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF][..], &[0; 0xFFFF], &[3, 0], &[0; 8]].concat();
    let error = contents(&Source::memory("a", gzip(&gzip(&padded).repeat(100)))).unwrap_err();
    assert_eq!(error.to_string(), "a cannot be read: it unpacks past the limit of 500 times its size");
}

#[test]
fn a_zip_whose_members_overlap_is_refused() {
    let mut file = zip(&["a", "b", "c", "d", "e"].map(|name| (name, pcap(name))));
    let size = (file.len() as u32).to_le_bytes();
    for entry in Vec::from_iter(memchr::memmem::find_iter(&file, b"PK\x01\x02")) {
        file[entry + 20..][..4].copy_from_slice(&size);
    }
    let error = contents(&Source::memory("a", file)).unwrap_err();
    assert!(error.to_string().ends_with("(its members overlap)"), "{error}");
}

#[test]
fn a_zip_that_shrinks_under_its_member_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.zip");
    std::fs::write(&path, zip(&[("a.pcap", pcap("a"))])).unwrap();
    let member = discover(&[&path]).remove(0).unwrap();
    let mut frames = FrameReader::open(&member).unwrap();
    std::fs::write(&path, "PK").unwrap();
    let error = (0..9).find_map(|_| frames.fill().err());
    assert_eq!(error, Some(Error::Shrank { file: member.to_string() }));
}

#[test]
fn a_length_that_is_too_great_swallows_no_later_record() {
    let mut file = [&pcap("first")[..], &pcap("second")[24..], &pcap("third")[24..]].concat();
    file[24 + 9] = 0x40;
    let damage = "At byte 24 of the file a record's length runs into the next record; 63 bytes were passed over.";
    assert_eq!(read(file), format!("{damage} | second | third"));
}

#[test]
fn every_link_layer_gives_the_same_datagram() {
    let ip = &ethernet("hello")[14..];
    let links: [(u32, &[u8]); 6] = [
        (0, &[2, 0, 0, 0]),
        (101, &[]),
        (1, b"aaaaaabbbbbb\x88\xA8\0\x01\x81\0\0\x07\x08\0"),
        (1, b"aaaaaabbbbbb\x88\x64\x11\0\0\x01\0\x23\0\x21"),
        (113, b"\0\0\0\x01\0\x06aaaaaaaa\x08\0"),
        (276, b"\x08\0\0\0\0\0\0\x02\0\x01\0\x06aaaaaaaa"),
    ];
    for (link, header) in links {
        assert_eq!(read(pcap_of(link, &[[header, ip, b"trailer"].concat()])), "hello", "link {link}");
    }
    assert_eq!(read(pcap_of(147, &[ip.to_vec()])), "unsupported link type 147");
}

#[test]
fn only_the_udp_length_is_believed() {
    for total_length in [[0, 0], [0xFF, 0xFC], [0, 30]] {
        let mut frame = ethernet("hello");
        frame[16..18].copy_from_slice(&total_length);
        assert_eq!(read(pcap_of(1, &[frame])), "hello");
    }
}

#[test]
fn ip_fragments_join_in_any_order() {
    let udp = ethernet("hello").split_off(34);
    let four = |flags: [u8; 2], part: &[u8]| {
        [&[0x45, 0, 0, 20 + part.len() as u8, 0, 7], &flags[..], &[64, 17], &[1; 10], part].concat()
    };
    let six = |flags: u8, part: &[u8]| {
        [&[0x60, 0, 0, 0, 0, 8 + part.len() as u8, 44, 64][..], &[1; 32], &[17, 0, 0, flags, 0, 0, 0, 7], part].concat()
    };
    let frames = [four([0, 1], &udp[8..]), six(1, &udp[..8]), four([0x20, 0], &udp[..8]), six(8, &udp[8..])];
    assert_eq!(read(pcap_of(101, &frames)), "IP fragment | IP fragment | hello | hello");
}

#[test]
fn files_with_nothing_to_read_say_which_they_are() {
    assert_eq!(read(Vec::new()), "x is empty");
    assert_eq!(read(pcap_of(1, &[])), "x holds only a capture header, and no packets");
    assert!(read(b"a note".to_vec()).starts_with("x is not a capture"));
    assert!(read(pcap("a")[..10].to_vec()).contains("cut short"));
    assert_eq!(read(zip(&[("readme", b"hello".to_vec())])), "x holds no captures");
    assert!(read(zip(&[("a", pcap("a"))])[..60].to_vec()).contains("zip archive is damaged or cut short"));
    assert_eq!(contents(&Source::new("no/such.pcap")).unwrap_err().to_string(), "no/such.pcap does not exist");
}

#[test]
fn what_comes_before_a_cut_is_kept() {
    let whole = pcap_of(1, &[ethernet("a"), ethernet("b")]);
    assert!(read(whole[..whole.len() - 1].to_vec()).starts_with("a | The file is cut short"));
    let packed = gzip(&whole);
    assert!(read(packed[..packed.len() - 4].to_vec()).starts_with("a | b | The compressed file is cut short"));
}

#[test]
fn files_joined_end_to_end_read_as_one() {
    assert_eq!(read([pcap("a"), pcap("b")].concat()), "a | b");
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let huge = [pcap_of(1, &[]), words(&[1, 0, u32::MAX, u32::MAX])].concat();
    assert!(read(huge).contains("claims 4294967295 bytes, past the limit"));

    let nested = |levels| (0..levels).fold(pcap("a"), |inner, _| zip(&[("inner", inner)]));
    assert_eq!(read(nested(4)), "a");
    assert!(read(nested(5)).contains("nested past the limit of 4"));
    assert!(read((0..5).fold(pcap("a"), |inner, _| gzip(&inner))).contains("past the limit of 4"));

    let mut bomb = zip(&[("a", pcap("a"))]);
    let directory = bomb.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bomb[directory + 24..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    assert!(read(bomb).contains("unpacks past the limit"));

    let megabyte = [words(&[1, 0, 1 << 20, 1 << 20]), vec![0; 1 << 20]].concat();
    let bomb = gzip(&[gzip(&pcap("a")), gzip(&megabyte).repeat(300)].concat());
    assert!(read(bomb).contains("unpacks past the limit"));
}

fn mixed_folder() -> tempfile::TempDir {
    let seven = solid_7z(&[
        ("2.pcap", pcap("e")),
        ("x.txt", b"text".to_vec()),
        ("1", pcap("f")),
        ("z", zip(&[("g", pcap("g"))])),
    ]);
    folder(&[
        (
            "b.zip",
            zip(&[("sub/d", gzip(&pcap("d"))), ("c.pcap", pcap("c")), ("._c.pcap", vec![0; 9]), ("t.7z", seven)]),
        ),
        ("a/no extension", pcap("a")),
        ("a/readme.txt", b"text".to_vec()),
        ("c.pcap", b"text".to_vec()),
        ("d.zip", b"PK\x03\x04 and no more".to_vec()),
        ("e.gz", gzip(&pcap("h"))),
    ])
}

#[test]
fn a_set_gives_every_capture_in_order_and_goes_on_past_bad_files() {
    let folder = mixed_folder();
    let (captures, mut seen) = (CaptureSet::new(&[folder.path()]), Vec::new());
    let tally = captures.map(
        |source| contents(source).map(|lines| lines.concat()),
        |source, mark| {
            let name = Path::new(source.name()).strip_prefix(folder.path()).unwrap();
            seen.push(format!("{mark} {}", name.display()).replace('\\', "/"));
            Ok::<_, ()>(())
        },
    );
    let expected = "a a/no extension, c b.zip/c.pcap, d b.zip/sub/d, e b.zip/t.7z/2.pcap, f b.zip/t.7z/1, g b.zip/t.7z/z/g, h e.gz";
    assert_eq!(seen.join(", "), expected);
    let tally = tally.unwrap();
    assert!(matches!(
        (&tally.passed_over[..], &tally.failed[..]),
        ([Error::NotACapture { .. }], [Error::Unreadable { .. }])
    ));
    assert_eq!(Some(captures.progress().read), captures.progress().total);
}

#[test]
fn a_member_opens_by_the_name_that_it_prints() {
    let folder = mixed_folder();
    let open = |name| contents(&Source::new(folder.path().join(name)));
    assert_eq!(open("b.zip/t.7z/z/g").unwrap(), ["g"]);
    assert_eq!(open("a").unwrap(), ["a"]);
    assert!(matches!(open("b.zip"), Err(Error::Several { captures, .. }) if captures.len() == 5));
    assert!(matches!(open("b.zip/none"), Err(Error::Missing { .. })));
}

#[test]
fn a_solid_archive_is_unpacked_in_one_pass_even_out_of_turn() {
    let names = ["0.pcap", "1.pcap", "2.pcap", "3.pcap", "4.pcap"];
    let folder = folder(&[("all.7z", solid_7z(&names.map(|name| (name, pcap(name)))))]);
    let path = folder.path().join("all.7z");
    let members: Vec<_> = discover(&[&path]).into_iter().flatten().collect();
    assert_eq!(contents(&members[0]).unwrap(), [names[0]]);
    // A second pass would have to open the file again.
    std::fs::rename(&path, folder.path().join("moved")).unwrap();
    for index in [2, 1, 4, 3] {
        assert_eq!(contents(&members[index]).unwrap(), [names[index]]);
    }
}

#[test]
fn aclog_notes_are_found_beside_a_capture() {
    let notes =
        [&words(&[1_485_295_751, 500_000])[..], b"\x05\0caf\xE9\n", &words(&[1_485_295_752, 0]), b"\x09\0cut"].concat();
    let files = [("pkt_1_log.pcap", pcap("a")), ("pkt_1_desc.txt", notes), ("pkt_2_log.pcap", pcap("b"))];
    let folder = folder(&[&files[..], &[("y.7z", solid_7z(&files)), ("z.zip", zip(&files))]].concat());
    let describe = |note: Note| format!("{} {}", note.clock.time(), note.text);
    let read_notes =
        |source: Source| recorder_notes(&source).unwrap().into_iter().map(describe).collect::<Vec<_>>().join(", ");
    let found: Vec<_> = discover(&[folder.path()]).into_iter().flatten().map(read_notes).collect();
    assert_eq!(found, ["22:09:11.500 café, 22:09:12 cut", ""].repeat(3));
}

#[test]
fn mutated_files_of_every_form_end_without_a_panic() {
    let members = [("a.pcap", pcap("a")), ("b", pcapng())];
    let forms = [
        pcapng(),
        pcap_of(1, &[ethernet("a"), ethernet("b")]),
        gzip(&pcapng()),
        logs::messages().into(),
        logs::dereth_datagrams().into(),
        logs::holtburger(),
        zip(&members[1..]),
        solid_7z(&members[..1]),
        packing::tar(&members[1..]),
        packing::zstd(&pcapng()),
        packing::lz4(&pcapng()),
        packing::bzip2(&pcapng()),
        packing::xz(&pcapng()),
        packing::zip_by(9, &pcapng(), &packing::deflate64(&pcapng())),
        pcap_of(1, &tunnels::every_tunnel(&ethernet("a"))),
    ];
    let config =
        ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(1000) };
    let edits = prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6);
    proptest!(config, |(form in 0..forms.len(), edits in edits)| {
        let mut bytes = forms[form].clone();
        for (place, value) in edits {
            *place.get_mut(&mut bytes) = value;
        }
        if let Err(error) = contents(&Source::memory("mutant", bytes)) {
            prop_assert!(error.to_string().starts_with("mutant"));
        }
    });
}
