//! The window's own work for a frame, while a crowd walks about.

use std::fs::File;
use std::io::Write;
use std::net::SocketAddr;
use std::time::Duration;

use acreplay::Guid;
use acreplay::bench::{HeadlessWindow, Object, PLAYER, Story, spot};
use anyhow::ensure;
use chrono::{DateTime, Utc};
use serde::Deserialize;

use crate::inputs::{Capture, Inputs, Size, Traffic};
use crate::process::Process;
use crate::row::{Figure, Measurement, Row, Target};
use crate::timing::{in_turns, median, timed};

pub(super) const ROWS: &[Row] = &[
    Row { name: "large-capture", measure: large_capture },
    Row { name: "60hz", measure: against_60_hz },
    Row { name: "physics", measure: against_no_physics },
    Row { name: "sort", measure: while_sorting },
];

const CROWD: u32 = 200;
const TURNS: u32 = 9;
const FRAMES_IN_A_TURN: u32 = 60;
const LARGE: Size = Size::Megabytes(1000);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Crowd {
    Moving,
    /// It has the same messages, and is animated and drawn alike, but physics takes no step for it.
    Frozen,
}

/// It takes the mean, since only some frames have steps to take and legs to begin.
fn against_no_physics(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let capture = inputs.capture(Traffic::Retail, Size::OneRound)?;
    let [moving, frozen] = [Crowd::Moving, Crowd::Frozen].map(|crowd| crowded_window(inputs, &capture, crowd));
    let mut windows = [moving?, frozen?];
    let frames = inputs.scaled(FRAMES_IN_A_TURN);
    let [time, base] =
        in_turns(TURNS, |side, _| Ok(timed(|| (0..frames).for_each(|_| windows[side].frame())) / frames))?;
    Ok(frame_after(&capture, time).against(Figure::time("the same crowd, Frozen", base), Target::AtMost(2.0)))
}

fn large_capture(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let large = inputs.capture(Traffic::Retail, LARGE)?;
    let small = inputs.capture(Traffic::Retail, Size::OneRound)?;
    let mut windows = [crowded_window(inputs, &large, Crowd::Moving)?, crowded_window(inputs, &small, Crowd::Moving)?];
    let frames = inputs.scaled(FRAMES_IN_A_TURN);
    let [time, base] = in_turns(TURNS, |side, _| Ok(median_frame(&mut windows[side], frames)))?;
    Ok(frame_after(&large, time).against(Figure::time("after one round", base), Target::AtMost(2.0)))
}

fn against_60_hz(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let capture = inputs.capture(Traffic::Retail, LARGE)?;
    let time =
        median_frame(&mut crowded_window(inputs, &capture, Crowd::Moving)?, TURNS * inputs.scaled(FRAMES_IN_A_TURN));
    let budget = Figure::time("a 60 Hz frame", Duration::from_secs(1) / 60);
    Ok(frame_after(&capture, time).against(budget, Target::AtMost(0.25)))
}

/// The slowest frame of a sort, from the one that starts it to the one that shows the new order.
fn while_sorting(inputs: &Inputs) -> anyhow::Result<Measurement> {
    // This much retail traffic has a little over a million messages.
    let capture = inputs.capture(Traffic::Retail, Size::Megabytes(200))?;
    let mut window = HeadlessWindow::playing(&capture.path, 50.0)?;
    let budget = Duration::from_secs(1) / 60;
    let mut slowest_frame = || {
        window.sort_messages();
        let mut slowest = timed(|| window.frame());
        while window.is_sorting() {
            std::thread::sleep(budget);
            slowest = slowest.max(timed(|| window.frame()));
        }
        slowest
    };
    let time = median((0..3).map(|_| slowest_frame()).collect());
    let what = format!("the slowest frame while {} messages are sorted", window.listed_messages());
    Ok(Figure::time(what, time).against(Figure::time("a 60 Hz frame", budget), Target::AtMost(1.0)))
}

fn frame_after(capture: &Capture, time: Duration) -> Figure {
    Figure::time(format!("a frame with {CROWD} walking, after {capture}"), time)
}

fn median_frame(window: &mut HeadlessWindow, frames: u32) -> Duration {
    median((0..frames).map(|_| timed(|| window.frame())).collect())
}

/// What `info --json` says of a capture, as far as it is needed here.
#[derive(Deserialize)]
struct Info {
    start: String,
    duration: f64,
    sessions: Vec<SessionInfo>,
}

#[derive(Deserialize)]
struct SessionInfo {
    client: SocketAddr,
    servers: Vec<SocketAddr>,
}

/// A window that plays the crowd's minute, which follows the capture in its session.
fn crowded_window(inputs: &Inputs, capture: &Capture, crowd: Crowd) -> anyhow::Result<HeadlessWindow> {
    let name = format!("crowd-{crowd:?}-{}", capture.path.file_name().unwrap_or_default().display());
    let crowded = inputs.kept(&name, |path| {
        let info: Info = serde_json::from_str(&Process::acreplay(&["info", "--json"], &capture.path).output()?)?;
        let start = info.start.parse::<DateTime<Utc>>()? + Duration::from_secs_f64(info.duration.ceil() + 1.0);
        let session = &info.sessions[0];
        let records = crowd_story(crowd).records_to_append(session.client, session.servers[0], start)?;
        std::fs::copy(&capture.path, path)?;
        Ok(File::options().append(true).open(path)?.write_all(&records)?)
    })?;
    let window = HeadlessWindow::playing(&crowded, 50.0)?;
    ensure!(window.entities_in_scene() > CROWD as usize, "the crowd is not in the scene");
    Ok(window)
}

fn crowd_story(crowd: Crowd) -> Story {
    // ReportCollisions and Gravity, and Frozen.
    let state = 0x408 | if crowd == Crowd::Frozen { 0x0100_0000 } else { 0 };
    let mut story = Story::late().enter(Object::player(PLAYER, "Watcher").at(spot(100.0, 12.0, 0.0)));
    for number in 0..CROWD {
        let guid = Guid(0x9000_0000 + number);
        let (x, y) = (98.0 + (number % 20) as f32 * 0.2, 12.5 + (number / 20) as f32 * 0.2);
        story = story.at(0.0).create(Object::creature(guid, "Drudge").at(spot(x, y, 0.0))).set_state(guid, state);
        for second in 1..60 {
            story = story.at(second.into()).motion(guid, ["WalkForward", "RunForward"][second as usize % 2]);
            story = story.position(guid, spot(x, y + (second % 2) as f32 * 0.5, 0.0));
        }
    }
    story
}
