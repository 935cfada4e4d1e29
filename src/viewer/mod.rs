//! The window. Start from [`Viewer`], which owns one `Model`: the open capture, the cursor and the selection.
//!
//! Panels keep no copy of the world. Each frame they get a `View`, query it at the cursor, and ask for `Action`s,
//! which are applied once all are drawn. Whatever is slow is a `Job` on another thread.

mod action;
mod app;
mod dialogs;
mod document;
mod filter_box;
#[cfg(feature = "bench")]
mod headless;
mod index;
mod job;
mod kept;
mod labels;
mod menus;
mod model;
mod native;
mod navigate;
mod notices;
mod panels;
mod playback;
mod rows;
mod shortcuts;
mod status;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod widgets;
mod workspace;

pub(crate) use action::Goal;
pub(crate) use app::Options;
use app::Viewer;
#[cfg(feature = "bench")]
pub(crate) use headless::Headless;
pub(crate) use native::{RunError, run};
