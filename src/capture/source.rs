//! Where a capture's bytes come from.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use super::ring::{self, Ring};
use super::store::Store;
use super::{seven_zip, tar, zip};

/// A capture that can be opened: a file, standard input, bytes in memory, a member of an archive, or the files of a
/// ring buffer.
///
/// It prints as its name. A member's name is its archive's, a slash and its own, and opens as a path.
#[derive(Clone)]
pub(crate) struct Source {
    pub(super) name: Arc<str>,
    pub(super) storage: Storage,
    /// Whether it was found in a folder or archive, and not named by the user.
    pub(super) found: bool,
    /// For a member: the size of the outermost archive, which bounds how far it may expand.
    pub(super) packed: Option<u64>,
    /// For a member: aclog's notes, if they lie beside it.
    pub(super) notes: Option<Arc<Source>>,
}

#[derive(Clone)]
pub(super) enum Storage {
    Stored(Store),
    StandardInput,
    Zip(zip::Member),
    SevenZip(seven_zip::Member),
    Tar(tar::Member),
    Ring(Ring),
    /// A member that has no bytes to read, and why.
    Unread(&'static str),
}

impl Storage {
    pub(super) const LINK: Self = Self::Unread("it is a link; open the file that it leads to");
}

/// The files of an archive, each with its name there.
#[derive(Default)]
pub(super) struct ArchiveListing {
    pub(super) members: Vec<(String, Storage)>,
    /// Why there may be more.
    pub(super) damage: Option<io::Error>,
}

impl Source {
    /// A path as a user gives it: `-` is standard input, and a path that is no file can name a ring buffer.
    pub(crate) fn new(path: impl AsRef<Path>) -> Self {
        match path.as_ref() {
            path if path == Path::new("-") => Self::at("standard input", Storage::StandardInput),
            path if !path.exists()
                && let Some(ring) = ring::on_disk(path) =>
            {
                ring
            }
            path => Self::file(path),
        }
    }

    pub(super) fn file(path: &Path) -> Self {
        Self::at(&path.to_string_lossy(), Storage::Stored(Store::File(path.into())))
    }

    pub(crate) fn memory(name: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self::at(name, Storage::Stored(Store::memory(bytes.into())))
    }

    pub(super) fn at(name: &str, storage: Storage) -> Self {
        Self { name: name.into(), storage, found: false, packed: None, notes: None }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn was_found(&self) -> bool {
        self.found
    }

    /// The file, if the capture is one by itself.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.storage {
            Storage::Stored(Store::File(path)) => Some(path),
            _ => None,
        }
    }

    /// Whether it is the files of a ring buffer in a folder. Its name is then a path beside them, which is no file.
    pub(crate) fn is_ring_in_folder(&self) -> bool {
        matches!(&self.storage, Storage::Ring(ring) if ring.files().iter().all(|file| file.path().is_some()))
    }

    /// Whether it gives its bytes once only, as standard input does.
    pub(crate) fn is_pipe(&self) -> bool {
        match self.path() {
            // The path of an archive's member names no file.
            Some(path) => path.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir()),
            None => self.size().is_none(),
        }
    }

    /// The size in bytes, unless it is a pipe.
    pub(crate) fn size(&self) -> Option<u64> {
        match &self.storage {
            Storage::Stored(store) => store.size(),
            Storage::StandardInput => None,
            Storage::Zip(member) => Some(member.size),
            Storage::SevenZip(member) => Some(member.size),
            Storage::Tar(member) => Some(member.size),
            Storage::Ring(ring) => Some(ring.size()),
            Storage::Unread(_) => Some(0),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}
