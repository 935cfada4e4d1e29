//! The captures that several topics share. Each input is made once, and kept under `target/tmp`.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

use acreplay::Guid;
use acreplay::bench::{DOOR, Object, Story, spot};
use serde_json::json;

use crate::process::Process;

/// Whose traffic a large capture repeats. Without the corpus, one story stands in for both.
#[derive(Clone, Copy)]
pub(crate) enum Traffic {
    Ace,
    Retail,
}

/// The size of a capture, before `--shrink`.
#[derive(Clone, Copy)]
pub(crate) enum Size {
    /// The traffic once, with no repeat.
    OneRound,
    Megabytes(u32),
}

/// A capture that repeats some traffic. It prints as its description, such as `100 MB of retail traffic`.
pub(crate) struct Capture {
    pub(crate) path: PathBuf,
    description: String,
}

impl fmt::Display for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

pub(crate) struct Inputs {
    pub(crate) folder: PathBuf,
    corpus: Option<PathBuf>,
    shrink: u32,
}

impl Inputs {
    pub(crate) fn new(shrink: u32) -> anyhow::Result<Self> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench-inputs");
        std::fs::create_dir_all(&folder)?;
        let corpus = std::env::var_os("ACREPLAY_CORPUS").filter(|name| !name.is_empty()).map(PathBuf::from);
        Ok(Self { folder, corpus, shrink })
    }

    pub(crate) fn has_corpus(&self) -> bool {
        self.corpus.is_some()
    }

    /// What a reader of the results must know about the inputs.
    pub(crate) fn remark(&self) -> Option<String> {
        let text = "ACREPLAY_CORPUS is not set, so a constructed story stands in for ACE's and retail's traffic.";
        (!self.has_corpus()).then(|| text.to_owned())
    }

    /// A count or size, after `--shrink`.
    pub(crate) fn scaled(&self, full: u32) -> u32 {
        full.div_ceil(self.shrink)
    }

    /// The input of this name, which `make` writes if it is not there. The name must say what it holds and how much.
    pub(crate) fn kept(&self, name: &str, make: impl FnOnce(&Path) -> anyhow::Result<()>) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(name);
        if !path.exists() {
            let partial = path.with_extension("partial");
            make(&partial)?;
            std::fs::rename(partial, &path)?;
        }
        Ok(path)
    }

    /// One session that repeats the traffic until it has at least this size.
    pub(crate) fn capture(&self, traffic: Traffic, size: Size) -> anyhow::Result<Capture> {
        let (name, sources): (_, &[&str]) = match traffic {
            _ if !self.has_corpus() => ("story", &[]),
            Traffic::Ace => ("ACE", &["ace-inventory.pcap", "ace-enter-world.pcap"]),
            Traffic::Retail => ("retail", &["retail-academy.pcap"]),
        };
        let (megabytes, amount) = match size {
            Size::OneRound => (0, "one round".to_owned()),
            Size::Megabytes(full) => (self.scaled(full), format!("{} MB", self.scaled(full))),
        };
        let path = self.kept(&format!("{name}-{megabytes}.pcap"), |path| match &self.corpus {
            Some(corpus) => grow(corpus, sources, megabytes, path),
            None => Ok(town().write_rounds(File::create(path)?, u64::from(megabytes) * 1_000_000)?),
        })?;
        Ok(Capture { path, description: format!("{amount} of {name} traffic") })
    }
}

fn grow(corpus: &Path, sources: &[&str], megabytes: u32, path: &Path) -> anyhow::Result<()> {
    let script = Process::new("python3", &[]).arg(corpus.join("tools/grow_capture.py"));
    let process = script.arg(path).arg("--megabytes").arg(megabytes.to_string());
    sources.iter().fold(process, |process, source| process.arg(corpus.join("captures").join(source))).output()?;
    Ok(())
}

/// Five minutes in a town: creatures walk about, and the player walks to a door and uses it once a minute.
fn town() -> Story {
    const CREATURES: u32 = 30;
    const ITEMS: u32 = 100;
    let home = spot(100.0, 2.0, 0.0);
    let doorstep = spot(100.0, 12.0, 0.0);
    let mut story = Story::new().door(DOOR);
    for number in 0..ITEMS {
        let place = spot(50.0 + number as f32, 40.0, 0.0);
        story = story.create(Object::item(Guid(0x9ABC_0000 + number), "Apple").at(place));
    }
    for number in 0..CREATURES {
        let guid = Guid(0x9ABC_0800 + number);
        let x = 70.0 + 2.0 * number as f32;
        story = story.at(0.0).create(Object::creature(guid, "Drudge").at(spot(x, 30.0, 0.0)));
        for step in 1..60 {
            story = story.at(f64::from(step) * 5.0 + f64::from(number) * 0.1);
            story = story.motion(guid, ["WalkForward", "Ready"][step as usize % 2]);
            story = story.position(guid, spot(x, 30.0 + (step % 2) as f32, 0.0));
        }
    }
    for minute in 0..5 {
        story = story.at(f64::from(minute) * 60.0 + 1.0).walk(doorstep, home).walk(home, doorstep).use_object(DOOR);
        story = story.server("ServerMessage", json!({"text": "The wind blows through the open door."}));
    }
    story
}
