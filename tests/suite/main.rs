//! Tests of the built program and the public API. They share one binary, which links once.
//!
//! Those marked `#[ignore]` need the corpus, a display or OpenGL; `.ci/run` provides all three.

mod asking;
mod connection;
mod dat;
mod files;
mod findings;
mod game_state;
mod interactions;
mod live;
mod logs;
mod manual;
mod outputs;
mod physics;
mod protocol;
mod regression;
#[cfg(feature = "window")]
mod render;
mod replay;
mod secrets;
mod sessions;
mod stream;
mod support;
#[cfg(feature = "window")]
mod window;
mod windows_habits;
