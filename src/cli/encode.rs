//! `encode`: lines like those of `messages --json` as hex, or as a capture.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::each_line::each_line;
use super::options::{SchemaOption, SecretsOption};
use super::{Outcome, tell};
use crate::extract::Listing;
use crate::files::output;
use crate::protocol::{EncodedLine, JsonLine, LineError};
use crate::types::counted;

pub(super) const EXAMPLES: &str = r#"A line needs only `name` and `fields`. Fields that are left out are zero, or follow from the others.

Examples:
  echo '{"name": "Use", "fields": {"guid": "0x7A9B4015"}}' | acreplay encode
  acreplay messages session.pcap --json --bytes > edit.jsonl
  acreplay encode edit.jsonl -o edited.pcap"#;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Lines like those of `messages --json` or `decode --json`, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Write a capture in place of hex lines; - is standard output
    #[arg(short, long, value_name = "PCAP")]
    output: Option<PathBuf>,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    secrets: SecretsOption,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let schema = args.schema.load()?;
    if let Some(path) = &args.output {
        output::refuse_terminal(path, "a pcap")?;
        ensure!(!output::is_input(path, &args.file), "refusing to overwrite the input, {}", path.display());
    }
    let (input, name) = open(&args.file)?;
    let encode = |text: &str, place: &str| -> Result<_, LineError> {
        let line = JsonLine::parse(text)?;
        let message = line.encode(&schema, args.secrets.get())?;
        warn_of_changes(&message, place);
        Ok((line, message))
    };
    let mut listing = Listing::default();
    let bad_lines = each_line(input, &name, |text, place| match encode(text, place) {
        Ok((line, message)) if args.output.is_some() => Ok(listing.push(&line, message)),
        Ok((_, message)) => writeln!(io::stdout(), "{}", hex::encode(message.bytes)).map(Ok),
        Err(error) => Ok(Err(error)),
    })?;
    if let Some(path) = &args.output {
        write_capture(listing, path, &name)?;
    }
    bad_lines.check("encoded")?;
    Ok(Outcome::Done)
}

/// The input, and its name for messages.
fn open(path: &Path) -> anyhow::Result<(Box<dyn Read>, String)> {
    if path == Path::new("-") {
        if io::stdin().is_terminal() {
            tell("note", "type a message as JSON on each line; Ctrl+D ends the input");
        }
        return Ok((Box::new(io::stdin()), "standard input".to_owned()));
    }
    let name = path.display().to_string();
    let file = File::open(path).with_context(|| format!("{name} cannot be read"))?;
    Ok((Box::new(file), name))
}

fn warn_of_changes(message: &EncodedLine, place: &str) {
    if message.was_masked {
        tell("warning", format_args!("{place}: what may be a password was masked; --show-secrets keeps it"));
    }
    if message.bytes_missing > 0 {
        let unread = counted(message.bytes_missing, "unread byte");
        tell("warning", format_args!("{place}: it has no `bytes`, so the message lacks its {unread}"));
    }
}

fn write_capture(listing: Listing, path: &Path, input: &str) -> anyhow::Result<()> {
    let file = path.display();
    let count = listing.len();
    ensure!(count > 0, "{input} gave no message, so {file} was not written");
    let is_source = listing.files().any(|source| output::is_input(path, Path::new(source)));
    ensure!(!is_source, "refusing to overwrite {file}, the capture that the lines came from");
    let is_stream = output::is_stream(path);
    output::write(path, |out| listing.write_pcap(out)).with_context(|| format!("{file} cannot be written"))?;
    if !is_stream {
        writeln!(io::stdout(), "{file}: {}", counted(count, "message"))?;
    }
    Ok(())
}
