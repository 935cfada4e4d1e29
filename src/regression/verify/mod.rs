//! Holds a user's client to the replay.

#[allow(dead_code, unused_imports)]
mod scenarios;
