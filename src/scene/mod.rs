//! Turns world state into pictures, in a window or an image.
//!
//! Start from [`Stage`], which builds a [`Scene`]: one frame, described without OpenGL, that can be picked and
//! labelled. A [`Renderer`] draws it.

mod aim;
mod billboard;
mod bounds;
mod cache;
mod camera;
mod cast;
mod colours;
mod gl;
mod marks;
mod model;
mod overlays;
mod picture;
mod scenery;
mod stage;
mod terrain;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_with_files;
mod workshop;

pub(crate) use camera::Camera;
pub(crate) use gl::{Canvas, Quality, Renderer, with_canvas};
pub(crate) use overlays::Overlay;
pub(crate) use picture::{Scene, Theme};
pub(crate) use stage::{Moment, Stage, View};
