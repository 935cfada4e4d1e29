//! The benchmarks' captures, which are made once and kept.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use crate::capture::Source;
use crate::testing::{DOOR, Object, Story, pcap_of, spot};
use crate::transport::{self, Conversation};
use crate::types::{Guid, MessageHeader};

pub(super) const A: &[&str] = &["ace-inventory.pcap", "ace-enter-world.pcap"];
pub(super) const R: &[&str] = &["retail-academy.pcap"];
pub(super) const CROWD: u32 = 200;

pub(super) struct Inputs {
    /// The release build's folder.
    pub(super) built: PathBuf,
}

impl Inputs {
    pub(super) fn find() -> anyhow::Result<Self> {
        let built =
            std::env::current_exe()?.ancestors().nth(2).context("the benchmark is not in a build folder")?.to_owned();
        std::fs::create_dir_all(built.join("bench-inputs"))?;
        Ok(Self { built })
    }

    fn made(&self, name: String, make: impl FnOnce(&PathBuf) -> anyhow::Result<()>) -> anyhow::Result<PathBuf> {
        let path = self.built.join("bench-inputs").join(name);
        if !path.exists() {
            let partial = path.with_extension("partial");
            make(&partial)?;
            std::fs::rename(partial, &path)?;
        }
        Ok(path)
    }

    /// The sources, repeated to at least this size. One megabyte of `R` is a single round.
    pub(super) fn grown(&self, sources: &[&str], megabytes: u32) -> anyhow::Result<PathBuf> {
        self.made(format!("{megabytes}-{}", sources[0]), |path| {
            let corpus = std::env::var_os("ACREPLAY_CORPUS").context("ACREPLAY_CORPUS must name the corpus folder")?;
            let corpus = PathBuf::from(corpus);
            let mut grow = Command::new("python3");
            grow.arg(corpus.join("tools/grow_capture.py")).arg(path).args(["--megabytes", &megabytes.to_string()]);
            grow.args(sources.iter().map(|source| corpus.join("captures").join(source))).stdout(Stdio::null());
            ensure!(grow.status().context("cannot run python3")?.success(), "grow_capture.py failed");
            Ok(())
        })
    }

    /// So many clients log in, one after another, and each is shown its player and a door.
    pub(super) fn logins(&self, count: u32) -> anyhow::Result<PathBuf> {
        self.made(format!("{count}-logins.pcap"), |path| {
            Ok(std::fs::write(path, pcap_of(Story::new().door(DOOR).told_by_many(count)))?)
        })
    }

    /// So many doors close and are left Ethereal, with as many creatures about and none in a doorway.
    pub(super) fn mismatched_doors(&self, count: u32) -> anyhow::Result<PathBuf> {
        self.made(format!("{count}-doors.pcap"), |path| {
            let mut story = Story::new();
            for number in 0..count {
                let (door, creature) = (Guid(0x7000_0000 + number), Guid(0x9000_0000 + number));
                let (x, y) = ((number % 190) as f32, (number / 190) as f32 * 0.5);
                story = story.at(1.0).create(Object::creature(creature, "Drudge").at(spot(x, 100.0 + y, 0.0)));
                story = story.create(Object::door(door).at(spot(x, 15.0 + y, 0.0)));
                story = story.at(10.0 + f64::from(number) * 0.1).motion(door, "On").set_state(door, 0x0001_000C);
                story = story.after(2.0).motion(door, "Off");
            }
            Ok(std::fs::write(path, story.after(10.0).pcap())?)
        })
    }

    /// `R`, and then in the same session a constructed minute in which a crowd walks about.
    pub(super) fn crowded(&self, megabytes: u32) -> anyhow::Result<PathBuf> {
        let plain = self.grown(R, megabytes)?;
        self.made(format!("{megabytes}-crowded.pcap"), |path| {
            let last =
                crate::ingest::Reader::open(&Source::new(&plain), transport::Keep::Messages)?.last().transpose()?;
            let summary = last.and_then(|batch| batch.summary).ok_or_else(|| anyhow::anyhow!("no summary"))?;
            let (client, server) = (summary.sessions[0].client, summary.sessions[0].servers[0]);
            let mut conversation = crowd().conversation();
            for sent in &mut conversation.datagrams {
                (sent.source, sent.target) =
                    if sent.source == Conversation::CLIENT { (client, server) } else { (server, client) };
                // Past every packet number so far, so that none counts as a duplicate.
                sent.payload[3] += 0x10;
            }
            let start = summary.start + chrono::TimeDelta::microseconds(summary.duration.0 / 1000 + 1_000_000);
            std::fs::copy(&plain, path)?;
            const FILE_HEADER: usize = 24;
            Ok(std::fs::File::options()
                .append(true)
                .open(path)?
                .write_all(&conversation.into_pcap(start)?[FILE_HEADER..])?)
        })
    }
}

fn crowd() -> Story {
    let mut story = Story::late().enter(Object::player(crate::testing::PLAYER, "Watcher").at(spot(100.0, 12.0, 0.0)));
    for number in 0..CROWD {
        let (guid, x, y) =
            (Guid(0x9000_0000 + number), 98.0 + (number % 20) as f32 * 0.2, 12.5 + (number / 20) as f32 * 0.2);
        story = story.at(0.0).create(Object::creature(guid, "Drudge").at(spot(x, y, 0.0)));
        for second in 1..60 {
            let place = spot(x, y + (second % 2) as f32 * 0.5, 0.0);
            story = story
                .at(second.into())
                .motion(guid, ["WalkForward", "RunForward"][second as usize % 2])
                .position(guid, place);
        }
    }
    story
}
