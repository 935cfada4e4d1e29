//! The notes that aclog keeps beside a capture: `pkt_…_desc.txt` for `pkt_…_log.pcap`.

use std::io::Read;

use chrono::{DateTime, TimeDelta, Utc};

use super::input::Input;
use super::{Error, Source};

const ENDING: &str = "_desc.txt";
const MAX_SIZE: u64 = 16 << 20;

/// What the person who recorded a capture typed, and when.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Note {
    pub(crate) clock: DateTime<Utc>,
    pub(crate) text: String,
}

pub(super) fn is_notes_name(name: &str) -> bool {
    name.ends_with(ENDING)
}

pub(super) fn notes_name(capture: &str) -> Option<String> {
    let (stem, rest) = capture.rsplit_once("_log")?;
    (rest.is_empty() || rest.starts_with('.') && !rest.contains('/')).then(|| format!("{stem}{ENDING}"))
}

/// The notes beside a capture, in a folder or an archive. There are none if there is no such file.
pub(crate) fn recorder_notes(capture: &Source) -> Result<Vec<Note>, Error> {
    let beside = capture.path().and_then(|path| Some(path.with_file_name(notes_name(path.file_name()?.to_str()?)?)));
    let beside = beside.filter(|path| path.is_file()).map(Source::new);
    let Some(source) = beside.as_ref().or(capture.notes.as_deref()) else { return Ok(Vec::new()) };
    let mut bytes = Vec::new();
    Input::open(source)?.take(MAX_SIZE).read_to_end(&mut bytes).map_err(|cause| Error::io(source, cause))?;
    parse(&bytes).ok_or_else(|| Error::unreadable(source, "it is not in the form of aclog's notes"))
}

/// Each record is seconds, microseconds, a 16-bit length and text. The last can be cut short.
fn parse(mut bytes: &[u8]) -> Option<Vec<Note>> {
    let mut notes = Vec::new();
    while let Some((head, rest)) = bytes.split_first_chunk::<10>() {
        let [seconds, micros] =
            [0, 4].map(|at| u32::from_le_bytes([head[at], head[at + 1], head[at + 2], head[at + 3]]));
        if micros >= 1_000_000 {
            return (!notes.is_empty()).then_some(notes);
        }
        let text;
        (text, bytes) = rest.split_at(usize::from(u16::from_le_bytes([head[8], head[9]])).min(rest.len()));
        let text = encoding_rs::WINDOWS_1252.decode_without_bom_handling(text).0;
        let clock = DateTime::from_timestamp(seconds.into(), 0)? + TimeDelta::microseconds(micros.into());
        notes.push(Note { clock, text: text.trim_end_matches(['\0', '\r', '\n']).to_owned() });
    }
    Some(notes)
}
