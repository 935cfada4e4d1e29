//! `extract`: a time range of a capture as a new one that replays by itself.
//!
//! The messages are framed anew, so nothing of the old packets is carried over: no login, address or checksum key.

mod anonymize;
mod notices;
mod prelude;
mod prose;
mod texts;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};

use self::anonymize::Anonymizer;
use super::warnings::tell_warnings;
use crate::analysis::Warnings;
use crate::assets::Assets;
use crate::capture::{PcapWriter, Source};
use crate::cli::options::{SchemaOption, SessionOption};
use crate::files::{is_input, write_atomically};
use crate::protocol::{Schema, Secrets};
use crate::transport::Conversation;
use crate::types::{Cursor, Direction, MessageHeader, MessageId, SessionId, Time, TimeSpec};
use crate::world::Replay;

pub(super) const EXAMPLES: &str = "\
TIME is seconds (438.9), minutes and seconds (7:18.9), a clock time, frame:810 or msg:123.
The extract keeps the source's times. It never holds a password.

Examples:
  acreplay extract session.pcap --from 435 --to 475 -o door.pcap
  acreplay extract session.pcap --from frame:810 --anonymize -o report.pcap";

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A capture, or - for standard input
    capture: PathBuf,
    /// The start of the range [default: the capture's]
    #[arg(long, value_name = "TIME")]
    from: Option<TimeSpec>,
    /// The end of the range [default: the capture's]
    #[arg(long, value_name = "TIME")]
    to: Option<TimeSpec>,
    /// Remove accounts, players' names, addresses and all text that is not known to be the game's own
    #[arg(long)]
    anonymize: bool,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "PCAP")]
    output: PathBuf,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    schema: SchemaOption,
}

type Kept<'a> = (MessageHeader, &'a [u8]);

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let to_stdout = args.output == Path::new("-");
    ensure!(!to_stdout || !io::stdout().is_terminal(), "a pcap cannot go to a terminal; give -o a file name");
    ensure!(
        to_stdout || !is_input(&args.output, &args.capture),
        "refusing to overwrite the input, {}",
        args.output.display()
    );
    let source = Source::new(&args.capture);
    let replay = Replay::load(&source, args.schema.load()?, Assets::stand_ins())?;
    tell_warnings(&source, &Warnings::of(replay.transport_findings()));
    args.session.check(replay.transport_sessions().len())?;

    let (before, last) = range(args, &replay)?;
    let within = replay.raw_messages_after(before.message).take_while(|(header, _)| header.id <= last.message);
    let within: Vec<_> = within.filter(|(header, _)| args.session.includes(header.session)).collect();
    let mut kept = prelude::needed(&replay, before, &within, args.session.get());
    let earlier = kept.len();
    kept.extend(within);
    ensure!(!kept.is_empty(), "{source} has no messages from {} s to {} s", before.time, last.time);

    let builtin = Schema::builtin();
    let anonymizer = args.anonymize.then(|| Anonymizer::learn(&builtin, replay.schema(), &replay));
    let write = |out: &mut dyn Write| write_pcap(out, &replay, &kept, last.time, anonymizer.as_ref());
    if to_stdout {
        return Ok(write_buffered(io::stdout().lock(), write)?);
    }
    // A pipe or a device is written to. Only a file can be replaced.
    if args.output.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir()) {
        return Ok(write_buffered(File::options().write(true).open(&args.output)?, write)?);
    }
    write_atomically(&args.output, write).with_context(|| format!("{} cannot be written", args.output.display()))?;
    let (count, from, to) = (kept.len() - earlier, before.time, last.time);
    let file = args.output.display();
    Ok(writeln!(
        io::stdout(),
        "{file}: {count} messages from {from} s to {to} s, and {earlier} earlier ones that they need"
    )?)
}

fn write_buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    write(&mut out).and_then(|()| out.flush())
}

/// The cursor just before the range, and the one at its end.
fn range(args: &Args, replay: &Replay) -> anyhow::Result<(Cursor, Cursor)> {
    let resolve = |flag, spec| replay.resolve(spec).map_err(|cause| anyhow!("{flag}: {cause}"));
    let from = args.from.unwrap_or(TimeSpec::Elapsed(Time::ZERO));
    let (first, end) = (resolve("--from", from)?, replay.end());
    let message = match from {
        TimeSpec::Message(id) => MessageId(id.0 - 1),
        TimeSpec::Frame(frame) => replay.cursor_after_frame(frame - 1).unwrap_or_default().message,
        _ => replay.cursor_at(first.time - Time(1)).message,
    };
    let last = resolve("--to", args.to.unwrap_or(TimeSpec::Elapsed(end)))?;
    ensure!(first.time <= end, "--from: {} s is after the capture ends, at {end} s", first.time);
    ensure!(first <= last || first.time == last.time && message < last.message, "--to is before --from");
    Ok((Cursor { message, ..first }, Cursor { time: last.time.min(end), ..last }))
}

fn write_pcap(
    out: &mut dyn Write,
    replay: &Replay,
    kept: &[Kept<'_>],
    end: Time,
    anonymizer: Option<&Anonymizer<'_>>,
) -> io::Result<()> {
    let schema = replay.schema();
    let is_fine = |nanos: i64| nanos % 1000 != 0;
    let nanoseconds =
        is_fine(replay.start_clock().timestamp_subsec_nanos().into()) || kept.iter().any(|kept| is_fine(kept.0.time.0));
    let mut out = PcapWriter::new(out, replay.start_clock(), nanoseconds)?;
    let (mut conversations, mut clients) = (BTreeMap::<SessionId, Conversation>::new(), Vec::new());
    for frame in kept.chunk_by(|a, b| a.0.frame == b.0.frame) {
        let MessageHeader { session, time, direction, .. } = frame[0].0;
        // With the first login at the source's time zero, a time means the same moment in both files.
        let login = if conversations.is_empty() { Time::ZERO } else { time };
        let conversation = conversations.entry(session).or_insert_with(|| {
            let about = &replay.transport_sessions()[session.0 as usize - 1];
            let real = about.servers.first().filter(|_| anonymizer.is_none()).map(|&server| (about.client, server));
            let (client, server) = real.unwrap_or((Conversation::CLIENT, Conversation::SERVER));
            let mut conversation = Conversation::new(unused(client, &mut clients), server);
            conversation.handshake(login);
            conversation
        });
        let messages = frame.iter().map(|(_, bytes)| match anonymizer {
            Some(anonymizer) => anonymizer.rewrite(direction, bytes).into(),
            None => schema.identify(direction, bytes).bytes(Secrets::Masked),
        });
        conversation.send(time, direction, &messages.collect::<Vec<_>>());
        conversation.flush(&mut out)?;
    }
    // A last frame, so that the replay runs to the end of the range.
    conversations.values_mut().next_back().map_or(Ok(()), |conversation| {
        conversation.acknowledge(end, Direction::ToServer);
        conversation.flush(&mut out)
    })
}

/// Sessions of one client can overlap, so each gets a port of its own.
fn unused(mut client: SocketAddr, used: &mut Vec<SocketAddr>) -> SocketAddr {
    if let Some(latest) = used.iter().rfind(|other| other.ip() == client.ip()).filter(|_| used.contains(&client)) {
        let ports = (1..=u16::MAX).map(|step| SocketAddr::new(client.ip(), latest.port().wrapping_add(step)));
        client = ports.into_iter().find(|free| !used.contains(free)).unwrap_or(client);
    }
    used.push(client);
    client
}
