//! The options that `bless`, `check` and `diff` share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::assets::Assets;
use crate::cli::dat::DatOption;
use crate::cli::options::SchemaOption;
use crate::protocol::Schema;
use crate::regression::{Decoder, RegressionJob, UserProgram};

#[derive(clap::Args)]
#[command(mut_arg("dat", |dat| dat.help("Animate with the game's files in this folder [default: stand-ins]")))]
pub(super) struct CommonOptions {
    /// Captures, folders, and archives
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) schema: SchemaOption,
    #[command(flatten)]
    dat: DatOption,
    /// How long an external decoder may take for one capture [default: 30, and 2 more for each MB]
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    timeout: Option<Duration>,
    /// Write the result as JSON
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(clap::Args)]
pub(super) struct BaselineOptions {
    /// Keep the baselines in this folder, and not beside the captures; `bless` takes - for standard output
    #[arg(long, value_name = "DIR")]
    pub(super) baselines: Option<PathBuf>,
    /// Decode with this program, which prints lines as `messages --json` does; {} stands for the capture
    #[arg(long, value_name = "CMD")]
    pub(super) decoder: Option<UserProgram>,
}

#[derive(clap::Args)]
pub(super) struct ReportOptions {
    /// Count the types and fields that an external decoder never reports as differences
    #[arg(long)]
    pub(super) strict: bool,
    /// Also write a JUnit report, for a CI server; - is standard output
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
}

pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("not a number of seconds above 0")
}

/// An installed game is not looked for, so that a result holds on every machine.
pub(super) fn named_assets(dat: &DatOption) -> anyhow::Result<Arc<Assets>> {
    if dat.folder().is_some() { dat.assets() } else { Ok(Assets::stand_ins()) }
}

impl CommonOptions {
    pub(super) fn decoder(&self, schema: Option<&Path>, program: Option<&UserProgram>) -> anyhow::Result<Decoder> {
        let schema = schema.map_or_else(|| self.schema.load(), |folder| Ok(Schema::load(folder)?))?;
        Ok(Decoder { schema, program: program.map(|program| program.clone().with_timeout(self.timeout)) })
    }

    pub(super) fn job(&self, decoder: Decoder, strict: bool) -> anyhow::Result<RegressionJob> {
        Ok(RegressionJob { decoder, assets: named_assets(&self.dat)?, baselines: None, strict, options: Vec::new() })
    }
}

impl BaselineOptions {
    pub(super) fn job(&self, common: &CommonOptions, strict: bool) -> anyhow::Result<RegressionJob> {
        let job = common.job(common.decoder(None, self.decoder.as_ref())?, strict)?;
        let text = |path: &Path| path.display().to_string();
        let options = [
            ("--decoder", self.decoder.as_ref().map(|program| program.text.clone())),
            ("--schema", common.schema.schema.as_deref().map(text)),
            ("--dat", common.dat.folder().map(text)),
        ];
        let options = options.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        Ok(RegressionJob { baselines: self.baselines.clone(), options: options.collect(), ..job })
    }
}
