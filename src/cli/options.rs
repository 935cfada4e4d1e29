//! Options that several subcommands share. Each is a struct to flatten into a subcommand's arguments.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tell;
use crate::analysis::Filter;
use crate::capture::{self, Source};
use crate::protocol::{Schema, Secrets};
use crate::types::SessionId;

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
        let parse = |text| Filter::parse(text, schema).map_err(|error| anyhow::anyhow!(error.pointed(text)));
        self.filter.as_deref().map(parse).transpose()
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
