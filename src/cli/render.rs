//! `render`: a picture of one moment, or a GIF of a range, with no display.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use glam::DVec3;
use image::RgbaImage;
use image::codecs::png::PngEncoder;

use super::replay::{ReplayOptions, find_cursor, find_entity};
use super::{Outcome, tell};

use crate::analysis::{LogEntry, LogReader};
use crate::files::output;
use crate::scene::{
    Canvas, Labels, MOST_GIF_FRAMES, Moment, Overlay, Stage, Theme, View, gif_cursors, image_io_error, with_canvas,
    write_gif,
};
use crate::types::{Cursor, Guid, TimeSpec};
use crate::world::Session;

const EXAMPLES: &str = "\
Examples:
  acreplay render session.pcap --at 7:19.6 --entity 0x77303033 -o door.png
  acreplay render session.pcap --at 438.5 --to 441 --entity 0x77303033 --size 640x480 -o door.gif
  acreplay render session.pcap --at 579.7 --labels -o fight.png
  acreplay render session.pcap --at 60 --dat \"Asheron's Call\" --overlay collision,trails --distance 25 -o town.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    replay: ReplayOptions,
    /// The moment: 438.9, 7:18.9, a clock time, frame:810 or msg:123
    #[arg(long, value_name = "TIME")]
    at: TimeSpec,
    /// Go on until this moment, as an animated GIF
    #[arg(long, value_name = "TIME")]
    to: Option<TimeSpec>,
    /// The entity to frame, ring and follow: a guid or a unique name [default: the player, with no ring]
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    entity: Option<String>,
    /// The file to write, ending in .png or .gif, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// In pixels [default: 1280x720, or 640x360 for a GIF]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = super::parse_size)]
    size: Option<[u32; 2]>,
    /// Frames a second of a GIF
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: u32,

    #[command(flatten)]
    picture_options: PictureOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
struct PictureOptions {
    /// Overlays to add, separated by commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    overlay: Vec<Overlay>,
    /// Write names, health, speech, damage, sounds and effects over the picture
    #[arg(long)]
    labels: bool,
    /// Leave out the floor that is inferred from where anyone walked or stood
    #[arg(long)]
    no_floor: bool,
    /// Leave out the ring and the hatching of Ethereal objects
    #[arg(long)]
    plain: bool,
    /// The colours of the floor and sky, where there is no terrain
    #[arg(long, value_enum, default_value_t)]
    theme: Theme,
    /// Keep the walls and roofs that hide the entity
    #[arg(long)]
    no_cut_away: bool,
    /// Blend between key frames, which the client does not
    #[arg(long)]
    smooth: bool,
    /// The compass direction that the camera looks in: 0 is north and 90 east
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = within(-360.0, 360.0))]
    heading: Option<f32>,
    /// How far down the camera looks: 0 is level
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = within(-90.0, 90.0))]
    pitch: Option<f32>,
    /// How far the camera is from what it looks at
    #[arg(long, value_name = "METRES", value_parser = within(0.5, 600.0))]
    distance: Option<f32>,
    /// Look at a point so many metres from the entity's middle
    #[arg(long, value_name = "EAST,NORTH,UP", allow_hyphen_values = true, value_parser = parse_offset)]
    offset: Option<DVec3>,
}

fn within(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("write a number from {least} to {most}"))
    }
}

fn parse_offset(text: &str) -> Result<DVec3, String> {
    let numbers: Vec<_> = text.split(',').map(within(-50_000.0, 50_000.0)).collect::<Result<_, _>>()?;
    let numbers: [f32; 3] = numbers.try_into().map_err(|_| "write three numbers, such as 10,-4,0")?;
    Ok(numbers.map(f64::from).into())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PictureFormat {
    Png,
    Gif,
}

pub(super) fn run(args: Args) -> anyhow::Result<Outcome> {
    let format = args.format()?;
    args.replay.with_session(|session| write(&args, format, session))?;
    Ok(Outcome::Done)
}

fn write(args: &Args, format: PictureFormat, session: Session) -> anyhow::Result<()> {
    let cursors = args.cursors(session)?;
    let size = args.size.unwrap_or(if format == PictureFormat::Gif { [640, 360] } else { [1280, 720] });
    let mut follower = FollowCamera::new(args, session, cursors[0])?;
    with_canvas(|canvas| {
        let mut pictures = cursors.iter().map(|&cursor| follower.take(canvas, cursor, size));
        output::write(&args.output, |file| match format {
            PictureFormat::Png => pictures.try_for_each(|picture| write_png(file, &picture?)),
            PictureFormat::Gif => write_gif(file, pictures, args.fps),
        })
    })?
    .with_context(|| format!("cannot write {}", args.output.display()))
}

impl Args {
    fn format(&self) -> anyhow::Result<PictureFormat> {
        let name = self.output.display();
        ensure!(
            !output::is_input(&self.output, &self.replay.capture),
            "{name} is the capture; name another file to write"
        );
        output::refuse_terminal(&self.output, "a picture")?;
        match self.output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gif") => Ok(PictureFormat::Gif),
            Some("png") if self.to.is_none() => Ok(PictureFormat::Png),
            Some("png") => bail!("a PNG holds one moment; with --to, write a .gif"),
            _ if output::is_stream(&self.output) => {
                Ok(if self.to.is_some() { PictureFormat::Gif } else { PictureFormat::Png })
            }
            _ => bail!("{name} must end in .png or .gif"),
        }
    }

    /// One for each frame.
    fn cursors(&self, session: Session) -> anyhow::Result<Vec<Cursor>> {
        let replay = session.replay();
        let first = find_cursor(session, self.at)?;
        let last = self.to.map_or(Ok(first), |spec| find_cursor(session, spec))?;
        ensure!(first.time <= last.time, "--to ({} s) is before --at ({} s)", last.time, first.time);
        gif_cursors(replay, first, last.time, self.fps)
            .with_context(|| format!("a GIF has at most {MOST_GIF_FRAMES} frames; shorten the range or lower --fps"))
    }
}

/// A camera that follows one entity.
struct FollowCamera<'a> {
    session: Session<'a>,
    picture_options: &'a PictureOptions,
    stage: Stage,
    view: View,
    /// The session's log, if there are to be labels.
    log: Option<Vec<LogEntry>>,
    /// The entity, and the camera's target relative to it.
    followed: Option<(Guid, DVec3)>,
}

impl<'a> FollowCamera<'a> {
    fn new(args: &'a Args, session: Session<'a>, cursor: Cursor) -> anyhow::Result<Self> {
        let selected = args.entity.as_deref().map(|text| find_entity(session, text)).transpose()?;
        let mut view = View { selected, ..View::default() };
        args.picture_options.apply(&mut view);
        let log = args.picture_options.labels.then(|| LogReader::read_all(session));
        let mut follower = Self {
            session,
            log,
            picture_options: &args.picture_options,
            stage: Stage::blocking(),
            view,
            followed: None,
        };
        follower.followed = follower.aim(&Moment { session, cursor, entities: &session.scene_in_play(cursor) });
        match (follower.followed, selected) {
            (None, Some(guid)) => bail!("{guid} is not in the scene at {} s", cursor.time),
            (None, None) => tell("warning", format_args!("nothing is in the scene at {} s", cursor.time)),
            _ => {}
        }
        Ok(follower)
    }

    /// Frames the selected entity; with none, the player or else anyone, from further back.
    fn aim(&mut self, moment: &Moment) -> Option<(Guid, DVec3)> {
        let selected = self.view.selected;
        let anyone = self.session.player_at(moment.cursor).into_iter().chain(moment.entities.iter().map(|it| it.guid));
        let candidates = selected.map_or_else(|| anyone.collect(), |guid| vec![guid]);
        let (guid, camera) = candidates.into_iter().find_map(|guid| Some((guid, self.stage.aim(moment, guid)?)))?;
        self.view.camera = camera;
        self.view.camera.zoom(if selected.is_some() { 1.0 } else { 0.5 });
        self.picture_options.apply(&mut self.view);
        Some((guid, self.view.camera.target - self.session.transform_at(guid, moment.cursor)?.origin))
    }

    fn take(&mut self, canvas: &mut Canvas, cursor: Cursor, size: [u32; 2]) -> io::Result<RgbaImage> {
        let moment = Moment { session: self.session, cursor, entities: &self.session.scene_in_play(cursor) };
        // A range can start before the player enters the world, or span a change of character.
        let player = self.session.player_at(cursor).filter(|_| self.view.selected.is_none());
        if self.followed.is_none_or(|(guid, _)| player.is_some_and(|player| player != guid)) {
            self.followed = self.aim(&moment);
        }
        if let Some((guid, offset)) = self.followed
            && let Some(spot) = self.session.transform_at(guid, cursor).filter(|spot| spot.origin.is_finite())
        {
            self.view.camera.target = spot.origin + offset;
        }
        let scene = self.stage.scene(&moment, &self.view);
        let picture = match &self.log {
            Some(log) => {
                let labels = Labels { log, with_health: true, selected: self.view.selected, ..Labels::default() };
                canvas.draw_labelled(&scene, size, &labels, &moment)
            }
            None => canvas.draw(&scene, size),
        };
        picture.map_err(io::Error::other)
    }
}

impl PictureOptions {
    fn apply(&self, view: &mut View) {
        let camera = &mut view.camera;
        camera.heading = self.heading.unwrap_or(camera.heading);
        camera.pitch = self.pitch.unwrap_or(camera.pitch);
        camera.distance = self.distance.unwrap_or(camera.distance);
        camera.target += self.offset.unwrap_or_default();
        view.theme = self.theme;
        view.cut_away = !self.no_cut_away;
        view.floors = !self.no_floor;
        view.smooth = self.smooth;
        view.overlays.set(Overlay::Selection, !self.plain);
        view.overlays.set(Overlay::Ethereal, !self.plain);
        self.overlay.iter().for_each(|&overlay| view.overlays.set(overlay, true));
    }
}

fn write_png(file: &mut dyn Write, picture: &RgbaImage) -> io::Result<()> {
    picture.write_with_encoder(PngEncoder::new(file)).map_err(image_io_error)
}
