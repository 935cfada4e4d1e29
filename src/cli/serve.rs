//! `serve`: plays a recorded session to real clients.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::live::{Interruption, WindowOptions};
use super::options::{SchemaOption, SecretsOption, SessionOption, one_capture};
use super::stream::warnings::tell_warnings;
use super::{Outcome, tell};
use crate::analysis::Warnings;
use crate::assets::Assets;
use crate::capture::Source;
use crate::extract::SliceRange;
use crate::ingest::Reader;
use crate::live::serve::{self, Pace, Script, Server};
use crate::live::{Activity, ActivityKind, Listener, PortPair, Serving, parse_listen_address};
use crate::protocol::Schema;
use crate::transport::Keep;
use crate::types::{Cursor, Time, TimeSpec, counted, printable};
use crate::world::Replay;

pub(super) const EXAMPLES: &str = "\
Log in with any account and password, and enter the world with the one character. Each login gets the same replay.
TIME is seconds (438.9), minutes and seconds (7:18.9), a clock time, frame:810 or msg:123. Ctrl+C stops it.

Examples:
  acreplay serve session.pcap
  acreplay serve session.pcap --from 435 --to 475 --speed 0.5
  acreplay serve session.pcap --listen 127.0.0.1:9200 --window";

#[derive(clap::Args)]
pub(super) struct Args {
    /// A capture, or - for standard input
    capture: PathBuf,
    /// Where clients connect; the next port is used too, and port 0 picks a free pair
    #[arg(long, value_name = "ADDRESS:PORT", default_value = serve::DEFAULT_ADDRESS, value_parser = parse_listen_address)]
    listen: PortPair,
    /// Start at this moment, with the world as it was then [default: on entering the world]
    #[arg(long, value_name = "TIME")]
    from: Option<TimeSpec>,
    /// Send nothing after this moment [default: on leaving the world]
    #[arg(long, value_name = "TIME")]
    to: Option<TimeSpec>,
    /// How many times as fast as the recording to play
    #[arg(long, value_name = "X", default_value = "1", value_parser = parse_speed, allow_negative_numbers = true)]
    speed: f64,
    /// How long to wait for a client to load, on entering the world and after a teleport
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_wait)]
    wait: Time,
    #[command(flatten)]
    window: WindowOptions,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    secrets: SecretsOption,
}

fn parse_speed(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|speed: &f64| *speed > 0.0 && speed.is_finite())
        .ok_or("write a number above 0, such as 0.5")
}

fn parse_wait(text: &str) -> Result<Time, &'static str> {
    text.parse().ok().filter(|wait| *wait >= 0.0).map(Time::from_seconds).ok_or("write a number of seconds, such as 30")
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let source = one_capture(&args.capture)?;
    ensure!(!(args.window.window && source.is_pipe()), "--window reads the capture twice, so it cannot come by a pipe");
    let script = load_script(args, &source)?;
    if script.has_made_up_entry {
        tell("note", "the capture starts in the world, so the player is made up, and earlier objects are missing");
    }
    let messages = counted(script.message_count(), "message");
    let what = format!("{source} as {}: {messages} from {} s to {} s", script.name, script.start, script.end());

    let listener = Listener::bind(args.listen)?;
    let serve = |script, pace| {
        let random = || getrandom::u64().expect("the system gives random numbers");
        let address = listener.address;
        let server = listener.run(Server::new(address, script, pace, args.wait, random));
        // A closed pipe is no reason to stop serving.
        let _ = writeln!(io::stdout(), "Serving on {address}: {}.", printable(&what));
        let _ = writeln!(io::stdout(), "{} Any account and password will do. Ctrl+C stops.", address.directions());
        server
    };
    if args.window.window {
        let serving = Serving {
            session: script.session,
            start: script.start,
            opens_at: opening_moment(args, &script),
            speed: args.speed,
            server: Arc::new(serve(script, Pace::Cursor(Cursor::default()))),
        };
        let activity = Activity { source, kind: ActivityKind::Serve(serving) };
        args.window.show(&activity, &args.schema, args.secrets.get())?;
    } else {
        Interruption::watch()?.wait(&serve(script, Pace::Speed(args.speed)));
    }
    Ok(Outcome::Done)
}

/// The window opens where a client has a world to enter. It finds a recorded entry by itself.
fn opening_moment(args: &Args, script: &Script) -> Option<TimeSpec> {
    match args.from {
        Some(from) if script.starts_with_its_range => Some(from),
        None if !script.has_made_up_entry => None,
        _ => Some(TimeSpec::Elapsed(script.start)),
    }
}

fn load_script(args: &Args, source: &Source) -> anyhow::Result<Script> {
    let replay = load_with_packets(source, args.schema.load()?)?;
    tell_warnings(source, &Warnings::of(replay.transport_findings()));
    let sessions = replay.transport_sessions().len();
    args.session.check(sessions)?;
    let range = SliceRange::resolve(&replay, args.from, args.to)?;
    let session = args.session.get().unwrap_or_else(|| replay.busiest_session());
    if sessions > 1 && args.session.get().is_none() {
        tell("note", format_args!("serving session {session}, the busiest of {sessions}; --session chooses another"));
    }
    Script::of(&replay, session, range, args.secrets.get()).with_context(|| source.to_string())
}

/// Only the packets tell the game's clock.
fn load_with_packets(source: &Source, schema: Arc<Schema>) -> anyhow::Result<Replay> {
    let mut replay = Replay::empty(schema, Assets::stand_ins());
    for batch in Reader::open(source, Keep::Packets)? {
        replay.append(batch?);
    }
    Ok(replay)
}
