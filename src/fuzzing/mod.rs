//! What the fuzzers in `.ci/fuzz` run: one file and one function for each target, which takes any bytes.
//!
//! Each goes on from its parser into all that uses the result, and panics where two answers disagree.
//! It returns how many things it could read, so that a test can tell that an input gets that far.
//!
//! Targets use the public API where there is one. They are in the crate to reach what only the window and the
//! subcommands use.
#![cfg_attr(not(fuzzing), expect(unreachable_pub, reason = "the module is public for the fuzzers alone"))]

mod exercise;
mod inputs;

pub mod capture;
pub mod dat;
pub mod datagrams;
pub mod decode;
pub mod encode;
pub mod filter;
pub mod messages;
pub mod record;
pub mod regression;
pub mod schema;
pub mod serve;
pub mod simulate;
pub mod verify;
