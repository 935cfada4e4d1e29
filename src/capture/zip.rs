//! The members of a zip archive, each of which opens by itself.

use std::io::{self, BufReader, Read, SeekFrom};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::compression::{Compression, CrcChecked};
use super::failure::InputMonitor;
use super::input::Stream;
use super::source::{ArchiveListing, Storage};
use super::store::Store;

#[derive(Clone)]
pub(super) struct Member {
    archive: Store,
    /// The archive's size when the members were listed.
    archive_size: u64,
    start: u64,
    packed: u64,
    pub(super) size: u64,
    crc: u32,
    method: CompressionMethod,
    encrypted: bool,
}

/// The files of the archive, in order of name.
pub(super) fn list(archive: &Store) -> io::Result<ArchiveListing> {
    let monitor = InputMonitor::default();
    let members = members(archive, BufReader::new(monitor.watch(archive.open()?)));
    Ok(ArchiveListing { members: monitor.error().map_or(members, Err)?, damage: None })
}

fn members(archive: &Store, file: impl Read + io::Seek) -> io::Result<Vec<(String, Storage)>> {
    let damaged = |cause| match cause {
        ZipError::UnsupportedArchive(what) => io::Error::other(format!("{what}; unpack it with 7-Zip first")),
        _ => io::Error::other(format!("the zip archive is damaged or cut short ({cause})")),
    };
    let overlap = || io::Error::other("the zip archive is damaged (its members overlap)");
    let archive_size = archive.size().unwrap_or(u64::MAX);
    let mut zip = ZipArchive::new(file).map_err(damaged)?;
    let mut members = Vec::new();
    // A zip bomb has many members that share the same bytes. The factor leaves room for a few damaged sizes.
    let mut room = archive_size.saturating_mul(4);
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).map_err(damaged)?;
        if entry.is_dir() {
            continue;
        }
        let name = entry.name().unwrap_or_else(|_| String::from_utf8_lossy(entry.name_raw())).into_owned();
        if !entry.is_file() {
            members.push((name, Storage::LINK));
            continue;
        }
        let packed = entry.compressed_size();
        let size = entry.size();
        let crc = entry.crc32();
        room = room.checked_sub(packed.min(archive_size)).ok_or_else(overlap)?;
        let method = entry.compression();
        let encrypted = entry.encrypted();
        // A member whose own header is damaged fails when it is opened, and leaves the others readable.
        let start = zip.by_index_raw(index).ok().and_then(|file| file.data_start()).unwrap_or(0);
        let member = Member { archive: archive.clone(), archive_size, start, packed, size, crc, method, encrypted };
        members.push((name, Storage::Zip(member)));
    }
    members.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(members)
}

impl Member {
    pub(super) fn has_shrunk(&self) -> bool {
        self.archive.size().is_some_and(|size| size < self.archive_size)
    }

    /// The `zip` crate's own readers borrow their archive, so that only one could be open at a time.
    pub(super) fn open(&self) -> io::Result<Stream> {
        let mut archive = self.archive.open()?;
        archive.seek(SeekFrom::Start(self.start))?;
        let packed = archive.take(self.packed);
        let compression = match self.method {
            _ if self.encrypted => return Err(io::Error::other("it is encrypted; unpack it first")),
            _ if self.start == 0 => return Err(io::Error::other("its header in the zip archive is damaged")),
            CompressionMethod::STORE => return Ok(checked(Box::new(packed), self.size, self.crc)),
            CompressionMethod::DEFLATE => Compression::Deflate,
            CompressionMethod::DEFLATE64 => Compression::Deflate64,
            CompressionMethod::BZIP2 => Compression::Bzip2,
            CompressionMethod::LZMA => Compression::ZipLzma(self.size),
            CompressionMethod::ZSTD => Compression::Zstd,
            CompressionMethod::XZ => Compression::Xz,
            CompressionMethod::PPMD => Compression::ZipPpmd,
            _ => return Err(io::Error::other("its method of compression is not supported; unpack it first")),
        };
        Ok(checked(compression.decode(packed)?, self.size, self.crc))
    }
}

fn checked(stream: Stream, size: u64, crc: u32) -> Stream {
    Box::new(CrcChecked::new(stream.take(size), crc))
}
