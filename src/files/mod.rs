//! Files that users keep: versioned RON, read forgivingly. All that the program writes goes through [`output`].

pub(crate) mod lines;
pub(crate) mod output;
mod ron_stream;

use std::path::{Path, PathBuf};

pub(crate) use ron_stream::{Peeked, RonStream};
use serde::de::DeserializeOwned;

/// A kept file that cannot be used. It names the file, and the line and column of a mistake.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum FileError {
    #[error("{file}: {cause}")]
    Io { file: String, cause: String },
    #[error("{file}:{line}:{column}: {cause}")]
    Syntax { file: String, line: usize, column: usize, cause: String },
    #[error("{file} has format version {found}, from a newer acreplay; this one reads up to version {known}")]
    Newer { file: String, found: u32, known: u32 },
}

impl FileError {
    pub(crate) fn io(path: &Path, cause: impl ToString) -> Self {
        Self::Io { file: path.display().to_string(), cause: cause.to_string() }
    }
}

/// Reads a hand-edited file: UTF-8, UTF-16 with a byte-order mark, or else Windows-1252.
pub(crate) fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = std::fs::read(path).map_err(|cause| FileError::io(path, cause))?;
    Ok(decode_text(&bytes))
}

/// The text of a hand-edited file's bytes.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    let text = encoding.decode(bytes).0;
    // A comment runs to a line feed, so one in a file with lone carriage returns would swallow it all.
    if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") }
}

/// The RON dialect of every kept file: `Some` may be left out.
pub(crate) fn ron_options() -> ron::Options {
    ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME)
}

/// Parses a file whose first field is `version`, refusing one above `known`.
pub(crate) fn parse_ron<T: DeserializeOwned>(file: &str, text: &str, known: u32) -> Result<T, FileError> {
    if let Some(found) = stated_version(text).filter(|&found| found > known) {
        return Err(FileError::Newer { file: file.to_owned(), found, known });
    }
    ron_options().from_str(text).map_err(|error| FileError::Syntax {
        file: file.to_owned(),
        line: error.span.start.line,
        column: error.span.start.col,
        cause: if text.trim().is_empty() { "the file is empty".to_owned() } else { describe_mistake(&error.code) },
    })
}

fn describe_mistake(error: &ron::Error) -> String {
    match error {
        ron::Error::ExceededRecursionLimit => "brackets nest too deep".to_owned(),
        ron::Error::Eof => "the file is cut short".to_owned(),
        other => other.to_string(),
    }
}

/// Reads and parses a kept file.
pub(crate) fn load_ron<T: DeserializeOwned>(path: &Path, known: u32) -> Result<T, FileError> {
    parse_ron(&path.display().to_string(), &read_text(path)?, known)
}

/// Finds the top-level `version` without reading past it, as the rest may be in an unknown form.
pub(crate) fn stated_version(text: &str) -> Option<u32> {
    struct Probe<'a>(&'a mut Option<u32>);

    #[derive(serde::Deserialize)]
    #[serde(field_identifier, rename_all = "lowercase")]
    enum Key {
        Version,
        #[serde(other)]
        Other,
    }

    impl<'de> serde::de::Visitor<'de> for Probe<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a struct")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while let Some(key) = map.next_key()? {
                if let Key::Version = key {
                    *self.0 = Some(map.next_value()?);
                    break;
                }
                map.next_value::<serde::de::IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut version = None;
    let mut reader = ron::Deserializer::from_str(text).ok()?;
    // Stopping early is an error to the parser, and of no interest here.
    let _ = serde::Deserializer::deserialize_struct(&mut reader, "", &["version"], Probe(&mut version));
    version
}

/// Saves a kept file, unless the one in its place is from a newer version.
pub(crate) fn save_versioned(path: &Path, text: &str, known: u32) -> Result<(), FileError> {
    let old = if output::is_stream(path) { None } else { read_text(path).ok() };
    if let Some(found) = old.and_then(|old| stated_version(&old)).filter(|&found| found > known) {
        return Err(FileError::Newer { file: path.display().to_string(), found, known });
    }
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| output::write(path, |file| file.write_all(text.as_bytes())))
        .map_err(|cause| FileError::io(path, cause))
}

/// Saves a value as a kept file, with each item of a top-level list on a line of its own.
pub(crate) fn save_ron(path: &Path, value: &impl serde::Serialize, known: u32) -> Result<(), FileError> {
    let style = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n");
    let text = ron_options().to_string_pretty(value, style).map_err(|cause| FileError::io(path, cause))?;
    save_versioned(path, &(text + "\n"), known)
}

/// Where the user's settings, layouts and notes live: `ACREPLAY_HOME`, or the platform's data folder.
pub(crate) fn user_folder() -> Option<PathBuf> {
    std::env::var_os("ACREPLAY_HOME").map(PathBuf::from).or_else(|| Some(dirs::data_dir()?.join("acreplay")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Kept {
        version: u32,
        name: Option<String>,
    }

    #[test]
    fn a_windows_editor_does_no_harm() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept.ron");
        let text = "\u{FEFF}// note\r\n(\r\n version: 1,\r\n name: \"é\",\r\n)\r\n";
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16, b"(version: 1, name: \"\xE9\")"] {
            std::fs::write(&path, bytes).unwrap();
            assert_eq!(load_ron(&path, 1), Ok(Kept { version: 1, name: Some("é".into()) }));
        }
    }

    #[test]
    fn a_mistake_names_its_line() {
        let error = parse_ron::<Kept>("a.ron", "(\n version: 1,\n name: 5)", 1).unwrap_err();
        assert!(error.to_string().starts_with("a.ron:3:"), "{error}");
    }

    #[test]
    fn a_newer_file_is_neither_read_nor_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept.ron");
        let newer = "(other: [1], version: 2, name: ???)";
        std::fs::write(&path, newer).unwrap();
        assert!(matches!(load_ron::<Kept>(&path, 1), Err(FileError::Newer { found: 2, .. })));
        assert!(matches!(save_versioned(&path, "(version: 1)", 1), Err(FileError::Newer { .. })));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), newer);
    }
}
