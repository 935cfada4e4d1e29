//! What `render` refuses, before it needs OpenGL.

use super::render;
use crate::support::sample;

fn refusal(mut command: assert_cmd::Command) -> String {
    String::from_utf8(command.assert().code(2).get_output().stderr.clone()).unwrap()
}

#[test]
fn wrong_usage_is_explained_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (options, output, reason) in [
        ("--at 10", "door.jpg", "must end in .png or .gif"),
        ("--at 10 --to 11", "door.png", "with --to, write a .gif"),
        ("--at 11 --to 10", "door.gif", "is before --at"),
        ("--at 0 --to 1e9", "door.gif", "at most 3000 frames"),
        ("--at 10 --size 99999x1", "door.png", "from 16 to 4096"),
        ("--at 10 --distance NaN", "door.png", "from 0.5 to 600"),
        ("--at 10 --offset 1,2", "door.png", "three numbers"),
        ("--at 10 --entity Nobody", "door.png", "is named \"Nobody\""),
        ("--at 0.5 --entity Chest", "door.png", "is not in the scene at 0.500 s"),
        ("--at 10 --session 2", "door.png", "no session 2"),
    ] {
        let said = refusal(render(&sample("inn-door.pcap"), options, &folder.path().join(output)));
        assert!(said.contains(reason), "{options}: {said}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn the_capture_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let capture = folder.path().join("capture.png");
    std::fs::copy(sample("inn-door.pcap"), &capture).unwrap();

    let said = refusal(render(&capture, "--at 10", &folder.path().join(".").join("capture.png")));

    assert!(said.contains("is the capture"), "{said}");
    assert_eq!(std::fs::read(capture).unwrap(), std::fs::read(sample("inn-door.pcap")).unwrap());
}

#[test]
#[cfg(target_os = "linux")] // Only on Linux can a variable hide the OpenGL driver.
fn a_machine_with_no_opengl_is_told_so() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = render(&sample("inn-door.pcap"), "--at 10", &folder.path().join("door.png"));
    command.env("__EGL_VENDOR_LIBRARY_FILENAMES", folder.path().join("no-driver.json"));

    assert!(refusal(command).contains("needs OpenGL 3.3"));
}
