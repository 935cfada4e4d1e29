//! The DAT format: [`DatFile`] finds a record's bytes, and [`Record::parse`] reads them.

mod bsp;
#[cfg(any(test, fuzzing))]
pub(crate) mod build;
mod file;
mod geometry;
mod land;
mod material;
mod model;
mod reader;
mod record;

pub(crate) use file::{DatFile, DirectoryEntry, FileKind};
pub(crate) use record::{Record, RecordKind};

/// Why a file or a record cannot be read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Damage {
    #[error("{0}")]
    Io(String),
    #[error("it is not a DAT file")]
    NotDat,
    #[error("it holds data set {found}, where {expected} is expected")]
    WrongDataSet { found: u32, expected: u32 },
    #[error("its block size of {0} bytes is impossible")]
    BlockSize(u32),
    #[error("the block at {offset:#X} runs past the end of the file, which is truncated or damaged")]
    PastEnd { offset: u32 },
    #[error("its block chain ends {missing} bytes early")]
    ChainEnds { missing: usize },
    #[error("its block chain loops at {offset:#X}")]
    ChainLoops { offset: u32 },
    #[error("the directory tree loops at {offset:#X}")]
    TreeLoops { offset: u32 },
    #[error("the directory node at {offset:#X} claims {count} entries")]
    NodeCount { offset: u32, count: u32 },
    #[error("its size of {size} bytes is over the limit of {limit}")]
    TooLarge { size: u32, limit: u64 },
    #[error("its compressed data is damaged")]
    Compression,
    #[error("it ends early, in the field at byte {at}")]
    EndsEarly { at: usize },
    #[error("the count {count} before byte {at} is more than the {left} bytes left can hold")]
    Count { count: u32, at: usize, left: usize },
    #[error("{0} bytes are left after its last field")]
    Unread(usize),
    #[error("it starts with the id 0x{0:08X}, which is not its own")]
    WrongId(u32),
    #[error("{what} {value} is unknown")]
    Unknown { what: &'static str, value: u32 },
    #[error("its frame rate of {0:e} is beyond the limit of {limit} a second", limit = model::FASTEST_RATE)]
    FrameRate(f32),
    #[error("{length} bytes are no image of {width} by {height} pixels")]
    ImageSize { width: u32, height: u32, length: usize },
    #[error("its JPEG data cannot be decoded: {0}")]
    Jpeg(String),
}

impl From<std::io::Error> for Damage {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

type Parsed<T> = Result<T, Damage>;
