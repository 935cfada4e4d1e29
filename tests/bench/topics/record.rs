//! `record` under load: it loses nothing, adds little to a round trip, and does not grow.

use std::net::SocketAddr;
use std::path::Path;

use anyhow::ensure;

use crate::inputs::Inputs;
use crate::process::{MissingTool, Process};
use crate::relay_load::{CLIENTS, Clients, DATAGRAMS_A_SECOND, Recorder, with_server};
use crate::row::{Figure, Measurement, Row, Target};
use crate::timing::{in_turns, median};

pub(super) const ROWS: &[Row] = &[
    Row { name: "loss", measure: loss },
    Row { name: "round-trip", measure: round_trip },
    Row { name: "memory", measure: memory },
];

/// Gives `work` the recorder, its file, and the address of a bare relay to the same server.
fn with_recorder<T>(work: impl FnOnce(Recorder, &Path, SocketAddr) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("load.pcap");
    with_server(|server, bare_relay| work(Recorder::start(server, &file)?, &file, bare_relay))
}

fn load() -> String {
    format!("{CLIENTS} clients at {DATAGRAMS_A_SECOND} datagrams a second")
}

fn loss(inputs: &Inputs) -> anyhow::Result<Measurement> {
    with_recorder(|recorder, file, _| {
        let mut clients = Clients::of(recorder.address);
        let answered = clients.send_for(inputs.scaled(10).max(1))?.len() as u64;
        drop(recorder);
        let info: serde_json::Value = serde_json::from_str(&Process::acreplay(&["info", "--json"], file).output()?)?;
        let frames = info["frames"].as_u64().unwrap_or(0);
        ensure!(frames >= 2 * answered, "{answered} datagrams were answered, but the file has only {frames} frames");
        let sent = Figure::count(format!("sent through `record` by {}", load()), clients.sent.into());
        Ok(sent.against(Figure::count("answered and recorded", answered), Target::AtMost(1.0)))
    })
}

fn round_trip(inputs: &Inputs) -> anyhow::Result<Measurement> {
    with_recorder(|recorder, _, bare_relay| {
        let mut sides = [recorder.address, bare_relay].map(Clients::of);
        let [recorded, bare] = in_turns(5, |side, _| {
            let trips = sides[side].send_for(inputs.scaled(2).max(1))?;
            ensure!(!trips.is_empty(), "no datagram was answered");
            Ok(median(trips))
        })?;
        let recorded = Figure::time(format!("a round trip through `record`, with {}", load()), recorded);
        Ok(recorded.against(Figure::time("a bare relay", bare), Target::AtMost(2.0)))
    })
}

fn memory(inputs: &Inputs) -> anyhow::Result<Measurement> {
    with_recorder(|recorder, _, _| {
        let mut clients = Clients::of(recorder.address);
        let spell = inputs.scaled(10).max(1);
        let mut after = |seconds| {
            clients.send_for(seconds)?;
            anyhow::Ok(recorder.memory().ok_or(MissingTool("Linux's /proc"))?)
        };
        let early = Figure::bytes(format!("after {spell} s"), after(spell)?);
        let late = Figure::bytes(format!("`record` after {} s of {}", 6 * spell, load()), after(5 * spell)?);
        Ok(late.against(early, Target::AtMost(1.25)))
    })
}
