//! What a file's name suggests. A file is read by its content; its name only decides what to say if that fails.

use super::content::{CONVERT_TRACE, UNPACK};

const CAPTURES: [&str; 4] = ["pcap", "pcapng", "cap", "ntar"];
const COMPRESSED: [&str; 6] = ["gz", "zst", "zstd", "lz4", "bz2", "xz"];
const ARCHIVES: [&str; 9] = ["zip", "zipx", "7z", "tar", "tgz", "tzst", "tbz", "tbz2", "txz"];
const FOREIGN_ARCHIVES: [&str; 8] = ["rar", "cab", "arj", "lzh", "ace", "sitx", "lzma", "zpaq"];
const FOREIGN_CAPTURES: [&str; 5] = ["snoop", "erf", "ncf", "ncfx", "wpz"];
/// Endings that are added to the name of a capture or archive.
const WRAPPERS: [&str; 8] = ["br", "gpg", "pgp", "enc", "bak", "part", "partial", "crdownload"];

pub(super) const SPLIT: &str = "it is one part of a split archive; join the parts, or unpack them with 7-Zip, first";

/// The endings of a file's name in lower case, last first.
fn endings(path: &str) -> Vec<String> {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    // macOS puts a `._` twin of each file into the archives that it makes.
    if name.starts_with("._") {
        return Vec::new();
    }
    let mut endings = Vec::from_iter(name.split('.').skip(1).map(str::to_ascii_lowercase));
    endings.reverse();
    endings
}

/// tcpdump numbers its files `a.pcap1`, `a.pcap2`.
fn is_capture_ending(ending: &str) -> bool {
    CAPTURES.contains(&ending.trim_end_matches(|c: char| c.is_ascii_digit()))
}

fn is_known_ending(ending: &str) -> bool {
    is_capture_ending(ending) || COMPRESSED.contains(&ending) || ARCHIVES.contains(&ending)
}

pub(super) fn without_compression(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, ending)| COMPRESSED.contains(ending)).map_or(name, |(stem, _)| stem)
}

pub(super) fn is_capture(path: &str) -> bool {
    endings(path).iter().find(|ending| !COMPRESSED.contains(&ending.as_str())).is_some_and(|it| is_capture_ending(it))
}

/// Such as `a.z01`, `a.r00`, `a.7z.001` and `a.tar.gz.aa`.
pub(super) fn is_split(path: &str) -> bool {
    let endings = endings(path);
    let Some(last) = endings.first() else { return false };
    let follows_known = endings.get(1).is_some_and(|ending| is_known_ending(ending));
    match last.trim_start_matches("part").trim_start_matches(['-', '_']).as_bytes() {
        [b'z' | b'r', b'0'..=b'9', b'0'..=b'9'] => true,
        [b'a', b'a'..=b'z'] => follows_known,
        number => follows_known && !number.is_empty() && number.iter().all(u8::is_ascii_digit),
    }
}

/// Why a file of unknown content is not read, if its name is that of an archive or of a foreign capture.
pub(super) fn why_not_read(path: &str, was_compressed: bool) -> Option<String> {
    if is_split(path) {
        return Some(SPLIT.into());
    }
    let mut endings = endings(path);
    if was_compressed {
        endings.retain(|ending| !COMPRESSED.contains(&ending.as_str()));
    }
    Some(match endings.first()?.as_str() {
        "etl" => format!("it is a Windows event trace; {CONVERT_TRACE}"),
        "zip" => "it does not start as a zip does, so it is damaged or the last part of a split archive; \
                  unpack it with 7-Zip first"
            .into(),
        last if ARCHIVES.contains(&last) || COMPRESSED.contains(&last) => {
            format!("it does not start as a .{last} file does, so it is damaged or misnamed; copy it again")
        }
        last if FOREIGN_ARCHIVES.contains(&last) => format!(".{last} files are not supported; {UNPACK}"),
        last if FOREIGN_CAPTURES.contains(&last) => {
            format!(".{last} files are not supported; save it as pcapng with Wireshark")
        }
        last if WRAPPERS.contains(&last) && is_known_ending(endings.get(1)?) => {
            format!("what this .{last} file holds is not known; unpack it, decrypt it or copy it again")
        }
        _ => return None,
    })
}

/// Whether a file of this name may be a capture or hold one.
pub(super) fn may_hold_captures(path: &str) -> bool {
    is_capture(path) || why_not_read(path, false).is_some()
}
