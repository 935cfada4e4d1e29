//! Finds the captures in folders and archives, by their content.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use walkdir::WalkDir;

use super::input::{Content, Input, MAX_NESTING, allowance, past_allowance};
use super::notes::{is_notes_name, notes_name};
use super::source::Place;
use super::store::{Spool, Store};
use super::{Error, Source, seven_zip, zip};

/// In one archive, counting those of the archives inside it.
const MAX_MEMBERS: usize = 200_000;

/// Expands files, folders and archives into captures, in a stable order, with what went wrong in its place.
///
/// A file that the user named is always given, so that reading it says what is wrong with it. Within a folder or
/// archive, what is not a capture is left out; if its name promised one, it gives an error that
/// [holds nothing](Error::holds_nothing).
pub(crate) fn discover(paths: &[impl AsRef<Path>]) -> Vec<Result<Source, Error>> {
    let mut search = Search::default();
    for path in paths {
        let (source, before) = (Source::new(path), search.found.len());
        search.named(&source);
        if search.found.len() == before {
            search.found.push(Err(Error::NoCaptures { file: source.to_string() }));
        }
    }
    search.found
}

/// A capture's bytes, with any gzip undone.
pub(crate) fn bytes(source: &Source) -> Result<impl io::Read + use<>, Error> {
    open_one(source)
}

/// Opens a capture, or the only one in a folder or archive.
pub(super) fn open_one(source: &Source) -> Result<Input, Error> {
    let mut search = Search::default();
    if source.path().is_some_and(|path| path.is_dir() || archive_above(path).is_some()) {
        search.named(source);
    } else {
        let input = Input::open(source)?;
        if !matches!(input.content, Content::Zip | Content::SevenZip) {
            return Ok(input);
        }
        search.archive(input, 0);
    }
    let (file, captures) = (source.to_string(), Vec::from_iter(search.found.iter().flatten()));
    match captures[..] {
        [only] => Input::open(only),
        [] => Err(search.found.into_iter().find_map(Result::err).unwrap_or(Error::NoCaptures { file })),
        _ => Err(Error::Several { file, captures: captures.iter().map(ToString::to_string).collect() }),
    }
}

/// The file that a path such as `logs.zip/day/one.pcap` goes through.
fn archive_above(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.exists()).filter(|&above| above != path && above.is_file())
}

fn has_capture_name(name: &str) -> bool {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name).to_ascii_lowercase();
    // macOS puts a `._` twin of each file into the archives that it makes.
    !name.starts_with("._") && [".pcap", ".pcapng"].iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending))
}

#[derive(Default)]
struct Search {
    found: Vec<Result<Source, Error>>,
    spool: Spool,
    /// What is left of the outermost archive's limits.
    bytes_left: u64,
    members_left: usize,
}

impl Search {
    fn named(&mut self, source: &Source) {
        match source.path() {
            Some(path) if path.is_dir() => self.folder(path),
            Some(path) if path.is_file() => self.file(source, 0),
            Some(path) if let Some(archive) = archive_above(path) => self.inside(archive, path),
            // A pipe can be opened only once.
            _ => self.found.push(Ok(source.clone())),
        }
    }

    fn inside(&mut self, archive: &Path, path: &Path) {
        let before = self.found.len();
        self.file(&Source::new(archive), 0);
        let all = self.found.split_off(before);
        let chosen = all.iter().flatten().filter(|member| Path::new(member.name()).starts_with(path));
        self.found
            .extend(chosen.map(|member| Ok(Source { found: Path::new(member.name()) != path, ..member.clone() })));
        if self.found.len() == before {
            let is_relevant = |error: &Error| path.starts_with(error.file());
            let error = all.into_iter().filter_map(Result::err).find(is_relevant);
            self.found.push(Err(error.unwrap_or(Error::Missing { file: path.display().to_string() })));
        }
    }

    fn folder(&mut self, folder: &Path) {
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    self.file(&Source { found: true, ..Source::new(entry.path()) }, 0)
                }
                Ok(_) => {}
                Err(error) => {
                    let name = error.path().unwrap_or(folder).display().to_string();
                    // A link back to a folder above, or a broken one to something else, hides no capture.
                    let cause = error.into_io_error();
                    let cause =
                        cause.filter(|cause| cause.kind() != io::ErrorKind::NotFound || has_capture_name(&name));
                    self.found.extend(cause.map(|cause| Err(Error::io(name, cause))));
                }
            }
        }
    }

    fn file(&mut self, source: &Source, depth: usize) {
        let input = match Input::open(source) {
            Ok(input) => input,
            Err(error) => return self.found.push(Err(error)),
        };
        let file = source.to_string();
        match input.content {
            Content::Zip | Content::SevenZip => self.archive(input, depth),
            content if content == Content::Capture || !source.found => self.found.push(Ok(source.clone())),
            _ if !has_capture_name(&file) => {}
            Content::Empty => self.found.push(Err(Error::Empty { file })),
            _ => self.found.push(Err(Error::NotACapture { file })),
        }
    }

    fn archive(&mut self, mut input: Input, depth: usize) {
        let members = match self.members(&mut input, depth) {
            Ok(members) => members,
            Err(cause) => return self.found.push(Err(Error::unreadable(&input.source, cause))),
        };
        let notes = members.iter().filter(|member| is_notes_name(member.name()));
        let notes: HashMap<_, _> = notes.map(|member| (member.name(), Arc::new(member.clone()))).collect();
        let mut are_captures = Vec::new();
        for member in &members {
            let notes = notes_name(member.name()).and_then(|name| notes.get(&*name)).cloned();
            let member = Source { notes, ..member.clone() };
            match member.place {
                // A look at a member of a 7z means unpacking all before it, so a clear name is believed.
                Place::SevenZip(_) if has_capture_name(member.name()) => self.found.push(Ok(member.clone())),
                Place::SevenZip(_) if is_notes_name(member.name()) => {}
                _ => self.file(&member, depth + 1),
            }
            are_captures.push(matches!(self.found.last(), Some(Ok(last)) if Arc::ptr_eq(&last.name, &member.name)));
        }
        for (member, is_capture) in members.iter().zip(are_captures) {
            if let Place::SevenZip(member) = &member.place {
                member.settle(is_capture);
            }
        }
    }

    fn members(&mut self, input: &mut Input, depth: usize) -> io::Result<Vec<Source>> {
        if depth == MAX_NESTING {
            return Err(io::Error::other(format!("archives are nested past the limit of {MAX_NESTING}")));
        }
        let archive = input.source.clone();
        let store: Store = match &archive.place {
            Place::Stored(store) if !input.is_gzip && store.size().is_some() => store.clone(),
            _ => self.spool.add(input)?,
        };
        let packed = archive.packed.unwrap_or_else(|| archive.size().unwrap_or(input.progress().read));
        if depth == 0 {
            (self.bytes_left, self.members_left) = (allowance(packed), MAX_MEMBERS);
        }
        let members = if input.content == Content::Zip { zip::members(&store) } else { seven_zip::members(&store) }?;
        let too_many = || io::Error::other(format!("its members are past the limit of {MAX_MEMBERS}"));
        self.members_left = self.members_left.checked_sub(members.len()).ok_or_else(too_many)?;
        let sources = members.into_iter().map(|(name, place)| {
            let name = format!("{archive}/{}", name.replace('\\', "/").trim_start_matches('/'));
            Source { found: true, packed: Some(packed), ..Source::at(&name, place) }
        });
        let sources: Vec<_> = sources.collect();
        let size = sources.iter().filter_map(Source::size).fold(0, u64::saturating_add);
        self.bytes_left = self.bytes_left.checked_sub(size).ok_or_else(past_allowance)?;
        Ok(sources)
    }
}
