//! Tests of the built program and the public API. They share one binary, which links once.
//!
//! Those marked `#[ignore]` need the corpus, a display or OpenGL; `.ci/run` provides all three.

mod dat;
mod findings;
mod protocol;
mod regression;
#[cfg(feature = "window")]
mod render;
mod replay;
mod stream;
mod support;
#[cfg(feature = "window")]
mod window;
