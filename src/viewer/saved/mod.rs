//! What the window saves: layouts, notes and settings. Start from [`Layout`].

mod layout;
mod notes;
mod settings;

pub(super) use layout::{Layout, LayoutSource};
pub(super) use notes::{Note, Notes};
pub(super) use settings::{Settings, ThemeChoice};
