//! Input of one message a line, where a bad line is reported and the rest go on.

use std::fmt::Display;
use std::io::{self, Read};

use anyhow::{Context, ensure};

use super::tell;
use crate::files::lines::Lines;
use crate::types::counted;

/// How many lines were refused.
#[must_use]
pub(super) struct BadLines(usize);

impl BadLines {
    /// An error if there were any, which makes the exit status 2.
    pub(super) fn check(self, done: &str) -> anyhow::Result<()> {
        ensure!(self.0 == 0, "{} could not be {done}", counted(self.0, "line"));
        Ok(())
    }
}

/// Gives `take` each line, with the place to name in a warning. Its inner error refuses the line; its outer one stops.
pub(super) fn each_line<E: Display>(
    input: impl Read,
    name: &str,
    mut take: impl FnMut(&str, &str) -> io::Result<Result<(), E>>,
) -> anyhow::Result<BadLines> {
    let mut bad = 0;
    for line in Lines::new(input) {
        let line = line.with_context(|| format!("{name} cannot be read"))?;
        let place = format!("{name}: line {}", line.number);
        let refusal = match line.text {
            Ok(text) => take(&text, &place)?.err().map(|error| error.to_string()),
            Err(error) => Some(error.to_string()),
        };
        if let Some(refusal) = refusal {
            tell("error", format_args!("{place}: {refusal}"));
            bad += 1;
        }
    }
    Ok(BadLines(bad))
}
