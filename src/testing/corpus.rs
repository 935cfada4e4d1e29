//! The outside corpus, which is not part of the repository.

use std::path::{Path, PathBuf};

/// A file of the outside corpus. A missing one fails the test.
pub(crate) fn corpus(name: &str) -> PathBuf {
    let root = std::env::var_os("ACREPLAY_CORPUS").expect("ACREPLAY_CORPUS must name the corpus folder");
    let path = Path::new(&root).join(name);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
