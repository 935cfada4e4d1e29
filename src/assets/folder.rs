//! Finding the game's files.

use std::path::{Path, PathBuf};

use super::{DatFile, FileKind, Problem};
use crate::files::FileError;

/// Opens the DAT files of a folder, in any letter case, and says what is wrong with the others.
/// The path of a file stands for its folder.
pub(super) fn open(path: &Path) -> Result<(PathBuf, Vec<DatFile>, Vec<Problem>), FileError> {
    let folder = match path.parent().filter(|_| path.is_file()) {
        Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
        parent => parent.unwrap_or(path),
    };
    let entries = std::fs::read_dir(folder)
        .map_err(|cause| FileError::io(folder, format!("the game folder cannot be read: {cause}")))?;
    let mut names: Vec<_> = entries.filter_map(|entry| Some(entry.ok()?.file_name())).collect();
    // Of names that differ only in case, the lower-case one is taken.
    names.sort_by(|a, b| b.cmp(a));
    let mut files = Vec::new();
    let mut problems = Vec::new();
    for kind in FileKind::ALL {
        let named = names.iter().filter(|name| name.eq_ignore_ascii_case(kind.file_name()));
        match named.map(|name| folder.join(name)).find(|path| path.is_file()) {
            Some(path) => match DatFile::open(&path, kind) {
                Ok(file) => files.push(file),
                Err(cause) => problems.push(Problem::DamagedFile { path, cause }),
            },
            // Many installs have no high-resolution textures.
            None if kind == FileKind::HighRes => {}
            None => problems.push(Problem::MissingFile { folder: folder.to_owned(), kind }),
        }
    }
    problems.extend(files.iter().filter(|file| file.length < file.stated_length.into()).map(|file| {
        Problem::TruncatedFile { path: file.path.clone(), length: file.length, stated: file.stated_length }
    }));
    Ok((folder.to_owned(), files, problems))
}

/// Where the game's installers put it.
pub(super) fn usual_folders() -> impl Iterator<Item = PathBuf> {
    let drive = if cfg!(windows) {
        Some(PathBuf::from(std::env::var("SystemDrive").unwrap_or_else(|_| "C:".to_owned()) + "\\"))
    } else {
        let prefix = std::env::var_os("WINEPREFIX").map(PathBuf::from);
        prefix.or_else(|| Some(dirs::home_dir()?.join(".wine"))).map(|prefix| prefix.join("drive_c"))
    };
    let parents = ["", "Program Files (x86)", "Program Files"];
    drive
        .into_iter()
        .flat_map(move |drive| parents.map(|parent| drive.join(parent).join("Turbine").join("Asheron's Call")))
}
