//! `bless` when a capture is read only in part, by the fault of the file or of the machine.

use std::io::Write;

use super::Bench;
use crate::stream::build::{pcap, talk};

fn chatter(messages: usize) -> Vec<u8> {
    pcap(&vec![talk(&"a".repeat(400)); messages])
}

#[test]
fn a_cut_or_damaged_capture_is_blessed_with_a_warning() {
    let (bench, sound) = (Bench::empty(), chatter(20));
    let record = (sound.len() - 24) / 20;
    let mut damaged = sound.clone();
    damaged[24 + 5 * record..][..16].fill(0xFF);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    gzip.write_all(&sound).unwrap();
    let gzip = gzip.finish().unwrap();

    for (name, bytes) in [("a.pcap", &sound[..5000]), ("b.pcap", &damaged), ("c.pcap.gz", &gzip[..5000])] {
        bench.write(name, bytes);
        bench.run(&["bless", name]).says(0, &[&format!("warning: {name}: it was read only in part")]);
        assert!(bench.run(&["bless", name, "--json"]).json()["warning"].is_string());
        bench.run(&["check", name]).says(0, &[]);
    }
    bench.write("sound.pcap", sound);
    assert!(!bench.run(&["bless", "sound.pcap"]).text.contains("warning"));
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)] // Windows has no such limit.
mod machine {
    use sevenz_rust2::{ArchiveEntry, ArchiveWriter};

    use super::super::external::PREPARED;
    use super::super::{Ran, itself};
    use super::*;

    const NO_FOLDER: &str = "export TMPDIR=$PWD/absent";
    const NO_ROOM: &str = "trap '' XFSZ; ulimit -f 16";

    fn run_with(bench: &Bench, fault: &str, arguments: &[&str]) -> Ran {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!(r#"{fault}; exec "$@""#), "sh", env!("CARGO_BIN_EXE_acreplay")]).args(arguments);
        let output = shell.current_dir(bench.path("")).env_remove("ACREPLAY_DAT").output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Ran { status: output.status.code().unwrap(), text }
    }

    #[test]
    fn a_member_that_cannot_be_unpacked_leaves_its_baseline() {
        let bench = Bench::empty();
        let mut archive = ArchiveWriter::create(bench.path("r.7z")).unwrap();
        archive.push_archive_entry(ArchiveEntry::new_file("r.pcap"), Some(&chatter(2500)[..])).unwrap();
        archive.finish().unwrap();
        bench.write("r.7z.checks/r.pcap.baseline.ron", "as it was");

        for fault in [NO_FOLDER, NO_ROOM] {
            let ran = run_with(&bench, fault, &["bless", "r.7z"]);
            ran.says(2, &["temporary"]);
            assert!(!ran.text.contains("damaged"), "{}", ran.text);
            assert_eq!(bench.read("r.7z.checks/r.pcap.baseline.ron"), "as it was");
        }
    }

    #[test]
    fn no_room_for_a_decoders_output_or_for_the_baseline_leaves_the_old_one() {
        let bench = Bench::empty();
        bench.write("a.pcap", chatter(400));
        bench.write("a.pcap.baseline.ron", "as it was");
        bench.prepare("a.pcap", |_| {});

        for (fault, decoder) in [(NO_FOLDER, &*itself()), (NO_ROOM, PREPARED)] {
            run_with(&bench, fault, &["bless", "a.pcap", "--decoder", decoder]).says(2, &["the temporary folder"]);
        }
        run_with(&bench, NO_ROOM, &["bless", "a.pcap"]).says(2, &["a.pcap.baseline.ron: File too large"]);

        assert_eq!(bench.read("a.pcap.baseline.ron"), "as it was");
        assert_eq!(std::fs::read_dir(bench.path("")).unwrap().count(), 3);
    }
}
