//! Tells the warnings about a capture on standard error.

use std::fmt::Display;

use crate::analysis::{WarningGroup, Warnings};
use crate::cli::tell;

pub(in crate::cli) fn tell_warnings(file: impl Display, warnings: &Warnings) {
    for WarningGroup { kind, count, frames, has_more_frames, text } in warnings.groups() {
        let frames = Vec::from_iter(frames.iter().map(u32::to_string));
        let more = match (count - 1, &frames[1..]) {
            (0, _) => String::new(),
            (more, []) if has_more_frames => format!("\n  and {more} more like it"),
            (more, []) => format!("\n  and {more} more like it in that frame"),
            (more, others) => {
                let plural = if others.len() > 1 { "s" } else { "" };
                let rest = if has_more_frames { ", …" } else { "" };
                format!("\n  and {more} more like it, at frame{plural} {}{rest}", others.join(", "))
            }
        };
        tell("warning", format_args!("{file}: frame {}: {text} [{kind}]{more}", frames[0]));
    }
}
