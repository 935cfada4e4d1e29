//! What the window saves: layouts, notes and settings. Start from [`Layout`].

mod layout;
mod notes;
mod settings;
mod watch;

pub(super) use layout::{Layout, LayoutSource, Pane, reveal};
pub(super) use notes::{Note, Notes};
pub(super) use settings::{Settings, ThemeChoice};
pub(super) use watch::Watch;
