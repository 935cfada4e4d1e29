//! Files and paths as they are on Windows. These run on every system, since such files travel.

use std::fs;
use std::path::Path;

use crate::support::{acreplay, sample, stdout};

/// As `>` saves text in Windows PowerShell: UTF-16 with a byte-order mark, and CRLF.
fn redirect_as_powershell(text: &str, path: &Path) {
    let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    fs::write(path, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
}

#[test]
fn output_that_powershell_redirected_is_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let listed = stdout(acreplay().arg("messages").arg(sample("inn-door.pcap")).args(["--json", "--bytes"]));
    let (clean, redirected) = (folder.path().join("clean.jsonl"), folder.path().join("redirected.jsonl"));
    fs::write(&clean, &listed).unwrap();
    redirect_as_powershell(&listed, &redirected);

    for command in [&["encode"][..], &["messages"], &["state", "--at", "11"]] {
        let read = |log| stdout(acreplay().args(command).arg(log));
        assert!(read(&clean).lines().count() > 4, "{command:?}");
        assert_eq!(read(&redirected), read(&clean), "{command:?}");
    }
}

#[test]
fn the_samples_pass_their_check_after_a_checkout_with_crlf_in_a_folder_with_spaces() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path().join("My Captures (old)");
    fs::create_dir(&folder).unwrap();
    for file in fs::read_dir(sample("")).unwrap().map(|entry| entry.unwrap().path()) {
        let bytes = match file.extension().is_some_and(|extension| extension == "ron") {
            true => fs::read_to_string(&file).unwrap().replace("\r\n", "\n").replace('\n', "\r\n").into_bytes(),
            false => fs::read(&file).unwrap(),
        };
        fs::write(folder.join(file.file_name().unwrap()), bytes).unwrap();
    }

    let verdict = |folder: &Path| stdout(acreplay().arg("check").arg(folder)).lines().last().unwrap().to_owned();

    assert_eq!(verdict(&folder), verdict(&sample("")));
}

#[test]
fn a_schema_that_was_checked_out_with_crlf_decodes_as_before() {
    let folder = tempfile::tempdir().unwrap();
    acreplay().args(["schema", "--export"]).arg(folder.path()).assert().success();
    for file in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        fs::write(&file, fs::read_to_string(&file).unwrap().replace('\n', "\r\n")).unwrap();
    }

    acreplay().arg("check").arg(sample("inn-door.pcap")).arg("--schema").arg(folder.path()).assert().success();
}
