//! The container: a header, chains of blocks, and a B-tree from ids to chains. Nothing is read until it is asked for.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::reader::FieldReader;
use super::{Damage, Parsed, RecordKind};
use crate::types::DatId;

const HEADER_OFFSET: u64 = 0x140;
const MAGIC: u32 = 0x5442;
const NODE_SIZE: usize = 1716;
const MOST_ENTRIES: u32 = 61;
/// The first child of a leaf: the game's files have the former, and DatReaderWriter writes the latter.
const NO_CHILD: [u32; 2] = [0, 0xCDCD_CDCD];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FileKind {
    Portal,
    Cell,
    HighRes,
}

impl FileKind {
    pub(crate) const ALL: [Self; 3] = [Self::Portal, Self::Cell, Self::HighRes];

    pub(crate) fn file_name(self) -> &'static str {
        match self {
            Self::Portal => "client_portal.dat",
            Self::Cell => "client_cell_1.dat",
            Self::HighRes => "client_highres.dat",
        }
    }

    fn data_set(self) -> u32 {
        if self == Self::Cell { 2 } else { 1 }
    }
}

#[derive(Debug)]
pub(crate) struct DatFile {
    pub(crate) kind: FileKind,
    pub(crate) path: PathBuf,
    pub(crate) length: u64,
    /// What the header says that the length is.
    pub(crate) stated_length: u32,
    pub(crate) block_size: u32,
    root: u32,
    file: File,
}

/// A directory entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DirectoryEntry {
    pub(crate) id: DatId,
    pub(crate) size: u32,
    pub(crate) iteration: u32,
    offset: u32,
    compressed: bool,
}

struct DirectoryNode {
    /// One more than the entries, or none in a leaf.
    children: Vec<u32>,
    entries: Vec<DirectoryEntry>,
}

impl DatFile {
    pub(crate) fn open(path: &Path, kind: FileKind) -> Parsed<Self> {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        let mut header = [0; 36];
        if length < HEADER_OFFSET + header.len() as u64 {
            return Err(Damage::NotDat);
        }
        read_at(&file, &mut header, HEADER_OFFSET)?;
        let [magic, block_size, stated_length, data_set, _, _, _, _, root] =
            FieldReader::new(&header).array(FieldReader::u32)?;
        if magic != MAGIC {
            Err(Damage::NotDat)
        } else if data_set != kind.data_set() {
            Err(Damage::WrongDataSet { found: data_set, expected: kind.data_set() })
        } else if !(32..=1 << 20).contains(&block_size) {
            Err(Damage::BlockSize(block_size))
        } else {
            Ok(Self { kind, path: path.to_owned(), length, stated_length, block_size, root, file })
        }
    }

    pub(crate) fn find(&self, id: DatId) -> Parsed<Option<DirectoryEntry>> {
        let mut offset = self.root;
        let mut seen = FxHashSet::default();
        loop {
            let node = self.node(offset, &mut seen)?;
            let index = match node.entries.binary_search_by_key(&id, |entry| entry.id) {
                Ok(index) => return Ok(Some(node.entries[index])),
                Err(index) => index,
            };
            let Some(&child) = node.children.get(index) else { return Ok(None) };
            offset = child;
        }
    }

    /// Every entry that can be reached, by id, and the damage that hides any others.
    pub(crate) fn directory(&self) -> (Vec<DirectoryEntry>, Vec<Damage>) {
        let mut entries = Vec::new();
        let mut damage = Vec::new();
        let mut waiting = vec![self.root];
        let mut seen = FxHashSet::default();
        // Nodes that overlap could list far more entries than a file has room for.
        let mut room = self.length / u64::from(self.block_size).min(NODE_SIZE as u64);
        while let Some(offset) = waiting.pop().filter(|_| room > 0) {
            room -= 1;
            match self.node(offset, &mut seen) {
                Ok(node) => {
                    waiting.extend(node.children);
                    entries.extend(node.entries);
                }
                Err(cause) => damage.push(cause),
            }
        }
        entries.sort_by_key(|entry| entry.id);
        (entries, damage)
    }

    /// A record's bytes, inflated if they are compressed.
    pub(crate) fn read(&self, entry: DirectoryEntry) -> Parsed<Vec<u8>> {
        // The largest real records are textures of 16 MB, and animations of well under 1 MB.
        let is_image = RecordKind::of(self.kind, entry.id) == Some(RecordKind::RenderSurface);
        let limit: u64 = if is_image { 80 << 20 } else { 8 << 20 };
        let checked = |size| if u64::from(size) > limit { Err(Damage::TooLarge { size, limit }) } else { Ok(size) };
        let stored = self.chain(entry.offset, checked(entry.size)? as usize)?;
        if !entry.compressed {
            return Ok(stored);
        }
        let size = u64::from(checked(FieldReader::new(&stored).u32()?)?);
        let mut plain = Vec::new();
        match flate2::read::ZlibDecoder::new(&stored[4..]).take(size + 1).read_to_end(&mut plain) {
            Ok(length) if length as u64 == size => Ok(plain),
            _ => Err(Damage::Compression),
        }
    }

    fn node(&self, offset: u32, seen: &mut FxHashSet<u32>) -> Parsed<DirectoryNode> {
        if !seen.insert(offset) {
            return Err(Damage::TreeLoops { offset });
        }
        let bytes = self.chain(offset, NODE_SIZE)?;
        let mut reader = FieldReader::new(&bytes);
        let (children, count): ([u32; 62], _) = (reader.array(FieldReader::u32)?, reader.u32()?);
        if count > MOST_ENTRIES {
            return Err(Damage::NodeCount { offset, count });
        }
        let entries = reader.repeat(count, |r| {
            let [flags, id, offset, size, _time, iteration] = r.array(FieldReader::u32)?;
            Ok(DirectoryEntry { id: DatId(id), size, iteration, offset, compressed: flags & 1 != 0 })
        })?;
        let children = if NO_CHILD.contains(&children[0]) { Vec::new() } else { children[..=count as usize].to_vec() };
        Ok(DirectoryNode { children, entries })
    }

    fn chain(&self, mut offset: u32, length: usize) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut block = Vec::new();
        let mut seen = FxHashSet::default();
        while bytes.len() < length {
            let missing = length - bytes.len();
            block.resize((self.block_size as usize).min(4 + missing), 0);
            if offset == 0 {
                return Err(Damage::ChainEnds { missing });
            }
            if !seen.insert(offset) {
                return Err(Damage::ChainLoops { offset });
            }
            read_at(&self.file, &mut block, offset.into()).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => Damage::PastEnd { offset },
                _ => error.into(),
            })?;
            offset = FieldReader::new(&block).u32()?;
            bytes.extend_from_slice(&block[4..]);
        }
        Ok(bytes)
    }
}

#[cfg(unix)]
fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        let length = std::os::windows::fs::FileExt::seek_read(file, buffer, offset)?;
        if length == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        buffer = &mut buffer[length..];
        offset += length as u64;
    }
    Ok(())
}
