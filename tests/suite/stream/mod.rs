//! `info`, `messages` and `extract`.
