//! What an external decoder printed for one capture, kept in a temporary file and given back in frame order.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::process::{self, Fault, LONGEST_LINE};
use super::{Program, line};
use crate::capture::Source;
use crate::protocol::Secrets;
use crate::regression::coverage::Coverage;
use crate::regression::error::Error;
use crate::regression::reading::{Reading, ReadingLine};
use crate::regression::subject::read_content;
use crate::types::MessageId;
use crate::world::Replay;

/// How much of a bad line is shown.
const EXCERPT: usize = 120;

pub(in crate::regression) struct Listing {
    spool: File,
    /// The frame, start and size of each line in the spool.
    index: Vec<(u32, u64, u32)>,
    coverage: Coverage,
}

impl Listing {
    pub(in crate::regression) fn of(program: &Program, source: &Source, replay: &Replay) -> Result<Self, Error> {
        let no_room = |cause| no_room(source, cause);
        let copy;
        let path = match source.path() {
            Some(path) => path,
            None => {
                copy = unpacked(source)?.into_temp_path();
                &copy
            }
        };
        let mut intake = Intake::new(replay).map_err(no_room)?;
        let timeout = program.timeout.unwrap_or(Duration::from_secs(30 + 2 * (intake.message_bytes >> 20)));
        let ran = process::run(program.command(path), timeout, |line| intake.take(line));
        // A decoder that was stopped for want of room is not at fault, however it ended.
        if let Some(cause) = intake.spool_failure.take() {
            return Err(no_room(cause));
        }
        ran.map_err(|Fault { what, stderr }| {
            let [fault, stderr] = [what, stderr].map(|text| intake.masked(text));
            Error::Decoder { file: source.to_string(), program: program.text.clone(), fault, stderr }
        })?;
        let Intake { spool, mut index, coverage, .. } = intake;
        index.sort_by_key(|&(frame, ..)| frame);
        Ok(Self { spool: spool.into_inner().map_err(|error| no_room(error.into_error()))?, index, coverage })
    }

    pub(in crate::regression) fn len(&self) -> usize {
        self.index.len()
    }

    pub(in crate::regression) fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    pub(in crate::regression) fn lines(&self) -> impl Iterator<Item = Result<ReadingLine, Error>> {
        self.index.iter().map(|&(frame, start, size)| {
            let mut spool = &self.spool;
            let mut text = vec![0; size as usize];
            let read = spool.seek(SeekFrom::Start(start)).and_then(|_| spool.read_exact(&mut text));
            read.map_err(|cause| Error::Other(format!("a temporary file cannot be read: {cause}")))?;
            Ok(ReadingLine { frame, text })
        })
    }
}

fn no_room(source: &Source, cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Other(format!("{source}: the temporary folder {} cannot be written: {cause}", folder.display()))
}

/// A member of an archive as a file that another program can open.
fn unpacked(source: &Source) -> Result<NamedTempFile, Error> {
    let no_room = |cause| no_room(source, cause);
    let ending = if source.name().to_ascii_lowercase().contains(".pcapng") { ".pcapng" } else { ".pcap" };
    let mut file = tempfile::Builder::new().prefix("acreplay-").suffix(ending).tempfile().map_err(no_room)?;
    read_content(source, |bytes| file.write_all(bytes).map_err(no_room))?;
    Ok(file)
}

/// A message that holds a password or ticket, which another program will not have masked.
struct Secret {
    frame: u32,
    slot: u16,
    opcode: u32,
    text: String,
}

struct Intake {
    spool: BufWriter<File>,
    spool_failure: Option<io::Error>,
    spooled: u64,
    index: Vec<(u32, u64, u32)>,
    coverage: Coverage,
    secrets: Vec<Secret>,
    /// The size of the capture's messages, which like their number bounds what a sound decoder prints.
    message_bytes: u64,
    messages: u64,
    lines: u64,
    bytes: u64,
}

impl Intake {
    fn new(replay: &Replay) -> io::Result<Self> {
        let (mut secrets, mut message_bytes) = (Vec::new(), 0);
        for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
            message_bytes += bytes.len() as u64;
            let message = replay.schema().identify(header.direction, bytes);
            let masked = message.bytes(Secrets::Masked);
            let differs = |at: &usize| bytes[*at] != masked[*at];
            if *masked != *bytes
                && let Some((first, last)) = (0..bytes.len()).find(differs).zip((0..bytes.len()).rfind(differs))
            {
                let text = String::from_utf8_lossy(&bytes[first..=last]).into_owned();
                secrets.push(Secret { frame: header.frame, slot: header.slot, opcode: message.code.opcode(), text });
            }
        }
        let (spool, messages) = (BufWriter::new(tempfile::tempfile()?), replay.message_count().into());
        let (index, coverage) = Default::default();
        Ok(Self {
            spool,
            spool_failure: None,
            spooled: 0,
            index,
            coverage,
            secrets,
            message_bytes,
            messages,
            lines: 0,
            bytes: 0,
        })
    }

    /// The secrets that are long enough not to be mistaken for other text.
    fn secret_texts(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(|secret| secret.text.as_str()).filter(|text| text.len() >= 6)
    }

    fn masked(&self, text: String) -> String {
        self.secret_texts().fold(text, |text, secret| text.replace(secret, "***"))
    }

    fn may_tell_a_secret(&self, reading: &Reading, line: &str) -> bool {
        let is_it = |secret: &Secret| {
            let by_code = reading.opcode.is_none_or(|opcode| opcode == secret.opcode);
            reading.frame == secret.frame && reading.slot.map_or(by_code, |slot| slot == secret.slot)
        };
        self.secrets.iter().any(is_it) || self.secret_texts().any(|secret| line.contains(secret))
    }

    fn take(&mut self, line: &[u8]) -> Result<(), String> {
        (self.lines, self.bytes) = (self.lines + 1, self.bytes + line.len() as u64);
        if line.len() >= LONGEST_LINE {
            return Err(format!("printed a line past the limit of {} MB, and was killed", LONGEST_LINE >> 20));
        }
        if self.lines > 10_000 + 4 * self.messages || self.bytes > (32 << 20) + 200 * self.message_bytes {
            return Err(format!("printed far more than {} messages can give, and was killed", self.messages));
        }
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii();
        if line.is_empty() {
            return Ok(());
        }
        let text = String::from_utf8_lossy(line);
        let mut reading = line::parse(line).map_err(|why| {
            let excerpt: String = self.masked(text.to_string()).chars().take(EXCERPT).collect();
            format!("printed a bad line, line {}: {why}\n    {excerpt}", self.lines)
        })?;
        if self.may_tell_a_secret(&reading, &text) {
            (reading.fields, reading.error) = (None, reading.error.map(|error| self.masked(error)));
        }
        self.coverage.add(&reading);
        let text = reading.line().text;
        self.index.push((reading.frame, self.spooled, text.len() as u32));
        self.spooled += text.len() as u64;
        self.spool_failure = self.spool.write_all(&text).err();
        if self.spool_failure.is_some() { Err("was stopped".to_owned()) } else { Ok(()) }
    }
}
