//! `decode`: the fields of messages that are given as hex.

use std::io::{self, IsTerminal, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::each_line::each_line;
use super::options::{SchemaOption, SecretsOption};
use super::{Outcome, tell};
use crate::protocol::PastedMessage;
use crate::types::Direction;

pub(super) const EXAMPLES: &str = "\
A message starts with its opcode. Spaces, dashes, commas, 0x and letter case make no difference.

Examples:
  acreplay decode b1f70000 01000000 36000000 15409b7a
  acreplay decode --direction s2c 47-F7-00-00-15-40-9B-7A-01-00
  acreplay decode --json < messages.txt";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The bytes of one message [default: a message on each line of standard input]
    hex: Vec<String>,
    /// Who sent it: the client (c2s) or the server (s2c) [default: whichever fits best]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(["c2s", "s2c"]).map(direction))]
    direction: Option<Direction>,
    /// Write a JSON object for each message, which `encode` takes
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    secrets: SecretsOption,
}

fn direction(word: String) -> Direction {
    if word.eq_ignore_ascii_case("c2s") { Direction::ToServer } else { Direction::ToClient }
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let schema = args.schema.load()?;
    let parse = |hex: &str| PastedMessage::parse(&schema, hex, args.direction, args.secrets.get());
    let mut printer = Printer { json: args.json, is_first: true };
    if !args.hex.is_empty() && args.hex != ["-"] {
        printer.print(&parse(&args.hex.join(" "))?, "the input")?;
        return Ok(Outcome::Done);
    }
    if io::stdin().is_terminal() {
        tell("note", "paste a message in hex on each line; Ctrl+D ends the input");
    }
    let bad_lines = each_line(io::stdin().lock(), "standard input", |text, place| match parse(text) {
        Ok(message) => printer.print(&message, place).map(Ok),
        Err(error) => Ok(Err(error)),
    })?;
    bad_lines.check("decoded")?;
    Ok(Outcome::Done)
}

struct Printer {
    json: bool,
    is_first: bool,
}

impl Printer {
    fn print(&mut self, message: &PastedMessage<'_>, place: &str) -> io::Result<()> {
        let mut text = Vec::new();
        if self.json {
            message.write_json(&mut text)?;
        } else {
            text.extend((!self.is_first).then_some(b'\n'));
            message.write_text(&mut text)?;
        }
        self.is_first = false;
        io::stdout().write_all(&text)?;
        if message.looks_like_a_packet() {
            let advice = "a message starts after the packet's and the fragment's headers, usually at offset 36";
            tell("note", format_args!("{place} looks like a whole packet; {advice}"));
        }
        Ok(())
    }
}
