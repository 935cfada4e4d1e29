//! Findings as JSON Lines.

use std::io::{self, Write};

use crate::types::Finding;

/// The field names are keys of `findings --json`.
#[derive(serde::Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    finding: &'a Finding,
}

pub(crate) fn write_findings<'a>(
    file: &str,
    findings: impl IntoIterator<Item = &'a Finding>,
    out: &mut impl Write,
) -> io::Result<()> {
    for finding in findings {
        serde_json::to_writer(&mut *out, &Line { file, finding })?;
        out.write_all(b"\n")?;
    }
    Ok(())
}
