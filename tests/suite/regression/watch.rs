//! `check --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::Bench;
use crate::support::sample;

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(bench: &Bench, options: &[&str]) -> Self {
        let mut command = bench.process(&[&["check", "--watch", "--json"], options].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    #[track_caller]
    fn reports(&self, phrase: &str) {
        while !self.lines.recv_timeout(Duration::from_secs(60)).expect(phrase).contains(phrase) {}
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

#[test]
fn it_runs_again_for_a_schema_an_expectation_and_a_capture() {
    let bench = Bench::blessed();
    bench.edit_schema("movement", "S2c(0xF74C)", "S2c(0xF74C)");
    let watch = Watch::start(&bench, &["door.pcap", "--schema", "schema"]);
    watch.reports(r#"{"status":"passed""#);

    bench.edit_schema("movement", "S2c(0xF74C)", "S2c(0xF74D)");
    watch.reports("no longer opens");
    bench.write("door.pcap.expect.ron", "(version: 1, expect: [NoUnreadBytes])");
    watch.reports("no message has unread bytes");
    bench.copy(&sample("hook-door.pcap"), "door.pcap");
    watch.reports("the capture has changed");
}

#[test]
#[cfg(unix)] // The decoder is a script for `sh`.
fn it_runs_again_each_time_that_a_build_replaces_the_decoder() {
    let bench = Bench::blessed();
    bench.write("build/decode.sh", "exit 3");
    let watch = Watch::start(&bench, &["door.pcap", "--decoder", "sh build/decode.sh"]);
    watch.reports("exit status: 3");

    bench.write("build/next", "exit 4");
    std::fs::rename(bench.path("build/next"), bench.path("build/decode.sh")).unwrap();
    watch.reports("exit status: 4");
    std::fs::remove_dir_all(bench.path("build")).unwrap();
    bench.write("build/decode.sh", "exit 5");
    watch.reports("exit status: 5");
}
