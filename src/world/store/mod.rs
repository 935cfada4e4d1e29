//! The messages, packets and times of a capture. This layer knows nothing of what they mean.

mod queries;
pub(super) mod recording;
