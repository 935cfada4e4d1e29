//! The files of a Wireshark ring buffer, read as one capture.
//!
//! Told to write `run.pcapng`, Wireshark writes `run_00001_20260101120000.pcapng` and so on, or puts the time first.
//! The whole goes by the name that Wireshark was given, or by `run_*.pcapng` if a file has that name.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::content::Content;
use super::failure::{is_damage, refusal};
use super::input::Input;
use super::names::without_compression;
use super::source::Storage;
use super::{Error, Source};

#[derive(Clone)]
pub(super) struct Ring {
    /// In the order of recording.
    files: Arc<[Source]>,
}

/// The parts of the path of one file of a ring.
struct FileName<'a> {
    stem: &'a str,
    /// With its dot.
    ending: &'a str,
    /// The time and the number. Numbers start again with each recording, so the time comes first.
    order: (&'a str, &'a str),
}

impl<'a> FileName<'a> {
    fn parse(path: &'a str) -> Option<Self> {
        let path = without_compression(path);
        let (rest, last) = path.rsplit_once('_')?;
        let (stem, first) = rest.rsplit_once('_')?;
        let (second, ending) = last.split_at(last.find('.').unwrap_or(last.len()));
        let order = if first.len() > second.len() { (first, second) } else { (second, first) };
        let is_number = |text: &str, digits| text.len() == digits && text.bytes().all(|byte| byte.is_ascii_digit());
        (is_number(order.0, 14) && is_number(order.1, 5) && !ending.contains(['/', '\\'])).then_some(Self {
            stem,
            ending,
            order,
        })
    }

    fn ring_names(&self) -> [String; 2] {
        ["", "_*"].map(|mark| format!("{}{mark}{}", self.stem, self.ending))
    }

    fn is_of(&self, ring: &Path) -> bool {
        self.ring_names().iter().any(|name| Path::new(name) == ring)
    }
}

fn order(file: &Source) -> Option<(&str, &str)> {
    FileName::parse(file.name()).map(|name| name.order)
}

fn source_of(name: &str, mut files: Vec<Source>) -> Option<Source> {
    files.sort_by(|a, b| order(a).cmp(&order(b)));
    // A file can lie beside its compressed copy.
    files.dedup_by(|a, b| order(a) == order(b));
    let packed = files.first()?.packed;
    Some(Source { packed, ..Source::at(name, Storage::Ring(Ring { files: files.into() })) })
}

/// The ring of this name among some files.
pub(super) fn among(files: impl Iterator<Item = Source>, ring: &Path) -> Option<Source> {
    let files = files.filter(|file| FileName::parse(file.name()).is_some_and(|name| name.is_of(ring)));
    source_of(&ring.to_string_lossy(), files.collect())
}

/// The ring of this name in its folder.
pub(super) fn on_disk(ring: &Path) -> Option<Source> {
    let folder = ring.parent()?;
    let entries = std::fs::read_dir(Path::new(".").join(folder)).ok()?;
    among(entries.flatten().map(|entry| Source::file(&folder.join(entry.file_name()))), ring)
}

/// Puts each ring of two files or more in the place of its files, after the other captures.
pub(super) fn join(captures: Vec<Source>) -> Vec<Source> {
    let taken: HashSet<Arc<str>> = captures.iter().map(|capture| capture.name.clone()).collect();
    let mut rings = BTreeMap::<_, Vec<Source>>::new();
    let mut joined = Vec::new();
    for capture in captures {
        match FileName::parse(capture.name()).map(|name| name.ring_names()) {
            Some(names) => rings.entry(names).or_default().push(capture),
            None => joined.push(capture),
        }
    }
    for ([plain, starred], files) in rings {
        let is_taken = taken.contains(plain.as_str()) || Path::new(&plain).exists();
        match files.len() {
            1 => joined.extend(files),
            _ => joined.extend(source_of(if is_taken { &starred } else { &plain }, files)),
        }
    }
    joined
}

/// A sentence for each ring that these captures are files of, which says how to open it whole.
pub(crate) fn ring_hints<'a>(captures: impl Iterator<Item = &'a Source>) -> Vec<String> {
    let mut files = Vec::from_iter(captures.filter(|capture| order(capture).is_some()).cloned());
    if let [only] = &files[..]
        && let Some(name) = FileName::parse(only.name())
        && let Some(Source { storage: Storage::Ring(ring), .. }) = on_disk(Path::new(&name.ring_names()[1]))
    {
        files = ring.files.to_vec();
    }
    let hint = |whole: Source| {
        let Storage::Ring(ring) = &whole.storage else { return None };
        let first = &ring.files[0];
        let others = ring.files.len() - 1;
        let name = if whole.name.contains('*') { format!("\"{whole}\"") } else { whole.to_string() };
        Some(format!(
            "{first} and {others} more are files of one ring buffer; to read them as one capture, open {name}"
        ))
    };
    join(files).into_iter().filter_map(hint).collect()
}

impl Ring {
    pub(super) fn files(&self) -> &[Source] {
        &self.files
    }

    pub(super) fn size(&self) -> u64 {
        self.files.iter().filter_map(Source::size).fold(0, u64::saturating_add)
    }

    pub(super) fn open(&self, name: &str) -> impl Read + Send + use<> {
        RingReader { name: name.to_owned(), current: None, waiting: self.files.iter().cloned().collect() }
    }
}

/// Reads the files one after another. Captures that are joined so are a valid capture.
struct RingReader {
    name: String,
    current: Option<Input>,
    waiting: VecDeque<Source>,
}

impl RingReader {
    /// Looks for files that the recorder has begun since the ring was listed.
    fn find_later_files(&mut self) {
        if let Some(current) = self.current.as_ref().filter(|current| current.source.path().is_some())
            && let Some(Source { storage: Storage::Ring(ring), .. }) = on_disk(Path::new(&self.name))
        {
            self.waiting.extend(ring.files.iter().filter(|file| order(file) > order(&current.source)).cloned());
        }
    }

    fn read_current(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(current) = &mut self.current else { return Ok(0) };
        match current.read(buffer) {
            // Damage would end the reading, and the later files would be lost without a word.
            Err(cause) if !is_damage(&cause) || !self.waiting.is_empty() => {
                Err(refusal(Error::unreadable(&current.source, cause).to_string()))
            }
            result => result,
        }
    }
}

impl Read for RingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.read_current(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(next) = self.waiting.pop_front() else {
                self.find_later_files();
                if self.waiting.is_empty() {
                    return Ok(0);
                }
                // The current file may have grown before the next was begun.
                continue;
            };
            let input = Input::open(&next).map_err(|error| refusal(error.to_string()))?;
            if !matches!(input.content, Content::Capture | Content::Empty) {
                return Err(refusal(Error::NotACapture { file: next.to_string() }.to_string()));
            }
            self.current = Some(input);
        }
    }
}
