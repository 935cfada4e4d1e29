//! The files of a ring buffer, as one capture.

use super::*;

fn ring() -> [(&'static str, Vec<u8>); 3] {
    [
        ("my_run_99999_20260101120000.pcap.gz", gzip(&pcap("a"))),
        ("my_run_00000_20260101120100.pcap", pcap("b")),
        ("my_run_20260101120100_00001.pcap", pcap("c")),
    ]
}

#[test]
fn a_ring_opens_by_the_name_that_wireshark_was_given() {
    let folder = folder(&[&ring()[..], &[("z.zip", zip(&ring())), ("other.pcap", pcap("d"))]].concat());
    for name in ["my_run.pcap", "my_run_*.pcap", "z.zip/my_run.pcap", "z.zip"] {
        assert_eq!(contents(&Source::new(folder.path().join(name))).unwrap(), ["a", "b", "c"], "{name}");
    }
    assert!(matches!(contents(&Source::new(folder.path().join("my.pcap"))), Err(Error::Missing { .. })));
    assert_eq!(discover(&[folder.path()]).len(), 7);
}

#[test]
fn a_ring_is_offered_as_one_choice_under_a_name_that_opens_it() {
    let folder = folder(&[&ring()[..], &[("my_run.pcap", pcap("d"))]].concat());

    let Err(Error::Several { captures, .. }) = contents(&Source::new(folder.path())) else { panic!("no choice") };

    let read = Vec::from_iter(captures.iter().map(|name| contents(&Source::new(name)).unwrap().concat()));
    assert_eq!(read, ["d", "abc"]);
}

#[test]
fn a_ring_goes_on_into_files_that_are_begun_later() {
    let folder = folder(&ring()[..2]);
    let mut joined = bytes(&Source::new(folder.path().join("my_run.pcap"))).unwrap();
    let mut read = Vec::new();
    std::io::copy(&mut joined, &mut read).unwrap();

    std::fs::write(folder.path().join(ring()[2].0), pcap("c")).unwrap();
    std::io::copy(&mut joined, &mut read).unwrap();

    assert_eq!(read, ["a", "b", "c"].map(pcap).concat());
}

#[test]
fn a_bad_file_of_a_ring_is_named() {
    let mut files = ring();
    files[1].1 = b"some text".to_vec();
    let error = contents(&Source::new(folder(&files).path().join("my_run.pcap"))).unwrap_err();
    assert!(error.to_string().contains("my_run_00000_20260101120100.pcap is not a capture"), "{error}");
}
