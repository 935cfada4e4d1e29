//! Where a capture's baseline and expectations lie.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::error::Error;
use crate::capture::Source;

const BASELINE_ENDING: &str = ".baseline.ron";
const EXPECTATIONS_ENDING: &str = ".expect.ron";
/// The ending of the folder beside an archive, which holds its members' baselines and expectations.
const FOLDER_ENDING: &str = ".checks";
/// How many hex digits of its hash tell a capture from others of its name.
const HASH_DIGITS: usize = 16;

pub(super) struct CompanionPaths {
    /// The capture's own path. For `logs.zip/day/a.pcap` it is `logs.zip.checks/day/a.pcap`, which is no file.
    stem: PathBuf,
}

fn with_ending(path: impl Into<OsString>, ending: &str) -> PathBuf {
    let mut path = path.into();
    path.push(ending);
    path.into()
}

/// Escapes a part of a member's name so that every platform accepts it, and `..` cannot lead out of the folder.
fn escaped(part: &str) -> String {
    let kept = part.trim_end_matches(['.', ' ']).len();
    let escape = |(at, c): (usize, char)| match at >= kept || c.is_ascii_control() || r#"<>:"\|?*%"#.contains(c) {
        true => format!("%{:02X}", c as u32),
        false => c.to_string(),
    };
    part.char_indices().map(escape).collect()
}

impl CompanionPaths {
    pub(super) fn of(source: &Source) -> Result<Self, Error> {
        let name = source.name();
        if let Some(path) = source.path().filter(|path| path.is_file()) {
            return Ok(Self { stem: path.to_owned() });
        }
        if source.is_ring_in_folder() {
            // The name can be a pattern, whose `*` no file may have on Windows.
            let path = Path::new(name);
            return Ok(Self {
                stem: path.with_file_name(escaped(&path.file_name().unwrap_or_default().to_string_lossy())),
            });
        }
        let mut splits = name.match_indices('/').map(|(at, _)| (&name[..at], &name[at + 1..]));
        let Some((archive, member)) = splits.find(|(archive, _)| Path::new(archive).is_file()) else {
            return Err(Error::Other(format!(
                "{name} is not a file, so nothing can be kept beside it; open a capture file"
            )));
        };
        let mut stem = with_ending(archive, FOLDER_ENDING);
        stem.extend(member.split('/').filter(|part| !part.is_empty()).map(escaped));
        Ok(Self { stem })
    }

    pub(super) fn expectations(&self) -> PathBuf {
        with_ending(&self.stem, EXPECTATIONS_ENDING)
    }

    /// In a folder of baselines, the name includes part of the hash and not the capture's folder, so the capture
    /// can be moved.
    pub(super) fn baseline(&self, folder: Option<&Path>, hash: &str) -> PathBuf {
        let Some(folder) = folder else { return with_ending(&self.stem, BASELINE_ENDING) };
        let digits = hash.rsplit(':').next().and_then(|hex| hex.get(..HASH_DIGITS)).unwrap_or_default();
        with_ending(folder.join(self.stem.file_name().unwrap_or_default()), &format!(".{digits}{BASELINE_ENDING}"))
    }

    /// A baseline of any capture with this file name, whatever its content.
    pub(super) fn any_baseline(&self, folder: Option<&Path>) -> Option<PathBuf> {
        let Some(folder) = folder else { return Some(self.baseline(None, "")).filter(|path| path.exists()) };
        let name = self.stem.file_name()?.to_string_lossy();
        let is_one =
            |file: &str| Some(file.strip_prefix(&*name)?.strip_prefix('.')?.strip_suffix(BASELINE_ENDING)?.len());
        let files = std::fs::read_dir(folder).ok()?.flatten();
        files.filter(|file| is_one(&file.file_name().to_string_lossy()) == Some(HASH_DIGITS)).map(|it| it.path()).min()
    }
}

/// Whether a file of this name was once blessed.
pub(super) fn has_baseline(capture: &str, folder: Option<&Path>) -> bool {
    CompanionPaths::of(&Source::new(capture)).is_ok_and(|place| place.any_baseline(folder).is_some())
}

/// The paths at which a capture or archive can have baselines and expectations. For a member, also its archive.
pub(super) fn companions(path: &Path) -> Vec<PathBuf> {
    let file = path.ancestors().find(|above| above.is_file()).unwrap_or(path);
    let beside = [BASELINE_ENDING, EXPECTATIONS_ENDING, FOLDER_ENDING].map(|ending| with_ending(file, ending));
    beside.into_iter().chain((file != path).then(|| file.to_owned())).collect()
}

fn is_capture(stem: &str) -> bool {
    Path::new(stem).is_file() || Source::new(stem.replace("%2A", "*")).is_ring_in_folder()
}

/// The baselines and expectations in a folder that have no capture beside them: it is gone, or misnamed.
pub(super) fn orphans(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_of_archive = |entry: &DirEntry| entry.file_name().to_string_lossy().ends_with(FOLDER_ENDING);
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(move |entry| !is_of_archive(entry));
    entries.flatten().map(DirEntry::into_path).filter(|path| {
        let name = path.to_str().unwrap_or_default();
        let is_hashed = |stem: &&str| {
            stem.rsplit('.').next().is_some_and(|end| end.len() == HASH_DIGITS && u64::from_str_radix(end, 16).is_ok())
        };
        let blessed = name.strip_suffix(BASELINE_ENDING).filter(|stem| !is_hashed(stem));
        blessed.or(name.strip_suffix(EXPECTATIONS_ENDING)).is_some_and(|capture| !is_capture(capture))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_cannot_lead_out_of_its_folder() {
        let folder = tempfile::tempdir().unwrap();
        let archive = folder.path().join("logs.zip");
        std::fs::write(&archive, "").unwrap();
        let member = Source::memory(&format!("{}/../C:/a?.pcap", archive.display()), Vec::new());
        let expected = folder.path().join("logs.zip.checks/%2E%2E/C%3A/a%3F.pcap.baseline.ron");
        assert_eq!(CompanionPaths::of(&member).unwrap().baseline(None, ""), expected);
    }
}
