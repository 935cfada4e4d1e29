//! Whether ten times as much of one thing takes about ten times as long.

use acreplay::Guid;
use acreplay::bench::{DOOR, Object, Story, spot};

use super::{FIELD_FILTER, FINAL_STATE, INFO, JSON, TYPE_FILTER, command_line};
use crate::inputs::Traffic::{self, Ace, Retail};
use crate::inputs::{Inputs, Size};
use crate::process::{Process, time_both};
use crate::row::{Figure, Measurement, Row, Target};

pub(super) const ROWS: &[Row] = &[
    Row { name: "bytes-info", measure: |inputs| bytes(inputs, Ace, INFO) },
    Row { name: "bytes-json", measure: |inputs| bytes(inputs, Ace, JSON) },
    Row { name: "bytes-type-filter", measure: |inputs| bytes(inputs, Retail, TYPE_FILTER) },
    Row { name: "bytes-field-filter", measure: |inputs| bytes(inputs, Retail, FIELD_FILTER) },
    Row { name: "bytes-state", measure: |inputs| bytes(inputs, Retail, FINAL_STATE) },
    Row { name: "sessions-info", measure: |inputs| sessions(inputs, INFO, "session 99:") },
    Row { name: "sessions-findings", measure: |inputs| sessions(inputs, &["findings"], "0 errors, 0 warnings") },
    Row { name: "sessions-state", measure: |inputs| sessions(inputs, &["state", "--at", "1"], "Door") },
    Row { name: "doors-findings", measure: doors },
];

/// Times the process that `prepare` gives for `smaller` and for ten times that. It also says what the input holds.
fn tenfold(
    arguments: &[&str],
    smaller: u32,
    prepare: impl Fn(u32) -> anyhow::Result<(Process, String)>,
) -> anyhow::Result<Measurement> {
    let (small, small_input) = prepare(smaller)?;
    let (large, large_input) = prepare(10 * smaller)?;
    let [small, large] = time_both([small, large])?;
    let large = Figure::time(format!("{} on {large_input}", command_line(arguments)), large);
    Ok(large.against(Figure::time(small_input, small), Target::AtMost(12.0)))
}

fn bytes(inputs: &Inputs, traffic: Traffic, arguments: &[&str]) -> anyhow::Result<Measurement> {
    tenfold(arguments, 100, |megabytes| {
        let capture = inputs.capture(traffic, Size::Megabytes(megabytes))?;
        Ok((Process::acreplay(arguments, &capture.path), capture.to_string()))
    })
}

/// Clients log in one after another, and each is shown its player and a door.
fn sessions(inputs: &Inputs, arguments: &[&str], expected: &str) -> anyhow::Result<Measurement> {
    // A capture may hold 100,000 sessions.
    tenfold(arguments, inputs.scaled(9900), |count| {
        let capture = inputs.kept(&format!("logins-{count}.pcap"), |path| {
            Ok(std::fs::write(path, Story::new().door(DOOR).pcap_of_many(count))?)
        })?;
        Ok((Process::acreplay(arguments, &capture).printing(expected)?, format!("{count} sessions")))
    })
}

fn doors(inputs: &Inputs) -> anyhow::Result<Measurement> {
    tenfold(&["findings"], inputs.scaled(3000), |count| {
        let name = format!("doors-{count}.pcap");
        let capture = inputs.kept(&name, |path| Ok(std::fs::write(path, mismatched_doors(count).pcap())?))?;
        let grouped = if count < 1000 { count.to_string() } else { format!("{},{:03}", count / 1000, count % 1000) };
        let process = Process::acreplay(&["findings"], &capture).printing(&format!(", {grouped} warnings"))?;
        Ok((process, format!("{count} doors and creatures")))
    })
}

/// So many doors close and are left Ethereal, with as many creatures about and none in a doorway.
fn mismatched_doors(count: u32) -> Story {
    let mut story = Story::new();
    for number in 0..count {
        let door = Guid(0x7000_0000 + number);
        let creature = Guid(0x9000_0000 + number);
        let (x, y) = ((number % 190) as f32, (number / 190) as f32 * 0.5);
        story = story.at(1.0).create(Object::creature(creature, "Drudge").at(spot(x, 100.0 + y, 0.0)));
        story = story.create(Object::door(door).at(spot(x, 15.0 + y, 0.0)));
        story = story.at(10.0 + f64::from(number) * 0.1).motion(door, "On").set_state(door, 0x0001_000C);
        story = story.after(2.0).motion(door, "Off");
    }
    story.after(10.0)
}
