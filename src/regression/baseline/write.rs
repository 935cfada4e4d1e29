//! Writes a baseline.

use std::io::{self, Write};
use std::path::Path;
use std::thread::{self, Scope};

use super::{VERSION, assets_name, refuse_newer};
use crate::files::{FileError, output};
use crate::regression::decoding::Decoding;
use crate::regression::error::Error;
use crate::regression::flags::flag_names;
use crate::regression::reading::{ReadingLine, quoted};
use crate::regression::track::{tracks_of, write_change};
use crate::world::Replay;

pub(in crate::regression) fn write(path: &Path, capture_hash: &str, decoding: Decoding<'_>) -> Result<(), FileError> {
    if !output::is_stream(path) {
        refuse_newer(path)?;
    }
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.and_then(|()| {
        output::write(path, |out| thread::scope(|scope| write_content(scope, capture_hash, decoding, out)))
    })
    .map_err(|cause| FileError::io(path, cause))
}

fn write_content<'a>(
    scope: &'a Scope<'a, '_>,
    capture_hash: &str,
    decoding: Decoding<'a>,
    out: &mut dyn Write,
) -> io::Result<()> {
    // An external decoder has no replay of its own.
    let replay = Some(decoding.replay).filter(|_| decoding.listing.is_none());
    let assets = replay.map_or("none".to_owned(), |replay| assets_name(replay.assets()));
    writeln!(out, "// Written by `acreplay bless`, and compared by `acreplay check`.")?;
    writeln!(out, "(\nversion: {VERSION},\ncapture: {},\nassets: {},", quoted(capture_hash), quoted(&assets))?;
    writeln!(out, "external: {},", replay.is_none())?;

    writeln!(out, "// (type, field, the names of the bits that the capture sets)\nflags: [")?;
    for ((kind, path), bits) in replay.map(flag_names).unwrap_or_default() {
        let bits: Vec<_> = bits.iter().map(|(bit, name)| format!("0x{bit:X}:{}", quoted(name))).collect();
        writeln!(out, "({},{},{{{}}}),", quoted(&kind), quoted(&path), bits.join(","))?;
    }
    writeln!(out, "],")?;

    writeln!(out, "// (frame, slot, time, session, direction, code, name, size, unread, error, fields)\nmessages: [")?;
    for line in decoding.lines(scope) {
        let line = if replay.is_some() { line } else { line.and_then(without_error_text) };
        out.write_all(&line.map_err(io::Error::other)?.text)?;
        out.write_all(b",\n")?;
    }
    writeln!(out, "],")?;

    writeln!(out, "// Entity(session, guid, kind), then each change as (time, frame, slot, value)\nreplay: [")?;
    if let Some(replay) = replay {
        write_tracks(scope, replay, out)?;
    }
    writeln!(out, "],\n)")
}

/// Another program's error can quote a path or a secret, and its wording is never compared.
fn without_error_text(line: ReadingLine) -> Result<ReadingLine, Error> {
    let mut reading = line.parse()?;
    if let Some(error) = reading.error.as_mut().filter(|error| !error.is_empty()) {
        *error = "failed".to_owned();
    }
    Ok(reading.line())
}

fn write_tracks<'a>(scope: &'a Scope<'a, '_>, replay: &'a Replay, mut out: &mut dyn Write) -> io::Result<()> {
    for track in tracks_of(scope, replay) {
        writeln!(out, "{},", track.heading())?;
        for &change in &track.changes {
            out.write_all(b" ")?;
            write_change(replay, change, &mut out)?;
            out.write_all(b",\n")?;
        }
    }
    Ok(())
}
