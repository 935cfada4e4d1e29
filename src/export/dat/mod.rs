//! The JSON forms of the game files' records, and of poses.

mod pose;
mod record;
mod survey;
mod values;

pub(crate) use pose::pose_json;
pub(crate) use record::record_json;
pub(crate) use survey::survey_json;
