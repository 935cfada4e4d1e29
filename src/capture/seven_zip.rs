//! The members of a 7z archive.
//!
//! A solid block can only be unpacked from its start. So its unpacker waits where it stopped, on a thread of
//! its own, and opening the members in order costs one pass over the block.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sevenz_rust2::{Archive, BlockDecoder, EncoderMethod, Error, Password};
use tempfile::SpooledTempFile;

use super::compression::{Compression, CrcChecked};
use super::failure::{InputMonitor, copy_of, is_damage, temporary_folder_failed};
use super::input::Stream;
use super::source::{ArchiveListing, Storage};
use super::store::{Store, copy_to_temporary};
use crate::types::cores;

/// Room for a dictionary of 1 GB.
const MAX_DECODER_KB: usize = 1100 << 10;
const MAX_HEADER_KB: usize = 128 << 10;
/// A larger member is unpacked into a temporary file.
const IN_MEMORY: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Member {
    block: Arc<Block>,
    /// Its place among the archive's files.
    index: usize,
    pub(super) size: u64,
}

struct Block {
    store: Store,
    archive: Arc<Archive>,
    index: usize,
    state: Mutex<BlockState>,
}

#[derive(Default)]
struct BlockState {
    unpacker: Option<BlockUnpacker>,
    /// The members that are captures, in order.
    wanted: Vec<usize>,
    /// Members passed on the way to another, which another thread is about to ask for.
    passed: BTreeMap<usize, Unpacked>,
    /// The member at which unpacking fails, and why. Without it each later member would try again.
    broken: Option<(usize, io::Error)>,
}

/// The files of the archive, in the order in which they are stored.
pub(super) fn list(store: &Store) -> io::Result<ArchiveListing> {
    let monitor = InputMonitor::default();
    let mut file = BufReader::new(monitor.watch(store.open()?));
    let archive = Archive::read_with_memory_limit(&mut file, &Password::empty(), MAX_HEADER_KB);
    let archive = Arc::new(archive.map_err(|error| monitor.true_cause(explain(error)))?);
    let block =
        |index| Arc::new(Block { store: store.clone(), archive: archive.clone(), index, state: Mutex::default() });
    let blocks: Vec<_> = (0..archive.blocks.len()).map(block).collect();
    let files = archive.files.iter().zip(&archive.stream_map.file_block_index).enumerate();
    let members = files.filter(|(_, (file, _))| !file.is_directory).filter_map(|(index, (file, &block))| {
        if !file.has_stream {
            return Some((file.name.clone(), Storage::Stored(Store::memory(Vec::new().into()))));
        }
        let member = Member { block: blocks.get(block?)?.clone(), index, size: file.size };
        Some((file.name.clone(), Storage::SevenZip(member)))
    });
    Ok(ArchiveListing { members: members.collect(), damage: None })
}

fn explain(error: Error) -> io::Error {
    io::Error::other(match error {
        Error::UnsupportedCompressionMethod(method) if !method.contains("AES") => {
            format!("the 7z archive uses {method}, which is not supported; unpack it first")
        }
        Error::PasswordRequired | Error::MaybeBadPassword(_) | Error::UnsupportedCompressionMethod(_) => {
            "the 7z archive is encrypted; unpack it first".to_owned()
        }
        Error::MaxMemLimited { max_kb, .. } => {
            format!("the 7z archive needs memory past the limit of {} MB", max_kb >> 10)
        }
        Error::Io(cause, _) => format!("the 7z archive is damaged or cut short ({cause})"),
        Error::Other(cause) => format!("the 7z archive is damaged or cut short ({cause})"),
        other => format!("the 7z archive is damaged ({other})"),
    })
}

impl Member {
    fn state(&self) -> MutexGuard<'_, BlockState> {
        self.block.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the search for captures: tells the block whether this member is one, and frees the unpacker.
    pub(super) fn end_search(&self, is_capture: bool) {
        let mut state = self.state();
        state.unpacker = None;
        state.wanted.extend(is_capture.then_some(self.index));
    }

    pub(super) fn open(&self) -> io::Result<Stream> {
        let mut state = self.state();
        if let Some(unpacked) = state.passed.remove(&self.index) {
            return Ok(Box::new(unpacked));
        }
        if let Some((_, cause)) = state.broken.as_ref().filter(|broken| broken.0 <= self.index) {
            return Err(copy_of(cause));
        }
        let waiting = state.unpacker.take().filter(|unpacker| unpacker.next <= self.index);
        // Members are handed to threads in order, but the threads can ask for them out of order.
        let in_flight = if waiting.is_some() { cores() } else { 0 };
        let place = state.wanted.partition_point(|&index| index < self.index);
        let expected = state.wanted[place.saturating_sub(in_flight)..place].to_vec();
        let mut unpacker = waiting.map_or_else(|| BlockUnpacker::start(&self.block), Ok)?;
        loop {
            let index = unpacker.next;
            let unpacked = unpacker.step(index == self.index || expected.contains(&index));
            let unpacked = unpacked.inspect_err(|cause| {
                state.broken = is_damage(cause).then(|| (index, copy_of(cause)));
            })?;
            match unpacked {
                Some(unpacked) if index == self.index => {
                    state.unpacker = (state.wanted.last() != Some(&index)).then_some(unpacker);
                    return Ok(Box::new(unpacked));
                }
                Some(unpacked) => drop(state.passed.insert(index, unpacked)),
                None => {}
            }
            if state.passed.len() > 2 * cores() {
                state.passed.pop_first();
            }
        }
    }
}

struct BlockUnpacker {
    /// The member at which it waits.
    next: usize,
    /// Whether to keep that member, or pass over it.
    orders: Sender<bool>,
    results: Receiver<io::Result<Option<Unpacked>>>,
}

impl BlockUnpacker {
    fn start(block: &Block) -> io::Result<Self> {
        let (orders, inbox) = channel::<bool>();
        let (outbox, results) = channel();
        let monitor = InputMonitor::default();
        let file = BufReader::new(monitor.watch(block.store.open()?));
        let archive = block.archive.clone();
        let index = block.index;
        std::thread::Builder::new().name("7z".into()).spawn(move || {
            let result = for_each_member(&archive, index, file, &mut |bytes| {
                let Ok(keep) = inbox.recv() else { return false };
                outbox.send(Ok(keep.then(|| Unpacked::new(bytes, &monitor)))).is_ok()
            });
            if let Err(error) = result {
                outbox.send(Err(monitor.true_cause(error))).ok();
            }
        })?;
        Ok(Self { next: block.archive.stream_map.block_first_file_index[index], orders, results })
    }

    fn step(&mut self, keep: bool) -> io::Result<Option<Unpacked>> {
        self.next += 1;
        // If the thread has ended, the results say why.
        self.orders.send(keep).ok();
        self.results.recv().unwrap_or_else(|_| Err(io::Error::other("the 7z archive is damaged")))
    }
}

/// Unpacks a block, until `take` returns false.
fn for_each_member(
    archive: &Archive,
    block: usize,
    mut file: impl Read + Seek + Send + 'static,
    take: &mut dyn FnMut(&mut dyn Read) -> bool,
) -> io::Result<()> {
    const SIGNATURE_HEADER: u64 = 32;
    // The crate lacks the first of these methods, and has the second only in C.
    let compression = match &archive.blocks[block].coders[..] {
        [only] if only.encoder_method_id() == EncoderMethod::ID_DEFLATE64 => Compression::Deflate64,
        [only] if only.encoder_method_id() == EncoderMethod::ID_ZSTD => Compression::Zstd,
        _ => {
            let password = Password::empty();
            let decoder = BlockDecoder::new_with_memory_limit(1, MAX_DECODER_KB, block, archive, &password, &mut file);
            return decoder.for_each_entries(&mut |_, bytes| Ok(take(bytes))).map(drop).map_err(explain);
        }
    };
    let map = &archive.stream_map;
    let stream = map.block_first_pack_stream_index()[block];
    let place = map.pack_stream_offsets().get(stream).zip(archive.pack_sizes().get(stream));
    let (&offset, &size) = place.ok_or_else(|| io::Error::other("the 7z archive is damaged"))?;
    file.seek(SeekFrom::Start(SIGNATURE_HEADER.saturating_add(archive.pack_pos()).saturating_add(offset)))?;
    let mut unpacked = compression.decode(file.take(size))?;
    let files = archive.files.iter().zip(&map.file_block_index).skip(map.block_first_file_index[block]);
    for (entry, _) in files.take_while(|(_, of)| **of == Some(block)) {
        let mut bytes = unpacked.by_ref().take(entry.size);
        let goes_on =
            if entry.has_crc { take(&mut CrcChecked::new(&mut bytes, entry.crc as u32)) } else { take(&mut bytes) };
        if !goes_on {
            break;
        }
        io::copy(&mut bytes, &mut io::sink())?;
    }
    Ok(())
}

/// As much of a member as could be unpacked, and then the reason why no more could.
struct Unpacked {
    bytes: SpooledTempFile,
    failure: Option<io::Error>,
}

impl Unpacked {
    fn new(member: &mut dyn Read, archive: &InputMonitor) -> Self {
        let mut bytes = SpooledTempFile::new(IN_MEMORY);
        let copied = copy_to_temporary(member, |part| bytes.write_all(part));
        let rewound = bytes.rewind().map_err(temporary_folder_failed);
        match archive.error().map_or(rewound.and(copied), Err) {
            Ok(damage) => Self { bytes, failure: damage },
            // This machine failed, not the member. A part of it must not be read as if the rest were damaged.
            Err(error) => Self { bytes: SpooledTempFile::new(0), failure: Some(error) },
        }
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.read(buffer).map_err(temporary_folder_failed)? {
            0 if !buffer.is_empty() => self.failure.take().map_or(Ok(0), Err),
            count => Ok(count),
        }
    }
}
