//! The logs of clients and servers, as far as their entries.

use super::*;

pub(super) fn messages() -> String {
    let lines = [
        r#"{"time": 1.5, "direction": "c2s", "bytes": "6162"}"#,
        r#"{"bytes": "63 64", "other": {"time": "ö"}, "direction": "S2C", "time": 62}"#,
    ];
    lines.join("\n") + "\n"
}

const MESSAGES: &str = "ab c2s in 1 at 1.500 | cd s2c in 1 at 62.000";

pub(super) fn dereth_datagrams() -> String {
    let lines = [
        r#"{"t": 0.0, "dir": "c2s", "pair": 0, "len": 2, "data": "6162"}"#,
        r#"{"t": 0.25, "dir": "s2c", "pair": 1, "len": 1, "data": "63"}"#,
    ];
    lines.join("\n") + "\n"
}

fn holtburger_record(direction: u8, milliseconds: u64, server: &str, datagram: &[u8]) -> Vec<u8> {
    let time = (1_767_225_600_000 + milliseconds).to_le_bytes();
    let size = words(&[datagram.len() as u32]);
    [&[direction][..], &time, &[server.len() as u8, 0], server.as_bytes(), &size, datagram].concat()
}

pub(super) fn holtburger() -> Vec<u8> {
    [holtburger_record(1, 0, "192.0.2.1:9000", b"ab"), holtburger_record(0, 250, "[2001:db8::1]:9001", b"c")].concat()
}

fn routes(log: Vec<u8>) -> Vec<String> {
    let mut frames = FrameReader::open(&Source::memory("x", log)).unwrap();
    let mut routes = Vec::new();
    while frames.fill().unwrap() {
        while let Some(CaptureItem::Frame(frame)) = frames.next() {
            let route = Network::default().datagram(&frame).map(|it| format!("{} > {}", it.source, it.target));
            routes.push(route.unwrap());
        }
    }
    routes
}

#[test]
fn logs_of_datagrams_give_them_with_their_ports() {
    assert_eq!(read(dereth_datagrams().into()), "ab | c at 0.250");
    assert_eq!(read(dereth_datagrams().replace(": 1,", r#": "1.0","#).into()), "ab | c at 0.250");
    assert_eq!(read(holtburger()), "ab | c at 0.250");
    let dereth = ["127.0.0.1:65535 > 127.0.0.1:9000", "127.0.0.1:9001 > 127.0.0.1:65535"];
    assert_eq!(routes(dereth_datagrams().into()), dereth);
    assert_eq!(routes(holtburger()), ["127.0.0.1:65535 > 192.0.2.1:9000", "[2001:db8::1]:9001 > [::1]:65535"]);
}

#[test]
fn logs_of_messages_give_them_with_their_sessions() {
    assert_eq!(read(messages().into()), MESSAGES);
    assert_eq!(read(br#"{"idx": 4, "dir": "s2c", "t_rel": 7, "payload_hex": "61"}"#.into()), "a s2c in 1 at 7.000");

    let line = |session| format!(r#"{{"time": 0, "direction": "c2s", "bytes": [97], "session": {session}}}"#);
    let log = ["7", r#""alice""#, "7"].map(line).join("\n");
    assert_eq!(read(log.into()), "a c2s in 1 at 0.000 | a c2s in 2 at 0.000 | a c2s in 1 at 0.000");
}

#[test]
fn a_log_reads_the_same_however_it_is_saved_or_packed() {
    let marked = format!("\u{FEFF}\n{}", messages()).replace('\n', "\r\n");
    let forms = [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.trim_end().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        messages().trim_end().into(),
        messages().replace('\n', ",\n").trim_end().into(),
        gzip(messages().as_bytes()),
        zip(&[("a.jsonl", messages().into())]),
        packing::zstd(&packing::tar(&[("a", solid_7z(&[("b", messages().into())]))])),
    ];
    for (index, form) in forms.into_iter().enumerate() {
        assert_eq!(read(form), MESSAGES, "{index}");
    }
}

#[test]
fn a_clock_time_counts_from_the_first_entry() {
    let line = |time| format!(r#"{{"time": {time}, "direction": "c2s", "bytes": "61"}}"#);
    for times in
        [["1767225600.1", "1767225600.35"], [r#""2026-01-01T00:00:00.1Z""#, r#""2026-01-01T01:00:00.35+01:00""#]]
    {
        let log = times.map(line).join("\n").into_bytes();
        assert_eq!(read(log.clone()), "a c2s in 1 at 0.000 | a c2s in 1 at 0.250");

        let mut frames = FrameReader::open(&Source::memory("x", log)).unwrap();
        while frames.fill().unwrap() && frames.next().is_none() {}
        assert_eq!(frames.start_time().unwrap().to_string(), "2026-01-01 00:00:00.100 UTC");
    }
}

#[test]
fn a_bad_line_is_reported_by_its_number_and_the_rest_is_kept() {
    let bad_lines = [
        ("Client 1.0 starting", "it is not a JSON object"),
        (r#"{"time": 1, "direction": "c2s", "bytes": "61"#, "it ends before its JSON object does"),
        (r#"{time: 1}"#, "it is not valid JSON at column 2"),
        (r#"{"time": 1, "direction": "c2s"}"#, "it has no `bytes`"),
        (r#"{"direction": "c2s", "bytes": "61"}"#, "it has no `time`"),
        (r#"{"time": "NaN", "direction": "c2s", "bytes": "61"}"#, "its time is not a number of seconds"),
        (r#"{"time": 1767225600000, "direction": "c2s", "bytes": "61"}"#, "its time is too large to be seconds"),
        (r#"{"time": 1, "direction": "up", "bytes": "61"}"#, "its direction is not c2s or s2c"),
        (r#"{"time": 1, "direction": "c2s", "bytes": "616"}"#, "in `bytes`, group 1 has 3 hex digits"),
        (r#"{"time": 1, "direction": "c2s", "bytes": [256]}"#, "its `bytes` is not hex"),
    ];
    for (bad, cause) in bad_lines {
        let lines = read(format!("{bad}\n{}\n{bad}\n", messages()).into());

        assert!(lines.starts_with(&format!("Line 1 is passed over: {cause}")), "{lines}");
        assert!(lines.contains(&format!("{MESSAGES} | Line 5 is passed over: {cause}")), "{lines}");
    }
    let mixed = read((messages() + &dereth_datagrams()).into());
    assert!(mixed.contains("Line 3 is passed over: a log cannot have both"), "{mixed}");
    assert!(read(dereth_datagrams().replace("6162", "61").into()).contains("`len` is not the 1 bytes"));
}

#[test]
fn a_log_with_no_entry_is_refused_with_its_first_fault() {
    let export = br#"{"file": "a.pcap", "time": 1, "direction": "c2s", "fields": {}}"#;
    let error = read(export.into());
    assert!(error.starts_with("x cannot be read") && error.contains("Line 1") && error.contains("--bytes"), "{error}");
    assert!(read(b"[\n  {\n    \"time\": 1\n  }\n]".into()).contains("one object on each line"));
}

#[test]
fn a_message_past_the_limit_is_a_bad_line() {
    let huge = format!(r#"{{"time": 0, "direction": "c2s", "bytes": "{}00"}}"#, "00".repeat(7 << 20));
    let lines = read(format!("{huge}\n{}", messages()).into());
    assert_eq!(lines, format!("Line 1 is passed over: its message is past the limit of 7 MB. | {MESSAGES}"));
}

#[test]
fn a_cut_or_damaged_log_keeps_what_can_be_read() {
    let cut = read((messages() + r#"{"time": 63, "fields": {}"#).into());
    assert_eq!(cut, format!("{MESSAGES} | The file is cut short: it ends in the middle of line 3."));

    let whole = holtburger();
    assert!(read(whole[..whole.len() - 1].to_vec()).starts_with("ab | The file is cut short"));
    let damaged = read([&whole[..31], b"noise\0\x01", &whole[31..]].concat());
    assert_eq!(
        damaged,
        "ab | At byte 31 of the file a record has no direction; 7 bytes were passed over. | c at 0.250"
    );
}

#[test]
fn a_log_that_grows_by_one_byte_at_a_time_gives_each_entry_once() {
    let utf16 = format!("\u{FEFF}{}", messages()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for log in [messages().into_bytes(), utf16, dereth_datagrams().into_bytes(), holtburger()] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut frames = FrameReader::open(&Source::new(file.path())).unwrap();
        let mut are_entries = Vec::new();
        for byte in log {
            file.write_all(&[byte]).unwrap();
            for _ in 0..2 {
                frames.fill().unwrap();
                while let Some(item) = frames.next() {
                    are_entries.push(matches!(item, CaptureItem::Frame(_) | CaptureItem::Message(_)));
                }
            }
        }
        assert_eq!(are_entries, [true, true]);
        assert!(frames.finish().unwrap().is_none());
    }
}

#[test]
fn a_log_of_whole_messages_is_read_only_when_it_is_named() {
    let files = [
        ("a.jsonl", dereth_datagrams().into_bytes()),
        ("b.cap", holtburger()),
        ("c.jsonl", messages().into_bytes()),
        ("d.json", br#"{"dir": "/", "data": "61"}"#.to_vec()),
    ];
    let folder = folder(&files.clone().map(|(name, bytes)| (name, gzip(&bytes))));
    let archive = self::folder(&[("all.zip", zip(&files))]);
    for path in [folder.path().to_owned(), archive.path().join("all.zip")] {
        let [Ok(_), Ok(_), Err(error)] = &discover(&[&path])[..] else { panic!("two logs and a warning") };

        assert!(error.can_be_passed_over() && error.to_string().ends_with("to read it, name it"), "{error}");
        assert_eq!(contents(&Source::new(error.file())).unwrap().join(" | "), MESSAGES);
    }
}
