//! The JSON and CSV forms of what the other modules work out. Their keys are promises to users' programs.

mod csv;
mod dat;
mod findings;
mod json_lines;
mod overview;

pub(crate) use self::csv::Columns;
pub(crate) use dat::{pose_json, record_json, survey_json};
pub(crate) use findings::write_findings;
pub(crate) use json_lines::{JsonLines, MessageStyle};
pub(crate) use overview::overview_json;
