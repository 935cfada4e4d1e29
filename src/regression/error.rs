//! Why a capture could not be blessed or compared.

use crate::capture;
use crate::files::FileError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Capture(#[from] capture::Error),
    #[error(transparent)]
    File(#[from] FileError),
    /// There is no baseline for a capture with this content. A check fails, with exit status 1 and not 2.
    #[error("{0}")]
    NoBaseline(String),
    #[error("{file}: the {role} `{program}` {fault}{}", quoted(stderr))]
    Program { file: String, role: &'static str, program: String, fault: String, stderr: String },
    #[error("{0}")]
    Other(String),
}

fn quoted(stderr: &str) -> String {
    if stderr.trim().is_empty() {
        return String::new();
    }
    let lines: String = stderr.trim_end().lines().flat_map(|line| ["\n    ", line]).collect();
    format!("\n  its standard error:{lines}")
}
