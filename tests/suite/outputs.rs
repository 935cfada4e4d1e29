//! Where output goes: files, links, pipes and standard output. Each is a stand-in in a temporary folder.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use tempfile::TempDir;

use crate::support::{acreplay, sample, stdout};

/// A command, the file that it writes, and how that file starts.
type Writer = (&'static str, &'static str, &'static [u8]);

const WRITERS: [Writer; 4] = [
    ("check a.pcap --baselines kept --junit out.xml", "out.xml", b"<?xml"),
    ("extract a.pcap -o out.pcap", "out.pcap", b"\xD4\xC3\xB2\xA1"),
    ("bless a.pcap", "a.pcap.baseline.ron", b"// Written by"),
    ("schema --export . --force", "objects.ron", b"//"),
];

/// A folder with `a.pcap`, whose baseline is in `kept`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::copy(sample("hook-door.pcap"), folder.path("a.pcap")).unwrap();
        folder.run("bless a.pcap --baselines kept").assert().success();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Command {
        let mut command = acreplay();
        command.current_dir(self.0.path()).args(arguments.split(' ')).timeout(std::time::Duration::from_secs(60));
        command
    }

    fn error(&self, arguments: &str) -> String {
        String::from_utf8(self.run(arguments).assert().code(2).get_output().stderr.clone()).unwrap()
    }
}

#[test]
fn a_dash_is_standard_output_with_nothing_else_in_it() {
    let folder = Folder::new();
    let dashed = ["check a.pcap --baselines kept --junit -", "extract a.pcap -o -", "bless a.pcap --baselines -"];
    for ((to_file, name, start), to_stdout) in WRITERS.into_iter().zip(dashed) {
        folder.run(to_file).assert().success();
        let file = fs::read(folder.path(name)).unwrap();
        assert!(file.starts_with(start));
        folder.run(to_stdout).assert().success().stdout(file);
    }
    assert!(stdout(&mut folder.run("schema --export -")).contains("\n// objects.ron\n"));
    assert!(!folder.path("-").exists());

    let failed = folder.run("check a.pcap --baselines none --junit -").assert().code(1);
    assert!(String::from_utf8_lossy(&failed.get_output().stderr).contains("1 of 1 capture failed"));
}

#[test]
fn a_word_that_is_no_subcommand_is_called_that() {
    let folder = Folder::new();
    for word in ["frobnicate", "list-all", "ipv6", "kept"] {
        assert!(folder.error(&format!("{word} a.pcap")).contains(&format!("there is no such subcommand: {word}")));
    }
    assert!(folder.error("--session 1 frobnicate --json a.pcap").contains("there is no such subcommand: frobnicate"));
    assert!(folder.error("frobnicate").contains("there is no such subcommand or file: frobnicate"));
    assert!(folder.error("mesages a.pcap").contains("did you mean messages?"));
    assert!(!folder.error("absent.pcap").contains("subcommand"));
}

#[test]
#[cfg(feature = "window")]
#[ignore = "needs a display"]
fn pictures_go_to_standard_output() {
    let folder = Folder::new();
    for (arguments, format) in [
        ("render a.pcap --at 10 --size 64x64 -o -", image::ImageFormat::Png),
        ("render a.pcap --at 10 --to 10.1 --size 64x64 -o -", image::ImageFormat::Gif),
        ("a.pcap --size 640x400 --screenshot -", image::ImageFormat::Png),
    ] {
        let ran = folder.run(arguments).assert().success();
        image::load_from_memory_with_format(&ran.get_output().stdout, format).unwrap();
    }
}

#[cfg(unix)] // Modes, FIFOs and devices are Unix's, and a symbolic link takes a privilege on Windows.
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn output_goes_through_links_and_keeps_the_files_mode() {
        for (arguments, name, start) in WRITERS {
            let folder = Folder::new();
            let target = folder.path("kept/target");
            symlink("kept/link", folder.path(name)).unwrap();
            symlink("target", folder.path("kept/link")).unwrap();

            folder.run(arguments).assert().success();
            assert!(fs::read(&target).unwrap().starts_with(start), "{arguments}");

            fs::write(&target, "").unwrap();
            fs::set_permissions(&target, fs::Permissions::from_mode(0o760)).unwrap();
            folder.run(arguments).assert().success();
            assert!(fs::read(&target).unwrap().starts_with(start), "{arguments}");
            assert_eq!(target.metadata().unwrap().permissions().mode() & 0o7777, 0o760, "{arguments}");
            assert!(folder.path(name).is_symlink() && folder.path("kept/link").is_symlink(), "{arguments}");
        }
    }

    #[test]
    fn output_goes_into_a_fifo() {
        for (arguments, name, start) in WRITERS {
            let folder = Folder::new();
            let fifo = folder.path(name);
            Command::new("mkfifo").arg(&fifo).assert().success();
            let reader = std::thread::spawn(move || fs::read(fifo).unwrap());

            folder.run(arguments).assert().success();

            assert!(folder.path(name).metadata().unwrap().file_type().is_fifo(), "{arguments}");
            assert!(reader.join().unwrap().starts_with(start), "{arguments}");
        }
    }

    #[test]
    fn another_name_for_standard_output_is_standard_output() {
        let folder = Folder::new();
        fs::write(folder.path("log"), "earlier\n").unwrap();
        symlink("log", folder.path("stand-in")).unwrap();
        let log = fs::File::options().append(true).open(folder.path("log")).unwrap();

        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_acreplay"));
        command.current_dir(folder.path("")).args(["diff", "a.pcap", "--junit", "stand-in"]).stdout(log);
        assert!(command.env_remove("ACREPLAY_DAT").output().unwrap().status.success());

        let log = fs::read_to_string(folder.path("log")).unwrap();
        assert!(log.starts_with("earlier\n<?xml") && log.ends_with("</testsuites>\n"), "{log}");
    }

    #[test]
    fn a_link_to_the_capture_or_to_itself_is_refused() {
        for (arguments, name, _) in &WRITERS[..3] {
            for target in ["a.pcap", name] {
                let folder = Folder::new();
                symlink(target, folder.path(name)).unwrap();

                assert!(folder.error(arguments).contains(name), "{arguments}");

                assert!(folder.path(name).is_symlink());
                assert_eq!(fs::read(folder.path("a.pcap")).unwrap(), fs::read(sample("hook-door.pcap")).unwrap());
            }
        }
    }
}
