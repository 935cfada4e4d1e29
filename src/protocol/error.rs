//! The error of the public functions.

use super::encode::EncodeError;
use crate::files::FileError;

/// A schema that cannot be loaded, or fields that make no message.
///
/// Decoding never fails: what went wrong there is in [`FieldTree::error`](super::FieldTree::error).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A schema file cannot be read, or has a mistake.
    #[error("{cause}")]
    #[non_exhaustive]
    Load {
        /// It names the file, and the line and column of a mistake.
        cause: String,
    },
    /// The fields do not make a message.
    #[error("{place}: {cause}")]
    #[non_exhaustive]
    Encode {
        /// The message's name, followed by the field's path if one field is at fault.
        place: String,
        /// What is wrong there.
        cause: String,
    },
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Load { cause: error.to_string() }
    }
}

impl From<EncodeError> for Error {
    fn from(EncodeError { place, cause }: EncodeError) -> Self {
        Self::Encode { place, cause }
    }
}
