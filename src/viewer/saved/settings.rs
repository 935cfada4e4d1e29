//! What the window remembers from one run to the next.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{self, FileError};

const VERSION: u32 = 1;
const MOST_RECENT: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::viewer) enum ThemeChoice {
    #[default]
    System,
    Dark,
    Light,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::viewer) struct Settings {
    version: u32,
    pub(in crate::viewer) theme: ThemeChoice,
    /// As `--layout` takes it.
    pub(in crate::viewer) layout: Option<String>,
    pub(in crate::viewer) game_folder: Option<PathBuf>,
    /// Newest first.
    pub(in crate::viewer) recent: Vec<PathBuf>,
}

impl Settings {
    pub(in crate::viewer) fn load(home: Option<&Path>) -> Result<Self, FileError> {
        home.map(file).filter(|file| file.is_file()).map_or(Ok(Self::default()), |file| files::load_ron(&file, VERSION))
    }

    /// Makes a change here and in the file. The file is read first, as another window may have written it,
    /// and one that cannot be read is left alone.
    pub(in crate::viewer) fn change(
        &mut self,
        home: Option<&Path>,
        change: impl Fn(&mut Self),
    ) -> Result<(), FileError> {
        change(self);
        let Some(file) = home.map(file) else { return Ok(()) };
        let mut saved = Self { version: VERSION, ..Self::load(home)? };
        change(&mut saved);
        files::save_ron(&file, &saved, VERSION)
    }

    pub(in crate::viewer) fn remember(&mut self, capture: &Path) {
        // RON cannot hold a path that is not Unicode.
        if capture.to_str().is_some() {
            self.recent.retain(|old| old != capture);
            self.recent.insert(0, capture.to_owned());
            self.recent.truncate(MOST_RECENT);
        }
    }
}

fn file(home: &Path) -> PathBuf {
    home.join("settings.ron")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_still_opens_and_two_windows_keep_each_others_changes() {
        let home = tempfile::tempdir().unwrap();
        std::fs::copy(crate::testing::format_sample("settings-v1.ron"), file(home.path())).unwrap();
        let home = Some(home.path());
        let [mut one, mut other] = [(); 2].map(|()| Settings::load(home).unwrap());

        one.change(home, |settings| settings.remember(Path::new("b.pcap"))).unwrap();
        other.change(home, |settings| settings.layout = Some("3d".into())).unwrap();

        let saved = Settings::load(home).unwrap();
        assert_eq!((saved.theme, saved.layout.as_deref()), (ThemeChoice::Light, Some("3d")));
        assert_eq!(saved.recent, ["b.pcap", "a.pcap"].map(PathBuf::from));
        assert_eq!(saved.game_folder, Some("C:\\Turbine\\Asheron's Call".into()));
    }
}
