//! Where a capture's bytes come from.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::store::Store;
use super::{seven_zip, zip};

/// A capture that can be opened: a file, standard input, bytes in memory, or a member of an archive.
///
/// It prints as its name. A member's name is its archive's, a slash and its own, and opens as a path.
#[derive(Clone)]
pub(crate) struct Source {
    pub(super) name: Arc<str>,
    pub(super) place: Place,
    /// Whether it was found in a folder or archive, and not named by the user.
    pub(super) found: bool,
    /// For a member: the size of the outermost archive, which bounds how far it may expand.
    pub(super) packed: Option<u64>,
    /// For a member: aclog's notes, if they lie beside it.
    pub(super) notes: Option<Arc<Source>>,
}

#[derive(Clone)]
pub(super) enum Place {
    Stored(Store),
    StandardInput,
    Zip(zip::Member),
    SevenZip(seven_zip::Member),
}

impl Source {
    /// A path as a user gives it: `-` is standard input.
    pub(crate) fn new(path: impl AsRef<Path>) -> Self {
        match path.as_ref() {
            path if path == Path::new("-") => Self::at("standard input", Place::StandardInput),
            path => Self::at(&path.to_string_lossy(), Place::Stored(Store::File(path.into()))),
        }
    }

    pub(crate) fn memory(name: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self::at(name, Place::Stored(Store::memory(bytes.into())))
    }

    pub(super) fn at(name: &str, place: Place) -> Self {
        Self { name: name.into(), place, found: false, packed: None, notes: None }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The file, if the capture is one by itself.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::Stored(Store::File(path)) => Some(path),
            _ => None,
        }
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
        match &self.place {
            Place::Stored(store) => store.size(),
            Place::StandardInput => None,
            Place::Zip(member) => Some(member.size),
            Place::SevenZip(member) => Some(member.size),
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
