//! Decoders for a compressed file, or for a member of an archive.

use std::io::{self, BufRead, BufReader, Read};

use ruzstd::decoding::BlockDecodingStrategy;

use super::failure::{InputMonitor, is_cut, refusal};
use super::input::Stream;

/// How far back a decoder may have to remember. The highest presets of xz and zstd need 64 and 128 MB.
const MAX_WINDOW: u32 = 256 << 20;
const BUFFER: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Compression {
    Gzip,
    Zstd,
    Lz4,
    Bzip2,
    Xz,
    Deflate,
    Deflate64,
    /// LZMA with the header that zip gives it, and the unpacked size.
    ZipLzma(u64),
    ZipPpmd,
}

impl Compression {
    pub(super) fn decode(self, packed: impl Read + Send + 'static) -> io::Result<Stream> {
        let monitor = InputMonitor::default();
        let packed = BufReader::with_capacity(BUFFER, monitor.watch(packed));
        let decoder = self.decoder(packed).map_err(|error| monitor.true_cause(error))?;
        Ok(Box::new(DecoderErrors { decoder, monitor }))
    }

    fn decoder(self, mut packed: impl BufRead + Send + 'static) -> io::Result<Stream> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Self::Zstd => Box::new(Zstd::new(packed)),
            Self::Lz4 => Box::new(Lz4(lz4_flex::frame::FrameDecoder::new(packed))),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            Self::Xz => {
                let memory_kb = (MAX_WINDOW >> 10) + 1024;
                Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, memory_kb))
            }
            Self::Deflate => Box::new(flate2::bufread::DeflateDecoder::new(packed)),
            Self::Deflate64 => Box::new(deflate64::Deflate64Decoder::with_buffer(packed)),
            Self::ZipLzma(size) => {
                let [_, _, _, _, properties, window @ ..] = read_array::<9>(&mut packed)?;
                let window = u32::from_le_bytes(window);
                if window > MAX_WINDOW {
                    return Err(window_too_large());
                }
                Box::new(lzma_rust2::LzmaReader::new_with_props(packed, size, properties, window, None)?)
            }
            Self::ZipPpmd => {
                let parameters = u16::from_le_bytes(read_array(&mut packed)?);
                let order = u32::from(parameters & 0xF) + 1;
                let memory = (u32::from(parameters >> 4 & 0xFF) + 1) << 20;
                let decoder = ppmd_rust::Ppmd8Decoder::new(packed, order, memory, (parameters >> 12).into());
                Box::new(decoder.map_err(|cause| io::Error::other(cause.to_string()))?)
            }
        })
    }
}

fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn window_too_large() -> io::Error {
    refusal(format!("its compression needs memory past the limit of {} MB; unpack it first", MAX_WINDOW >> 20))
}

/// Gives every decoder's errors the same meaning.
struct DecoderErrors {
    decoder: Stream,
    monitor: InputMonitor,
}

impl Read for DecoderErrors {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        match self.decoder.read(buffer) {
            Ok(0) => self.monitor.error().map_or(Ok(0), Err),
            Ok(count) => Ok(count),
            Err(error) => Err(self.monitor.true_cause(match error.kind() {
                io::ErrorKind::OutOfMemory => window_too_large(),
                _ if is_cut(&error) || self.monitor.has_ended() => {
                    io::Error::new(io::ErrorKind::UnexpectedEof, "the compressed data is cut short")
                }
                _ => io::Error::new(io::ErrorKind::InvalidData, format!("the compressed data is damaged ({error})")),
            })),
        }
    }
}

/// Passes over the skippable frames that zstd and lz4 share, and tells whether another frame follows.
fn has_next_frame(packed: &mut impl BufRead) -> io::Result<bool> {
    while let [0x50..=0x5F, ..] = packed.fill_buf()? {
        let [_, 0x2A, 0x4D, 0x18, length @ ..] = read_array::<8>(packed)? else {
            return Err(io::Error::other("a frame has no magic number"));
        };
        io::copy(&mut packed.take(u32::from_le_bytes(length).into()), &mut io::sink())?;
    }
    Ok(!packed.fill_buf()?.is_empty())
}

/// Any number of lz4 frames. The crate's decoder stops after each.
struct Lz4<R: Read>(lz4_flex::frame::FrameDecoder<R>);

impl<R: BufRead> Read for Lz4<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            if count > 0 || !has_next_frame(self.0.get_mut())? {
                return Ok(count);
            }
        }
    }
}

/// Any number of zstd frames. The crate's own reader takes one, and ignores its checksum.
struct Zstd<R> {
    packed: R,
    frame: ruzstd::decoding::FrameDecoder,
    /// Given once all that came before it has been read.
    failure: Option<io::Error>,
}

impl<R: BufRead> Zstd<R> {
    fn new(packed: R) -> Self {
        let mut frame = ruzstd::decoding::FrameDecoder::new();
        frame.set_max_window_size(MAX_WINDOW.into());
        Self { packed, frame, failure: None }
    }

    fn decode_block(&mut self) {
        const EMPTY_LAST_BLOCK_AND_CHECKSUM: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];
        if let Err(cause) = self.frame.decode_blocks(&mut self.packed, BlockDecodingStrategy::UptoBlocks(1)) {
            self.failure = Some(io::Error::other(cause.to_string()));
            // The decoder holds back a whole window, which is megabytes, until its frame ends.
            self.frame.decode_blocks(&EMPTY_LAST_BLOCK_AND_CHECKSUM[..], BlockDecodingStrategy::All).ok();
        }
    }

    fn start_frame(&mut self) -> io::Result<()> {
        use ruzstd::decoding::errors::FrameDecoderError::WindowSizeTooBig;
        self.frame.reset(&mut self.packed).map_err(|cause| match cause {
            WindowSizeTooBig { .. } => io::ErrorKind::OutOfMemory.into(),
            other => io::Error::other(other.to_string()),
        })
    }
}

impl<R: BufRead> Read for Zstd<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.frame.can_collect() > 0 {
                return self.frame.read(buffer);
            }
            if let Some(failure) = self.failure.take() {
                return Err(failure);
            }
            if !self.frame.is_finished() {
                self.decode_block();
                continue;
            }
            let stated = self.frame.get_checksum_from_data();
            if stated.is_some() && stated != self.frame.get_calculated_checksum() {
                return Err(io::Error::other("its checksum is wrong"));
            }
            if !has_next_frame(&mut self.packed)? {
                return Ok(0);
            }
            self.start_frame()?;
        }
    }
}

/// A member of an archive, whose end is an error unless its CRC is the one that the archive states.
pub(super) struct CrcChecked<R> {
    member: flate2::CrcReader<R>,
    crc: u32,
}

impl<R: Read> CrcChecked<R> {
    pub(super) fn new(member: R, crc: u32) -> Self {
        Self { member: flate2::CrcReader::new(member), crc }
    }
}

impl<R: Read> Read for CrcChecked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.member.read(buffer)? {
            0 if !buffer.is_empty() && self.member.crc().sum() != self.crc => {
                Err(io::Error::other("its CRC differs from the one in the archive"))
            }
            count => Ok(count),
        }
    }
}
