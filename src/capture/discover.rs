//! Finds the captures in folders and archives, by their content.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::content::{Archive, Content};
use super::failure::{is_cut, is_damage, refusal};
use super::input::{Input, MAX_NESTING, past_size_limit, unpacked_size_limit};
use super::logs::LogKind;
use super::notes::{is_notes_name, notes_name};
use super::source::{ArchiveListing, Storage};
use super::store::{Spool, Store};
use super::{Error, Source, names, ring, seven_zip, tar, zip};

/// In one archive, counting those of the archives inside it.
pub(super) const MAX_MEMBERS: usize = 200_000;
const MESSAGE_LOG: &str =
    "it is a log of whole messages, which may be an export of a capture beside it; to read it, name it";

/// Expands files, folders and archives into captures, in a stable order, with what went wrong in its place.
///
/// A file that the user named is always given, so that reading it says what is wrong with it. Within a folder or
/// archive, what is not a capture is left out; if it looks as if it might hold one, it gives an error that
/// [can be passed over](Error::can_be_passed_over).
pub(crate) fn discover(paths: &[impl AsRef<Path>]) -> Vec<Result<Source, Error>> {
    let mut search = CaptureSearch::default();
    for path in paths {
        let source = Source::new(path);
        let before = search.found.len();
        search.named(&source);
        if search.found.len() == before {
            search.found.push(Err(Error::NoCaptures { file: source.to_string() }));
        }
    }
    search.found
}

/// A capture's bytes, with any compression undone. [`is_damage`] sorts the errors of reading them.
pub(crate) fn bytes(source: &Source) -> Result<impl io::Read + use<>, Error> {
    open_one(source)
}

/// The only capture in a file, folder or archive, and what was passed over beside it. A pipe is not looked into.
pub(crate) fn only_capture(source: &Source) -> Result<(Source, Vec<Error>), Error> {
    let mut search = CaptureSearch::default();
    search.named(source);
    search.only_capture(source)
}

/// Opens a capture, or the only one in a folder or archive.
pub(super) fn open_one(source: &Source) -> Result<Input, Error> {
    let mut search = CaptureSearch::default();
    if source.path().is_some_and(|path| path.is_dir() || archive_above(path).is_some()) {
        search.named(source);
    } else {
        let input = Input::open(source)?;
        let Content::Archive(kind) = input.content else { return input.not_read().map_or(Ok(input), Err) };
        search.archive(input, kind, 0);
    }
    let input = Input::open(&search.only_capture(source)?.0)?;
    input.not_read().map_or(Ok(input), Err)
}

/// The file that a path such as `logs.zip/day/one.pcap` goes through.
fn archive_above(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.exists()).filter(|&above| above != path && above.is_file())
}

#[derive(Default)]
struct CaptureSearch {
    found: Vec<Result<Source, Error>>,
    /// The member of an archive that the user asked for: by its path, or by naming an archive that has no other.
    named_member: Option<PathBuf>,
    spool: Spool,
    /// What is left of the outermost archive's limits.
    bytes_left: u64,
    members_left: usize,
}

impl CaptureSearch {
    /// The files of a ring buffer count as one capture.
    fn only_capture(self, searched: &Source) -> Result<(Source, Vec<Error>), Error> {
        let file = searched.to_string();
        let mut captures = ring::join(self.found.iter().flatten().cloned().collect());
        if captures.len() > 1 {
            return Err(Error::Several { file, captures: captures.iter().map(ToString::to_string).collect() });
        }
        let errors = self.found.into_iter().filter_map(Result::err);
        let (passed_over, failed): (Vec<_>, Vec<_>) = errors.partition(Error::can_be_passed_over);
        match (captures.pop(), failed.into_iter().next()) {
            (Some(only), None) => Ok((only, passed_over)),
            // What could not be read may be the capture that was meant.
            (Some(other), Some(Error::Unreadable { file, cause })) => Err(Error::unreadable(
                file,
                format!("{cause}\n  to open the capture that can be read, name it: {other}"),
            )),
            (Some(only), Some(missing)) => Ok((only, passed_over.into_iter().chain([missing]).collect())),
            (None, failure) => Err(failure.or(passed_over.into_iter().next()).unwrap_or(Error::NoCaptures { file })),
        }
    }

    /// Adds what a path from the user stands for.
    fn named(&mut self, source: &Source) {
        self.named_member = None;
        match source.path() {
            Some(path) if path.is_dir() => self.folder(path),
            Some(path) if path.is_file() => self.file(source, 0),
            Some(path) if let Some(archive) = archive_above(path) => self.inside(archive, path),
            None if !source.is_pipe() => self.file(source, 0),
            // A pipe can be opened only once.
            _ => self.found.push(Ok(source.clone())),
        }
    }

    /// Adds the members of an archive that lie at or under a path.
    fn inside(&mut self, archive: &Path, path: &Path) {
        let before = self.found.len();
        self.named_member = Some(path.to_owned());
        self.file(&Source::new(archive), 0);
        let all = self.found.split_off(before);
        for entry in &all {
            match entry {
                Ok(member) if Path::new(member.name()).starts_with(path) => {
                    self.found.push(Ok(Source { found: Path::new(member.name()) != path, ..member.clone() }));
                }
                Err(error) if Path::new(error.file()).starts_with(path) && Path::new(error.file()) != path => {
                    self.found.push(Err(error.clone()));
                }
                _ => {}
            }
        }
        if self.found.len() > before {
            return;
        }
        let ring = ring::among(all.iter().flatten().cloned(), path);
        let error = all.into_iter().filter_map(Result::err).find(|error| path.starts_with(error.file()));
        self.found.push(ring.ok_or_else(|| error.unwrap_or(Error::Missing { file: path.display().to_string() })));
    }

    fn folder(&mut self, folder: &Path) {
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    self.file(&Source { found: true, ..Source::file(entry.path()) }, 0)
                }
                Ok(_) => {}
                Err(error) => {
                    let name = error.path().unwrap_or(folder).display().to_string();
                    // A link that loops is ignored, and so is a broken one unless it is named like a capture.
                    let cause = error.into_io_error();
                    let cause = cause
                        .filter(|cause| cause.kind() != io::ErrorKind::NotFound || names::may_hold_captures(&name));
                    self.found.extend(cause.map(|cause| Err(Error::io(name, cause))));
                }
            }
        }
    }

    fn is_named(&self, source: &Source) -> bool {
        !source.found || self.named_member.as_deref() == Some(Path::new(source.name()))
    }

    fn file(&mut self, source: &Source, depth: usize) {
        let input = match Input::open(source) {
            Ok(input) => input,
            Err(error) => return self.found.push(Err(error)),
        };
        let file = source.to_string();
        match input.content {
            Content::Archive(kind) => self.archive(input, kind, depth),
            _ if !source.found => self.found.push(Ok(source.clone())),
            Content::Log(LogKind::Messages) if !self.is_named(source) => {
                self.found.push(Err(Error::not_read(file, MESSAGE_LOG)));
            }
            Content::Capture | Content::Log(_) => self.found.push(Ok(source.clone())),
            Content::Empty if !names::may_hold_captures(&file) => {}
            _ if let Some(error) = input.not_read() => self.found.push(Err(error)),
            Content::Empty => self.found.push(Err(Error::Empty { file })),
            _ if names::is_capture(&file) => self.found.push(Err(Error::NotACapture { file })),
            _ => {}
        }
    }

    fn archive(&mut self, mut input: Input, kind: Archive, depth: usize) {
        let archive = input.source.clone();
        let (members, damage) = match self.members(&mut input, kind, depth) {
            Ok(listed) => listed,
            Err(cause) if is_damage(&cause) && names::is_split(archive.name()) => {
                return self.found.push(Err(match archive.found {
                    true => Error::not_read(&archive, names::SPLIT),
                    false => Error::unreadable(&archive, names::SPLIT),
                }));
            }
            Err(cause) => return self.found.push(Err(Error::unreadable(&archive, cause))),
        };
        if let [only] = &members[..]
            && self.is_named(&archive)
            && self.named_member.as_deref().is_none_or(|named| named == Path::new(archive.name()))
        {
            self.named_member = Some(only.name().into());
        }
        let notes = members.iter().filter(|member| is_notes_name(member.name()));
        let notes: HashMap<_, _> = notes.map(|member| (member.name(), Arc::new(member.clone()))).collect();
        let mut are_captures = Vec::new();
        for member in &members {
            let notes = notes_name(member.name()).and_then(|name| notes.get(&*name)).cloned();
            let member = Source { notes, ..member.clone() };
            match member.storage {
                // To look into a member of a 7z, all before it must be unpacked. So a capture's name is trusted.
                Storage::SevenZip(_) if names::is_capture(member.name()) => self.found.push(Ok(member.clone())),
                Storage::SevenZip(_) if is_notes_name(member.name()) => {}
                _ => self.file(&member, depth + 1),
            }
            are_captures.push(matches!(self.found.last(), Some(Ok(last)) if Arc::ptr_eq(&last.name, &member.name)));
        }
        for (member, is_capture) in members.iter().zip(are_captures) {
            if let Storage::SevenZip(member) = &member.storage {
                member.end_search(is_capture);
            }
        }
        self.found.extend(damage.map(|cause| {
            Err(match is_cut(&cause) {
                true if names::is_split(archive.name()) => Error::not_read(&archive, names::SPLIT),
                true => {
                    Error::not_read(&archive, "its end is missing, with any members that were there; copy it again")
                }
                false => Error::unreadable(&archive, format!("the tar archive is damaged ({cause})")),
            })
        }));
    }

    /// The members, and the damage that may hide more. Only a tar can be read in part.
    fn members(
        &mut self,
        input: &mut Input,
        kind: Archive,
        depth: usize,
    ) -> io::Result<(Vec<Source>, Option<io::Error>)> {
        if depth == MAX_NESTING {
            return Err(refusal(format!("archives are nested past the limit of {MAX_NESTING}")));
        }
        let archive = input.source.clone();
        let (store, outer_damage) = self.store(input, depth)?;
        let packed = archive.packed.unwrap_or_else(|| archive.size().unwrap_or(input.progress().read));
        if depth == 0 {
            self.bytes_left = unpacked_size_limit(packed);
            self.members_left = MAX_MEMBERS;
        }
        let ArchiveListing { members, damage } = match (kind, outer_damage) {
            (Archive::Tar, None) => tar::list(&store)?,
            (Archive::Tar, damage) => ArchiveListing { damage, ..tar::list(&store)? },
            (_, Some(damage)) => return Err(damage),
            (Archive::Zip, None) => zip::list(&store)?,
            (Archive::SevenZip, None) => seven_zip::list(&store)?,
        };
        let too_many = || refusal(format!("its members are past the limit of {MAX_MEMBERS}"));
        self.members_left = self.members_left.checked_sub(members.len()).ok_or_else(too_many)?;
        let sources = members.into_iter().map(|(name, storage)| {
            let name = format!("{archive}/{}", name.replace('\\', "/").trim_start_matches('/'));
            Source { found: true, packed: Some(packed), ..Source::at(&name, storage) }
        });
        let sources: Vec<_> = sources.collect();
        // A tar does not compress, so its members were counted with the tar's own size.
        if kind != Archive::Tar {
            self.spend(sources.iter().filter_map(Source::size).fold(0, u64::saturating_add))?;
        }
        Ok((sources, damage))
    }

    /// The archive in a form that can be read from any offset, and the damage that ended it early.
    fn store(&mut self, input: &mut Input, depth: usize) -> io::Result<(Store, Option<io::Error>)> {
        match &input.source.storage {
            Storage::Stored(store) if !input.is_compressed && store.size().is_some() => Ok((store.clone(), None)),
            _ if depth == 0 || !input.is_compressed => self.spool.add(input),
            // The outer archive counted only its compressed size against the limit.
            _ => {
                let (store, damage) = self.spool.add(&mut input.take(self.bytes_left.saturating_add(1)))?;
                self.spend(store.size().unwrap_or(0)).inspect_err(|_| self.bytes_left = 0)?;
                Ok((store, damage))
            }
        }
    }

    fn spend(&mut self, bytes: u64) -> io::Result<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(past_size_limit)?;
        Ok(())
    }
}
