//! What the window saves: layouts, notes and settings. Start from [`Layout`].

mod layout;
mod notes;
mod place;
mod settings;

pub(super) use layout::{Arrangement, Layout, LayoutSource};
pub(super) use notes::{Note, Notes};
pub(super) use place::Place;
pub(super) use settings::{SavedFilter, Settings, SettingsChange, ThemeChoice};
