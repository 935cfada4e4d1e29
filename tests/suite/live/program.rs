//! A running `record` or `serve`.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// Only a hang takes this long.
pub(super) const TIMEOUT: Duration = Duration::from_secs(120);

/// It is killed when dropped.
pub(crate) struct Program {
    child: Child,
    pub(crate) address: SocketAddr,
}

impl Program {
    /// Starts it on a free pair of ports, and waits until it says which.
    pub(super) fn start(arguments: &[&str]) -> Self {
        Self::start_in(Path::new("."), arguments)
    }

    pub(crate) fn start_in(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_acreplay"));
        command.current_dir(folder);
        command.args(arguments).args(["--listen", "0"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut ports = lines.filter_map(|line| {
            line.strip_prefix("Point your client at 127.0.0.1, port ")?.split('.').next()?.parse::<u16>().ok()
        });
        Self { child, address: ([127, 0, 0, 1], ports.next().expect("it says where it listens")).into() }
    }

    /// Ends it as Ctrl+C does, and returns its standard error. Windows cannot send that to one process.
    #[cfg(target_os = "linux")]
    pub(super) fn interrupt(mut self) -> String {
        let signal = format!("kill -INT {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &signal]).status().unwrap().success());
        let told = std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap();
        assert!(self.child.wait().unwrap().success(), "{told}");
        told
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
