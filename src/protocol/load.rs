//! Where schema files come from: the binary, and a user's folder on top of it.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::compile::{Rank, SchemaSource, compile};
use super::{Error, Schema};
use crate::files::{self, FileError};

macro_rules! embed {
    ($($topic:literal)*) => { &[$(($topic, include_str!(concat!("schema/", $topic, ".ron")))),*] };
}

/// Each file's name without its extension, and its text.
pub(super) const BUILT_IN: &[(&str, &str)] = embed! {
    "admin" "allegiance" "appraisal" "behavior" "character" "chat" "chess" "combat" "effects" "errors" "fellowship"
    "game.interactions" "housing" "inventory" "login" "magic" "movement" "objects" "options" "patching" "properties"
    "property_keys" "trade"
};

impl Schema {
    /// The newest version of the schema language.
    pub(crate) const VERSION: u32 = 1;

    /// The schema embedded in the program. It is compiled once.
    pub fn builtin() -> Arc<Self> {
        Arc::clone(Self::builtin_ref())
    }

    /// The built-in schema without a clone of its `Arc`, whose count threads would contend for at every message.
    pub(super) fn builtin_ref() -> &'static Arc<Self> {
        static SCHEMA: LazyLock<Arc<Schema>> =
            LazyLock::new(|| Schema::with(Vec::new()).expect("the tests compile the embedded schema"));
        &SCHEMA
    }

    /// The built-in schema with the `.ron` files of `folder` on top.
    ///
    /// A file stands in for the built-in one of its name. Any other adds its definitions, or replaces single ones.
    pub fn load(folder: impl AsRef<Path>) -> Result<Arc<Self>, Error> {
        Ok(Self::read_folder(folder.as_ref())?)
    }

    fn read_folder(folder: &Path) -> Result<Arc<Self>, FileError> {
        let mut sources = Vec::new();
        let unreadable = |cause| FileError::io(folder, format!("the schema folder cannot be read: {cause}"));
        for entry in std::fs::read_dir(folder).map_err(unreadable)? {
            let path = entry.map_err(unreadable)?.path();
            let topic = path.file_stem().unwrap_or_default().to_string_lossy();
            // Editors and macOS leave hidden files beside the real ones.
            if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ron")) && !topic.starts_with('.') {
                sources.push(SchemaSource::of_user(path.display().to_string(), &topic, files::read_text(&path)?));
            }
        }
        if sources.is_empty() {
            return Err(FileError::io(folder, "the folder holds no schema file (*.ron)"));
        }
        Self::with(sources)
    }

    /// [`Self::load`] if there is a folder, and else [`Self::builtin`].
    pub(crate) fn load_or_builtin(folder: Option<&Path>) -> Result<Arc<Self>, FileError> {
        folder.map_or_else(|| Ok(Self::builtin()), Self::read_folder)
    }

    pub(super) fn with(mut sources: Vec<SchemaSource>) -> Result<Arc<Self>, FileError> {
        for &(topic, text) in BUILT_IN {
            if !sources.iter().any(|source| source.topic == topic) {
                let file = format!("built-in {topic}.ron");
                sources.push(SchemaSource { file, topic: topic.to_owned(), text: text.into(), rank: Rank::BuiltIn });
            }
        }
        sources.sort_by(|a, b| (a.rank, &a.file).cmp(&(b.rank, &b.file)));
        compile(&sources).map(Arc::new)
    }

    /// A schema of these files and no built-in ones, which compiles many times quicker.
    ///
    /// A text that starts with `// kinds` is a file of interaction kinds.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn of_only<'a>(texts: impl Iterator<Item = &'a str>) -> Result<Arc<Self>, FileError> {
        let source = |(number, text): (usize, &str)| {
            let topic = if text.starts_with("// kinds") { "only.interactions" } else { "only" };
            SchemaSource::of_user(format!("{number}.ron"), topic, text.to_owned())
        };
        compile(&Vec::from_iter(texts.enumerate().map(source))).map(Arc::new)
    }

    /// The name and text of each embedded file.
    pub(crate) fn builtin_files() -> impl Iterator<Item = (String, &'static str)> {
        BUILT_IN.iter().map(|&(topic, text)| (format!("{topic}.ron"), text))
    }
}

impl SchemaSource {
    pub(super) fn of_user(file: String, topic: &str, text: String) -> Self {
        let topic = topic.to_lowercase();
        let rank = if BUILT_IN.iter().any(|known| known.0 == topic) { Rank::Copy } else { Rank::Extra };
        let source = Self { file, topic, text: text.into(), rank };
        // The kinds of an exported folder must bear with edits to its messages, as the built-in ones do.
        let is_copy = |known: &(&str, &str)| known.0 == source.topic && known.1.lines().eq(source.text.lines());
        if source.holds_kinds() && BUILT_IN.iter().any(is_copy) {
            Self { rank: Rank::BuiltIn, ..source }
        } else {
            source
        }
    }
}
