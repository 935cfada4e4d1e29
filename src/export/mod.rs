//! The JSON and CSV forms of what the other modules work out. Their keys are promises to users' programs.

mod compare;
mod csv;
mod dat;
mod entities;
mod findings;
mod interactions;
mod json_lines;
mod overview;
mod packets;
mod properties;
mod state;
mod trace;

pub(crate) use self::csv::Columns;
#[cfg(feature = "window")]
pub(crate) use self::csv::{MainEntity, MessageRow, spreadsheet_text};
pub(crate) use compare::{behaviour_json, comparison_json};
pub(crate) use dat::{pose_json, record_json, survey_json};
pub(crate) use entities::EntityRow;
pub(crate) use findings::write_findings;
pub(crate) use interactions::write_interaction;
pub(crate) use json_lines::{JsonLines, MessageStyle};
pub(crate) use overview::overview_json;
pub(crate) use packets::{packet_contents, write_packets};
pub(crate) use state::write_state;
pub(crate) use trace::write_trace;
