//! The `--dat` option.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;

use crate::assets::{Assets, GameFiles, Problem};
use crate::cli::tell;

/// More than this many problems with records are counted, not listed.
const MOST_LISTED: usize = 5;

#[derive(clap::Args, Clone, Debug, Default)]
pub(in crate::cli) struct DatOption {
    /// The game's folder, which holds client_portal.dat [default: the usual install folders]
    #[arg(long, env = "ACREPLAY_DAT", value_name = "DIR", value_parser = any_path)]
    dat: Option<PathBuf>,
}

/// An empty variable counts as unset, where clap's own parser would refuse it.
fn any_path(text: &str) -> Result<PathBuf, std::convert::Infallible> {
    Ok(text.into())
}

impl DatOption {
    pub(in crate::cli) fn folder(&self) -> Option<&std::path::Path> {
        self.dat.as_deref().filter(|folder| !folder.as_os_str().is_empty())
    }

    /// The game's files or else stand-ins, with a warning for each file that is missing or damaged.
    pub(in crate::cli) fn assets(&self) -> anyhow::Result<Arc<Assets>> {
        let assets = Assets::discover(self.folder(), None)?;
        assets.problems().iter().for_each(|problem| tell("warning", problem));
        Ok(assets)
    }

    /// For the subcommands that can do nothing without the files.
    pub(in crate::cli) fn required(&self) -> anyhow::Result<GameFiles> {
        let assets = Assets::discover(self.folder(), None)?;
        if assets.folder().is_none() {
            bail!("no game files were found; name their folder with --dat DIR or ACREPLAY_DAT");
        }
        Ok(GameFiles::from_assets(assets)?)
    }

    /// Warns of the records that a finished command asked for and did not get.
    pub(in crate::cli) fn warn_of_records(assets: &Assets) {
        let (missing, damaged): (Vec<_>, Vec<_>) = (assets.problems().into_iter())
            .filter(|problem| matches!(problem, Problem::MissingRecord { .. } | Problem::DamagedRecord { .. }))
            .partition(|problem| matches!(problem, Problem::MissingRecord { .. }));
        for (problems, state) in [(damaged, "damaged"), (missing, "missing")] {
            problems.iter().take(MOST_LISTED).for_each(|problem| tell("warning", problem));
            if problems.len() > MOST_LISTED {
                tell("warning", format_args!("{} records in all are {state}", problems.len()));
            }
        }
    }
}
