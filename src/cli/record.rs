//! `record`: a relay between clients and a server that writes a capture.

use std::io::{self, Write};
use std::path::PathBuf;

use super::live::{Interruption, WindowOptions};
use super::options::{SchemaOption, SecretsOption};
use super::{Outcome, tell};
use crate::files::output;
use crate::live::record::{self, RecordOptions};
use crate::live::{ActivityKind, PortPair, Service, parse_listen_address, parse_server_address};
use crate::protocol::Secrets;
use crate::types::printable;

pub(super) const EXAMPLES: &str = "\
Point your client at the --listen address in place of the server's, and play. Ctrl+C stops it.
The file holds no password, and an existing file is never overwritten.

Examples:
  acreplay record --listen 127.0.0.1:9100 --server 127.0.0.1:9000 -o session.pcap
  acreplay record --server play.example.org:9000 -o session.pcap --window";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where clients connect; the next port is used too, and port 0 picks a free pair
    #[arg(long, value_name = "ADDRESS:PORT", default_value = record::DEFAULT_ADDRESS, value_parser = parse_listen_address)]
    listen: PortPair,
    /// The server, with the first of its two ports
    #[arg(long, value_name = "HOST:PORT", value_parser = parse_server_address)]
    server: PortPair,
    /// The pcap to make, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    window: WindowOptions,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    secrets: SecretsOption,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    // Unhandled, the signal for a file that has reached its size limit would end the relay too.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    let options = RecordOptions {
        listen: args.listen,
        server: args.server,
        output: args.output.clone(),
        schema: args.schema.load()?,
        secrets: args.secrets.get(),
    };
    let status = if args.window.window { record_in_window(args, options)? } else { record(args, options)? };
    say(args, format_args!("{}: {status}", args.output.display()));
    Ok(Outcome::Done)
}

/// Returns the last status.
fn record(args: &Args, options: RecordOptions) -> anyhow::Result<String> {
    let interruption = Interruption::watch()?;
    let relay = record::start(options)?;
    announce(args, relay.address);
    interruption.wait(&relay);
    Ok(relay.with(|relay| relay.status()))
}

/// Returns the last status.
fn record_in_window(args: &Args, options: RecordOptions) -> anyhow::Result<String> {
    let activity = record::start_for_window(options)?;
    announce(args, activity.address());
    let outcome = args.window.show(&activity, &args.schema, args.secrets.get());
    let status = activity.report().0;
    // A file with no datagram would only make the next try fail, since none is overwritten.
    let is_empty = matches!(&activity.kind, ActivityKind::Record(relay) if relay.with(|relay| relay.is_unused()));
    drop(activity);
    if outcome.is_err() && is_empty {
        let _ = std::fs::remove_file(&args.output);
    }
    outcome.map(|()| status)
}

fn announce(args: &Args, address: PortPair) {
    let file = args.output.display();
    say(args, format_args!("Relaying {address} to {}, and recording to {file}.", args.server));
    say(args, format_args!("{} Ctrl+C stops.", address.directions()));
    if args.secrets.get() == Secrets::Shown {
        tell("warning", format_args!("{file} will hold passwords in clear"));
    }
}

/// Prints a line where it cannot mix with the recording.
fn say(args: &Args, line: std::fmt::Arguments<'_>) {
    let mut out: Box<dyn Write> =
        if output::is_standard_output(&args.output) { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    // A closed pipe is no reason to cut the players off.
    let _ = writeln!(out, "{}", printable(&line.to_string()));
}
