//! The members of a zip archive, each of which opens by itself.

use std::io::{self, BufReader, Read, SeekFrom};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::input::Stream;
use super::source::Place;
use super::store::Store;

#[derive(Clone)]
pub(super) struct Member {
    archive: Store,
    /// When the members were listed.
    archive_size: u64,
    start: u64,
    packed: u64,
    pub(super) size: u64,
    crc: u32,
    method: CompressionMethod,
    encrypted: bool,
}

/// The files of the archive, in order of name.
pub(super) fn members(archive: &Store) -> io::Result<Vec<(String, Place)>> {
    let damaged = |cause| io::Error::other(format!("the zip archive is damaged or cut short ({cause})"));
    let overlap = || io::Error::other("the zip archive is damaged (its members overlap)");
    let archive_size = archive.size().unwrap_or(u64::MAX);
    let mut zip = ZipArchive::new(BufReader::new(archive.open()?)).map_err(damaged)?;
    let (mut members, mut room) = (Vec::new(), archive_size.saturating_mul(4));
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index).map_err(damaged)?;
        if !entry.is_file() {
            continue;
        }
        let name = entry.name().unwrap_or_else(|_| String::from_utf8_lossy(entry.name_raw())).into_owned();
        let (packed, size, crc) = (entry.compressed_size(), entry.size(), entry.crc32());
        // Members that share their bytes would have them read once for each. A few false sizes are only damage.
        room = room.checked_sub(packed.min(archive_size)).ok_or_else(overlap)?;
        let (method, encrypted) = (entry.compression(), entry.encrypted());
        // A member whose own header is damaged fails when it is opened, and leaves the others readable.
        let start = zip.by_index_raw(index).ok().and_then(|file| file.data_start()).unwrap_or(0);
        let member = Member { archive: archive.clone(), archive_size, start, packed, size, crc, method, encrypted };
        members.push((name, Place::Zip(member)));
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
        let stream: Stream = match self.method {
            _ if self.encrypted => return Err(io::Error::other("it is encrypted; unpack it first")),
            _ if self.start == 0 => return Err(io::Error::other("its header in the zip archive is damaged")),
            CompressionMethod::STORE => Box::new(packed),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(packed)),
            _ => return Err(io::Error::other("it is compressed by a method other than Deflate; unpack it first")),
        };
        Ok(Box::new(Checked { stream: CrcReader::new(stream.take(self.size)), crc: self.crc }))
    }
}

struct Checked {
    stream: CrcReader<io::Take<Stream>>,
    crc: u32,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.stream.read(buffer)? {
            0 if !buffer.is_empty() && self.stream.crc().sum() != self.crc => {
                Err(io::Error::other("its CRC differs from the one in the zip archive"))
            }
            count => Ok(count),
        }
    }
}
