//! `assets` and `pose`.
