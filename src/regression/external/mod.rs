//! What an external decoder prints, read into the same lines as a baseline has.

mod line;
mod listing;

pub(super) use listing::Listing;
