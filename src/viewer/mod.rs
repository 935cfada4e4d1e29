//! The window. Start from [`Viewer`], which owns one `Model`: the open capture, the cursor and the selection.
//!
//! Panels keep no copy of the world. Each frame they get a `View`, query it at the cursor, and ask for `Action`s,
//! which are applied once all are drawn. Whatever is slow is a `Task` on another thread.

mod action;
mod app;
mod background_query;
mod client_check;
mod desktop;
mod dialogs;
mod dispatch;
mod document;
mod drop_target;
mod export;
mod file_watch;
mod filter_box;
mod footprint_task;
#[cfg(feature = "bench")]
mod headless;
mod key_frames;
mod labels;
mod live;
mod memory;
mod menus;
mod message_rows;
mod model;
mod native;
mod navigate;
mod notices;
mod panels;
mod playback;
mod plot;
mod saved;
mod session_index;
mod session_log;
mod shared_replay;
mod shortcuts;
mod start_point;
mod status;
mod task;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod widgets;
mod workspace;

pub(crate) use app::Options;
use app::Viewer;
#[cfg(feature = "bench")]
pub(crate) use headless::Headless;
pub(crate) use native::{RunError, run};
pub(crate) use start_point::StartPoint;
