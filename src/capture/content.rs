//! What kind of file some bytes are, by their start.

use std::io::{self, Read};

use super::compression::Compression;
use super::failure::read_retrying;
use super::logs::{self, LogKind};
use super::pcap::starts_a_capture;
use super::tar;

pub(super) const UNPACK: &str = "unpack it first";
const CONVERT: &str = "convert it with `editcap -F pcapng IN OUT`, which comes with Wireshark";
pub(super) const CONVERT_TRACE: &str = "convert it with `pktmon etl2pcap`, or with etl2pcapng if netsh recorded it";
const DECRYPT: &str = "decrypt it first";

/// Files that may hold captures and are not read: how each starts, what it is, and the remedy.
const FOREIGN: [(&[u8], &str, &str); 21] = [
    (b"Rar!\x1A\x07", "a RAR archive", UNPACK),
    (b"MSCF\0\0\0\0", "a Windows cabinet", UNPACK),
    (b"MSWIM\0\0\0", "a WIM archive", UNPACK),
    (b"xar!\0", "a xar archive", UNPACK),
    (b"070701", "a cpio archive", UNPACK),
    (b"070707", "a cpio archive", UNPACK),
    (b"LZIP\x01", "compressed with lzip", UNPACK),
    (b"\x89LZO\0", "compressed with lzop", UNPACK),
    (b"\x1F\x9D\x90", "compressed with `compress`", UNPACK),
    (b"\xFF\x06\0\0sNaPpY", "compressed with Snappy", UNPACK),
    (b"age-encryption.org/", "encrypted with age", DECRYPT),
    (b"Salted__", "encrypted with OpenSSL", DECRYPT),
    (b"GMBU", "a Network Monitor capture", CONVERT),
    (b"RTSS", "a Network Monitor capture", CONVERT),
    (b"snoop\0\0\0", "a snoop capture", CONVERT),
    (b"XCP\0", "a NetXRay capture", CONVERT),
    (b"TRSNIFF data", "a Sniffer capture", CONVERT),
    (b"\x7Fver", "an OmniPeek capture", CONVERT),
    (b"ObserverPktBuffer", "an Observer capture", CONVERT),
    (b"\x05VNF", "a Visual Networks capture", CONVERT),
    (b"iptrace ", "an iptrace capture", CONVERT),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Empty,
    /// A pcap or pcapng file.
    Capture,
    Log(LogKind),
    Compressed(Compression),
    Archive(Archive),
    Foreign {
        what: &'static str,
        remedy: &'static str,
    },
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Archive {
    Zip,
    SevenZip,
    Tar,
}

impl Content {
    /// Also returns the bytes that it took. It waits for no more than it needs, as a live capture may have no more yet.
    pub(super) fn read(input: &mut impl Read) -> io::Result<(Self, Vec<u8>)> {
        const MAGIC: u64 = 6;
        let mut head = Vec::new();
        input.take(MAGIC).read_to_end(&mut head)?;
        if let Some(content) = Self::by_magic(&head) {
            return Ok((content, head));
        }
        let mut chunk = [0; 8 << 10];
        loop {
            let count = read_retrying(input, &mut chunk)?;
            head.extend_from_slice(&chunk[..count]);
            let content = Self::by_head(&head);
            // Only a log in JSON, whose first line can be long, needs more than a tar's first block.
            let may_need_more = head.len() < tar::BLOCK || head.contains(&b'{');
            if content != Self::Other || count == 0 || head.len() >= logs::HEAD || !may_need_more {
                return Ok((content, head));
            }
        }
    }

    fn by_head(head: &[u8]) -> Self {
        if tar::is_header(head) {
            Self::Archive(Archive::Tar)
        } else if let Some(kind) = logs::recognize(head).filter(|&kind| kind != LogKind::Doubtful) {
            Self::Log(kind)
        } else if let Some(&(_, what, remedy)) = FOREIGN.iter().find(|(magic, ..)| head.starts_with(magic)) {
            Self::Foreign { what, remedy }
        } else {
            Self::Other
        }
    }

    fn by_magic(head: &[u8]) -> Option<Self> {
        Some(match head {
            [] => Self::Empty,
            [0x1F, 0x8B, 8, ..] => Self::Compressed(Compression::Gzip),
            // pzstd starts with a skippable frame.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Self::Compressed(Compression::Zstd),
            [0x04, 0x22, 0x4D, 0x18, ..] | [0x02, 0x21, 0x4C, 0x18, ..] => Self::Compressed(Compression::Lz4),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, 0x41 | 0x72] => Self::Compressed(Compression::Bzip2),
            b"\xFD7zXZ\0" => Self::Compressed(Compression::Xz),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Archive(Archive::Zip),
            // A zip that was to be split has a mark in front, even if one part was enough.
            b"PK\x07\x08PK" | b"PK00PK" => Self::Archive(Archive::Zip),
            b"7z\xBC\xAF\x27\x1C" => Self::Archive(Archive::SevenZip),
            _ if starts_a_capture(head) => Self::Capture,
            _ => return None,
        })
    }
}
