//! The user's bookmarks and notes on a capture.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::capture::Source;
use crate::files::{self, FileError};
use crate::types::{Cursor, Guid, MessageId, Time, parse_number};

const VERSION: u32 = 1;

/// A note at a moment. One with no text is a bookmark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::viewer) struct Note {
    /// Seconds since the first frame.
    time: f64,
    /// The last message that has arrived, among those of that time.
    #[serde(default)]
    message: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    entity: Option<String>,
    #[serde(default)]
    pub(in crate::viewer) text: String,
}

impl Note {
    pub(in crate::viewer) fn new(cursor: Cursor, entity: Option<Guid>, text: String) -> Self {
        Self {
            time: cursor.time.seconds(),
            message: cursor.message.0,
            entity: entity.map(|guid| guid.to_string()),
            text,
        }
    }

    pub(in crate::viewer) fn cursor(&self) -> Cursor {
        Cursor { time: Time::from_seconds(self.time), message: MessageId(self.message) }
    }

    pub(in crate::viewer) fn entity(&self) -> Option<Guid> {
        self.entity.as_deref().and_then(parse_number).map(Guid)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NotesFile {
    version: u32,
    notes: Vec<Note>,
}

#[derive(Default)]
pub(in crate::viewer) struct Notes {
    /// In cursor order.
    pub(in crate::viewer) all: Vec<Note>,
    /// The file beside the capture, and the file in the user's folder. Notes go to the second if it exists, or if the
    /// first cannot be written.
    places: [Option<PathBuf>; 2],
    /// The changes that are not saved yet, each as the note removed and the note added.
    unsaved: Vec<[Option<Note>; 2]>,
}

impl Notes {
    pub(in crate::viewer) fn of(source: &Source, home: Option<&Path>) -> Self {
        let beside = source.path().filter(|path| path.exists()).map(|path| path.with_added_extension("notes.ron"));
        let name = Path::new(source.name());
        let whole =
            if crate::sample::is(source) { name.into() } else { std::path::absolute(name).unwrap_or(name.into()) };
        let key = crc32fast::hash(whole.as_os_str().as_encoded_bytes());
        let stem = name.file_name().unwrap_or_default().to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "-");
        // Standard input holds a different capture every time, so its notes have no file.
        let own = home.filter(|_| !source.is_pipe()).map(|home| home.join(format!("notes/{stem}-{key:08x}.ron")));
        Self { places: [beside, own], ..Self::default() }
    }

    /// The file that holds the notes, once there is one.
    pub(in crate::viewer) fn file(&self) -> Option<&Path> {
        self.places.iter().rev().flatten().find(|place| place.is_file()).map(PathBuf::as_path)
    }

    pub(in crate::viewer) fn load(&mut self) -> Result<(), FileError> {
        self.all = self
            .file()
            .map_or(Ok(Vec::new()), |file| files::load_ron(file, VERSION).map(|file: NotesFile| file.notes))?;
        self.unsaved.iter().for_each(|change| apply(&mut self.all, change));
        self.all.sort_by_key(Note::cursor);
        Ok(())
    }

    /// Adds, replaces or removes a note. The file is read again first, so edits made elsewhere survive,
    /// and a file that cannot be read is never overwritten. After an error, the change is saved with the next one.
    pub(in crate::viewer) fn change(&mut self, old: Option<Note>, new: Option<Note>) -> Result<(), FileError> {
        let change = [old, new];
        apply(&mut self.all, &change);
        self.unsaved.push(change);
        self.load()?;
        let file = NotesFile { version: VERSION, notes: self.all.clone() };
        let moved = usize::from(self.places[1].as_ref().is_some_and(|own| own.is_file()));
        let mut outcome = Err(FileError::io(Path::new("notes"), "this capture has no place to keep them"));
        for place in self.places[moved..].iter().flatten() {
            outcome = outcome.or_else(|_| files::save_ron(place, &file, VERSION));
        }
        outcome.inspect(|()| self.unsaved.clear())
    }
}

fn apply(notes: &mut Vec<Note>, [old, new]: &[Option<Note>; 2]) {
    if let Some(place) = notes.iter().position(|note| Some(note) == old.as_ref()) {
        notes.remove(place);
    }
    notes.extend(new.clone());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note(seconds: f64, text: &str) -> Option<Note> {
        Some(Note::new(Cursor { time: Time::from_seconds(seconds), message: MessageId(3) }, None, text.into()))
    }

    /// A folder with a capture in it, and a home.
    fn desk() -> (tempfile::TempDir, impl Fn() -> Notes) {
        let folder = tempfile::tempdir().unwrap();
        let capture = folder.path().join("a.pcap");
        let home = folder.path().join("home");
        std::fs::write(&capture, b"bytes").unwrap();
        (folder, move || Notes::of(&Source::new(&capture), Some(&home)))
    }

    fn texts(mut notes: Notes) -> Vec<String> {
        notes.load().unwrap();
        notes.all.into_iter().map(|note| note.text).collect()
    }

    #[test]
    fn version_1_still_opens_and_two_windows_keep_each_others_notes() {
        let (folder, open) = desk();
        std::fs::copy(crate::testing::format_sample("notes-v1.ron"), folder.path().join("a.pcap.notes.ron")).unwrap();
        let [mut one, mut other] = [open(), open()];

        one.change(None, note(20.0, "late")).unwrap();
        other.change(None, note(1.0, "early")).unwrap();

        assert_eq!(texts(open()), ["early", "the door opens", "", "late"]);
        assert_eq!((other.all[1].entity(), other.all[1].cursor().message), (Some(Guid(0x7A9B_4015)), MessageId(22)));
    }

    #[test]
    fn notes_go_to_the_users_folder_if_the_captures_refuses() {
        let (folder, open) = desk();
        // Permissions would not stop root; a folder in the file's place stops anyone.
        std::fs::create_dir(folder.path().join("a.pcap.notes.ron")).unwrap();

        open().change(None, note(1.0, "kept")).unwrap();

        assert!(open().file().unwrap().starts_with(folder.path().join("home")));
        assert_eq!(texts(open()), ["kept"]);
    }

    #[test]
    fn notes_on_a_member_of_an_archive_go_to_the_users_folder() {
        let (folder, _) = desk();
        let open = || Notes::of(&Source::new(folder.path().join("a.pcap/day/b.pcap")), Some(folder.path()));

        open().change(None, note(1.0, "kept")).unwrap();

        assert_eq!(texts(open()), ["kept"]);
    }

    #[test]
    fn a_broken_file_is_left_alone_and_the_note_waits_until_it_is_mended() {
        let (folder, open) = desk();
        let path = folder.path().join("a.pcap.notes.ron");
        let mut notes = open();
        std::fs::write(&path, "(version: 1, notes: [(time: 5, text: \"old\")").unwrap();

        assert!(notes.change(None, note(1.0, "waiting")).is_err());
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + "])").unwrap();
        notes.change(None, note(9.0, "new")).unwrap();

        assert_eq!(texts(open()), ["waiting", "old", "new"]);
    }
}
