//! The game's DAT files, as the library's users see them.

use std::path::Path;
use std::sync::Arc;

use super::{Assets, Problem, Rig};
use crate::types::DatId;

/// A folder of the game's DAT files. Records are read on demand and cached, and clones share the cache.
#[derive(Clone, Debug)]
pub struct GameFiles(Arc<Assets>);

/// A game folder or a record that cannot be read. Its text names the file or the record, and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct GameFilesError(String);

impl GameFiles {
    /// Opens the folder that holds `client_portal.dat`. It is an error if none of its DAT files can be read.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, GameFilesError> {
        let assets = Assets::open(folder.as_ref()).map_err(|error| GameFilesError(error.to_string()))?;
        Self::from_assets(assets)
    }

    /// No game files at all, so that only stand-ins are available.
    pub fn stand_ins() -> Self {
        Self(Assets::stand_ins())
    }

    /// Opens a constructed portal file and cell file, in a folder that lasts as long as the first value.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn constructed(contents: [Vec<u8>; 2]) -> (tempfile::TempDir, Self) {
        let folder = tempfile::tempdir().unwrap();
        for (kind, bytes) in [super::FileKind::Portal, super::FileKind::Cell].into_iter().zip(contents) {
            std::fs::write(folder.path().join(kind.file_name()), bytes).unwrap();
        }
        let files = Self::open(folder.path()).unwrap();
        (folder, files)
    }

    /// The files of these assets, which may be none.
    pub(crate) fn sharing(assets: &Arc<Assets>) -> Self {
        Self(assets.clone())
    }

    pub(crate) fn from_assets(assets: Arc<Assets>) -> Result<Self, GameFilesError> {
        let files = Self(assets);
        if !files.0.has_files() {
            return Err(GameFilesError(format!("no game files can be read\n  {}", files.problems().join("\n  "))));
        }
        Ok(files)
    }

    /// Reads a Setup with a MotionTable and its animations. With no `table`, the Setup's default table is used.
    ///
    /// A missing animation is no error: its clips are skipped, and [`Self::problems`] names it.
    pub fn rig(&self, setup: DatId, table: Option<DatId>) -> Result<Arc<Rig>, GameFilesError> {
        // The wire uses 0 for "no table".
        let table = table.filter(|id| id.0 != 0);
        self.0.read_rig(setup, table).map(Arc::new).map_err(|problem| GameFilesError(problem.to_string()))
    }

    /// A line of text for each file that is missing or damaged, and then for each such record that was asked for.
    pub fn problems(&self) -> Vec<String> {
        self.0.problems().iter().map(Problem::to_string).collect()
    }

    pub(crate) fn assets(&self) -> &Arc<Assets> {
        &self.0
    }
}
