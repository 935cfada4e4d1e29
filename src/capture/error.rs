//! Why a capture cannot be read.

use std::fmt::Display;
use std::io;

/// A capture that cannot be read at all. Damage within one is a finding instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no such file.
    #[error("{file} does not exist")]
    #[non_exhaustive]
    Missing {
        /// The file's name.
        file: String,
    },
    /// The file has no bytes.
    #[error("{file} is empty")]
    #[non_exhaustive]
    Empty {
        /// The file's name.
        file: String,
    },
    /// The file is a capture in which nothing was recorded.
    #[error("{file} holds only a capture header, and no packets")]
    #[non_exhaustive]
    HeaderOnly {
        /// The file's name.
        file: String,
    },
    /// The file is of some other kind.
    #[error(
        "{file} is not a capture: it is neither pcap nor pcapng, nor a log of a known form\n  if Wireshark opens it, \
         save it there as pcapng; if its start is damaged, copy it again or try pcapfix"
    )]
    #[non_exhaustive]
    NotACapture {
        /// The file's name.
        file: String,
    },
    /// The file may hold captures, in a form that is not read.
    #[error("{file}: {reason}")]
    #[non_exhaustive]
    NotRead {
        /// The file's name.
        file: String,
        /// What it is, and what to do about it.
        reason: String,
    },
    /// The file is a capture of other traffic.
    #[error("{file} holds no Asheron's Call traffic\n  {contents}")]
    #[non_exhaustive]
    NoTraffic {
        /// The file's name.
        file: String,
        /// What it holds instead, such as `643 frames: 420 other UDP, 223 TCP`.
        contents: String,
    },
    /// A folder or archive has no capture in it.
    #[error("{file} holds no captures")]
    #[non_exhaustive]
    NoCaptures {
        /// The folder's or archive's name.
        file: String,
    },
    /// One capture was wanted, and a folder or archive has several.
    #[error("{file} holds {} captures; name one of them:{}", captures.len(), list(captures))]
    #[non_exhaustive]
    Several {
        /// The folder's or archive's name.
        file: String,
        /// The name of each capture, which can be opened as a path.
        captures: Vec<String>,
    },
    /// The file became shorter than what had been read of it.
    #[error("{file} shrank while it was being read; open it again")]
    #[non_exhaustive]
    Shrank {
        /// The file's name.
        file: String,
    },
    /// The system refused, or the file is damaged from its start, or it is past a limit.
    #[error("{file} cannot be read: {cause}")]
    #[non_exhaustive]
    Unreadable {
        /// The file's name.
        file: String,
        /// What is wrong.
        cause: String,
    },
}

impl Error {
    pub(crate) fn unreadable(file: impl Display, cause: impl Display) -> Self {
        Self::Unreadable { file: file.to_string(), cause: cause.to_string() }
    }

    pub(super) fn not_read(file: impl Display, reason: impl Display) -> Self {
        Self::NotRead { file: file.to_string(), reason: reason.to_string() }
    }

    pub(super) fn io(file: impl Display, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing { file: file.to_string() },
            _ => Self::unreadable(file, cause),
        }
    }

    /// The name of the file, folder or archive member.
    pub fn file(&self) -> &str {
        match self {
            Self::Missing { file }
            | Self::Empty { file }
            | Self::HeaderOnly { file }
            | Self::NotACapture { file }
            | Self::NotRead { file, .. }
            | Self::NoTraffic { file, .. }
            | Self::NoCaptures { file }
            | Self::Several { file, .. }
            | Self::Shrank { file }
            | Self::Unreadable { file, .. } => file,
        }
    }

    /// Whether a warning is enough for a file that was found in a folder or archive, and not asked for.
    pub(crate) fn can_be_passed_over(&self) -> bool {
        matches!(
            self,
            Self::Empty { .. }
                | Self::HeaderOnly { .. }
                | Self::NotACapture { .. }
                | Self::NotRead { .. }
                | Self::NoTraffic { .. }
        )
    }
}

fn list(names: &[String]) -> String {
    const SHOWN: usize = 10;
    let more = (names.len() > SHOWN).then(|| format!("and {} more", names.len() - SHOWN));
    names.iter().take(SHOWN).chain(&more).flat_map(|name| ["\n  ", name]).collect()
}
