//! Where a capture's bytes come from.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A capture that can be opened: a file, standard input, bytes in memory, or a member of an archive.
///
/// It prints as its name. A member's name is its archive's, a slash and its own, and opens as a path.
#[derive(Clone)]
pub(crate) struct Source {
    pub(super) name: Arc<str>,
    pub(super) place: Place,
}

#[derive(Clone)]
pub(super) enum Place {
    File(PathBuf),
    StandardInput,
    Memory(Bytes),
}

#[derive(Clone)]
pub(super) struct Bytes(Arc<Cow<'static, [u8]>>);

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Source {
    /// A path as a user gives it: `-` is standard input.
    pub(crate) fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let place = if path == Path::new("-") { Place::StandardInput } else { Place::File(path.to_owned()) };
        let name = if let Place::File(_) = place { path.to_string_lossy() } else { "standard input".into() };
        Self { name: name.into(), place }
    }

    pub(crate) fn memory(name: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { name: name.into(), place: Place::Memory(Bytes(Arc::new(bytes.into()))) }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The file, if the capture is one by itself.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::File(path) => Some(path),
            _ => None,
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
