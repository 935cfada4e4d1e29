//! The baseline file: RON with a line for each message and each change, written and read as a stream.

mod read;
mod write;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub(super) use read::Baseline;
pub(super) use write::write;

use super::error::Error;
use crate::assets::Assets;
use crate::files::{self, FileError};

const VERSION: u32 = 1;

/// Refuses a file from a newer version, whatever the rest of it looks like.
fn refuse_newer(path: &Path) -> Result<(), FileError> {
    let mut head = Vec::new();
    match File::open(path).and_then(|file| file.take(64 << 10).read_to_end(&mut head)) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(FileError::io(path, cause)),
        _ => {}
    }
    match files::stated_version(&encoding_rs::UTF_8.decode(&head).0) {
        Some(found) if found > VERSION => {
            Err(FileError::Newer { file: path.display().to_string(), found, known: VERSION })
        }
        _ => Ok(()),
    }
}

/// Adds the remedy to a syntax error in a baseline.
pub(super) fn with_remedy(error: Error) -> Error {
    match error {
        Error::File(error @ FileError::Syntax { .. }) => {
            Error::Other(format!("{error}\n  the baseline is damaged; restore it, or bless the capture again"))
        }
        other => other,
    }
}

/// How a baseline names the DAT files that it was made with.
pub(super) fn assets_name(assets: &Assets) -> String {
    assets.identity().unwrap_or_else(|| "stand-ins".to_owned())
}
