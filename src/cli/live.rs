//! What `record` and `serve` share: running in the window, or with a live status until they are interrupted.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::dat::DatOption;
use super::options::SchemaOption;
use super::{is_quiet, tell};
use crate::live::{Activity, Notice, Running, Service};
use crate::protocol::Secrets;

const REFRESH: Duration = Duration::from_millis(100);
/// Where standard error is no terminal, a changed status is a line of its own at most this often.
const LOG_INTERVAL: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(super) struct WindowOptions {
    /// Show the capture in the window meanwhile
    #[arg(long)]
    pub(super) window: bool,
    /// The window's layout: door, protocol, 3d, regression, one of your own, or a file
    #[arg(long, value_name = "NAME|FILE", requires = "window")]
    layout: Option<String>,
    #[command(flatten)]
    dat: DatOption,
}

impl WindowOptions {
    /// Runs the window until it is closed, and then stops the activity.
    #[cfg(feature = "window")]
    pub(super) fn show(&self, activity: &Activity, schema: &SchemaOption, secrets: Secrets) -> anyhow::Result<()> {
        let outcome = crate::viewer::run(&crate::viewer::Options {
            layout: self.layout.clone(),
            schema: schema.schema.clone(),
            game_folder: self.dat.folder().map(Into::into),
            secrets,
            home: crate::files::user_folder(),
            ..crate::viewer::Options::showing(activity.clone())
        });
        activity.stop();
        Ok(outcome?)
    }

    #[cfg(not(feature = "window"))]
    pub(super) fn show(&self, activity: &Activity, _: &SchemaOption, _: Secrets) -> anyhow::Result<()> {
        activity.stop();
        anyhow::bail!("this build has no window; leave out --window")
    }
}

/// Whether Ctrl+C has been pressed, or the system has asked the program to end.
pub(super) struct Interruption(Arc<AtomicBool>);

impl Interruption {
    pub(super) fn watch() -> io::Result<Self> {
        let flag = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            // A second one ends the program at once, in case it is stuck on a pipe that nobody reads.
            signal_hook::flag::register_conditional_default(signal, flag.clone())?;
            signal_hook::flag::register(signal, flag.clone())?;
        }
        Ok(Self(flag))
    }

    /// Shows the service's notices and status until then, and stops it.
    pub(super) fn wait<S: Service>(self, service: &Running<S>) {
        let bar = ProgressBar::new_spinner();
        if let Ok(style) = ProgressStyle::with_template("{wide_msg}") {
            bar.set_style(style);
        }
        let mut logged = service.with(|service| service.status());
        let mut logged_at = Instant::now();
        while !self.0.load(Ordering::Relaxed) {
            bar.suspend(|| tell_notices(service));
            let status = service.with(|service| service.status());
            if io::stderr().is_terminal() && !is_quiet() {
                bar.set_message(status);
            } else if status != logged && logged_at.elapsed() >= LOG_INTERVAL {
                tell("status", &status);
                logged = status;
                logged_at = Instant::now();
            }
            std::thread::sleep(REFRESH);
        }
        bar.finish_and_clear();
        service.stop();
        tell_notices(service);
    }
}

fn tell_notices<S: Service>(service: &Running<S>) {
    for Notice { severity, text } in service.with(|service| service.notices().take()) {
        tell(&severity.to_string(), text);
    }
}
