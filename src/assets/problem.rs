//! What was missing from the game's files, or damaged in them.

use std::path::PathBuf;

use super::{Damage, FileKind, RecordKind};
use crate::types::DatId;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("{} has no {}", folder.display(), kind.file_name())]
    MissingFile { folder: PathBuf, kind: FileKind },
    #[error("{}: {cause}", path.display())]
    DamagedFile { path: PathBuf, cause: Damage },
    #[error("{} is truncated: it has {length} of its {stated} bytes", path.display())]
    TruncatedFile { path: PathBuf, length: u64, stated: u32 },
    #[error("the game files have no {kind} {id}")]
    MissingRecord { kind: RecordKind, id: DatId },
    #[error("{}: {kind} {id}: {cause}", path.display())]
    DamagedRecord { path: PathBuf, kind: RecordKind, id: DatId, cause: Damage },
}
