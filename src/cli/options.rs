//! Options that several subcommands share. Each is a struct to flatten into a subcommand's arguments.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tell;
use crate::analysis::{Filter, FilterError};
use crate::capture::{self, Source};
use crate::protocol::{Schema, Secrets};
use crate::types::{SessionId, TimeSpec};

/// The capture of a subcommand that takes one. What lies beside it in a folder or archive and is not read is told.
pub(in crate::cli) fn one_capture(path: &Path) -> anyhow::Result<Source> {
    let (source, passed_over) = capture::only_capture(&Source::new(path))?;
    for error in passed_over {
        tell("warning", format_args!("passed over: {error}"));
    }
    for hint in capture::ring_hints([&source].into_iter()) {
        tell("note", hint);
    }
    Ok(source)
}

#[derive(clap::Args)]
pub(in crate::cli) struct SchemaOption {
    /// Decode with the RON files in this folder, on top of the built-in schema
    #[arg(long, value_name = "DIR")]
    pub(in crate::cli) schema: Option<PathBuf>,
}

impl SchemaOption {
    pub(in crate::cli) fn load(&self) -> anyhow::Result<Arc<Schema>> {
        Ok(Schema::load_or_builtin(self.schema.as_deref())?)
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct FilterOption {
    /// Only what matches, such as door or 'type == Use && entity.flags has Door'
    #[arg(long, value_name = "EXPR", allow_negative_numbers = true)]
    filter: Option<String>,
}

impl FilterOption {
    pub(in crate::cli) fn parse(&self, schema: &Arc<Schema>) -> anyhow::Result<Option<Filter>> {
        self.parse_by(|text| Filter::parse(text, schema))
    }

    pub(in crate::cli) fn parse_with_packets(&self, schema: &Arc<Schema>) -> anyhow::Result<Option<Filter>> {
        self.parse_by(|text| Filter::parse_with_packets(text, schema))
    }

    fn parse_by(&self, parse: impl Fn(&str) -> Result<Filter, FilterError>) -> anyhow::Result<Option<Filter>> {
        let parse = |text| parse(text).map_err(|error| anyhow::anyhow!(error.pointed(text)));
        self.filter.as_deref().map(parse).transpose()
    }
}

/// A time, and how it was written.
#[derive(Clone)]
struct WrittenTime(TimeSpec, String);

fn written_time(text: &str) -> Result<WrittenTime, String> {
    Ok(WrittenTime(text.parse()?, text.to_owned()))
}

#[derive(clap::Args)]
pub(in crate::cli) struct RangeOption {
    /// Start at this time, such as 438.9, 7:18.9, 22:16:30, frame:810 or msg:123
    #[arg(long, value_name = "TIME", value_parser = written_time)]
    from: Option<WrittenTime>,
    /// End at this time, which is included
    #[arg(long, value_name = "TIME", value_parser = written_time)]
    to: Option<WrittenTime>,
}

impl RangeOption {
    pub(in crate::cli) fn times(&self) -> [Option<TimeSpec>; 2] {
        [&self.from, &self.to].map(|time| time.as_ref().map(|time| time.0))
    }

    /// Narrows a filter to the range, for captures that are not held in memory.
    pub(in crate::cli) fn narrow(
        &self,
        filter: Option<Filter>,
        schema: &Arc<Schema>,
    ) -> anyhow::Result<Option<Filter>> {
        let is_backwards = match self.times() {
            [None, None] => return Ok(filter),
            [Some(TimeSpec::Elapsed(from)), Some(TimeSpec::Elapsed(to))] => to < from,
            [Some(TimeSpec::Frame(from)), Some(TimeSpec::Frame(to))] => to < from,
            [Some(TimeSpec::Message(from)), Some(TimeSpec::Message(to))] => to < from,
            [Some(TimeSpec::Date(from)), Some(TimeSpec::Date(to))] => to < from,
            _ => false,
        };
        anyhow::ensure!(!is_backwards, "--to is before --from");
        let [from, to] = [&self.from, &self.to].map(|time| time.as_ref().map(|time| time.1.as_str()));
        Ok(Some(filter.map_or_else(|| Filter::parse("", schema), Ok)?.between(from, to)?))
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct SecretsOption {
    /// Show passwords and login tickets, which are otherwise masked
    #[arg(long)]
    show_secrets: bool,
}

impl SecretsOption {
    pub(in crate::cli) fn get(&self) -> Secrets {
        Secrets::shown_if(self.show_secrets)
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct SessionOption {
    /// Only this session, counted from 1 as `info` lists them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    session: Option<u32>,
}

impl SessionOption {
    pub(in crate::cli) fn get(&self) -> Option<SessionId> {
        self.session.map(SessionId)
    }

    /// Whether a session is the chosen one, or none was chosen.
    #[inline]
    pub(in crate::cli) fn includes(&self, session: SessionId) -> bool {
        self.session.is_none_or(|chosen| chosen == session.0)
    }

    /// Refuses a session past the last of `count`.
    pub(in crate::cli) fn check(&self, count: usize) -> anyhow::Result<()> {
        match self.session {
            Some(chosen) if chosen as usize > count => {
                anyhow::bail!("there is no session {chosen}; the last is {count}")
            }
            _ => Ok(()),
        }
    }
}
