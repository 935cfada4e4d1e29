//! Where baselines go, and what becomes of those that are missing, stale or damaged.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use super::{BASELINE, Bench};
use crate::support::{acreplay, sample, stdout};

#[test]
fn the_samples_pass_their_own_check() {
    let text = stdout(acreplay().arg("check").arg(sample("")));
    assert!(text.ends_with("5 captures passed\n") && text.matches("expectations met").count() == 5, "{text}");
}

#[test]
fn files_of_version_1_still_open() {
    let (bench, formats) = (Bench::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats"));
    bench.copy(&formats.join("baseline-v1/door.pcap"), "door.pcap");
    bench.copy(&formats.join("expectations-v1.ron"), "door.pcap.expect.ron");
    for (baseline, is_replayed) in [("door.pcap.baseline.ron", true), ("external.ron", false)] {
        bench.copy(&formats.join("baseline-v1").join(baseline), BASELINE);

        let result = &bench.run(&["check", "door.pcap", "--json"]).json()["captures"][0];

        assert_eq!(
            (&result["status"], &result["replay_compared"]),
            (&"passed".into(), &is_replayed.into()),
            "{result}"
        );
        assert_eq!(result["expectations"].as_array().unwrap().len(), 6);
    }
}

#[test]
fn a_baseline_is_the_same_wherever_and_however_often_it_is_made() {
    let bench = Bench::blessed();
    bench.run(&["check", "."]).says(0, &["1 capture passed"]);
    bench.run(&["bless", "."]).says(0, &["unchanged"]);
    assert_eq!(bench.read(BASELINE), std::fs::read_to_string(sample("inn-door.pcap.baseline.ron")).unwrap());
}

#[test]
fn check_without_a_baseline_gives_the_command_and_writes_nothing() {
    let bench = Bench::empty();
    bench.copy(&sample("inn-door.pcap"), "door.pcap");

    bench.run(&["check", "."]).says(1, &["has no baseline", "run: acreplay bless ."]);
    bench.run(&["check", "door.pcap", "--baselines", "kept"]).says(1, &["acreplay bless door.pcap --baselines kept"]);

    assert_eq!(std::fs::read_dir(bench.path("")).unwrap().count(), 1);
}

#[test]
fn a_changed_capture_and_other_dat_files_are_reported_as_that() {
    let bench = Bench::blessed();
    bench.write(BASELINE, bench.read(BASELINE).replace("\"stand-ins\"", "\"portal-9-0badcafe\""));
    bench.run(&["check", "."]).says(1, &["made with other DAT files (portal-9-0badcafe, and now stand-ins)"]);

    bench.run(&["bless", ".", "--baselines", "kept"]).says(0, &[]);
    bench.copy(&sample("hook-door.pcap"), "door.pcap");
    bench.run(&["check", "."]).says(1, &["the capture has changed"]);
    bench.run(&["check", ".", "--baselines", "kept"]).says(1, &["the capture has changed"]);
}

#[test]
fn a_damaged_baseline_is_an_error_and_a_newer_one_is_never_overwritten() {
    let bench = Bench::blessed();
    let sound = bench.read(BASELINE);
    for damaged in ["", "garbage", &sound[..sound.len() / 2], &sound[..sound.len() - 2], &sound.replace("s2c", "s2x")] {
        bench.write(BASELINE, damaged);
        bench.run(&["check", "."]).says(2, &["door.pcap.baseline.ron:", "the baseline is damaged"]);
    }
    bench.run(&["bless", "."]).says(0, &["updated"]);

    let newer = sound.replace("version: 1", "version: 2");
    bench.write(BASELINE, &newer);
    for command in ["check", "bless"] {
        bench.run(&[command, "."]).says(2, &["format version 2, from a newer acreplay"]);
    }
    assert_eq!(bench.read(BASELINE), newer);
}

#[test]
fn captures_of_one_name_never_share_a_baseline() {
    let bench = Bench::empty();
    bench.copy(&sample("inn-door.pcap"), "a/door.pcap");
    bench.copy(&sample("hook-door.pcap"), "b/door.pcap");
    let mut zip = zip::ZipWriter::new(std::fs::File::create(bench.path("c.zip")).unwrap());
    zip.start_file("day/door.pcap", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&std::fs::read(sample("stuck-doors.pcap")).unwrap()).unwrap();
    zip.finish().unwrap();

    for path in ["a", "b/door.pcap", "c.zip"] {
        bench.run(&["bless", path, "--baselines", "kept"]).says(0, &["new"]);
        bench.run(&["bless", path]).says(0, &["new"]);
    }

    assert_eq!(std::fs::read_dir(bench.path("kept")).unwrap().count(), 3);
    bench.run(&["check", ".", "--baselines", "kept"]).says(0, &["3 captures passed"]);
    bench.write("c.zip.checks/day/door.pcap.expect.ron", "(version: 1, expect: [NoUnreadBytes])");
    bench.run(&["check", "."]).says(0, &["3 captures passed", "1 expectation met"]);
    bench.run(&["check", "c.zip/day/door.pcap", "--decoder", &super::itself()]).says(0, &["1 capture passed"]);
}

#[test]
fn nothing_passes_for_want_of_a_capture() {
    let bench = Bench::blessed();
    bench.write("bare/notes.txt", "no capture");
    bench.write("hollow/empty.pcap", "");
    for path in ["bare", "hollow", "absent.pcap"] {
        bench.run(&["check", "door.pcap", path]).says(2, &["ok   door.pcap", &format!("error: {path} ")]);
        bench.run(&["bless", path]).says(2, &[path]);
    }
    bench.write("dor.pcap.expect.ron", "");
    bench.write("gone.pcap.baseline.ron", "");
    let strays = ["dor.pcap.expect.ron belongs to no capture", "gone.pcap.baseline.ron belongs to no capture"];
    bench.run(&["check", "."]).says(0, &strays);

    bench.copy(&bench.path(BASELINE), "hollow/empty.pcap.baseline.ron");
    bench.run(&["check", "."]).says(2, &["empty.pcap is empty", "1 of 2 files could not be compared"]);
}

#[test]
fn killing_bless_leaves_each_baseline_whole() {
    let bench = Bench::blessed();
    let old = bench.read(BASELINE);
    bench.edit_schema("movement", "S2c(0xF74C)", "S2c(0xF74D)");
    bench.run(&["bless", ".", "--schema", "schema"]).says(0, &["updated"]);
    let new = bench.read(BASELINE);
    let names: Vec<_> = (0..40).map(|number| format!("many/{number:02}.pcap")).collect();
    let baseline = |name: &String| format!("{name}.baseline.ron");
    for name in &names {
        bench.copy(&sample("inn-door.pcap"), name);
        bench.write(&baseline(name), &old);
    }

    let mut bless = bench.process(&["bless", "many", "--schema", "schema"]).stdout(Stdio::null()).spawn().unwrap();
    // Each look, too, must find a whole file. Windows can replace the file only between two looks.
    while bless.try_wait().unwrap().is_none() && bench.read(&baseline(&names[3])) == old {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    bless.kill().unwrap();
    bless.wait().unwrap();

    assert_eq!(bench.read(&baseline(&names[3])), new);
    assert!(names.iter().all(|name| [&old, &new].contains(&&bench.read(&baseline(name)))));
}

#[test]
fn a_report_or_a_picture_never_replaces_another_kind_of_file() {
    let bench = Bench::blessed();
    let contents = || ["door.pcap", BASELINE].map(|name| std::fs::read(bench.path(name)).unwrap());
    let before = contents();

    for victim in ["door.pcap", BASELINE] {
        bench.run(&["check", "--junit", victim, "door.pcap"]).says(2, &["is not XML"]);
        #[cfg(feature = "window")]
        bench.run(&["--screenshot", victim]).says(2, &["is not a PNG"]);
    }

    assert!(contents() == before);
    (0..2).for_each(|_| bench.run(&["check", "--junit", "report.xml", "door.pcap"]).says(0, &[]));
}
