//! The baseline file: RON with a line for each message and each change, written and read as a stream.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use super::comparison::Decoding;
use super::coverage::Coverage;
use super::error::Error;
use super::flags::{FlagNames, flag_names};
use super::messages::Side;
use super::reading::{Line, Reading, quoted};
use super::subject::assets_name;
use super::syntax::Scanner;
use super::track::{Entry, Track, tracks_of};
use crate::files::{self, FileError, output};
use crate::world::Replay;

const VERSION: u32 = 1;

pub(super) struct Header {
    /// The hash of the capture's content.
    pub(super) capture: String,
    pub(super) assets: String,
    /// Whether another program decoded the messages. Then there is no replay.
    pub(super) external: bool,
}

/// A baseline that is read up to its messages.
pub(super) struct Baseline {
    pub(super) header: Header,
    pub(super) flags: FlagNames,
    path: PathBuf,
    scanner: Scanner<BufReader<File>>,
    last_frame: u32,
}

/// Refuses a file from a newer version, whatever the rest of it looks like.
fn refuse_newer(path: &Path) -> Result<(), FileError> {
    let mut head = Vec::new();
    match File::open(path).and_then(|file| file.take(64 << 10).read_to_end(&mut head)) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(FileError::io(path, cause)),
        _ => {}
    }
    match files::stated_version(&encoding_rs::UTF_8.decode(&head).0) {
        Some(found) if found > VERSION => {
            Err(FileError::Newer { file: path.display().to_string(), found, known: VERSION })
        }
        _ => Ok(()),
    }
}

pub(super) fn write(path: &Path, capture: &str, decoding: Decoding<'_>) -> Result<(), FileError> {
    if !output::is_stream(path) {
        refuse_newer(path)?;
    }
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.and_then(|()| output::write(path, |out| print(capture, decoding, out)))
        .map_err(|cause| FileError::io(path, cause))
}

fn print(capture: &str, decoding: Decoding<'_>, out: &mut dyn Write) -> io::Result<()> {
    let replay = Some(decoding.replay).filter(|_| decoding.listing.is_none());
    let assets = replay.map_or("none".to_owned(), |replay| assets_name(replay.assets()));
    writeln!(out, "// Written by `acreplay bless`, and compared by `acreplay check`.")?;
    writeln!(out, "(\nversion: {VERSION},\ncapture: {},\nassets: {},", quoted(capture), quoted(&assets))?;
    writeln!(out, "external: {},", replay.is_none())?;
    writeln!(out, "// (type, field, the names of the bits that the capture sets)\nflags: [")?;
    for ((kind, path), bits) in replay.map(flag_names).unwrap_or_default() {
        let bits: Vec<_> = bits.iter().map(|(bit, name)| format!("0x{bit:X}:{}", quoted(name))).collect();
        writeln!(out, "({},{},{{{}}}),", quoted(&kind), quoted(&path), bits.join(","))?;
    }
    writeln!(
        out,
        "],\n// (frame, slot, time, session, direction, code, name, size, unread, error, fields)\nmessages: ["
    )?;
    for line in decoding.side(false).lines {
        let mut item = line.map_err(io::Error::other)?.item;
        if replay.is_none() {
            // Another program's error can quote a path or a secret, and its wording is never compared.
            let mut reading: Reading = item.parse("").map_err(io::Error::other)?;
            reading.error.iter_mut().filter(|error| !error.is_empty()).for_each(|error| *error = "failed".to_owned());
            item = reading.line().item;
        }
        writeln!(out, "{},", item.text)?;
    }
    writeln!(out, "],\n// Entity(session, guid, kind), then each change as (time, frame, slot, value)\nreplay: [")?;
    if let Some(replay) = replay {
        tracks_of(replay).try_for_each(|track| track.write(replay, out))?;
    }
    writeln!(out, "],\n)")
}

/// Adds what to do about a mistake in a file that no one writes by hand.
pub(super) fn damaged(error: Error) -> Error {
    match error {
        Error::File(error @ FileError::Syntax { .. }) => {
            Error::Other(format!("{error}\n  the baseline is damaged; restore it, or bless the capture again"))
        }
        other => other,
    }
}

impl Baseline {
    pub(super) fn open(path: &Path) -> Result<Self, FileError> {
        refuse_newer(path)?;
        let file = File::open(path).map_err(|cause| FileError::io(path, cause))?;
        let mut scanner = Scanner::new(path.display().to_string(), BufReader::with_capacity(64 << 10, file));
        scanner.expect("(")?;
        scanner.field::<std::num::NonZeroU32>("version")?;
        let header = Header {
            capture: scanner.field("capture")?,
            assets: scanner.field("assets")?,
            external: scanner.field("external")?,
        };
        let flags: Vec<(String, String, BTreeMap<u64, String>)> = scanner.field("flags")?;
        let flags = flags.into_iter().map(|(kind, path, bits)| ((kind, path), bits)).collect();
        scanner.expect("messages:[")?;
        Ok(Self { header, flags, path: path.to_owned(), scanner, last_frame: 0 })
    }

    fn line(&mut self) -> Result<Option<Line>, FileError> {
        let Some(item) = self.scanner.item()? else { return Ok(None) };
        let file = &self.scanner.file;
        let first = item.text.strip_prefix('(').and_then(|rest| rest.split(',').next()?.parse().ok());
        let frame = first.map_or_else(|| item.parse::<Reading>(file).map(|reading| reading.frame), Ok)?;
        if frame < std::mem::replace(&mut self.last_frame, frame) {
            return Err(item.mistake(file, "the messages are not in the order of their frames"));
        }
        Ok(Some(Line { frame, item }))
    }

    /// The messages, which can be read once.
    pub(super) fn side<'a>(&'a mut self, coverage: Option<&'a Coverage>) -> Side<'a> {
        let (file, is_external) = (self.scanner.file.clone(), self.header.external);
        let lines = std::iter::from_fn(|| self.line().map_err(Error::from).transpose()).fuse();
        Side { file, lines: Box::new(lines), is_external, coverage }
    }

    /// What its decoder reported, from a pass of its own over the file.
    pub(super) fn coverage(&self) -> Result<Coverage, FileError> {
        let (mut again, mut coverage) = (Self::open(&self.path)?, Coverage::default());
        while let Some(line) = again.line()? {
            coverage.add(&line.item.parse(&again.scanner.file)?);
        }
        Ok(coverage)
    }

    /// The rest of the file after its messages, with cursors that fit `replay`.
    pub(super) fn tracks(mut self, replay: &Replay) -> Result<impl Iterator<Item = Result<Track, Error>>, FileError> {
        self.scanner.expect("replay:[")?;
        let (mut open, mut has_ended) = (None::<Track>, false);
        let mut next = move || -> Result<Option<Track>, FileError> {
            while !has_ended {
                let Some(item) = self.scanner.item()? else {
                    has_ended = true;
                    self.scanner.finish()?;
                    break;
                };
                let file = &self.scanner.file;
                match (item.parse::<Entry>(file)?.resolve(replay), &mut open) {
                    (Ok(change), Some(track)) => track.changes.push(change),
                    (Ok(_), None) => return Err(item.mistake(file, "a change comes before any `Entity`")),
                    (Err(track), None) => open = Some(track),
                    (Err(track), Some(last)) if last.key() < track.key() => return Ok(open.replace(track)),
                    (Err(_), Some(_)) => return Err(item.mistake(file, "the entities are not in order")),
                }
            }
            Ok(open.take())
        };
        Ok(std::iter::from_fn(move || next().map_err(Error::from).transpose()))
    }
}
