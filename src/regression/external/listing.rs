//! What an external decoder printed for one capture, kept in a temporary file and given back in frame order.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use tempfile::NamedTempFile;

use super::line;
use crate::capture::Source;
use crate::protocol::Secrets;
use crate::regression::coverage::ReportedFields;
use crate::regression::error::Error;
use crate::regression::process::{self, EXCERPT, LONGEST_LINE, ProgramFailure, UserProgram};
use crate::regression::reading::{MessageReading, ReadingLine};
use crate::regression::subject::read_content;
use crate::types::MessageId;
use crate::world::Replay;

pub(in crate::regression) struct Listing {
    spool: File,
    /// In the order of their frames.
    index: Vec<SpooledLine>,
    coverage: ReportedFields,
}

/// Where a line lies in the temporary file.
struct SpooledLine {
    frame: u32,
    start: u64,
    size: u32,
}

impl Listing {
    pub(in crate::regression) fn of(program: &UserProgram, source: &Source, replay: &Replay) -> Result<Self, Error> {
        let temporary_file_error = |cause| temporary_file_error(source, cause);
        let copy;
        let path = match source.path() {
            Some(path) => path,
            None => {
                copy = unpacked(source)?.into_temp_path();
                &copy
            }
        };
        let mut builder = ListingBuilder::new(replay).map_err(temporary_file_error)?;
        let timeout = program.time_limit(builder.message_bytes);
        let ran = process::run(program.command(path), timeout, |line| builder.take(line));
        // If the temporary file failed, we stopped the decoder ourselves, so it is not at fault.
        if let Some(cause) = builder.spool_failure.take() {
            return Err(temporary_file_error(cause));
        }
        ran.map_err(|ProgramFailure { what, stderr }| {
            let [fault, stderr] = [what, stderr].map(|text| builder.masked(text));
            Error::Program { file: source.to_string(), role: "decoder", program: program.text.clone(), fault, stderr }
        })?;
        let ListingBuilder { spool, mut index, coverage, .. } = builder;
        index.sort_by_key(|line| line.frame);
        Ok(Self {
            spool: spool.into_inner().map_err(|error| temporary_file_error(error.into_error()))?,
            index,
            coverage,
        })
    }

    pub(in crate::regression) fn len(&self) -> usize {
        self.index.len()
    }

    pub(in crate::regression) fn coverage(&self) -> &ReportedFields {
        &self.coverage
    }

    pub(in crate::regression) fn lines(&self) -> impl Iterator<Item = Result<ReadingLine, Error>> {
        self.index.iter().map(|&SpooledLine { frame, start, size }| {
            let mut spool = &self.spool;
            let mut text = vec![0; size as usize];
            let read = spool.seek(SeekFrom::Start(start)).and_then(|_| spool.read_exact(&mut text));
            read.map_err(|cause| Error::Other(format!("a temporary file cannot be read: {cause}")))?;
            Ok(ReadingLine { frame, text })
        })
    }
}

fn temporary_file_error(source: &Source, cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Other(format!("{source}: the temporary folder {} cannot be written: {cause}", folder.display()))
}

/// A member of an archive as a file that another program can open.
fn unpacked(source: &Source) -> Result<NamedTempFile, Error> {
    let temporary_file_error = |cause| temporary_file_error(source, cause);
    let ending = if source.name().to_ascii_lowercase().contains(".pcapng") { ".pcapng" } else { ".pcap" };
    let mut file =
        tempfile::Builder::new().prefix("acreplay-").suffix(ending).tempfile().map_err(temporary_file_error)?;
    read_content(source, |bytes| file.write_all(bytes).map_err(temporary_file_error))?;
    Ok(file)
}

/// A message that holds a password or ticket, which another program will not have masked.
struct SecretMessage {
    frame: u32,
    slot: u16,
    opcode: u32,
    text: String,
}

/// Takes the decoder's lines as it prints them, within the limits.
struct ListingBuilder {
    spool: BufWriter<File>,
    spool_failure: Option<io::Error>,
    spooled: u64,
    index: Vec<SpooledLine>,
    coverage: ReportedFields,
    secrets: Vec<SecretMessage>,
    /// The size and the number of the capture's messages. They limit how much a decoder may print.
    message_bytes: u64,
    messages: u64,
    lines_taken: u64,
    bytes_taken: u64,
}

impl ListingBuilder {
    fn new(replay: &Replay) -> io::Result<Self> {
        let mut secrets = Vec::new();
        let mut message_bytes = 0;
        for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
            message_bytes += bytes.len() as u64;
            let message = replay.schema().identify(header.direction, bytes);
            let masked = message.bytes(Secrets::Masked);
            let differs = |at: &usize| bytes[*at] != masked[*at];
            if *masked != *bytes
                && let Some((first, last)) = (0..bytes.len()).find(differs).zip((0..bytes.len()).rfind(differs))
            {
                let text = String::from_utf8_lossy(&bytes[first..=last]).into_owned();
                secrets.push(SecretMessage {
                    frame: header.frame,
                    slot: header.slot,
                    opcode: message.code.opcode(),
                    text,
                });
            }
        }
        Ok(Self {
            spool: BufWriter::new(tempfile::tempfile()?),
            spool_failure: None,
            spooled: 0,
            index: Vec::new(),
            coverage: ReportedFields::default(),
            secrets,
            message_bytes,
            messages: replay.message_count().into(),
            lines_taken: 0,
            bytes_taken: 0,
        })
    }

    /// The secrets that are long enough not to be mistaken for other text.
    fn secret_texts(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(|secret| secret.text.as_str()).filter(|text| text.len() >= 6)
    }

    fn masked(&self, text: String) -> String {
        self.secret_texts().fold(text, |text, secret| text.replace(secret, "***"))
    }

    fn may_hold_secret(&self, reading: &MessageReading, line: &str) -> bool {
        let is_it = |secret: &SecretMessage| {
            let by_code = reading.opcode.is_none_or(|opcode| opcode == secret.opcode);
            reading.frame == secret.frame && reading.slot.map_or(by_code, |slot| slot == secret.slot)
        };
        self.secrets.iter().any(is_it) || self.secret_texts().any(|secret| line.contains(secret))
    }

    fn take(&mut self, line: &[u8]) -> Result<(), String> {
        self.lines_taken += 1;
        self.bytes_taken += line.len() as u64;
        if line.len() >= LONGEST_LINE {
            return Err(format!("printed a line past the limit of {} MB, and was killed", LONGEST_LINE >> 20));
        }
        if self.lines_taken > 10_000 + 4 * self.messages || self.bytes_taken > (32 << 20) + 200 * self.message_bytes {
            return Err(format!("printed far more than {} messages can give, and was killed", self.messages));
        }
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii();
        if line.is_empty() {
            return Ok(());
        }
        let text = String::from_utf8_lossy(line);
        let mut reading = line::parse(line).map_err(|why| {
            let excerpt: String = self.masked(text.to_string()).chars().take(EXCERPT).collect();
            format!("printed a bad line, line {}: {why}\n    {excerpt}", self.lines_taken)
        })?;
        if self.may_hold_secret(&reading, &text) {
            reading.fields = None;
            reading.error = reading.error.map(|error| self.masked(error));
        }
        self.coverage.add(&reading);
        let text = reading.line().text;
        self.index.push(SpooledLine { frame: reading.frame, start: self.spooled, size: text.len() as u32 });
        self.spooled += text.len() as u64;
        self.spool_failure = self.spool.write_all(&text).err();
        if self.spool_failure.is_some() { Err("was stopped".to_owned()) } else { Ok(()) }
    }
}
