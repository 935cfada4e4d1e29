//! What the window remembers from one run to the next.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Arrangement, Place};
use crate::files::{self, FileError};

const VERSION: u32 = 2;
/// Of files, and of filters.
const MOST_RECENT: usize = 10;
const MOST_PLACES: usize = 100;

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
    /// The layout's panels, if the user has opened, closed or moved any.
    pub(in crate::viewer) panels: Option<Arrangement>,
    /// The fields that the list of messages has as columns, as `--fields` names them.
    pub(in crate::viewer) columns: Vec<String>,
    pub(in crate::viewer) hides_appraisals: bool,
    /// Newest first.
    pub(in crate::viewer) recent_filters: Vec<String>,
    pub(in crate::viewer) saved_filters: Vec<SavedFilter>,
    /// Newest first.
    places: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::viewer) struct SavedFilter {
    pub(in crate::viewer) name: String,
    pub(in crate::viewer) text: String,
}

/// A change that a panel or a menu asks for.
#[derive(Clone, Debug)]
pub(in crate::viewer) enum SettingsChange {
    AddColumn(String),
    RemoveColumn(String),
    HideAppraisals(bool),
    UseFilter(String),
    /// It replaces any of the same name.
    SaveFilter(SavedFilter),
    /// By its name.
    DeleteFilter(String),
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
            put_first(&mut self.recent, capture.to_owned(), MOST_RECENT, PathBuf::eq);
        }
    }

    /// Where the user left a capture.
    pub(in crate::viewer) fn place_in(&self, capture: &Path) -> Option<&Place> {
        self.places.iter().find(|place| place.capture == capture)
    }

    pub(in crate::viewer) fn leave(&mut self, place: Place) {
        put_first(&mut self.places, place, MOST_PLACES, |one, other| one.capture == other.capture);
    }

    pub(in crate::viewer) fn apply(&mut self, change: SettingsChange) {
        match change {
            SettingsChange::AddColumn(name) => self.columns.extend((!self.columns.contains(&name)).then_some(name)),
            SettingsChange::RemoveColumn(name) => self.columns.retain(|old| *old != name),
            SettingsChange::HideAppraisals(hides) => self.hides_appraisals = hides,
            SettingsChange::UseFilter(text) => put_first(&mut self.recent_filters, text, MOST_RECENT, String::eq),
            SettingsChange::SaveFilter(filter) => {
                put_first(&mut self.saved_filters, filter, usize::MAX, |one, other| one.name == other.name);
            }
            SettingsChange::DeleteFilter(name) => self.saved_filters.retain(|old| old.name != name),
        }
    }
}

/// Puts an item at the head of a list, in place of any that is the same.
fn put_first<T>(list: &mut Vec<T>, item: T, most: usize, is_same: impl Fn(&T, &T) -> bool) {
    list.retain(|old| !is_same(old, &item));
    list.insert(0, item);
    list.truncate(most);
}

fn file(home: &Path) -> PathBuf {
    home.join("settings.ron")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_2_still_opens() {
        let settings: Settings = files::load_ron(&crate::testing::format_sample("settings-v2.ron"), VERSION).unwrap();

        let place = settings.place_in(Path::new("/captures/a.pcap")).unwrap();
        assert_eq!((place.message, place.pinned.len(), place.looped), (24, 1, Some([10_000_000_000, 12_000_000_000])));
        assert_eq!((&*settings.columns[0], &*settings.saved_filters[0].name), ("fields.guid", "Doors"));
        assert!(settings.hides_appraisals && settings.panels.unwrap().tree().is_some());
    }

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
