//! The members of a tar archive, each of which is a stretch of its bytes.

use std::io::{self, BufReader, Read, SeekFrom};

use tar::{Archive, EntryType, Header};

use super::discover::MAX_MEMBERS;
use super::failure::InputMonitor;
use super::input::Stream;
use super::source::{ArchiveListing, Storage};
use super::store::Store;

pub(super) const BLOCK: usize = 512;
/// The `tar` crate reads a member's name into memory whatever its length, so the headers need a limit.
const MAX_HEADERS: u64 = 256 << 20;

#[derive(Clone)]
pub(super) struct Member {
    archive: Store,
    /// The archive's size when the members were listed.
    archive_size: u64,
    start: u64,
    pub(super) size: u64,
    /// Whether the archive ends before the member does.
    is_cut: bool,
}

/// The oldest form of tar has no magic number, so a header is known by its checksum.
pub(super) fn is_header(head: &[u8]) -> bool {
    let Some(block) = head.get(..BLOCK) else { return false };
    let stated = Header::from_byte_slice(block);
    let mut summed = stated.clone();
    summed.set_cksum();
    stated.cksum().is_ok_and(|stated| summed.cksum().is_ok_and(|summed| summed == stated))
}

/// The files of the archive in order of name, as far as it can be read.
pub(super) fn list(archive: &Store) -> io::Result<ArchiveListing> {
    let monitor = InputMonitor::default();
    let file = BufReader::with_capacity(BLOCK, monitor.watch(archive.open()?));
    let mut listing = ArchiveListing::default();
    listing.damage = add_members(archive, HeaderLimiter { file, bytes_left: MAX_HEADERS }, &mut listing.members).err();
    if monitor.has_ended() && listing.damage.is_some() {
        listing.damage = Some(io::ErrorKind::UnexpectedEof.into());
    }
    listing.members.sort_by(|a, b| a.0.cmp(&b.0));
    monitor.error().map_or(Ok(listing), Err)
}

fn add_members(archive: &Store, file: impl Read + io::Seek, members: &mut Vec<(String, Storage)>) -> io::Result<()> {
    let archive_size = archive.size().unwrap_or(0);
    let mut tar = Archive::new(file);
    // Archives that are joined with `cat` have zeros between them.
    tar.set_ignore_zeros(true);
    for entry in tar.entries_with_seek()? {
        let entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./").to_owned();
        let start = entry.raw_file_position();
        let size = entry.size().min(archive_size.saturating_sub(start));
        let is_cut = size < entry.size();
        match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous => {
                members
                    .push((name, Storage::Tar(Member { archive: archive.clone(), archive_size, start, size, is_cut })));
                if is_cut {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            EntryType::Link | EntryType::Symlink => members.push((name, Storage::LINK)),
            EntryType::GNUSparse => {
                members.push((name, Storage::Unread("it is stored as a sparse file; unpack it first")))
            }
            _ => {}
        }
        if members.len() > MAX_MEMBERS {
            break;
        }
    }
    Ok(())
}

/// Bounds what is read of the archive. The members' own bytes are passed by seeking, and do not count.
struct HeaderLimiter<R> {
    file: R,
    bytes_left: u64,
}

impl<R: Read> Read for HeaderLimiter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let too_many = || io::Error::other(format!("its headers are past the limit of {} MB", MAX_HEADERS >> 20));
        self.bytes_left = self.bytes_left.checked_sub(count as u64).ok_or_else(too_many)?;
        Ok(count)
    }
}

impl<R: io::Seek> io::Seek for HeaderLimiter<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

impl Member {
    pub(super) fn has_shrunk(&self) -> bool {
        self.archive.size().is_some_and(|size| size < self.archive_size)
    }

    pub(super) fn open(&self) -> io::Result<Stream> {
        let mut archive = self.archive.open()?;
        archive.seek(SeekFrom::Start(self.start))?;
        let bytes = archive.take(self.size);
        Ok(if self.is_cut { Box::new(bytes.chain(Cut)) } else { Box::new(bytes) })
    }
}

struct Cut;

impl Read for Cut {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the tar archive is cut short"))
    }
}
