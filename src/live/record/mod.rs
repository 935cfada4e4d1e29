//! A relay between clients and a server, which writes all that passes to a pcap. Start from [`start`].

mod destination;
mod masking;
mod monitor;
mod recording;
mod relay;
mod split_messages;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use chrono::Utc;

#[cfg(any(test, fuzzing))]
pub(crate) use destination::Memory;
pub(crate) use recording::Recording;
pub(crate) use relay::Relay;

use super::{Activity, ActivityKind, Listener, PortPair, Running};
use crate::capture::Source;
use crate::files::output;
use crate::protocol::{Schema, Secrets};

/// It leaves the game's usual ports to a server on the same machine.
pub(crate) const DEFAULT_ADDRESS: &str = "127.0.0.1:9100";

pub(crate) struct RecordOptions {
    pub(crate) listen: PortPair,
    pub(crate) server: PortPair,
    pub(crate) output: PathBuf,
    pub(crate) schema: Arc<Schema>,
    pub(crate) secrets: Secrets,
}

/// Takes the ports before it makes the file, so that a failure leaves nothing behind.
pub(crate) fn start(options: RecordOptions) -> anyhow::Result<Running<Relay>> {
    let RecordOptions { listen, server, output, schema, secrets } = options;
    ensure!(
        !listen.overlaps(server),
        "listening on {listen} would take a port of the server, {server}; each needs two ports of its own"
    );
    let listener = Listener::bind(listen)?;
    let recording = Recording::new(destination::create(&output)?, Utc::now(), schema, secrets);
    let relay = Relay::new(listener.address, server, recording);
    Ok(listener.run(relay))
}

/// Like [`start`], for a window that follows the file.
pub(crate) fn start_for_window(options: RecordOptions) -> anyhow::Result<Activity> {
    let source = Source::new(&options.output);
    ensure!(!output::is_stream(&options.output), "the window reads the recording back, so it must go to a file");
    Ok(Activity { source, kind: ActivityKind::Record(Arc::new(start(options)?)) })
}
